"""Look for a next page that only a click or a rel reaches."""

import re

from superspider.extract.dom import Page, collapse
from superspider.model.facts.page import Link
from superspider.model.urls.series import is_next_page, series_of

_CONTROLS = "button,a:is(:not([href]),[href^='#'],[href^=javascript])"
_LOAD_MORE = re.compile(
    r"load more\b(?! (?:comments|reviews|replies)).{0,20}"
    r"|(?:show |view )?more (?:results|products|posts|articles|items)"
    r"|mehr laden|cargar más|charger plus",
    re.IGNORECASE,
)
_BESIDE_THE_LIST = "aside,footer,nav,[class*=related i],[class*=comment i],[class*=review i]"
_OF_AN_ARTICLE = "meta[property='article:published_time'],article h1"


def note_paging(page: Page, links: list[Link], following: str | None) -> None:
    # Blogs and manuals name the next post or chapter with rel=next too.
    is_series = following and is_next_page(page.address, following)
    if is_series and not any(link[0] == following for link in links):
        page.note("next_not_linked", None, "", following)
    for control in page.select(_CONTROLS):
        if _LOAD_MORE.fullmatch(text := collapse(control.text)):
            is_aside = control.closest(_BESIDE_THE_LIST) or page.select_one(_OF_AN_ARTICLE)
            if not is_aside and not any(_leads_on(link, following) for link in links):
                page.note("load_more", control, text)
            return


def _leads_on(link: Link, following: str | None) -> bool:
    address, _, anchor, rel, _, _ = link
    is_numbered = anchor == "2" or anchor.lower().strip(" ›»→>") in ("next", "next page")
    return is_numbered or address == following or "next" in rel or bool(series_of(address))
