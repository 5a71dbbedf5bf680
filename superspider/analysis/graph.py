"""Depth, inlinks and link score."""

import sqlite3
from array import array
from collections import deque

from superspider.facts.page import HYPERLINK, REDIRECT_KINDS, RESOURCE_KINDS

_UNREACHED = -1
_NOT_FOLLOWED = frozenset({"nofollow", "sponsored", "ugc"})


def measure_graph(db: sqlite3.Connection, start_id: int | None) -> None:
    """With no start URL, as in a list, there is no depth and so no score."""
    db.execute("CREATE INDEX IF NOT EXISTS links_by_target ON links (target_id)")
    db.execute("DELETE FROM graph")
    size = db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
    depths = _depths(db, start_id, size)
    inlinks, unique, used_by = (array("i", bytes(4 * size)) for _ in range(3))
    # Sums of integers do not depend on their order, as sums of floats do.
    strength = array("q", bytes(8 * size))

    for source, nofollow in db.execute("SELECT url_id, nofollow FROM directives"):
        linked: set[int] = set()
        followed: set[int] = set()
        loaded: set[int] = set()
        for target, kind, rel in db.execute(
            "SELECT target_id, kind, rel FROM links WHERE source_id = ?1 AND target_id <> ?1",
            (source,),
        ):
            if kind == HYPERLINK:
                inlinks[target] += 1
                linked.add(target)
                if not rel or _NOT_FOLLOWED.isdisjoint(rel.split()):
                    followed.add(target)
            elif kind in RESOURCE_KINDS:
                loaded.add(target)
        for target in linked:
            unique[target] += 1
        for target in loaded:
            used_by[target] += 1
        if not nofollow and depths[source] != _UNREACHED:
            weight = 10**9 // (1 + depths[source])
            for target in followed:
                strength[target] += weight

    internal = "SELECT id FROM urls WHERE internal"
    strongest = max((strength[url_id] for (url_id,) in db.execute(internal)), default=0) or 1
    db.executemany(
        "INSERT INTO graph VALUES (?, ?, ?, ?, ?, ?)",
        (
            (
                url_id,
                None if depths[url_id] == _UNREACHED else depths[url_id],
                inlinks[url_id],
                unique[url_id],
                used_by[url_id],
                round(100 * strength[url_id] / strongest, 2) if start_id and is_internal else None,
            )
            for url_id, is_internal in db.execute("SELECT id, internal FROM urls")
        ),
    )


def _depths(db: sqlite3.Connection, start_id: int | None, size: int) -> "array[int]":
    """Breadth-first search in which a link costs one and a redirect nothing."""
    depths = array("i", [_UNREACHED]) * size
    if start_id is None:
        return depths
    depths[start_id] = 0
    waiting = deque([start_id])
    while waiting:
        source = waiting.popleft()
        here = depths[source]
        sql = "SELECT target_id, kind FROM links WHERE source_id = ?"
        for target, kind in db.execute(sql, (source,)):
            known = depths[target]
            if kind == HYPERLINK:
                if known == _UNREACHED or known > here + 1:
                    depths[target] = here + 1
                    waiting.append(target)
            elif kind in REDIRECT_KINDS and (known == _UNREACHED or known > here):
                depths[target] = here
                waiting.appendleft(target)
    return depths
