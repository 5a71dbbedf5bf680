"""Where an href leads, and what is odd about the way it is written."""

import re
from collections.abc import Hashable
from functools import lru_cache
from urllib.parse import unquote

from turbohtml import Element

from superspider.extract.dom import ROOTED, Page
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


Known = dict[str | tuple[str, str], Examined]
"""By an href that starts at the root, or by a base and the part of an href before its fragment."""


@lru_cache(maxsize=4)
def known_hrefs(_: Hashable) -> Known:
    """What the pages of one site have found out about the hrefs that they share."""
    return {}


def examine(page: Page, link: Element, href: str | None, known: Known) -> Examined:
    written = (href or "").strip()
    if written in ("", "#") or written[:11].lower() == "javascript:":
        placeholder = href is None and any(link.attr(name) for name in ("id", "name", "xlink:href"))
        if not offered_by(link) and not written and not placeholder:
            page.note("empty_href", link)
        return None if href is None else page.follow(href), ()
    assert href is not None
    path, mark, fragment = written.partition("#")
    key = page.base_for(href), path + mark
    is_tidy = written == href and href.isprintable()
    if not (examined := is_tidy and known.get(key)):
        address = page.follow(href)
        examined = address, tuple(_oddities(page, href, address))
        if len(href) < 300 and not examined[1]:
            if len(known) >= _KNOWN:
                known.clear()
            known[key] = examined
            if not mark and href.startswith(ROOTED):
                known[href] = examined
    if fragment and examined[0] and (odd := _of_fragment(link, fragment.partition(":~:")[0])):
        return examined[0], (*examined[1], odd)
    return examined


def is_taught(page: Page, link: Element, written: str) -> bool:
    """Whether a local address is meant for the reader's own machine, as in a tutorial."""
    host = written.partition("//")[2].partition("/")[0]
    if (host.partition(":")[0] in link.text and host) or link.closest("pre,code"):
        return True
    return ":" in host and page.select_one("pre,code") is not None


def _oddities(page: Page, href: str, address: str | None) -> list[tuple[str, str]]:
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
    return found


def _of_fragment(link: Element, fragment: str) -> tuple[str, str] | None:
    if _PAGE_FRAGMENT.fullmatch(fragment) and link.text.strip().isdigit():
        return "page_fragment", fragment
    if _ROUTE.match(fragment):
        return None if _CHOSEN_OPTIONS.fullmatch(fragment) else ("fragment_route", fragment)
    is_a_place = fragment.strip("!/") and fragment.lower() != "top" and "=" not in unquote(fragment)
    return ("fragment", fragment) if is_a_place else None
