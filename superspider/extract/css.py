"""The files that CSS names: imports, fonts and images."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes

from superspider.extract.dom import Page
from superspider.extract.mime import charset_of
from superspider.model.facts.page import IN_CSS, Link

# tinycss2 needs a second for each megabyte, so it is given only the pieces that name a file.
_UP_TO_A_BRACE = re.compile(
    r"""(?:[^{}"'/\\]++|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"""|/\*.*?(?:\*/|\Z)|\\.?|/)*+[{}]?""",
    re.DOTALL,
)
_BASE64 = re.compile(r";base64,[\w+/=]+")
_FONT_THAT_LOADS = re.compile(r"(?!.*\.(?:eot|svg)\b)", re.IGNORECASE)
_NOT_AN_IMAGE = ("behavior", "-ms-behavior", "-moz-binding", "filter", "-ms-filter")
_CACHED_LENGTH = 200_000


class Named(NamedTuple):
    href: str
    kind: str
    """stylesheet, font or image."""
    line: int
    selector: str


def named_in(css: str) -> tuple[Named, ...]:
    """`css` is a stylesheet or a style attribute."""
    return (_remembered if len(css) < _CACHED_LENGTH else _find)(css)


def stylesheet_links(page: Page, body: bytes) -> list[Link]:
    css, _ = decode_stylesheet_bytes(body, charset_of(page.response.content_type), "utf-8")
    found = {
        address: (address, named.kind, "", "", IN_CSS, named.line)
        for named in reversed(_find(css))
        if (address := page.follow(named.href))
    }
    return sorted(found.values(), key=lambda link: (link[5], link[0]))


def _names_a_file(css: str) -> bool:
    """Thirty times as fast as an expression that ignores case."""
    lower = css.lower()
    return "url(" in lower or "@import" in lower or "image-set(" in lower


def _find(css: str) -> tuple[Named, ...]:
    if not _names_a_file(css):
        return ()
    found: list[Named] = []
    opening, line = "", 0
    for piece in _UP_TO_A_BRACE.findall(_BASE64.sub(",", css)):
        if ("(" in piece or "@" in piece) and _names_a_file(piece):
            found += _in_piece(piece, opening, line)
        opening = piece[:-1] if piece.endswith("{") else ""
        line += piece.count("\n")
    return tuple(named for named in found if named.href.strip()[:1] not in ("", "#"))


_remembered = lru_cache(maxsize=64)(_find)


def _in_piece(piece: str, opening: str, lines_before: int) -> Iterator[Named]:
    """`opening` is what stands before the brace of its block."""
    prelude = tinycss2.parse_component_value_list(opening, skip_comments=True)
    selector = tinycss2.serialize(prelude).rpartition(";")[2].strip()
    for node in tinycss2.parse_blocks_contents(piece.removesuffix("}"), True, True):
        if node.type == "at-rule" and node.lower_at_keyword == "import":
            kind, urls = "stylesheet", list(_urls(node.prelude, strings=True))[:1]
        elif node.type != "declaration" or node.lower_name in _NOT_AN_IMAGE:
            continue
        elif selector.lower() == "@font-face":
            # A browser loads only the first source whose format it reads.
            kind, urls = "font", list(filter(_FONT_THAT_LOADS.match, _urls(node.value)))[:1]
        else:
            kind, urls = "image", list(_urls(node.value))
        line = lines_before + node.source_line
        yield from (Named(url, kind, line, selector) for url in urls if not url.startswith("data:"))


def _urls(tokens: Iterable[Any], *, strings: bool = False, depth: int = 0) -> Iterator[str]:
    for token in tokens:
        if token.type == "url" or (strings and token.type == "string"):
            yield token.value
        elif token.type == "function" and depth < 10:
            takes_strings = token.lower_name.endswith(("url", "image-set"))
            yield from _urls(token.arguments, strings=takes_strings, depth=depth + 1)
