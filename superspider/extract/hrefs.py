"""Where an href leads, and what is odd about the way it is written."""

import re
from collections.abc import Hashable
from functools import lru_cache
from urllib.parse import unquote

from turbohtml import Element

from superspider.extract.dom import Page
from superspider.extract.scripted_links import offered_by
from superspider.model.urls.address import host_of
from superspider.model.urls.hosts import is_local

Examined = tuple[str | None, tuple[tuple[str, str], ...]]
"""The address, and the kind and text of each note to make."""

_KNOWN = 20_000
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_MALFORMED = re.compile(
    r"(?:https?:?/*){2}/|https?:/*https?:|https?//|www\.[\w-]+\.[a-z]", re.IGNORECASE
)
_FILE = re.compile(r"file:|[a-z]:[\\/]|\\\\", re.IGNORECASE)
_ROUTE = re.compile(r"!/?[^/]|/.")
_CHOSEN_OPTIONS = re.compile(r"(?:/\d+-[^/]+-[^/]+)+")
"""How a shop preselects a size or a colour: #/2-size-m/5-colour-grey."""
_PAGE_FRAGMENT = re.compile(r"(?:page|p)[=/-]?\d+", re.IGNORECASE)


@lru_cache(maxsize=4)
def known_hrefs(_: Hashable) -> dict[str, Examined]:
    """What the pages of one site have found out about the hrefs that they share."""
    return {}


def examine(page: Page, link: Element, href: str | None, known: dict[str, Examined]) -> Examined:
    written = (href or "").strip()
    if written in ("", "#") or written[:11].lower() == "javascript:":
        placeholder = href is None and any(link.attr(name) for name in ("id", "name", "xlink:href"))
        if not offered_by(link) and not written and not placeholder:
            page.note("empty_href", link)
        return None if href is None else page.follow(href), ()
    assert href is not None
    address = page.follow(href)
    examined = address, tuple(_oddities(page, link, href, address))
    if (
        (href[0] == "/" or href.startswith(("https://", "http://")))
        and "#" not in href
        and len(href) < 300
    ):
        if len(known) >= _KNOWN:
            known.clear()
        known[href] = examined
    return examined


def is_taught(page: Page, link: Element, written: str) -> bool:
    """Whether a local address is meant for the reader's own machine, as in a tutorial."""
    host = written.partition("//")[2].partition("/")[0]
    if (host.partition(":")[0] in link.text and host) or link.closest("pre,code"):
        return True
    return ":" in host and page.select_one("pre,code") is not None


def _oddities(page: Page, link: Element, href: str, address: str | None) -> list[tuple[str, str]]:
    found = []
    written = href.strip()
    if written != href or not href.isprintable():
        found.append(("href_whitespace", href))
    scheme = _SCHEME.match(written)
    if _FILE.match(written) or (
        address and is_local(host_of(address)) and not is_local(host_of(page.address))
    ):
        found.append(("local_address", written))
    elif _MALFORMED.match(written) or (
        address is None and (scheme is None or scheme[1].lower() in ("http", "https"))
    ):
        found.append(("malformed_href", written))
    elif address is None and scheme and scheme[1].lower() not in ("mailto", "tel", "sms"):
        found.append(("unusual_scheme", written))
    fragment = written.partition("#")[2].partition(":~:")[0]
    if address and fragment and fragment.lower() != "top":
        if _PAGE_FRAGMENT.fullmatch(fragment) and link.text.strip().isdigit():
            found.append(("page_fragment", fragment))
        elif _ROUTE.match(fragment):
            found += [] if _CHOSEN_OPTIONS.fullmatch(fragment) else [("fragment_route", fragment)]
        elif "=" not in unquote(fragment) and fragment.strip("!/"):
            found.append(("fragment", fragment))
    return found
