"""Images, the other resources that a page loads, and its forms."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, SelectorSyntaxError

from superspider.extract import css
from superspider.extract.dom import MAX_ITEMS, Page, collapse, in_head
from superspider.extract.images import describe, is_hidden, lazy_sources
from superspider.model.facts.page import IN_CSS, Form, Forms, Image, Images, Link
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
_GENERATED = re.compile("::?(?:before|after)")
_MODERN = re.compile(r"\.(?:webp|avif)\b", re.IGNORECASE)
_MODERN_SOURCE = "source:is([type$=webp],[type$=avif],[srcset*='.webp'],[srcset*='.avif'])"
_UPGRADE = "upgrade-insecure-requests"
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
    found = _Resources(page)
    images: list[Image] = []
    for element in page.elements(*_SOURCES):
        rel = "has_modern" if element.tag == "img" and _has_modern_source(element) else ""
        sources = [
            found.add(element, element.attr(name), kind, rel)
            for name, kind in _SOURCES[element.tag]
        ]
        srcset = found.add_srcset(element, element.attr("srcset"))
        if element.tag == "img":
            lazy_src, lazy_srcset = lazy_sources(element)
            lazy = (
                found.add(element, lazy_src, "image", rel),
                *found.add_srcset(element, lazy_srcset),
            )
            images.append(
                describe(page, element, sources[0], srcset, next(filter(None, lazy), None))
            )
        elif element.tag == "source":
            found.add_srcset(element, lazy_sources(element)[1])
    for rels, element in page.link_elements:
        kind = next((_BY_REL[rel] for rel in rels if rel in _BY_REL), None)
        if "preload" in rels:
            kind = _PRELOADS.get((element.attr("as") or "").lower(), kind)
        if kind:
            found.add(element, element.attr("href"), kind)
    found.add_styles()
    without_alt = sum(image.alt is None for image in images)
    lazy_count = sum((image.loading or "").lower() == "lazy" for image in images)
    return Images(len(images), without_alt, lazy_count, tuple(images[:MAX_ITEMS])), found.links


class _Resources:
    def __init__(self, page: Page) -> None:
        self.links: list[Link] = []
        self._page = page

    def add(self, element: Element, href: str | None, kind: str, rel: str = "") -> str | None:
        address = self._page.follow(href) if href and href.strip() else None
        if href and address:
            position = "head" if in_head(element) else "body"
            alt = collapse(element.attr("alt") or "")
            self.links.append((address, kind, alt, rel, position, element.source_line or 0))
            _note_risks(self._page, element, href, address, kind)
        return address

    def add_srcset(self, element: Element, srcset: str | None) -> tuple[str, ...]:
        added = (self.add(element, url, "image", "srcset") for url in parse_srcset(srcset or ""))
        return tuple(filter(None, added))

    def add_styles(self) -> None:
        page = self._page
        for element in page.select("[style*='url(' i]"):
            for named in css.named_in(element.attr("style") or ""):
                self.add(element, named.href, "image", "background")
        for element in page.elements("style"):
            for named in css.named_in(element.text)[:MAX_ITEMS]:
                if named.kind == "stylesheet":
                    self.add(element, named.href, "stylesheet")
                elif named.kind == "image" and _applies(page, named.selector):
                    self.add(element, named.href, "image", "background")
                elif address := page.follow(named.href):
                    line = (element.source_line or 1) + named.line - 1
                    self.links.append((address, named.kind, "", "", IN_CSS, line))


def _applies(page: Page, selector: str) -> bool:
    try:
        return page.select_one(_GENERATED.sub("", selector)) is not None
    except SelectorSyntaxError:
        return False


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
    if insecure and not is_loopback(host_of(address)) and not _upgrades(page):
        is_missed = kind != "icon" and "favicon" not in address and not is_hidden(element)
        if is_missed:
            page.note("mixed_content", element, kind, address)
    if (
        kind in ("script", "stylesheet")
        and origin_of(address) != origin_of(page.address)
        and _PINNED.search(path_of(address))
        and not element.attr("integrity")
    ):
        page.note("no_integrity", element, kind, address)


def _upgrades(page: Page) -> bool:
    """Whether the page tells browsers to ask for everything over HTTPS."""
    policies = page.response.header_values("content-security-policy")
    return any(_UPGRADE in policy for policy in policies) or bool(
        page.select_one(f"meta[http-equiv=content-security-policy i][content*={_UPGRADE}]")
    )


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
