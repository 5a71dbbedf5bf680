"""Follow every redirect to its end, each hop once however many chains share it."""

import sqlite3
from array import array

from superspider.model.facts.site import Chain
from superspider.store import tables

_SHOWN_HOPS = 20
_UNKNOWN, _LOOP = 0, -1


class Walks:
    """Where each URL ends up, when each leads on to at most one other."""

    def __init__(self, db: sqlite3.Connection, steps: str) -> None:
        size = db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
        self.onward, self.end, self.hops = (array("i", bytes(4 * size)) for _ in range(3))
        for source, target in db.execute(steps):
            self.onward[source] = target
        for source, _ in db.execute(steps):
            self._walk(source)

    def is_on_loop(self, url_id: int) -> bool:
        return self.end[url_id] == _LOOP and self.hops[url_id] == self.hops[self.onward[url_id]]

    def _walk(self, at: int) -> None:
        onward, end, hops = self.onward, self.end, self.hops
        path: dict[int, int] = {}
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


def find_chains(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM chain")
    redirects = "SELECT url_id, id FROM redirect JOIN urls ON address = redirect_url"
    walks = Walks(db, redirects)
    for source, _ in db.execute(redirects):
        tables.save(db, source, [_chain(db, source, walks)])


def _chain(db: sqlite3.Connection, at: int, walks: Walks) -> Chain:
    end, hops = walks.end[at], walks.hops[at]
    shown = []
    for _ in range(min(hops, _SHOWN_HOPS)):
        at = walks.onward[at]
        shown.append(db.execute("SELECT address FROM urls WHERE id = ?", (at,)).fetchone()[0])
    if end == _LOOP:
        return Chain(None, None, hops, True, tuple(shown))
    address, status = db.execute(
        "SELECT iif(skip = 'max_redirects', NULL, address), status_code"
        " FROM urls LEFT JOIN response ON url_id = id WHERE id = ?",
        (end,),
    ).fetchone()
    return Chain(address, status, hops, False, tuple(shown), end)
