"""What stands between a machine and a page's text, and what only a machine would read."""

import re
from collections import Counter
from collections.abc import Iterator

from turbohtml import Element, Text

from superspider.extract.dom import MAX_ITEMS, Page, collapse
from superspider.model.facts.markup import StructuredData
from superspider.model.facts.survey import Declared, Exposure, Hidden
from superspider.model.facts.text import words
from superspider.model.urls.address import host_of
from superspider.model.urls.hosts import registrable_domain

_MARK = "data-superspider-unseen"
"""The browser sets it, by computed styles. Without one, only inline styles tell."""
_STYLES = {
    "display_none": r"display\s*:\s*none",
    "invisible": r"visibility\s*:\s*hidden",
    "offscreen": r"(?<![\w-])(?:left|top|text-indent)\s*:\s*-(?:9\d\d|\d{4})",
    "tiny": r"font-size\s*:\s*[01](?:px)?\s*(?:;|$)",
}
_OF_ITS_OWN_TEXT = ("tiny", "same_colour")
_WIDGETS = (
    "nav,dialog,details,select,form,[role=menu],[role=dialog],[role=tabpanel],[role=navigation],"
    "[role=tooltip],[role=alert],[aria-live],[aria-modal],[popover],[hidden=until-found]"
)
_WIDGET_NAME = re.compile(
    r"menu|\bnav|modal|dropdown|\btabs?\b|accordion|collaps|slide|carousel|swiper|pop-?(?:up|over)"
    r"|tooltip|drawer|offcanvas|sr-only|visually-?hidden|screen-reader|\bskip|cookie|consent"
)
_BANNERS = ",".join(
    f"body [{name}*={word} i]"
    for name in ("id", "class", "aria-label")
    for word in ("cookie", "consent", "gdpr", "onetrust", "didomi")
)
_AGREES = re.compile(
    r"\b(?:accept|agree|allow|got it|akzeptieren|zustimmen|einverstanden|acept|accett|aceit)",
    re.IGNORECASE,
)
_PAY = re.compile(
    r"subscribe (?:now )?to (?:continue|keep) reading|subscribe to (?:read|unlock) th"
    r"|this (?:article|story|content|post) is (?:only )?for (?:paid |paying )?subscribers",
    re.IGNORECASE,
)
_NOT_FREE = re.compile(r'isAccessibleForFree"\s*:\s*\[?\s*"?[^",]{0,20}false', re.IGNORECASE)
_FEW_WORDS = 30
_FEW_BESIDE_A_FORM = 80
_TEASER_WORDS = 400
_DECLARATIONS = {
    "feed": "link[rel~=alternate i]:is([type*=rss i],[type*=atom i],[type*='feed+json' i])",
    "Markdown version": "link[rel~=alternate i][type*=markdown i]",
    "OpenSearch": "link[rel~=search i][type*=opensearch i]",
    "web app manifest": "link[rel~=manifest i]",
    "API description": "link:is([rel~=service-desc i],[rel~=api-catalog i])",
    "licence": ":is(link,a)[rel~=license i]",
    "privacy policy": "a:is([rel~=privacy-policy i],[href*=privacy i],[href*=datenschutz i])",
    "noai": "meta[name=robots i][content*=noai i]",
    "TDM reservation": "meta[name=tdm-reservation i]",
}


def read(page: Page, data: StructuredData | None) -> Exposure:
    """After scripts and styles were dropped from the tree."""
    body = page.select_one("body")
    total = _words(body) if body else 0
    hidden: Counter[str] = Counter()
    links: list[tuple[str, str]] = []
    for element, kind in _hidden(page):
        kind = "interface" if _is_in_a_widget(element) else kind
        hidden[kind] += _own_words(element) if kind in _OF_ITS_OWN_TEXT else _words(element)
        inner = () if kind in _OF_ITS_OWN_TEXT else element.select("a[href]")
        for link in filter(None, (element.closest("a[href]"), *inner)):
            is_part = link != element and kind not in _OF_ITS_OWN_TEXT and not inner
            address = page.resolve(link.attr("href") or "")
            if address and kind != "interface" and not is_part:
                links.append((host_of(address), kind))
    own = registrable_domain(host_of(page.address))
    banners = list(_banners(page))
    return Exposure(
        _wall(page, body, total, banners, data) if body else None,
        total,
        sum(map(_words, banners)),
        tuple(Hidden(*each) for each in sorted((+hidden).items())),
        len(links),
        tuple(sorted({host for host, _ in links if registrable_domain(host) != own}))[:MAX_ITEMS],
        sum(kind == "offscreen" for _, kind in links),
        tuple(_declared(page)),
    )


def _words(element: Element) -> int:
    return len(words(" ".join(element.strings)))


def _own_words(element: Element) -> int:
    return sum(len(words(child.text)) for child in element.children if isinstance(child, Text))


def _hidden(page: Page) -> Iterator[tuple[Element, str]]:
    """The outermost ones."""
    for element in page.select(f"body :is([{_MARK}],[hidden],[style])"):
        style = (element.attr("style") or "").lower()
        by_style = (kind for kind, sign in _STYLES.items() if re.search(sign, style))
        kind = element.attr(_MARK) or next(by_style, None)
        kind = kind or ("display_none" if element.attr("hidden") is not None else None)
        if kind not in (*_STYLES, *_OF_ITS_OWN_TEXT) or element.closest(
            "[data-superspider-counted]"
        ):
            continue
        if kind not in _OF_ITS_OWN_TEXT:
            element.attrs["data-superspider-counted"] = ""
        if kind and (kind not in _OF_ITS_OWN_TEXT or _own_words(element)):
            yield element, kind


def _is_in_a_widget(element: Element) -> bool:
    """Menus, tabs, dialogs and text for screen readers are hidden for a good reason."""
    near: Element | None = element
    for _ in range(4):
        if not isinstance(near, Element) or near.tag == "body":
            break
        if _WIDGET_NAME.search(f"{near.attr('id')} {near.attr('class')}".lower().replace("_", "-")):
            return True
        near = near.parent if isinstance(near.parent, Element) else None
    widget = element.closest(_WIDGETS)
    return widget is not None and not widget.select_one("h1")  # Some put a page in one form.


def _banners(page: Page) -> Iterator[Element]:
    for element in page.select(_BANNERS)[:MAX_ITEMS]:
        if element.closest("[data-superspider-banner]") or element.select_one("main,article"):
            continue
        controls = element.select("button,a,input,[role=button]")
        if any(_AGREES.search(each.attr("value") or each.text) for each in controls):
            element.attrs["data-superspider-banner"] = ""
            yield element


def _wall(
    page: Page, body: Element, total: int, banners: list[Element], data: StructuredData | None
) -> str | None:
    furniture = page.select(":is(nav,footer):not(:is(nav,footer,[data-superspider-banner]) *)")
    content = total - sum(map(_words, (*furniture, *banners)))
    aside = f"nav,header,footer,aside,dialog,[data-superspider-counted],[{_MARK}]"
    if content < _FEW_BESIDE_A_FORM and any(
        not field.closest(aside) for field in page.select("input[type=password i]")
    ):
        return "login"
    has_own_heading = page.select_one("h1:not([data-superspider-banner] *)")
    if banners and content < _FEW_WORDS and not has_own_heading:
        return "consent"
    is_marked = data and any(_NOT_FREE.search(block.source) for block in data.blocks)
    if is_marked or (content < _TEASER_WORDS and _PAY.search(collapse(" ".join(body.strings)))):
        return "paywall"
    return None


def _declared(page: Page) -> Iterator[Declared]:
    for name, selector in _DECLARATIONS.items():
        if element := page.select_one(selector):
            href = element.attr("href")
            yield Declared(name, page.resolve(href) if href else None)
