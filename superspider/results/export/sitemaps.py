"""Write sitemaps, split with an index at the protocol's limits."""

import re
from collections.abc import Iterable, Iterator
from email.utils import parsedate_to_datetime
from itertools import groupby
from xml.sax.saxutils import escape, quoteattr

from superspider.model.urls.address import origin_of
from superspider.results.export.folder import OutputFolder
from superspider.results.query.sitemap_entries import Listed
from superspider.rules.sitemaps import MAX_BYTES, MAX_URLS

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_OPENING = (
    f'<urlset {_NAMESPACE} xmlns:xhtml="http://www.w3.org/1999/xhtml"'
    ' xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">\n'
)
_INCOMPLETE = ".incomplete"
_CLOSING = "</urlset>\n"


def write_sitemaps(
    folder: OutputFolder,
    name: str,
    pages: Iterable[Listed],
    main_origin: str | None,
    why_incomplete: str | None = None,
) -> None:
    """A sitemap may list one origin only, so any other gets files of its own.

    One from part of a site is named and marked so, lest it be uploaded in place of a whole one.
    """
    stem, note = name.removesuffix(".xml"), ""
    if why_incomplete:
        stem += _INCOMPLETE
        note = f"<!-- Incomplete: {why_incomplete}. Pages of the site are missing. -->\n"
    else:
        folder.remove_if_ours(f"{stem}{_INCOMPLETE}.xml")
    is_first = True
    for origin, of_origin in groupby(pages, lambda page: origin_of(page.address)):
        is_main = origin == main_origin or (main_origin is None and is_first)
        own = stem if is_main else f"{stem}_{re.sub(r'[^a-z0-9.-]+', '_', origin)}"
        _write_origin(folder, own, origin, map(_entry, of_origin), note)
        is_first = False
    if is_first:
        _write_origin(folder, stem, "", iter(()), note)


def _write_origin(
    folder: OutputFolder, stem: str, origin: str, entries: Iterator[str], note: str
) -> None:
    parts: list[str] = []
    entry = next(entries, None)
    while entry is not None or not parts:
        lines = [_DECLARATION, note, _OPENING]
        size, count = sum(map(len, lines)) + len(_CLOSING), 0
        while entry and count < MAX_URLS and (size + len(entry) <= MAX_BYTES or not count):
            lines.append(entry)
            size, count, entry = size + len(entry), count + 1, next(entries, None)
        if entry is None and not parts:
            folder.text(f"{stem}.xml", [*lines, _CLOSING])
            return
        parts.append(folder.text(f"{stem}-{len(parts) + 1}.xml", [*lines, _CLOSING]).name)
    listed = [f"<sitemap><loc>{escape(f'{origin}/{part}')}</loc></sitemap>\n" for part in parts]
    index = [_DECLARATION, note, f"<sitemapindex {_NAMESPACE}>\n", *listed, "</sitemapindex>\n"]
    folder.text(f"{stem}.xml", index)


def _entry(page: Listed) -> str:
    images = (
        f"<image:image><image:loc>{escape(image)}</image:loc></image:image>"
        for image in page.images
    )
    alternates = (
        f'<xhtml:link rel="alternate" hreflang={quoteattr(code)} href={quoteattr(href)}/>'
        for code, href in page.alternates
    )
    details = "".join((_lastmod(page), *images, *alternates))
    entry = f"<url><loc>{escape(page.address)}</loc>{details}</url>\n"
    return entry.encode("ascii", "xmlcharrefreplace").decode()


def _lastmod(page: Listed) -> str:
    """Only what the server said. An invented date teaches search engines to ignore them all."""
    try:
        return f"<lastmod>{parsedate_to_datetime(page.last_modified or '').date()}</lastmod>"
    except (ValueError, OverflowError):
        return ""
