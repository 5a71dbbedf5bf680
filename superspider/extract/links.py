"""The hyperlinks of a page, each with its anchor, rel and position."""

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from superspider.extract.dom import Page, collapse
from superspider.extract.hrefs import Known, examine, is_taught, known_hrefs
from superspider.extract.scripted_links import note_uncrawlable
from superspider.extract.skeleton import stable_names
from superspider.model.facts.markup import Region
from superspider.model.facts.page import HYPERLINK, SENDS_METHOD, Link

MAX_ANCHOR = 500
_ACTIONS = (
    "a:is([data-method],[data-turbo-method]):not([data-method=get i],[data-turbo-method=get i])"
)

_TRIMMINGS = " .…!»›→>"
_GENERIC = frozenset(
    "click here,click this,here,this,link,this link,more,read more,learn more,more info,see more,"
    "continue,details,hier,hier klicken,klicken sie hier,mehr,mehr erfahren,weiterlesen,ici,"
    "cliquez ici,en savoir plus,lire la suite,aquí,haz clic aquí,más,leer más,saber más,qui,"
    "clicca qui,leggi di più,aqui,clique aqui,leia mais,saiba mais,klik hier,lees meer,"
    "здесь,подробнее,こちら,点击这里".split(",")
)
_LABELLED = (
    ":is([aria-label]:not([aria-label='']),[aria-labelledby],[title]:not([title='']),"
    "a[aria-hidden=true],[data-superspider-titled])"
)
_CLOUDFLARES_OWN = re.compile(r"[^/]+//[^/]+/cdn-cgi/(?!image)")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?|$)", re.IGNORECASE)

_IN_CONTENT = ("content", "")
_MOST_REGIONS = 40
_MENU_LINKS = 5000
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


class Hyperlinks(NamedTuple):
    links: list[Link]
    regions: list[Region]
    """The menus and the like that hold them."""
    stand_ins: list[str]
    """Cloudflare's addresses, such as those that its script turns back into e-mail links."""


def hyperlinks(page: Page) -> Hyperlinks:
    """Also notes what is odd about them."""
    if page.document is None:
        return Hyperlinks([], [], [])
    places = _places(page)
    regions: list[Region] = []
    last = _IN_CONTENT
    known, in_menus = known_hrefs(page.resolution), _menu_links(page.resolution)
    actions = set(page.select(_ACTIONS))
    links: list[Link] = []
    stand_ins: list[str] = []
    for element in page.document.iter_elements(("a", "area")):
        place = places.get(element, _IN_CONTENT)
        markup = place is not _IN_CONTENT and element.html
        if not (link := markup and in_menus.get(markup)):
            noted = page.noted
            if not (link := _read(page, element, known, actions, stand_ins)):
                continue
            if markup and noted == page.noted and _is_the_same_everywhere(element, markup, known):
                if len(in_menus) >= _MENU_LINKS:
                    in_menus.clear()
                in_menus[markup] = link
        if place is not last and len(regions) < _MOST_REGIONS:
            regions.append(Region(place[1], place[0], len(links)))
            last = place
        links.append((link[0], HYPERLINK, link[1], link[2], place[0], element.source_line or 0))
    note_uncrawlable(page, {link[0] for link in links})
    return Hyperlinks(links, regions, stand_ins)


@lru_cache(maxsize=4)
def _menu_links(_: Hashable) -> dict[str, tuple[str, str, str]]:
    """By its markup, what a link gave on an earlier page of the site."""
    return {}


def _is_the_same_everywhere(link: Element, markup: str, known: Known) -> bool:
    return len(markup) < 1000 and link.attr("href") in known and not link.closest("code")


def _read(
    page: Page, element: Element, known: Known, actions: set[Element], stand_ins: list[str]
) -> tuple[str, str, str] | None:
    """Its address, anchor and rel."""
    href = element.attr("href")
    address, oddities = (href and known.get(href)) or examine(page, element, href, known)
    if address and "/cdn-cgi/" in address and _CLOUDFLARES_OWN.match(address):
        stand_ins.append(address)
        return None
    for kind, text in oddities:
        if kind != "local_address" or not is_taught(page, element, text):
            page.note(kind, element, text, address)
    if address is None:
        return None
    # Every element edge is a space: links often wrap spans that are styled as blocks.
    anchor = " ".join(" ".join(element.strings).split()) or _name(page, element, address)
    is_generic = len(anchor) < 20 and anchor.casefold().strip(_TRIMMINGS) in _GENERIC
    if is_generic and not (element.select_one("code") or element.closest("code")):
        page.note("generic_anchor", element, anchor, address)
    rel = element.attr("rel")
    rel = collapse(rel.lower().replace(",", " ")) if rel else ""
    if element in actions:
        rel = f"{rel} {SENDS_METHOD}".lstrip()
    if element.attr("target") == "_blank" and "noopener" not in rel and "noreferrer" not in rel:
        page.note("opens_tab", element, "", address)
    return address, anchor[:MAX_ANCHOR], rel


def _name(page: Page, link: Element, address: str) -> str:
    """Google takes the alt text of a linked image for its anchor."""
    images = list(link.iter_elements(("img", "area"), include_self=True))
    alt = collapse(" ".join(image.attr("alt") or "" for image in images))
    if images and _IMAGE_FILE.search(address):
        return alt  # It only enlarges the image.
    if not alt and not link.matches(_LABELLED) and not link.select_one(_LABELLED):
        page.note("image_link_no_alt" if images else "no_anchor", link, "", address)
    return alt or collapse(link.attr("aria-label") or link.attr("title") or "")


def _places(page: Page) -> dict[Element, tuple[str, str]]:
    """The innermost region decides, except that everything in a footer is footer."""
    places: dict[Element, tuple[str, str]] = {}
    for region in page.select(_REGIONS):
        position = _position(region)
        first = next(region.iter_elements(("a", "area")), None)
        if position and first and places.get(first, _IN_CONTENT)[0] not in (position, "footer"):
            place = position, _selector(region)
            places.update(dict.fromkeys(region.iter_elements(("a", "area")), place))
    return places


def _selector(region: Element) -> str:
    """Short, and the same on every page that has the region."""
    names = [f"#{name}" for name in stable_names(region.attr("id"))]
    names += [f".{name}" for name in stable_names(region.attr("class"))]
    return region.tag + next((name for name in names if re.fullmatch(r".[\w-]+", name)), "")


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
