"""The result of comparing two crawls. It lies in a temporary database, and is read by windows."""

import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping
from threading import Lock
from typing import Any, Self

from superspider.model.errors import unknown
from superspider.results.compare.findings import Change, Finding
from superspider.results.compare.migration import Migration
from superspider.results.compare.pages import Entry
from superspider.results.query.catalogue.change import MIGRATION_KEYS, STALE_KEYS
from superspider.results.query.catalogue.registry import labels
from superspider.results.query.findings import BY_SEVERITY, detail_of
from superspider.results.query.rows import Row
from superspider.rules.registry import Rule

LISTS = {"migration": MIGRATION_KEYS, "stale_references": STALE_KEYS}
_MOST_AT_RISK = (
    "verdict = 'intact', verdict = 'not_measured', clicks DESC, link_score DESC, old_url"
)
_SHOWN = 10
_BATCH = 2000
_ARRAYS = ("hreflang_codes", "structured_data_types")
_OF_URLS = ("status_code", "kind", "reason")
ENTRY_KEYS = {
    "moved": ("new", "via"),
    "urls_added": _OF_URLS[:2],
    "urls_gone": _OF_URLS[:2],
    "urls_newly_seen": _OF_URLS,
    "urls_not_rechecked": _OF_URLS,
    "fields_changed": ("field", "before", "after"),
    "text_changed": ("words_before", "words_after"),
    "links_added": ("target", "anchor"),
    "links_removed": ("target", "anchor"),
}
LABELS = {
    "introduced": "Findings introduced",
    "resolved": "Findings resolved",
    "changed": "Findings changed",
    "not_rechecked": "Findings not rechecked",
    "newly_measured": "Findings newly measured",
    "by_settings": "Findings due to settings",
    "moved": "Pages moved",
    "urls_added": "URLs added",
    "urls_gone": "URLs gone",
    "urls_newly_seen": "URLs newly seen",
    "urls_not_rechecked": "URLs not rechecked",
    "fields_changed": "Fields changed",
    "text_changed": "Texts changed",
    "links_added": "Links added",
    "links_removed": "Links removed",
}


class Comparison:
    def __init__(
        self,
        about: Row,
        findings: Iterable[Finding],
        entries: Iterable[Entry],
        migration: Migration,
        rules: Mapping[str, Rule],
    ) -> None:
        self.rules = rules
        self.about = about
        """`old` and `new`, the `host_map`, the changes of `setup`, and the `migration`."""
        self._db = db = sqlite3.connect("", check_same_thread=False)
        self._lock = Lock()
        db.execute("PRAGMA cache_size = -32000")
        fields = ", ".join(Finding._fields)
        db.execute(f"CREATE TABLE unsorted ({fields})")
        db.executemany(
            f"INSERT INTO unsorted VALUES (?{', ?' * (len(Finding._fields) - 1)})", findings
        )
        db.execute("CREATE TABLE entries (change, address, a, b, c)")
        db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", entries)
        db.executescript(
            f"""
            CREATE TABLE findings AS SELECT {fields} FROM unsorted
            ORDER BY change, {BY_SEVERITY}, count(*) OVER (PARTITION BY change, code) DESC,
                     code, address;
            DROP TABLE unsorted;
            CREATE INDEX findings_by_change ON findings (change);
            CREATE INDEX entries_by_change ON entries (change);
            """
        )
        self._keep("migration", migration.rows(), _MOST_AT_RISK)
        self._keep("stale_references", migration.stale_references(), "kind, old_url, source")
        if found_moves := migration.summary():
            stale = db.execute("SELECT count(*) FROM stale_references").fetchone()[0]
            worst = [r for r in self.listed("migration", 0, _SHOWN) if r["verdict"] != "intact"]
            found_moves |= {"stale_references": stale, "most_at_risk": worst}
        about["migration"] = found_moves
        sql = "SELECT change, count(*) FROM {} GROUP BY 1"
        found = {
            k: n for table in ("findings", "entries") for k, n in db.execute(sql.format(table))
        }
        self.counts: dict[str, int] = {kind: found.get(kind, 0) for kind in LABELS}

    def rows(
        self, kind: str, offset: int = 0, limit: int | None = None, code: str | None = None
    ) -> Iterator[Row]:
        """`code` narrows a kind of finding to one rule."""
        if kind not in LABELS:
            raise unknown("kind of change", kind, LABELS)
        table, ruled = ("entries", "1") if kind in ENTRY_KEYS else ("findings", "code = ?2")
        where = f"change = ?1 AND (?2 IS NULL OR {ruled})"
        for _, *values in self._window(table, where, (kind, code), offset, limit):
            yield _entry(kind, *values) if kind in ENTRY_KEYS else _finding(self.rules, *values)

    def listed(
        self, name: str, offset: int = 0, limit: int | None = None, verdict: str | None = None
    ) -> Iterator[Row]:
        """The rows of one of the LISTS. `verdict` narrows the migration's."""
        if name not in LISTS:
            raise unknown("list", name, LISTS)
        keys = list(labels(LISTS[name]))
        wanted = (verdict,) if name == "migration" and verdict is not None else ()
        for values in self._window(name, "verdict = ?" if wanted else "1", wanted, offset, limit):
            row: Row = dict(zip(keys, values, strict=True))
            yield row | {"lost": json.loads(row["lost"])} if "lost" in row else row

    def copy_lists_to(self, db: sqlite3.Connection) -> None:
        for name, keys in LISTS.items():
            db.execute(f"DELETE FROM main.{name}")
            marks = ", ".join("?" * len(keys.split()))
            rows = self._db.execute(f"SELECT * FROM {name}")
            db.executemany(f"INSERT INTO main.{name} VALUES ({marks})", rows)

    def by_rule(self, kind: str) -> list[Row]:
        """The most severe first, and among equals the most widespread."""
        sql = (
            "SELECT code, severity, count(*), address, reason, min(rowid) FROM findings"
            " WHERE change = ? GROUP BY code ORDER BY min(rowid)"
        )
        keys = ("code", "severity", "urls", "example", "reason")
        return [
            {**dict(zip(keys, row, strict=False)), "title": self.rules[row[0]].title}
            for row in self._fetch(sql, kind)
        ]

    def summary(self) -> Row:
        return {
            **self.about,
            "counts": self.counts,
            "rules": {kind.value: self.by_rule(kind) for kind in Change},
        }

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _keep(self, name: str, rows: Iterable[tuple[object, ...]], order: str) -> None:
        keys = labels(LISTS[name])
        self._db.execute(f"CREATE TABLE unsorted ({', '.join(keys)})")
        self._db.executemany(f"INSERT INTO unsorted VALUES ({', '.join('?' * len(keys))})", rows)
        self._db.executescript(
            f"CREATE TABLE {name} AS SELECT * FROM unsorted ORDER BY {order}; DROP TABLE unsorted"
        )

    def _window(
        self, table: str, where: str, values: tuple[object, ...], offset: int, limit: int | None
    ) -> Iterator[list[Any]]:
        """In batches, so that no reader holds the lock for long."""
        sql = f"SELECT rowid, * FROM {table} WHERE {where} AND rowid > ? ORDER BY rowid"
        last, left = 0, sys.maxsize if limit is None else limit
        while batch := self._fetch(
            f"{sql} LIMIT ? OFFSET ?", *values, last, min(left, _BATCH), offset
        ):
            last, left, offset = batch[-1][0], left - len(batch), 0
            yield from (row for _, *row in batch)

    def _fetch(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(sql, parameters).fetchall()


def _finding(rules: Mapping[str, Rule], *values: object) -> Row:
    found = Finding(Change.CHANGED, *values)  # type: ignore[arg-type]
    says = rules[found.code].says
    row = {
        "code": found.code,
        "severity": found.severity,
        "address": found.address,
        "detail": detail_of(says, found.hits, found.evidence),
        "reason": found.reason,
    }
    if found.hits_before and found.evidence_before:
        row["before"] = detail_of(says, found.hits_before, found.evidence_before)
    return row


def _entry(kind: str, address: str, *values: object) -> Row:
    first = "old" if kind == "moved" else "address"
    row: Row = {first: address, **dict(zip(ENTRY_KEYS[kind], values, strict=False))}
    if row.get("field") in _ARRAYS:
        row.update(before=json.loads(row["before"]), after=json.loads(row["after"]))
    return row
