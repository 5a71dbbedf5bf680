"""The Link header (RFC 8288)."""

import re
from collections.abc import Iterator

_TARGET = re.compile(r"[\s,]*<([^<>]*)>")
_PARAMETER = re.compile(r'\s*;\s*([^\s=;,]*)(?:\s*=\s*(?:"((?:\\.|[^"\\])*)"?|([^;,]*)))?')


def parse_link_header(line: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each target with its parameters. Of a repeated parameter, the first counts."""
    at = 0
    while target := _TARGET.match(line, at):
        at = target.end()
        parameters: dict[str, str] = {}
        while parameter := _PARAMETER.match(line, at):
            at = parameter.end()
            name, quoted, bare = parameter.groups()
            value = (bare or "").strip() if quoted is None else re.sub(r"\\(.)", r"\1", quoted)
            parameters.setdefault(name.lower(), value)
        yield target[1].strip(), parameters
