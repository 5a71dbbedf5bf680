"""The hyperlinks of a page, each with its anchor, rel and position."""

from turbohtml import Element

from superspider.extract.dom import Page, collapse
from superspider.facts.page import HYPERLINK, SENDS_METHOD, Link

MAX_ANCHOR = 500
_ACTIONS = (
    "a:is([data-method],[data-turbo-method]):not([data-method=get i],[data-turbo-method=get i])"
)

_BY_TAG = {"nav": "navigation", "header": "header", "footer": "footer", "aside": "sidebar"}
_BY_ROLE = {
    "navigation": "navigation",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "sidebar",
}
# Sites that use no landmarks mostly say the same with a class or an id.
_BY_NAME = {
    **dict.fromkeys(
        ("nav", "navbar", "navigation", "menu", "main-menu", "breadcrumb", "breadcrumbs"),
        "navigation",
    ),
    **dict.fromkeys(("header", "site-header", "masthead"), "header"),
    **dict.fromkeys(("footer", "site-footer"), "footer"),
    "sidebar": "sidebar",
}
_CLASSES, _IDS = (",".join(sign + name for name in _BY_NAME) for sign in ".#")
_REGIONS = f"{','.join(_BY_TAG)},[role],:is(div,ul,ol):is([class]:is({_CLASSES}),[id]:is({_IDS}))"


def hyperlinks(page: Page) -> list[Link]:
    if page.document is None:
        return []
    positions = _positions(page)
    actions = set(page.select(_ACTIONS))
    links: list[Link] = []
    for element in page.document.iter_elements(("a", "area")):
        href = element.attr("href")
        if href is None or (address := page.follow(href)) is None:
            continue
        # Every element edge is a space: links often wrap spans that are styled as blocks.
        anchor = " ".join(" ".join(element.strings).split()) or _alt(element)
        rel = element.attr("rel")
        if element in actions:
            rel = f"{rel or ''} {SENDS_METHOD}"
        links.append(
            (
                address,
                HYPERLINK,
                anchor[:MAX_ANCHOR],
                collapse(rel.lower().replace(",", " ")) if rel else "",
                positions.get(element, "content"),
                element.source_line or 0,
            )
        )
    return links


def _alt(link: Element) -> str:
    """Google takes the alt text of a linked image for its anchor."""
    images = link.iter_elements(("img", "area"), include_self=True)
    alt = collapse(" ".join(image.attr("alt") or "" for image in images))
    return alt or collapse(link.attr("aria-label") or link.attr("title") or "")


def _positions(page: Page) -> dict[Element, str]:
    """The innermost region decides, except that everything in a footer is footer."""
    positions: dict[Element, str] = {}
    for region in page.select(_REGIONS):
        position = _position(region)
        first = next(region.iter_elements(("a", "area")), None)
        if position and first and positions.get(first) not in (position, "footer"):
            positions.update(dict.fromkeys(region.iter_elements(("a", "area")), position))
    return positions


def _position(region: Element) -> str | None:
    names = f"{region.attr('id') or ''} {region.attr('class') or ''}".split()
    position = (
        _BY_ROLE.get((region.attr("role") or "").lower())
        or _BY_TAG.get(region.tag)
        or next((_BY_NAME[name] for name in names if name in _BY_NAME), None)
    )
    if position in ("header", "footer") and region.closest("article,main,[role=main]"):
        return None  # An article's own header or footer is part of it.
    return position
