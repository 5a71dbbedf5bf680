"""Images, the other resources that a page loads, and its forms."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from superspider.extract.dom import MAX_ITEMS, Page, collapse, in_head
from superspider.facts.page import Form, Forms, Image, Images, Link

_SOURCES = {
    "img": (("src", "image"),),
    "script": (("src", "script"),),
    "iframe": (("src", "frame"),),
    "frame": (("src", "frame"),),
    "video": (("src", "media"), ("poster", "image")),
    "audio": (("src", "media"),),
    "source": (("src", "media"),),
    "track": (("src", "media"),),
    "embed": (("src", "media"),),
    "object": (("data", "media"),),
}
_BY_REL = {
    "stylesheet": "stylesheet",
    "icon": "icon",
    "apple-touch-icon": "icon",
    "modulepreload": "script",
}
_PRELOADS = {"font": "font", "style": "stylesheet", "script": "script", "image": "image"}
# WHATWG HTML: a candidate's URL ends at whitespace, and its descriptors at a comma outside ().
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|(?:\([^)]*+\)?|[^,])*+)", re.ASCII)


def parse_srcset(srcset: str) -> Iterator[str]:
    at = 0
    while candidate := _CANDIDATE.match(srcset, at):
        at = candidate.end()
        yield candidate[1].rstrip(",")


def read(page: Page) -> tuple[Images, list[Link]]:
    links: list[Link] = []
    images: list[Image] = []

    def add(element: Element, href: str | None, kind: str) -> str | None:
        address = page.follow(href) if href and href.strip() else None
        if address:
            position = "head" if in_head(element) else "body"
            alt = collapse(element.attr("alt") or "")
            links.append((address, kind, alt, "", position, element.source_line or 0))
        return address

    for element in page.elements(*_SOURCES):
        sources = [add(element, element.attr(name), kind) for name, kind in _SOURCES[element.tag]]
        srcset = [add(element, url, "image") for url in parse_srcset(element.attr("srcset") or "")]
        if element.tag == "img":
            alt, width, height, loading = map(element.attr, ("alt", "width", "height", "loading"))
            candidates = tuple(filter(None, srcset))
            line = element.source_line
            images.append(Image(sources[0], candidates, alt, width, height, loading, line))
    for rels, element in page.link_elements:
        kind = next((_BY_REL[rel] for rel in rels if rel in _BY_REL), None)
        if "preload" in rels:
            kind = _PRELOADS.get((element.attr("as") or "").lower(), kind)
        if kind:
            add(element, element.attr("href"), kind)
    return Images(len(images), tuple(images[:MAX_ITEMS])), links


def forms(page: Page) -> Forms:
    elements = list(page.elements("form"))
    found = (
        Form(
            action=page.resolve(action) if (action := form.attr("action")) else page.address,
            method=(form.attr("method") or "get").lower(),
            has_password=form.select_one("input[type=password i]") is not None,
            line=form.source_line,
        )
        for form in elements
    )
    return Forms(len(elements), tuple(islice(found, MAX_ITEMS)))
