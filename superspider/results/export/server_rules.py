"""A redirect map as rules for nginx, Apache and hosts that read _redirects."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from superspider.inputs.files.map_pattern import MapPattern, literal_regex, read_pattern
from superspider.model.urls.address import host_of, origin_of, path_of, target_of
from superspider.model.urls.hosts import name_of
from superspider.results.export.folder import OutputFolder
from superspider.results.query.rows import Row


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
    """A set of files for each old host, since each belongs in that host's configuration."""
    by_host: dict[str, dict[str, Redirect]] = defaultdict(dict)
    patterns: dict[str, list[MapPattern]] = defaultdict(list)
    left_out = []
    for row in rows:
        old, new = row["old_url"], row["new_url"]
        if row["kind"] == "match":
            continue
        if row["verdict"] in ("invalid", "conflict"):
            left_out.append(f"# Left out: row {row['line']} of the map ({row['verdict']}).")
        elif row["kind"] == "pattern":
            if (pattern := read_pattern(old, new)).catches_its_target:
                left_out.append(f"# Left out: row {row['line']} would catch its own target.")
            else:
                patterns[host_of(f"{pattern.origin}/")].append(pattern)
        elif old.partition("://")[2] != new.partition("://")[2].partition("#")[0]:
            by_host[host_of(old)].setdefault(target_of(old), Redirect(old, new))
        elif old != new:
            left_out.append(f"# Left out: row {row['line']} changes only the scheme or fragment.")
    hosts = {*by_host, *patterns}
    for host in sorted(hosts):
        part = f".{re.sub(r'[^a-z0-9.-]+', '_', host)}" if len(hosts) > 1 else ""
        # Those with a query first, as the others take any query.
        ordered = sorted(by_host[host].values(), key=lambda redirect: not redirect.query)
        for name, lines in (
            (f"redirects{part}.nginx.conf", _nginx),
            (f"redirects{part}.apache.conf", _apache),
            (f"_redirects{part}", _listed),
        ):
            folder.text(name, "\n".join([*lines(ordered, patterns[host]), *left_out, ""]))


def _plain_path(address: str) -> bytes:
    """As both servers see it: unescaped, and with slashes merged."""
    return re.sub(b"/+", b"/", unquote_to_bytes(path_of(address)))


def _pattern(literal: bytes) -> str:
    return literal_regex(literal.decode("latin-1"))


def _nginx(redirects: list[Redirect], patterns: list[MapPattern]) -> Iterator[str]:
    yield "# Include this in the old host's server block."
    exact, before_patterns = [], []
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
            answer = f'{{ return 301 "{redirect.location}{query}"; }}'
            yield f'location = "{text}" {answer}'
            # A pattern's `if` is tried before any location.
            if any(pattern.target_of(redirect.old) for pattern in patterns):
                before_patterns.append(_if_requested(literal_regex(path_of(redirect.old)), answer))
    if exact:
        yield "# A location cannot tell these apart, so they are matched as they were requested."
        yield 'set $superspider_url "$host$request_uri";'
    for redirect in exact:
        name = host_of(redirect.old)
        host = (
            _pattern(re.sub(r":\d+$", "", name).encode()) if redirect.stays_on_its_path else "[^/]*"
        )
        requested = host + _pattern(target_of(redirect.old).encode())
        yield f'if ($superspider_url ~ "^{requested}$") {{ return 301 "{redirect.location}"; }}'
    yield from before_patterns
    for pattern in patterns:
        target = "".join(part if isinstance(part, str) else f"${part}" for part in pattern.target)
        query = "$is_args$args" * pattern.passes_query_on
        yield _if_requested(pattern.regex, f'{{ return 301 "{target}{query}"; }}')


def _if_requested(path: str, answer: str) -> str:
    """By the path as it was sent, so that a capture keeps its escapes."""
    return rf'if ($request_uri ~ "^{path}(?:\?|$)") {answer}'


def _apache(redirects: list[Redirect], patterns: list[MapPattern]) -> Iterator[str]:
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
        location = _for_apache(redirect.location)
        yield f'RewriteRule "^/?{_pattern(_plain_path(redirect.old)[1:])}$" "{location}" [{flags}]'
    for pattern in patterns:
        target = "".join(_for_apache(p) if isinstance(p, str) else f"%{p}" for p in pattern.target)
        yield rf'RewriteCond %{{THE_REQUEST}} "^\S+\s{pattern.regex}[?\s]"'
        yield f'RewriteRule "^" "{target}" [R=301,L,NE{",QSD" * (not pattern.passes_query_on)}]'


def _for_apache(location: str) -> str:
    return location.replace("%", r"\%").replace("&", r"\&")


def _listed(redirects: list[Redirect], patterns: list[MapPattern]) -> Iterator[str]:
    yield "# For Netlify, and hosts that read its format. The first rule that matches wins."
    for redirect in redirects:
        path, parameters = path_of(redirect.old), redirect.query.split("&")
        is_same_site = origin_of(redirect.old) == origin_of(redirect.new)
        target = redirect.location.removeprefix(origin_of(redirect.new) * is_same_site)
        # These hosts take /a and /a/ for one path, and read * and :name as wildcards.
        loops = is_same_site and path.rstrip("/") == path_of(redirect.new).rstrip("/")
        is_plain = not redirect.query or all(re.fullmatch(r"[\w.-]+=[^:]+", p) for p in parameters)
        if loops or not is_plain or re.search(r"\*|/:", path + target):
            yield f"# Left out, as this format cannot say it: {redirect.old}"
        else:
            yield " ".join(filter(None, (path, *parameters, target, "301")))
    for pattern in patterns:
        if pattern.glob is None:
            yield f"# Left out, as this format cannot say it: {pattern.old}"
            continue
        target = "".join(
            p if isinstance(p, str) else f":p{p}" if f":p{p}" in pattern.glob else ":splat"
            for p in pattern.target
        )
        is_same_site = pattern.target[0] == pattern.origin
        yield f"{pattern.glob} {target.removeprefix(pattern.origin * is_same_site)} 301"
