"""Serve a folder as static hosts do: index.html for a folder, and /about for about.html."""

import mimetypes
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

from superspider.inputs.files.host_rules import read_hosting
from superspider.model.facts.skip import NOT_IN_FOLDER_STATUS
from superspider.workflows.local_site.server import Reply, Site

_NOT_FOUND = Reply(status=404)


def folder_site(folder: Path, prefix: str = "/") -> Site:
    """`prefix` is the path at which the folder is deployed."""
    return _Host(folder, prefix).reply


class _Host:
    def __init__(self, folder: Path, prefix: str) -> None:
        self._folder, self._prefix = folder, prefix
        self._hosting = read_hosting(folder)
        self._types = (
            mimetypes.MimeTypes()
        )  # Python's own table, so that every machine serves alike.
        for kind in ("font/woff", "font/woff2", "image/webp"):
            self._types.add_type(kind, f".{kind.partition('/')[2]}")

    def reply(self, _: str, target: str) -> Reply:
        path, _, query = target.partition("?")
        try:
            return (
                self._respelt(path, query)
                or self._by_rule(path, query, forced=True)
                or self._file(path, query)
                or self._by_rule(path, query, forced=False)
                or _NOT_FOUND
            )
        except TimeoutError:  # A pattern of the user's that never ends.
            return Reply(status=NOT_IN_FOLDER_STATUS)
        except OSError:  # Such as a name that is too long.
            return _NOT_FOUND

    def _respelt(self, path: str, query: str) -> Reply | None:
        hosting = self._hosting
        right = re.sub(r"(?:(?<=/)index)?\.html$", "", path) if hosting.clean_urls else path
        if hosting.trailing_slash is False or (right != path and not hosting.trailing_slash):
            right = right.rstrip("/") or "/"
        elif hosting.trailing_slash and "." not in right.rpartition("/")[2]:
            right = f"{right.rstrip('/')}/"
        return _moved(308, right, query) if right != path else None

    def _by_rule(self, path: str, query: str, *, forced: bool) -> Reply | None:
        if not (found := self._hosting.first_match(path, query, forced=forced)):
            return None
        status, target = found
        if 300 <= status < 400:
            # A rule from /a to /a/ matches both, as hosts take them for one path.
            is_loop = target.partition("?")[0] == path
            location = quote(target, safe="%/:?#[]@!$&'()*+,;=")
            return None if is_loop else Reply(status=status, headers={"Location": location})
        shown = self._page(target.partition("?")[0]) if target.startswith("/") else None
        if shown is None and status == 200:  # A function or another server answers.
            is_code = not target.startswith("/") or target.startswith(("/.netlify/", "/api"))
            return Reply(status=NOT_IN_FOLDER_STATUS) if is_code else None
        return replace(shown or _NOT_FOUND, status=status)

    def _file(self, path: str, query: str) -> Reply | None:
        if found := self._exactly(path):
            return found
        hosting, has_slash = self._hosting, path.endswith("/")
        other = path.rstrip("/") if has_slash else f"{path}/"
        if (has_slash and not hosting.forgives_slash) or not (found := self._exactly(other)):
            return None
        is_settled = hosting.trailing_slash is not None or hosting.clean_urls
        return found if is_settled else _moved(301, other, query)

    def _page(self, path: str) -> Reply | None:
        return self._exactly(path) or self._exactly(f"{path}/")

    def _exactly(self, path: str) -> Reply | None:
        parts = [part for part in unquote(path.removeprefix(self._prefix)).split("/") if part]
        if not path.startswith(self._prefix) or any(map(_is_off_limits, parts)):
            return None
        place = self._folder.joinpath(*parts)
        for file in (
            [place / "index.html"] if path.endswith("/") else [place, Path(f"{place}.html")]
        ):
            if file.is_file():
                kind, packed = self._types.guess_type(file.name)
                return Reply(
                    file, content_type=kind if kind and not packed else "application/octet-stream"
                )
        return None


def _moved(status: int, path: str, query: str) -> Reply:
    location = f"/{path.lstrip('/')}{'?' * bool(query)}{query}"
    return Reply(status=status, headers={"Location": location})


def _is_off_limits(part: str) -> bool:
    """A way out of the folder, or a hidden file such as .env."""
    return (part.startswith(".") and part != ".well-known") or any(c in part for c in "\\:\0")
