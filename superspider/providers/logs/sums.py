"""Add parsed hits to a crawl file's sums, each once however often it is imported.

A hit is known by a hash of its line, and by how many equal lines its file had before it. So two
equal lines in one file are two hits, and the same lines in another file are none.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from superspider.model.facts.logs import Standing
from superspider.model.robots.bots import BOTS
from superspider.model.urls.address import host_of
from superspider.providers.logs.hosts import Place, address_of
from superspider.providers.logs.sources import Source
from superspider.providers.logs.verify import Client, Verifier

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Duck

_AT_ONCE = 500_000
_BOT_NAMES = [bot.name for bot in BOTS]
_NEW = -1
_DAY = "strftime(make_timestamp(second * 1000000), '%Y-%m-%d')"
# A client may forge the start of X-Forwarded-For. Only as many hops count as a log usually has.
_HITS = f"""
    CREATE VIEW hits AS
    SELECT *, second // 86400 AS day, chain[-least(depth, len(chain))] AS client,
        coalesce(host, '') AS at_host, coalesce(scheme, '') AS at_scheme,
        list_position({[name.lower() for name in _BOT_NAMES]}, bot) - 1 AS bot_number
    FROM parsed JOIN depths USING (source) WHERE bot IS NOT NULL
"""
_ADD = """
    INSERT INTO log_hits VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET hits = hits + excluded.hits, reads = reads + excluded.reads, last = max(last, excluded.last)
"""


class Sums:
    def __init__(self, logs: "Duck", db: sqlite3.Connection) -> None:
        self._logs, self._db = logs, db
        self.added = self.known = self.of_other_hosts = 0
        """Hits of bots."""
        logs.execute(
            "CREATE TABLE depths AS SELECT source, mode(hops) AS depth FROM parsed GROUP BY 1"
        )
        logs.execute(_HITS)

    def places(self) -> list[Place]:
        return self._logs.execute(
            "SELECT DISTINCT host, scheme FROM parsed ORDER BY ALL"
        ).fetchall()

    def working_without_host(self) -> Iterator[str]:
        sql = "SELECT DISTINCT target FROM hits WHERE host IS NULL AND status = 200 LIMIT 100000"
        return (target for (target,) in self._logs.execute(sql).fetchall())

    def add(
        self,
        sources: list[Source],
        origins: Mapping[Place, str],
        verifier: Verifier,
        announce: Callable[[str], None],
    ) -> None:
        self._note_coverage(sources, origins)
        address_ids = self._address_ids(origins)
        standings = self._standings(verifier)
        self._logs.execute(
            "CREATE TABLE counted AS SELECT day, hash, source, second, is_read, status, bot_number,"
            " targets.number AS target, coalesce(clients.number, 0) AS client FROM hits"
            " JOIN targets ON (targets.at_host, targets.at_scheme, targets.target)"
            "  = (hits.at_host, hits.at_scheme, coalesce(hits.target, '-'))"
            " LEFT JOIN clients USING (bot_number, client)"
        )
        sql = f"SELECT day, min({_DAY}), count(*) FROM counted GROUP BY 1 ORDER BY 1"
        days = self._logs.execute(sql).fetchall()
        for place, (number, day, hits) in enumerate(days, 1):
            announce(f"Adding up the hits: day {place:,} of {len(days):,}")
            counted, parts = _Counted(self._db, day), hits // _AT_ONCE + 1
            for part in range(parts):
                sql = "SELECT * FROM counted WHERE day = ? AND hash % ? = ?"
                rows = self._logs.execute(sql, [number, parts, part]).fetchnumpy()
                rows["address"], rows["standing"] = (
                    address_ids[rows["target"]],
                    standings[rows["client"]],
                )
                is_ours = rows["address"] >= 0
                self.of_other_hosts += int((~is_ours).sum())
                self._add_part(
                    day, counted, {key: np.asarray(v)[is_ours] for key, v in rows.items()}
                )
            counted.save()
        self._db.execute("DELETE FROM log_hits WHERE hits <= 0")
        if verifier:  # What only impostors asked for is not kept.
            sql = "DELETE FROM log_addresses WHERE id NOT IN (SELECT address_id FROM log_hits)"
            self._db.execute(sql)

    def _note_coverage(self, sources: list[Source], origins: Mapping[Place, str]) -> None:
        sql = f"SELECT DISTINCT host, scheme, {_DAY} FROM parsed"
        self._db.executemany(
            "INSERT OR IGNORE INTO log_days VALUES (?, ?)",
            (
                (origins[host, scheme] and host_of(f"{origins[host, scheme]}/"), day)
                for host, scheme, day in self._logs.execute(sql).fetchall()
                if (host, scheme) in origins
            ),
        )
        sql = f"SELECT source, min({_DAY}), max({_DAY}) FROM parsed GROUP BY 1 ORDER BY 1"
        for number, *days in self._logs.execute(sql).fetchall():
            source = sources[number]
            name = source.name.encode(errors="replace").decode()
            row = (name, source.format, source.lines, source.unreadable, *days, source.is_cut)
            self._db.execute("REPLACE INTO log_files VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _address_ids(self, origins: Mapping[Place, str]) -> NDArray[np.int64]:
        """By a target's number: its address's id, 0 if it has none, or -1 on another site."""
        self._logs.execute(
            "CREATE TABLE targets AS SELECT row_number() OVER () - 1 AS number, * FROM"
            " (SELECT DISTINCT at_host, at_scheme, coalesce(target, '-') AS target FROM hits)"
        )
        [(count,)] = self._logs.execute("SELECT count(*) FROM targets").fetchall()
        ids, rows = np.full(count, -1), self._logs.execute("SELECT * FROM targets")
        sql = (
            "INSERT INTO log_addresses VALUES (NULL, ?)"
            " ON CONFLICT DO UPDATE SET address = address RETURNING id"
        )
        while batch := rows.fetchmany(10_000):
            for number, host, scheme, target in batch:
                if (origin := origins.get((host or None, scheme or None))) is not None:
                    address = address_of(origin, target)
                    ids[number] = self._db.execute(sql, (address,)).fetchone()[0] if address else 0
        return ids

    def _standings(self, verifier: Verifier) -> NDArray[np.int8]:
        """By a client's number, which starts at 1."""
        self._logs.execute(
            "CREATE TABLE clients AS SELECT row_number() OVER () AS number, * FROM (SELECT"
            f" bot_number, client, count(*) FROM hits WHERE {bool(verifier)} GROUP BY 1, 2)"
        )
        rows = self._logs.execute("SELECT * FROM clients ORDER BY 1").fetchall()
        clients = [Client(_BOT_NAMES[bot], address or "", hits) for _, bot, address, hits in rows]
        found = verifier.standings(clients) if verifier else {}
        return np.array([0, *(found.get(client, Standing.CLAIMED) for client in clients)], np.int8)

    def _add_part(self, day: str, counted: "_Counted", rows: dict[str, Any]) -> None:
        order = np.lexsort((rows["source"], rows["hash"]))
        hashes, sources = rows["hash"][order], rows["source"][order]
        places = np.arange(len(order))
        opens = (np.diff(hashes, prepend=hashes[:1]) != 0) | (np.diff(sources, prepend=-1) != 0)
        before = places - np.maximum.accumulate(np.where(opens, places, 0))
        hashes, firsts = np.unique(hashes + before.astype(np.uint64), return_index=True)
        rows = {key: values[order[firsts]] for key, values in rows.items()}

        was, now = counted.standings_of(hashes), rows["standing"]
        # A hit that was counted as claimed moves, once it has been checked.
        changes = (was == _NEW) | ((now != was) & (now != Standing.CLAIMED))
        self.added += int((was == _NEW).sum())
        self.known += len(order) - int((was == _NEW).sum())
        counted.set(hashes[changes], now[changes])
        for chosen, standings, sign in ((changes, now, 1), (changes & (was != _NEW), was, -1)):
            part = {key: values[chosen] for key, values in rows.items()}
            self._db.executemany(_ADD, _summed(day, part, standings[chosen], sign))


def _summed(
    day: str, rows: dict[str, Any], standings: NDArray[np.int8], sign: int
) -> Iterator[tuple[object, ...]]:
    addresses = np.where(standings == Standing.IMPOSTOR, 0, rows["address"])
    bots, statuses = rows["bot_number"].astype(np.int64), rows["status"].astype(np.int64) & 0x7FFF
    keys, group = np.unique(
        addresses << 25 | bots << 17 | statuses << 2 | standings, return_inverse=True
    )
    last = np.zeros(len(keys), np.int64)
    np.maximum.at(last, group, rows["second"])
    hits, reads = np.bincount(group), np.bincount(group, rows["is_read"]).astype(np.int64)
    for key, *sums in zip(
        *(a.tolist() for a in (keys, sign * hits, sign * reads, last)), strict=True
    ):
        yield day, key >> 25, _BOT_NAMES[key >> 17 & 0xFF], key >> 2 & 0x7FFF, key & 3, *sums


class _Counted:
    """The hashes of one day's hits, by their standing."""

    def __init__(self, db: sqlite3.Connection, day: str) -> None:
        self._db, self._day = db, day
        stored = dict(db.execute("SELECT standing, hashes FROM log_counted WHERE day = ?", (day,)))
        self._hashes = {s: np.frombuffer(stored.get(s, b""), "<u8") for s in Standing}
        self._changed: list[tuple[NDArray[np.uint64], NDArray[np.int8]]] = []

    def standings_of(self, hashes: NDArray[np.uint64]) -> NDArray[np.int8]:
        found = np.full(len(hashes), _NEW, np.int8)
        for standing, own in self._hashes.items():
            if len(own):
                found[own[np.searchsorted(own, hashes) % len(own)] == hashes] = standing
        return found

    def set(self, hashes: NDArray[np.uint64], standings: NDArray[np.int8]) -> None:
        self._changed.append((hashes, standings))

    def save(self) -> None:
        hashes, standings = map(np.concatenate, zip(*self._changed, strict=True))
        for standing, own in self._hashes.items() if len(hashes) else ():
            joined = np.concatenate([own[~np.isin(own, hashes)], hashes[standings == standing]])
            joined.sort()
            row = (self._day, standing, joined.astype("<u8", copy=False).data)
            self._db.execute("REPLACE INTO log_counted VALUES (?, ?, ?)", row)
