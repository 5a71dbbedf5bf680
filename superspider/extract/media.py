"""Images, the other resources that a page loads, and its forms."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from superspider.extract.dom import MAX_ITEMS, Page, collapse, in_head
from superspider.model.facts.page import Form, Forms, Image, Images, Link
from superspider.model.urls.address import host_of, origin_of, path_of
from superspider.model.urls.hosts import is_loopback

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
_LAZY_ATTRIBUTES = ("data-src", "data-srcset", "data-lazy-src", "data-original")
_MODERN = re.compile(r"\.(?:webp|avif)\b", re.IGNORECASE)
_MODERN_SOURCE = "source:is([type$=webp],[type$=avif],[srcset*='.webp'],[srcset*='.avif'])"
_PINNED = re.compile(r"[/@-]v?\d+\.\d+\.\d+")
# WHATWG HTML: a candidate's URL ends at whitespace, and its descriptors at a comma outside ().
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|(?:\([^)]*+\)?|[^,])*+)", re.ASCII)


def parse_srcset(srcset: str) -> Iterator[str]:
    at = 0
    while candidate := _CANDIDATE.match(srcset, at):
        at = candidate.end()
        yield candidate[1].rstrip(",")


def read(page: Page) -> tuple[Images, list[Link]]:
    """A link from a srcset has the rel `srcset`, as a browser loads only one of them.

    An image that is offered as WebP or AVIF too has the rel `has_modern`.
    """
    links: list[Link] = []
    images: list[Image] = []

    def add(element: Element, href: str | None, kind: str, rel: str = "") -> str | None:
        address = page.follow(href) if href and href.strip() else None
        if href and address:
            position = "head" if in_head(element) else "body"
            alt = collapse(element.attr("alt") or "")
            links.append((address, kind, alt, rel, position, element.source_line or 0))
            _note_risks(page, element, href, address, kind)
        return address

    for element in page.elements(*_SOURCES):
        rel = "has_modern" if element.tag == "img" and _has_modern_source(element) else ""
        sources = [
            add(element, element.attr(name), kind, rel) for name, kind in _SOURCES[element.tag]
        ]
        candidates = parse_srcset(element.attr("srcset") or "")
        srcset = tuple(filter(None, [add(element, url, "image", "srcset") for url in candidates]))
        if element.tag == "img":
            images.append(_image(element, sources[0], srcset))
    for rels, element in page.link_elements:
        kind = next((_BY_REL[rel] for rel in rels if rel in _BY_REL), None)
        if "preload" in rels:
            kind = _PRELOADS.get((element.attr("as") or "").lower(), kind)
        if kind:
            add(element, element.attr("href"), kind)
    without_alt = sum(image.alt is None for image in images)
    lazy = sum((image.loading or "").lower() == "lazy" for image in images)
    return Images(len(images), without_alt, lazy, tuple(images[:MAX_ITEMS])), links


def _image(element: Element, src: str | None, srcset: tuple[str, ...]) -> Image:
    attr = element.attr
    is_inline = (attr("src") or "").lstrip().startswith(("data:", "blob:"))
    is_placeholder = any(attr(name) for name in _LAZY_ATTRIBUTES)
    return Image(
        src,
        srcset,
        attr("alt"),
        attr("width"),
        attr("height"),
        attr("loading"),
        element.source_line,
        has_source=bool(src or srcset or (is_inline and not is_placeholder)),
        has_title=attr("title") is not None,
        decorative=attr("role") in ("none", "presentation") or attr("aria-hidden") == "true",
        has_aspect_ratio="aspect-ratio" in (attr("style") or ""),
    )


def _has_modern_source(image: Element) -> bool:
    if _MODERN.search(image.attr("srcset") or ""):
        return True
    parent = image.parent
    return (
        isinstance(parent, Element)
        and parent.tag == "picture"
        and bool(parent.select_one(_MODERN_SOURCE))
    )


def _note_risks(page: Page, element: Element, href: str, address: str, kind: str) -> None:
    if href.lstrip().startswith("//"):
        page.note("protocol_relative", element, href, address)
    insecure = address.startswith("http:") and page.address.startswith("https:")
    if insecure and not is_loopback(host_of(address)):
        page.note("mixed_content", element, kind, address)
    if (
        kind in ("script", "stylesheet")
        and origin_of(address) != origin_of(page.address)
        and _PINNED.search(path_of(address))
        and not element.attr("integrity")
    ):
        page.note("no_integrity", element, kind, address)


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
    password = page.select_one("input[type=password i]")
    return Forms(
        len(elements), tuple(islice(found, MAX_ITEMS)), password.source_line if password else None
    )
