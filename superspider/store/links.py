"""Write and read a page's links. They fill most of a crawl file, so their words are shared.

SQL reads them through the view `links`, which has the words.
"""

import sqlite3
from collections.abc import Sequence
from functools import cache
from itertools import chain

from superspider.model.facts.page import Link

_AT_ONCE = 40
_CACHED = 10_000
_WORTH_SHARING = range(6, 200)
"""The lengths of such anchors. A shorter one takes hardly more room than its id."""


class LinkWriter:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._forms: dict[tuple[str, str, str], int] = {}
        self._anchors: dict[str, int] = {}
        """With the id of each, or 0 for one that was met only once."""

    def save(self, source_id: int, links: Sequence[Link], target_ids: Sequence[int]) -> None:
        form, shared = self._forms.get, self._anchors.get
        rows = [
            (
                target_id,
                form((kind, rel, position)) or self._form_id(kind, rel, position),
                shared(anchor) or self._anchor_or_id(anchor),
                line,
            )
            for target_id, (_, kind, anchor, rel, position, line) in zip(
                target_ids, links, strict=True
            )
        ]
        for first in range(0, len(rows), _AT_ONCE):
            batch = rows[first : first + _AT_ONCE]
            self._db.execute(_insert(len(batch)), [source_id, first, *chain.from_iterable(batch)])

    def _form_id(self, kind: str, rel: str, position: str) -> int:
        form = kind, rel, position
        self._db.execute("INSERT OR IGNORE INTO link_forms VALUES (NULL, ?, ?, ?)", form)
        sql = "SELECT id FROM link_forms WHERE (kind, rel, position) = (?, ?, ?)"
        if len(self._forms) >= _CACHED:  # A gallery may give each link a rel of its own.
            self._forms.clear()
        self._forms[form] = self._db.execute(sql, form).fetchone()[0]
        return self._forms[form]

    def _anchor_or_id(self, anchor: str) -> str | int:
        if len(anchor) not in _WORTH_SHARING:
            return anchor
        if anchor in self._anchors:
            added = self._db.execute("INSERT INTO anchors VALUES (NULL, ?)", (anchor,))
            self._anchors[anchor] = added.lastrowid or 0
            return self._anchors[anchor]
        if len(self._anchors) >= _CACHED:
            self._anchors.clear()
        self._anchors[anchor] = 0
        return anchor


def links_of(db: sqlite3.Connection, source_id: int) -> list[Link]:
    return db.execute(
        "SELECT address, kind, anchor, rel, position, line FROM links"
        " JOIN urls ON id = target_id WHERE source_id = ? ORDER BY ordinal",
        (source_id,),
    ).fetchall()


@cache
def _insert(links: int) -> str:
    """One statement for many rows takes half the time of one for each."""
    rows = (f"(?1, ?2 + {place}, ?, ?, ?, ?)" for place in range(links))
    # Without OR FAIL, SQLite would first copy each page that it changes, to undo just this.
    return f"INSERT OR FAIL INTO link_rows VALUES {', '.join(rows)}"
