"""Follow every redirect to its end, each hop once however many chains share it."""

import sqlite3
from array import array

from superspider.facts.site import Chain
from superspider.store import tables

_SHOWN_HOPS = 20
_UNKNOWN, _LOOP = 0, -1


def find_chains(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM chain")
    size = db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
    onward, end, hops = (array("i", bytes(4 * size)) for _ in range(3))
    redirects = "SELECT url_id, id FROM redirect JOIN urls ON address = redirect_url"
    for source, target in db.execute(redirects):
        onward[source] = target
    for source, _ in db.execute(redirects):
        _walk(source, onward, end, hops)
        tables.save(db, source, [_chain(db, source, onward, end[source], hops[source])])


def _walk(start: int, onward: "array[int]", end: "array[int]", hops: "array[int]") -> None:
    path: dict[int, int] = {}
    at = start
    while onward[at] and end[at] == _UNKNOWN and at not in path:
        path[at] = len(path)
        at = onward[at]
    steps = list(path)
    if at in path:
        for member in steps[path[at] :]:
            end[member], hops[member] = _LOOP, len(steps) - path[at]
        del steps[path[at] :]
    elif end[at] == _UNKNOWN:
        end[at] = at
    for step in reversed(steps):
        end[step], hops[step] = end[onward[step]], hops[onward[step]] + 1


def _chain(db: sqlite3.Connection, at: int, onward: "array[int]", end: int, hops: int) -> Chain:
    shown = []
    for _ in range(min(hops, _SHOWN_HOPS)):
        at = onward[at]
        shown.append(db.execute("SELECT address FROM urls WHERE id = ?", (at,)).fetchone()[0])
    if end == _LOOP:
        return Chain(None, None, hops, True, tuple(shown))
    address, status = db.execute(
        "SELECT iif(skip = 'max_redirects', NULL, address), status_code"
        " FROM urls LEFT JOIN response ON url_id = id WHERE id = ?",
        (end,),
    ).fetchone()
    return Chain(address, status, hops, False, tuple(shown), end)
