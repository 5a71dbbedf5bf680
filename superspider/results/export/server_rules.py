"""A redirect map as rules for nginx and Apache."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from superspider.model.urls.address import host_of, path_of, target_of
from superspider.model.urls.hosts import name_of
from superspider.results.export.folder import OutputFolder
from superspider.results.query.urls import Row


class Redirect(NamedTuple):
    old: str
    new: str

    @property
    def query(self) -> str:
        return self.old.partition("?")[2]

    @property
    def stays_on_its_path(self) -> bool:
        """A rule that looked only at the path would catch its own target."""
        return _plain_path(self.old) == _plain_path(self.new.partition("#")[0])

    @property
    def location(self) -> str:
        """With nothing that either server would read as a variable or as the string's end."""
        return quote(self.new, safe="%/:?#[]@!&'()*+,;=~")

    @property
    def passes_query_on(self) -> bool:
        return not (self.query or self.stays_on_its_path or re.search("[?#]", self.new))


def write_server_rules(folder: OutputFolder, rows: Iterable[Row]) -> None:
    """A pair of files for each old host, since each belongs in that host's configuration."""
    by_host: dict[str, dict[str, Redirect]] = defaultdict(dict)
    left_out = []
    for row in rows:
        old, new = row["old_url"], row["new_url"]
        if row["verdict"] in ("invalid", "conflict"):
            left_out.append(f"# Left out: row {row['line']} of the map ({row['verdict']}).")
        elif old.partition("://")[2] != new.partition("://")[2].partition("#")[0]:
            by_host[host_of(old)].setdefault(target_of(old), Redirect(old, new))
        elif old != new:
            left_out.append(f"# Left out: row {row['line']} changes only the scheme or fragment.")
    servers: dict[str, Callable[[list[Redirect]], Iterator[str]]] = {
        "nginx": _nginx,
        "apache": _apache,
    }
    for host, redirects in by_host.items():
        part = f"{re.sub(r'[^a-z0-9.-]+', '_', host)}." if len(by_host) > 1 else ""
        # Those with a query first, as the others take any query.
        ordered = sorted(redirects.values(), key=lambda redirect: not redirect.query)
        for name, lines in servers.items():
            folder.text(f"redirects.{part}{name}.conf", "\n".join([*lines(ordered), *left_out, ""]))


def _plain_path(address: str) -> bytes:
    """As both servers see it: unescaped, and with slashes merged."""
    return re.sub(b"/+", b"/", unquote_to_bytes(path_of(address)))


def _pattern(literal: bytes) -> str:
    return "".join(
        chr(byte) if re.fullmatch(rb"[\w/=&-]", bytes([byte])) else rf"\x{byte:02x}"
        for byte in literal
    ).replace(r"\x2e", r"\.")


def _nginx(redirects: list[Redirect]) -> Iterator[str]:
    yield "# Include this in the old host's server block."
    exact = []
    paths = set()
    for redirect in redirects:
        path = _plain_path(redirect.old)
        text = path.decode(errors="replace")
        is_simple = text.isprintable() and not re.search(r'["\\\ufffd]|/\.\.?(?:/|$)', text)
        if redirect.query or redirect.stays_on_its_path or not is_simple or path in paths:
            exact.append(redirect)
        else:
            paths.add(path)
            query = "$is_args$args" * redirect.passes_query_on
            yield f'location = "{text}" {{ return 301 "{redirect.location}{query}"; }}'
    if exact:
        yield "# A location cannot tell these apart, so they are matched as they were requested."
        yield 'set $superspider_url "$host$request_uri";'
    for redirect in exact:
        name = host_of(redirect.old)
        host = (
            _pattern(re.sub(r":\d+$", "", name).encode()) if redirect.stays_on_its_path else "[^/]*"
        )
        pattern = host + _pattern(target_of(redirect.old).encode())
        yield f'if ($superspider_url ~ "^{pattern}$") {{ return 301 "{redirect.location}"; }}'


def _apache(redirects: list[Redirect]) -> Iterator[str]:
    yield "# Put this in the old host's <VirtualHost>, or at the top of its root .htaccess."
    yield "RewriteEngine On"
    for redirect in redirects:
        if redirect.stays_on_its_path:
            host = _pattern(name_of(host_of(redirect.old)).encode())
            yield rf'RewriteCond %{{HTTP_HOST}} "^\[?{host}\]?(:\d+)?$" [NC]'
            requested = _pattern(target_of(redirect.old).encode())
            yield rf'RewriteCond %{{THE_REQUEST}} "^\S+\s{requested}\s"'
        elif redirect.query:
            yield f'RewriteCond %{{QUERY_STRING}} "^{_pattern(redirect.query.encode())}$"'
        flags = "R=301,L,NE" + ",QSD" * (not redirect.passes_query_on)
        location = redirect.location.replace("%", r"\%").replace("&", r"\&")
        yield f'RewriteRule "^/?{_pattern(_plain_path(redirect.old)[1:])}$" "{location}" [{flags}]'
