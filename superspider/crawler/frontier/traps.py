"""Cap the URL patterns that explode, without capping a big catalogue.

A trap feeds itself: its pages say nothing new, yet link to more URLs of the same sort. So only
URLs found on such a page count against their pattern's cap, and a pattern whose pages turn out to
say something new after all gets a fresh allowance.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote_plus

from xxhash import xxh3_64_intdigest

from superspider.model.facts.text import unpack
from superspider.model.urls.address import parameters_of, path_of, target_of
from superspider.model.urls.shape import can_explode, is_endless, pattern_of
from superspider.store.file import CrawlFile

_LETTERS = re.compile(r"[^\W\d_]+")
_BETWEEN_VALUES = re.compile(r"[/,|+_ -]")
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

    def staleness(self, url_id: int, address: str, leads_to: Iterable[str]) -> StalePage | None:
        """Ask once for each page, in the order of the crawl, with the new URLs that it links to."""
        page = self._db.execute(
            "SELECT text_hash, coalesce(title, '') FROM content JOIN title USING (url_id)"
            " WHERE url_id = ?",
            (url_id,),
        ).fetchone()
        if page is None or not self._cap:
            return None
        text_hash, title = page
        pattern = pattern_of(address)
        counted = self._db.execute(
            "SELECT 1 FROM patterns WHERE pattern = ?", (pattern,)
        ).fetchone()
        generated = "?" in address or can_explode(address)
        stale = None
        if not self._is_new(f"page {text_hash} {title}"):
            stale = StalePage(address, is_copy=True, own_title=False)
        elif (
            generated or counted or sum(pattern_of(url) == pattern for url in leads_to) > 1
        ) and not self._has_new_lines(url_id, address, text_hash, title):
            own_title = not generated or self._is_new(f"title {title}")
            stale = StalePage(address, is_copy=False, own_title=own_title)
        if counted:
            sql = "UPDATE patterns SET merit = merit + ? WHERE pattern = ?"
            self._db.execute(sql, (-1 if stale else 1, pattern))
        return stale

    def allows(self, address: str, source: StalePage | None) -> bool:
        """Ask for each of the site's URLs that is about to be queued."""
        if not self._cap:
            return True
        new_value = self._has_new_value(address)
        if source is None:
            return True
        alike = pattern_of(address) == pattern_of(source.address)
        if not alike and not can_explode(address):
            return True
        # Products may differ in nothing but a number. Unlike facets, each brings a new id.
        is_item = new_value and not is_endless(address) and not source.is_copy
        return (is_item and (source.own_title or not alike)) or self.take(address)

    def allows_late(self, address: str) -> bool:
        """For a URL that had to wait, so that it is no longer known whether its page was stale."""
        return not can_explode(address) or self.take(address)

    def take(self, address: str) -> bool:
        """Use up one of the pattern's places, if one is left."""
        sql = (
            "INSERT INTO patterns VALUES (?, 1, 0)"
            " ON CONFLICT DO UPDATE SET allowed = allowed + 1 WHERE allowed < ?"
        )
        return self._db.execute(sql, (pattern_of(address), self._cap)).rowcount > 0

    def reprieve(self) -> set[str]:
        """Renew the allowance of each capped pattern whose pages were mostly not stale."""
        sql = (
            "UPDATE patterns SET allowed = 0, merit = 0 WHERE allowed >= ? AND merit > 0"
            " RETURNING pattern"
        )
        return {pattern for (pattern,) in self._db.execute(sql, (self._cap,))}

    def _has_new_value(self, address: str) -> bool:
        values = _BETWEEN_VALUES.split(path_of(address))
        for parameter in parameters_of(address):
            name, _, written = unquote_plus(parameter).partition("=")
            values += [f"{name}={value}" for value in _BETWEEN_VALUES.split(written)]
        return sum(self._is_new(f"value {value}") for value in values if value) > 0

    def _has_new_lines(self, url_id: int, address: str, text_hash: str, title: str) -> bool:
        """Facets reshuffle known lines and links. Calendars change numbers and the URL's words."""
        (body,) = self._db.execute("SELECT body FROM texts WHERE hash = ?", (text_hash,)).fetchone()
        sql = (
            "SELECT DISTINCT anchor FROM links WHERE source_id = ? AND position = 'content' LIMIT ?"
        )
        anchors = [anchor for (anchor,) in self._db.execute(sql, (url_id, _MAX_LINES))]
        echoed = set(_LETTERS.findall(unquote_plus(target_of(address)).casefold()))
        linked = echoed.union(_LETTERS.findall(" ".join(anchors).casefold()))
        new = total = 0
        for lines, known in (
            ([title, *anchors], echoed),
            (unpack(body).split("\n")[:_MAX_LINES], linked),
        ):
            for line in lines:
                words = [word for word in _LETTERS.findall(line.casefold()) if word not in known]
                total += len(words)
                new += len(words) if words and self._is_new(" ".join(words)) else 0
        return new > total * _MIN_NEW_SHARE

    def _is_new(self, text: str) -> bool:
        digest = xxh3_64_intdigest(text.encode()) >> 1
        return (
            self._db.execute("INSERT OR IGNORE INTO seen_text VALUES (?)", (digest,)).rowcount > 0
        )
