"""Pages that are offered only to someone who clicks, which a search engine never does."""

import re
from collections.abc import Container

from turbohtml import Element

from superspider.extract.dom import Page
from superspider.model.urls.address import host_of, target_of
from superspider.model.urls.sections import is_kept_out_on_purpose, looks_like_a_file

_CONTROLS = (
    "[onclick],[routerlink],a[href^=javascript i],"
    "[href]:not(a,area,link,base,meta,input,svg *,math *,[property],[itemprop],[typeof],[rel])"
)
_NAVIGATES = re.compile(
    r"""(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\("""
    r"""|\b(?:goto|navigate(?:to)?|router\.push)\()\s*["'`]([^"'`#][^"'`]*)["'`]\s*(?!\s*\+)""",
    re.IGNORECASE,
)
_POP_UP = re.compile(r"window\.open\(.*\b(?:width|height)\s*=", re.DOTALL)
_ACTION = re.compile(
    r"share|print|pop-?up|player|subscribe|newsletter|e?mail|\blang|cookie|search|such|wishlist",
    re.IGNORECASE,
)


def offered_by(element: Element) -> str | None:
    """The URL, as written, to which a click on something other than a real link leads."""
    href = (element.attr("href") or "").strip()
    is_link = element.tag in ("a", "area")
    if is_link and href[:1] not in ("", "#") and not href.lower().startswith("javascript:"):
        return None
    if in_script := _NAVIGATES.search(f"{element.attr('onclick') or ''} {href}"):
        return in_script[1]
    # A custom element may make a real link of its href, and so may a widget such as <fb:like>.
    is_plain = not is_link and element.tag.isalnum()
    return element.attr("routerlink") or (href if is_plain and href[:1] != "#" else None)


def note_uncrawlable(page: Page, linked: Container[str]) -> None:
    """Only a page of this site that could rank, and to which no real link here leads."""
    for element in page.select(_CONTROLS):
        offered = offered_by(element)
        address = page.follow(offered) if offered and "\\" not in offered else None
        if (
            address
            and address != page.address
            and address not in linked
            and host_of(address).removeprefix("www.") == host_of(page.address).removeprefix("www.")
            and not (is_kept_out_on_purpose(address) or looks_like_a_file(address))
            and not _ACTION.search(target_of(address))
            and not _POP_UP.search(f"{element.attr('onclick')} {element.attr('href')}")
        ):
            page.note("uncrawlable", element, element.tag, address)
