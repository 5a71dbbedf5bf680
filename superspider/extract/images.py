"""What an <img> is: content or decoration, loaded at once or by a script."""

import re

from turbohtml import Element

from superspider.extract.dom import Page
from superspider.model.facts.page import Image
from superspider.model.urls.address import path_of

_LAZY = re.compile(r"(?!.*(?:bind|zoom|fallback))[\w-]+-(src|srcset)|data-(?:original|lazy)")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)
_UNFINISHED = re.compile(r"[{}<>]|^data:")
"""A template that a script completes, such as shirt_{width}x.jpg."""
_NOSCRIPTS_NEARBY = (
    "noscript | following-sibling::noscript | preceding-sibling::noscript"
    " | ../following-sibling::*[1][self::noscript]"
)
_HIDDEN = re.compile(r"display\s*:\s*none|(?<![\w-])(?:width|height)\s*:\s*[01](?:px)?\s*(?:;|$)")
_ICON = re.compile(
    r"(?<![a-z])(?:(?:fav)?icons?|ico|sprites?|spacer|blank|pixel|loader|loading|spinner|arrows?"
    r"|chevron|close|hamburger|smil(?:ey|ie)s?|emojis?|facebook|twitter|linkedin|instagram|youtube"
    r"|pinterest)(?![a-z])",
    re.IGNORECASE,
)
_LARGEST_ICON = 32
_ADVERT = re.compile(
    r"(?<![a-z])(?:ad[sx]?|adserver|adview|banners?|badges?|buttons?|counter|track(?:ing)?|share"
    r"|pinit|pin_it|addthis|addtoany|sharethis|doubleclick|gravatar)(?![a-z])",
    re.IGNORECASE,
)


def lazy_sources(element: Element) -> tuple[str | None, str | None]:
    """The src and the srcset that a script is to put in place."""
    found: dict[bool, str] = {}
    for name in element.attrs:
        if "-" in name and (lazy := _LAZY.fullmatch(name)):
            value = (element.attr(name) or "").strip()
            is_url = ("/" in value or _IMAGE_FILE.search(value)) and not _UNFINISHED.search(value)
            if is_url and value != element.attr(lazy[1] or "src"):
                found.setdefault(lazy[1] == "srcset", value)
    return found.get(False), found.get(True)


def describe(
    page: Page, element: Element, src: str | None, srcset: tuple[str, ...], lazy: str | None
) -> Image:
    attr = element.attr
    is_named = bool(src or srcset)
    needs_script = not is_named and bool(lazy or _names_an_image(element))
    is_inline = (attr("src") or "").lstrip().startswith(("data:", "blob:"))
    is_empty = not (is_named or needs_script or is_inline or element.closest("picture"))
    address = src or lazy
    return Image(
        address,
        srcset,
        attr("alt"),
        attr("width"),
        attr("height"),
        attr("loading"),
        element.source_line,
        has_source=not needs_script or is_hidden(element) or _has_copy(page, element, lazy),
        has_title=attr("title") is not None,
        decorative=attr("role") in ("none", "presentation")
        or attr("aria-hidden") == "true"
        or is_empty
        or is_hidden(element)
        or bool(address and not attr("alt") and _is_furniture(page, element, address)),
        has_aspect_ratio="aspect-ratio" in (attr("style") or ""),
    )


def is_hidden(element: Element) -> bool:
    """By its own attributes, as a tracking pixel is."""
    style = element.attr("style")
    is_tiny = element.attr("width") in ("0", "1") and element.attr("height") in ("0", "1")
    return is_tiny or bool(style and _HIDDEN.search(style))


def has_fallback(element: Element) -> bool:
    """Whether a <noscript> in it or beside it holds an image."""
    near = element.xpath(_NOSCRIPTS_NEARBY)
    return isinstance(near, list) and any(
        isinstance(noscript, Element) and "<img" in noscript.text.lower() for noscript in near
    )


def _has_copy(page: Page, image: Element, lazy: str | None) -> bool:
    """The copy in a <noscript> may be another size of the same file."""
    if lazy is None:
        return has_fallback(image)
    name = re.sub(r"(?:[-_]\d+x\d*)?\.\w+$", "", path_of(lazy).rpartition("/")[2])
    return name in page.fallbacks if name and "%" not in name else has_fallback(image)


def _names_an_image(element: Element) -> bool:
    names = (name for name in element.attrs if name.startswith("data-"))
    return any(_IMAGE_FILE.search(element.attr(name) or "") for name in names)


def _is_furniture(page: Page, element: Element, address: str) -> bool:
    """An icon, or another site's advert or badge. A CDN's images are the site's own."""
    sizes = [element.attr(name) or "" for name in ("width", "height")]
    if all(size.isdecimal() and int(size[:9]) <= _LARGEST_ICON for size in sizes):
        return True
    *_, folder, name = path_of(address).split("/")
    name = name.partition(".")[0]
    if _ICON.fullmatch(folder) or (len(name) < 26 and _ICON.search(name)):
        return True
    if page.is_own(address):
        return False
    link = element.closest("a[href]")
    target = page.resolve(link.attr("href") or "") if link else None
    leads_away = target and not page.is_own(target) and not _IMAGE_FILE.search(path_of(target))
    return bool(leads_away or _ADVERT.search(address.partition("?")[0]))
