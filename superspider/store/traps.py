"""Cap the URL patterns that explode, without capping a big catalogue.

A trap feeds itself: its pages say nothing new, yet link to more URLs of the same sort. So only
URLs found on such a page count against their pattern's cap. Whatever a page with something new
links to, or a sitemap lists, is always fetched.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from xxhash import xxh3_64_intdigest

from superspider.facts.text import unpack
from superspider.store.file import CrawlFile
from superspider.urls.address import parameters_of, path_of, target_of
from superspider.urls.shape import can_explode, is_endless, pattern_of

_LETTERS = re.compile(r"[^\W\d_]+")
_MIN_NEW_SHARE = 0.1
_MAX_LINES = 2000


class StalePage(NamedTuple):
    """A page that says nothing new."""

    address: str
    is_copy: bool
    own_title: bool


class Traps:
    def __init__(self, file: CrawlFile, max_urls: int) -> None:
        self._db = file.db
        self._cap = file.config.max_urls_per_pattern
        if self._cap and max_urls:
            self._cap = min(self._cap, max(max_urls // 10, 20))  # Leave room in a small crawl.

    def staleness(self, url_id: int, address: str) -> StalePage | None:
        """Ask once for each page, in the order of the crawl."""
        page = self._db.execute(
            "SELECT text_hash, coalesce(title, '') FROM content JOIN title USING (url_id)"
            " WHERE url_id = ?",
            (url_id,),
        ).fetchone()
        if page is None or not self._cap:
            return None
        text_hash, title = page
        if not self._is_new(f"page {text_hash} {title}"):
            return StalePage(address, is_copy=True, own_title=False)
        if _is_generated(address) and not self._has_new_lines(address, text_hash, title):
            return StalePage(address, is_copy=False, own_title=self._is_new(f"title {title}"))
        return None

    def allows(self, address: str, source: StalePage | None) -> bool:
        """Ask for each of the site's URLs that is about to be queued."""
        if not self._cap:
            return True
        new_value = _is_generated(address) and self._has_new_value(address)
        if source is None:
            return True
        alike = pattern_of(address) == pattern_of(source.address)
        if not alike and not can_explode(address):
            return True
        # Products may differ in nothing but a number. Unlike facets, each brings a new id.
        if (
            new_value
            and not (is_endless(address) or source.is_copy)
            and (source.own_title or not alike)
        ):
            return True
        sql = (
            "INSERT INTO patterns VALUES (?, 1)"
            " ON CONFLICT DO UPDATE SET allowed = allowed + 1 WHERE allowed < ?"
        )
        return self._db.execute(sql, (pattern_of(address), self._cap)).rowcount > 0

    def _has_new_value(self, address: str) -> bool:
        values = [value for piece in parameters_of(address) for value in _values(piece)]
        return sum(self._is_new(f"value {v}") for v in (*path_of(address).split("/"), *values)) > 0

    def _has_new_lines(self, address: str, text_hash: str, title: str) -> bool:
        """Facets reshuffle known lines, and calendars change only numbers and the URL's words."""
        (body,) = self._db.execute("SELECT body FROM texts WHERE hash = ?", (text_hash,)).fetchone()
        echoed = set(_LETTERS.findall(unquote_plus(target_of(address)).casefold()))
        new = total = 0
        for line in [title.casefold(), *unpack(body).casefold().split("\n")[:_MAX_LINES]]:
            words = [word for word in _LETTERS.findall(line) if word not in echoed]
            total += len(words)
            new += len(words) if words and self._is_new(" ".join(words)) else 0
        return new > total * _MIN_NEW_SHARE

    def _is_new(self, text: str) -> bool:
        digest = xxh3_64_intdigest(text.encode()) >> 1
        return (
            self._db.execute("INSERT OR IGNORE INTO seen_text VALUES (?)", (digest,)).rowcount > 0
        )


def _is_generated(address: str) -> bool:
    return "?" in address or can_explode(address)


def _values(parameter: str) -> list[str]:
    name, _, values = unquote_plus(parameter).partition("=")
    return [f"{name}={value}" for value in re.split("[,|]", values)]
