"""Write sitemaps, split with an index at the protocol's limits."""

import re
from collections.abc import Iterable, Iterator
from email.utils import parsedate_to_datetime
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from superspider.model.urls.address import origin_of
from superspider.results.export.writers import whole
from superspider.results.query.sitemap_entries import Listed
from superspider.rules.sitemaps import MAX_BYTES, MAX_URLS

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_OPENING = (
    f'{_DECLARATION}<urlset {_NAMESPACE} xmlns:xhtml="http://www.w3.org/1999/xhtml"'
    ' xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">\n'
)
_CLOSING = "</urlset>\n"


def write_sitemaps(path: Path, pages: Iterable[Listed], main_origin: str | None) -> list[Path]:
    """A sitemap may list one origin only, so any other gets files of its own."""
    written: list[Path] = []
    for origin, of_origin in groupby(pages, lambda page: origin_of(page.address)):
        is_main = origin == main_origin or (main_origin is None and not written)
        own = (
            path
            if is_main
            else path.with_stem(f"{path.stem}_{re.sub(r'[^a-z0-9.-]+', '_', origin)}")
        )
        written += _write_origin(own, origin, map(_entry, of_origin))
    return written or _write_origin(path, "", iter(()))


def _write_origin(path: Path, origin: str, entries: Iterator[str]) -> list[Path]:
    parts: list[Path] = []
    entry = next(entries, None)
    while entry is not None or not parts:
        parts.append(path.with_stem(f"{path.stem}-{len(parts) + 1}"))
        with whole(parts[-1]) as partial, partial.open("w", encoding="ascii", newline="\n") as file:
            size, count = file.write(_OPENING) + len(_CLOSING), 0
            while (
                entry is not None
                and count < MAX_URLS
                and (size + len(entry) <= MAX_BYTES or not count)
            ):
                size, count = size + file.write(entry), count + 1
                entry = next(entries, None)
            file.write(_CLOSING)
    if len(parts) == 1:
        return [parts[0].replace(path)]
    listed = "".join(
        f"<sitemap><loc>{escape(f'{origin}/{part.name}')}</loc></sitemap>\n" for part in parts
    )
    with whole(path) as partial:
        partial.write_text(
            f"{_DECLARATION}<sitemapindex {_NAMESPACE}>\n{listed}</sitemapindex>\n",
            encoding="ascii",
        )
    return [path, *parts]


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
