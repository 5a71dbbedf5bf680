"""Lay an earlier crawl beside a later one, as the schema `old`, and pair their URLs."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from superspider.audit.analysis.moves import Move, by_suffix, find_moves, last_part
from superspider.audit.analysis.origins import DifferentSites, Origins, origins_between
from superspider.audit.analysis.planned import planned_for
from superspider.store.file import CrawlFile

_ADDRESS = re.compile(r"""(https?://[\w.:\[\]-]*[\w\]])([^\s"\\#<>]*)""")
_LEFT_OVER = """
    SELECT old_id, pairs.address, earlier.status_code, final_url
    FROM pairs JOIN old.urls AS was ON was.id = old_id
    LEFT JOIN old.response AS earlier ON earlier.url_id = old_id
    LEFT JOIN main.urls AS now ON now.id = new_id LEFT JOIN main.chain ON chain.url_id = new_id
    LEFT JOIN main.response AS later ON later.url_id = new_id
    WHERE was.internal AND was.profile_id AND (now.profile_id IS NULL
        OR earlier.status_code NOT BETWEEN 300 AND 404 AND later.status_code BETWEEN 300 AND 410)
"""
_UNPAIRED = """
    SELECT address, id, status_code FROM main.urls LEFT JOIN main.response ON url_id = id
    WHERE internal AND profile_id AND NOT EXISTS (SELECT 1 FROM pairs WHERE new_id = id)
"""
_Pair = tuple[int, int | None, str | None]


class Pairing:
    """Which URL of the later crawl each one of the earlier crawl is.

    Raises InputError for crawls of two different sites.
    """

    def __init__(
        self, old: CrawlFile, new: CrawlFile, map_host: Sequence[str], map_file: Path | None = None
    ) -> None:
        self._planned = planned_for(old, new, map_file)
        try:
            self.origins = origins_between(old, new, map_host)
        except DifferentSites as error:
            if not self._planned and new.config.baseline != str(old.path.resolve()):
                raise
            # With no map, the crawl began only because the old start URL redirects to it.
            named, _ = origins_between(old, new, [error.pair])
            self.origins = Origins(named, {}) if self._planned else Origins({}, named)
        self._origin_map = self.origins.both
        self._moved: dict[str, str] = {}
        self.moves: list[Move] = []
        """Filled by `pair_up`."""

    def mapped(self, text: Any) -> Any:
        """The text, with each old address in it as it is now."""
        if not (self._origin_map or self._moved) or not isinstance(text, str):
            return text
        return _ADDRESS.sub(self._now, text)

    def pair_up(self, old: CrawlFile, new: CrawlFile) -> None:
        """Makes `pairs`: each old URL with its address now, and its id now or null.

        `vacated` has the later crawl's URLs that are only what a page left behind.
        """
        db = new.db
        new.attach(old, "old")
        db.create_function("mapped", 1, self.mapped)
        address = "mapped(was.address)" if self._origin_map else "was.address"
        db.execute(
            "CREATE TEMP TABLE pairs (old_id INTEGER PRIMARY KEY, new_id INT, address, internal)"
        )
        db.execute("CREATE TEMP TABLE vacated (url_id INTEGER PRIMARY KEY, new_id INTEGER)")
        db.execute(
            f"INSERT INTO pairs SELECT was.id, now.id, {address}, was.internal FROM old.urls AS was"
            f" LEFT JOIN main.urls AS now ON now.address = {address}"
        )
        db.execute("CREATE INDEX temp.pairs_by_new ON pairs (new_id)")
        db.execute("SAVEPOINT pairing")  # Else each small query locks the files anew.
        self.moves = find_moves(db, self.origins, self._planned)
        paired = [m for m in self.moves if m.relation == "paired" and m.new and m.new_id]
        self._moved = {move.own: str(move.new) for move in paired if move.new != move.own}
        self._repair(db, [(m.old_id, m.new_id, m.new) for m in paired if m.new != m.own])
        left = {address: move.new_id for move in paired for address in (move.old, move.own)}
        self._repair(db, self._companions(db, left) if self._moved else [])
        db.executemany(
            "INSERT OR IGNORE INTO vacated SELECT id, ?2 FROM main.urls WHERE address = ?1"
            " AND NOT EXISTS (SELECT 1 FROM pairs WHERE new_id = id)",
            left.items(),
        )
        db.execute("RELEASE pairing")

    def _now(self, match: re.Match[str]) -> str:
        address = self._origin_map.get(match[1], match[1]) + match[2]
        return self._moved.get(address, address)

    def _companions(self, db: sqlite3.Connection, vacated: dict[str, int | None]) -> list[_Pair]:
        """What is no working page, and moved along: a feed, an image, or a page that fails."""
        pages = {move.old_id for move in self.moves}
        left = [row for row in db.execute(_LEFT_OVER) if row[0] not in pages]
        free, by_name = {}, defaultdict(list)
        for address, url_id, status in db.execute(_UNPAIRED) if left else ():
            free[address] = url_id
            if status and status >= 400:
                by_name[last_part(address), status].append(address)
        found: list[_Pair] = []
        for old_id, address, status, final in left:
            namesakes = by_name.get((last_part(address), status), [])
            targets = (
                final,
                by_suffix(address, self._moved.get),
                *namesakes * (len(namesakes) == 1),
            )
            if target := next((each for each in targets if each in free), None):
                vacated[address] = free.pop(target)
                found.append((old_id, vacated[address], target))
                self._moved[address] = target
        return found

    @staticmethod
    def _repair(db: sqlite3.Connection, pairs: list[_Pair]) -> None:
        """Whatever was at a page's new address before, such as a redirect, gives way."""
        db.executemany("DELETE FROM pairs WHERE new_id = ?", ((pair[1],) for pair in pairs))
        db.executemany("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?, 1)", pairs)
