"""Canonical, hreflang, pagination and AMP annotations, from <link> and the Link header."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from superspider.extract.dom import MAX_ITEMS, Page, in_head
from superspider.extract.link_header import parse_link_header
from superspider.facts.page import Alternate, Annotations, Canonical, Declaration, Link
from superspider.urls.address import resolve

_KINDS = {
    "canonical": "canonical",
    "alternate": "hreflang",
    "next": "next",
    "prev": "prev",
    "previous": "prev",
    "amphtml": "amphtml",
}
_DISQUALIFYING = ("hreflang", "lang", "media", "type")


class _Annotation(NamedTuple):
    kind: str
    href: str
    url: str | None
    place: str
    line: int | None
    attribute: Callable[[str], str | None]


def read(page: Page) -> tuple[Canonical, Annotations, list[Link]]:
    found = [a for a in _annotations(page) if a.kind != "hreflang" or a.attribute("hreflang")]
    del found[MAX_ITEMS:]
    alternates = tuple(
        Alternate((a.attribute("hreflang") or "").strip(), a.href, a.url, a.place, a.line)
        for a in found
        if a.kind == "hreflang"
    )

    def first(kind: str) -> str | None:
        return next((a.url for a in found if a.kind == kind and a.url), None)

    codes = tuple(dict.fromkeys(alternate.code for alternate in alternates))
    annotations = Annotations(codes, first("next"), first("prev"), first("amphtml"), alternates)
    links = [(a.url, a.kind, "", "", a.place, a.line or 0) for a in found if a.url]
    return _canonical([a for a in found if a.kind == "canonical"]), annotations, links


def _annotations(page: Page) -> Iterator[_Annotation]:
    for rels, element in page.link_elements:
        for kind in dict.fromkeys(_KINDS[rel] for rel in rels if rel in _KINDS):
            href = element.attr("href") or ""
            # A canonical keeps its parameters: stripping them could make a page disown itself.
            locate = page.resolve if kind == "canonical" else page.follow
            url = locate(href) if href.strip() else None
            place = "head" if in_head(element) else "body"
            yield _Annotation(kind, href, url, place, element.source_line, element.attr)
    for line in page.response.header_values("link"):
        for href, parameters in parse_link_header(line):
            url = resolve(page.address, href) if href else None
            for rel in parameters.get("rel", "").lower().split():
                if rel in _KINDS and "anchor" not in parameters:
                    yield _Annotation(_KINDS[rel], href, url, "header", None, parameters.get)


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
