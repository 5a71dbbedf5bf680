"""Serve a folder as static hosts do: index.html for a folder, and /about for about.html."""

import mimetypes
from pathlib import Path
from urllib.parse import unquote

from superspider.workflows.local_site.server import Reply, Site


def folder_site(folder: Path, prefix: str = "/") -> Site:
    """`prefix` is the path at which the folder is deployed."""
    types = mimetypes.MimeTypes()  # Python's own table, so that every machine serves alike.
    for kind, suffix in (("font/woff", ".woff"), ("font/woff2", ".woff2"), ("image/webp", ".webp")):
        types.add_type(kind, suffix)

    def reply(_: str, target: str) -> Reply:
        path, mark, query = target.partition("?")
        parts = [part for part in unquote(path.removeprefix(prefix)).split("/") if part]
        if not path.startswith(prefix) or any(_is_off_limits(part) for part in parts):
            return Reply(status=404)
        place = folder.joinpath(*parts)
        candidates = (
            [place / "index.html"] if path.endswith("/") else [place, Path(f"{place}.html")]
        )
        try:
            for file in candidates:
                if file.is_file():
                    kind, packed = types.guess_type(file.name)
                    return Reply(
                        file,
                        content_type=kind if kind and not packed else "application/octet-stream",
                    )
            if (place / "index.html").is_file():
                return Reply(status=301, headers={"Location": f"/{path.lstrip('/')}/{mark}{query}"})
        except OSError:  # Such as a name that is too long.
            pass
        return Reply(status=404)

    return reply


def _is_off_limits(part: str) -> bool:
    """A way out of the folder, or a hidden file such as .env."""
    return (part.startswith(".") and part != ".well-known") or any(c in part for c in "\\:\0")
