"""Where a response sends the browser next."""

import re

from superspider.extract.dom import Page
from superspider.model.facts.crawl import Fetch, Redirect
from superspider.model.urls.address import resolve

# WHATWG HTML, "shared declarative refresh steps".
_REFRESH = re.compile(
    r"\s*+(?:(\d++)|(?=\.))[\d.]*+(?:$|(?=[\s;,])\s*+[;,]?\s*+(?:url\s*=\s*)?(.*))",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


def http_redirect(address: str, response: Fetch) -> Redirect:
    location = response.header("location")
    return Redirect(resolve(address, location) if location else None, "http", location)


def parse_refresh(content: str) -> tuple[int, str] | None:
    """The delay in seconds and the target, which is empty for a reload."""
    found = _REFRESH.match(content)
    if not found:
        return None
    target = found[2] or ""
    if target[:1] in ("'", '"'):
        target = target[1:].partition(target[0])[0]
    return int((found[1] or "0").lstrip("0")[:9] or "0"), target.strip()


def refresh(page: Page) -> Redirect:
    """The first valid refresh counts, and the header comes before the tags."""
    offers: list[tuple[str, str, int | None]] = [
        ("header_refresh", line, None) for line in page.response.header_values("refresh")
    ]
    offers += [
        ("meta_refresh", e.attr("content") or "", e.source_line)
        for e in page.elements("meta")
        if (e.attr("http-equiv") or "").lower() == "refresh"
    ]
    for kind, content, line in offers:
        if parsed := parse_refresh(content):
            delay, href = parsed
            url = page.resolve(href) if kind == "meta_refresh" else resolve(page.address, href)
            if not href or url == page.address:
                return Redirect(delay=delay, line=line)
            if url:
                return Redirect(url, kind, href, delay, line)
    return Redirect()
