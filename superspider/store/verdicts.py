"""Write and remove what the rules concluded.

A finding names its rule and severity by one number. The view `findings` has the words.
"""

import json
import sqlite3
from collections.abc import Sequence
from functools import cache

_AMONG = "IN (SELECT value FROM json_each(?))"


class FindingWriter:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._kind_id = cache(self._find_kind_id)

    def add(self, url_id: int, code: str, severity: str, hits: int, evidence: str) -> None:
        row = url_id, self._kind_id(code, severity), hits, evidence
        self._db.execute("INSERT INTO finding_rows VALUES (?, ?, ?, ?)", row)

    def drop_muted(self, code: str) -> None:
        """The rule's findings on the URLs where it has a row in `muted`."""
        self._db.execute(
            f"DELETE FROM finding_rows WHERE {_of_rules('code = ?1')}"
            " AND url_id IN (SELECT url_id FROM muted WHERE code = ?1)",
            (code,),
        )

    def _find_kind_id(self, code: str, severity: str) -> int:
        kind = code, severity
        self._db.execute("INSERT OR IGNORE INTO finding_kinds VALUES (NULL, ?, ?)", kind)
        sql = "SELECT id FROM finding_kinds WHERE (code, severity) = (?, ?)"
        return int(self._db.execute(sql, kind).fetchone()[0])


def forget_verdicts(db: sqlite3.Connection, codes: Sequence[str]) -> None:
    if codes:
        _delete(db, f"code {_AMONG}", "1", codes)


def forget_other_verdicts(
    db: sqlite3.Connection, kept_codes: Sequence[str], url_ids: Sequence[int] | None = None
) -> None:
    """On these URLs, or on all."""
    if url_ids is None:
        _delete(db, f"code NOT {_AMONG}", "1", kept_codes)
    else:
        _delete(db, f"code NOT {_AMONG}", f"url_id {_AMONG}", kept_codes, url_ids)


def _delete(db: sqlite3.Connection, rules: str, urls: str, *lists: Sequence[object]) -> None:
    tests = {"finding_rows": _of_rules(rules), "undecided": rules, "muted": rules}
    for table, test in tests.items():
        db.execute(f"DELETE FROM {table} WHERE {test} AND {urls}", [*map(json.dumps, lists)])


def _of_rules(test: str) -> str:
    return f"kind_id IN (SELECT id FROM finding_kinds WHERE {test})"
