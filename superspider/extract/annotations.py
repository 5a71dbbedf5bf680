"""Canonical, hreflang, pagination and AMP annotations, from <link> and the Link header."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from superspider.extract.dom import MAX_ITEMS, Page, in_head
from superspider.extract.link_header import parse_link_header
from superspider.model.facts.page import Alternate, Annotations, Canonical, Declaration, Link
from superspider.model.urls.address import resolve

_KINDS = {
    "canonical": "canonical",
    "next": "next",
    "prev": "prev",
    "previous": "prev",
    "amphtml": "amphtml",
}
_SMALL_SCREEN = re.compile("max-(?:device-)?width|handheld", re.IGNORECASE)
_DISQUALIFYING = ("hreflang", "lang", "media", "type")


class _Annotation(NamedTuple):
    kind: str
    href: str
    url: str | None
    place: str
    line: int | None
    attribute: Callable[[str], str | None]


def read(page: Page) -> tuple[Canonical, Annotations, list[Link]]:
    found = list(islice(_annotations(page), MAX_ITEMS))
    alternates = tuple(
        Alternate((a.attribute("hreflang") or "").strip(), a.href, a.url, a.place, a.line)
        for a in found
        if a.kind == "hreflang"
    )

    def urls(kind: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(a.url for a in found if a.kind == kind and a.url))

    codes = tuple(dict.fromkeys(alternate.code for alternate in alternates))
    following, previous, amp, mobile = map(urls, ("next", "prev", "amphtml", "mobile"))
    annotations = Annotations(
        codes,
        _first(following),
        _first(previous),
        _first(amp),
        _first(mobile),
        alternates,
        following,
        previous,
    )
    links = [(a.url, a.kind, "", "", a.place, a.line or 0) for a in found if a.url]
    return _canonical([a for a in found if a.kind == "canonical"]), annotations, links


def _first(urls: tuple[str, ...]) -> str | None:
    return urls[0] if urls else None


def _kinds(rels: list[str], attribute: Callable[[str], str | None]) -> Iterator[str]:
    for rel in dict.fromkeys(rels):
        if rel in _KINDS:
            yield _KINDS[rel]
        elif rel == "alternate" and attribute("hreflang") is not None:
            # A feed or a PDF may state its language too, and is no version of the page.
            yield from ["hreflang"] * ("html" in (attribute("type") or "html").lower())
        elif (
            rel == "alternate"
            and _SMALL_SCREEN.search(attribute("media") or "")
            and "stylesheet" not in rels
        ):
            yield "mobile"


def _annotations(page: Page) -> Iterator[_Annotation]:
    for rels, element in page.link_elements:
        for kind in _kinds(rels, element.attr):
            href = element.attr("href") or ""
            # A canonical keeps its parameters: stripping them could make a page disown itself.
            locate = page.resolve if kind == "canonical" else page.follow
            url = locate(href) if href.strip() else None
            place = "head" if in_head(element) else "body"
            yield _Annotation(kind, href, url, place, element.source_line, element.attr)
    for line in page.response.header_values("link"):
        for href, parameters in parse_link_header(line):
            url = resolve(page.address, href) if href else None
            for kind in _kinds(parameters.get("rel", "").lower().split(), parameters.get):
                if "anchor" not in parameters:
                    yield _Annotation(kind, href, url, "header", None, parameters.get)


def _canonical(found: list[_Annotation]) -> Canonical:
    declarations = tuple(
        Declaration(
            a.href,
            a.url,
            a.place,
            a.line,
            tuple(name for name in _DISQUALIFYING if a.attribute(name) is not None),
        )
        for a in found
    )
    placed = [d for d in declarations if d.place != "body" and d.url]
    valid = {d.url for d in placed if not d.disqualifiers}
    return Canonical(
        canonical=placed[0].url if placed else None,
        effective=valid.pop() if len(valid) == 1 else None,
        declarations=declarations,
    )
