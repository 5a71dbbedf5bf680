"""Depth, inlinks, outlinks, link score and PageRank."""

import sqlite3
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from superspider.audit.analysis.edges import (
    FOLLOWED,
    IN_CONTENT,
    LINK,
    RESOURCE,
    Batch,
    Edges,
    Ints,
    distinct,
)
from superspider.audit.analysis.pagerank import PageRank
from superspider.model.facts.registry import FACTS
from superspider.model.facts.site import Graph
from superspider.store.tables import TABLES

_UNREACHED = -1
_ROWS = 10_000


def measure_graph(db: sqlite3.Connection, start_id: int | None) -> None:
    """With no start URL, as in a list, there is no depth, no score and no rank."""
    db.execute("CREATE INDEX IF NOT EXISTS links_by_target ON link_rows (target_id)")
    db.execute("DELETE FROM graph")
    graph = _Graph(db)
    with closing(Edges(db, graph.size)) as edges:
        if start_id is not None:
            graph.walk(edges, start_id)
        for batch in edges.of(edges.sources):
            graph.count(batch)
    del edges
    graph.save(whole_site=start_id is not None)


class _Graph:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.size = size = db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
        self._internal = self._marked("SELECT id FROM urls WHERE internal")
        self._nofollow = self._marked("SELECT url_id FROM directives WHERE nofollow")
        self._hidden = self._marked(
            "SELECT url_id FROM indexing WHERE indexability_reason NOT NULL"
        )
        self._read = (
            self._marked(
                "SELECT url_id FROM outlinks JOIN response USING (url_id) WHERE status_code < 300"
            )
            & self._internal
        )
        self._onward = self._mapped(
            "SELECT url_id, id FROM redirect JOIN urls ON address = redirect_url"
        )
        self._final = self._mapped("SELECT url_id, final_id FROM chain WHERE final_id")
        self._depth = np.full(size, _UNREACHED, np.int32)
        self._parent = np.zeros(size, np.int32)
        self._counts = {name: np.zeros(size, np.int32) for name in _COUNTED}
        # Sums of integers do not depend on their order, as sums of floats do.
        self._strength = np.zeros(size, np.int64)
        self._is_node = self._read & (self._onward == np.arange(size))
        self._rank = PageRank(self._is_node)

    def walk(self, edges: Edges, start_id: int) -> None:
        """Breadth-first search in which a link costs one and a redirect nothing."""
        level, depth = self._reach(np.array([0]), np.array([start_id]), 0), 0
        while len(level):
            same = [level]
            while len(same[-1]):
                same.append(self._reach(same[-1], self._onward[same[-1]], depth))
            depth += 1
            found = [
                self._reach(sources[flags & LINK > 0], targets[flags & LINK > 0], depth)
                for sources, targets, flags in edges.of(np.concatenate(same))
            ]
            level = np.concatenate([level[:0], *found])

    def _reach(self, sources: Ints, targets: Ints, depth: int) -> Ints:
        new = self._depth[targets] == _UNREACHED
        first = np.sort(np.unique(targets[new], return_index=True)[1])
        reached: Ints = targets[new][first]
        self._depth[reached], self._parent[reached] = depth, sources[new][first]
        return reached

    def count(self, batch: Batch) -> None:
        sources, targets, flags = batch
        other = sources != targets
        link = other & (flags & LINK > 0)
        followed = link & (flags & FOLLOWED > 0) & ~self._nofollow[sources]
        in_content = link & (flags & IN_CONTENT > 0)
        outward = link & ~self._internal[targets]
        self._add("inlinks", targets[link])
        self._add("unique_inlinks", distinct(sources, targets, link)[1])
        self._add("content_inlinks", targets[in_content])
        self._add("used_by", distinct(sources, targets, other & (flags & RESOURCE > 0))[1])
        self._add("internal_outlinks", sources[link & ~outward])
        self._add("external_outlinks", sources[outward])
        self._add("unique_external_outlinks", distinct(sources, targets, outward)[0])
        self._add("content_external_outlinks", distinct(sources, targets, outward & in_content)[0])
        givers, takers = distinct(sources, targets, followed & (self._depth[sources] != _UNREACHED))
        np.add.at(self._strength, takers, np.int64(10**9) // (1 + self._depth[givers]))

        finals = self._final[targets]
        link &= sources != finals
        givers, takers = distinct(sources, finals, link)
        self._add("linking_pages", takers)
        self._add("indexable_linking_pages", takers[~self._hidden[givers]])
        self._add("nofollowing_pages", distinct(sources, finals, link & ~followed)[1])
        givers, takers = distinct(sources, finals, link & followed)
        self._add("following_pages", takers)
        self._rank.add(givers, takers)

    def save(self, *, whole_site: bool) -> None:
        rank = self._rank.solve()
        strongest = self._strength[self._internal].max(initial=1)
        everywhere = np.ones(self.size, bool)
        columns = {
            name: (counts, self._read if "outlinks" in name else everywhere)
            for name, counts in self._counts.items()
        }
        values = {
            **columns,
            "content_external_outlinks": (self._counts["content_external_outlinks"], everywhere),
            "crawl_depth": (self._depth, self._depth != _UNREACHED),
            "link_score": (
                np.round(100 * self._strength / strongest, 2),
                self._internal & whole_site,
            ),
            "pagerank": (np.round(rank, 9), self._is_node & whole_site),
            "parent_id": (self._parent, self._parent > 0),
        }
        ids = np.flatnonzero(self._marked("SELECT id FROM urls"))
        for part in np.split(ids, range(_ROWS, len(ids), _ROWS)):
            cells = (values[name] for name in FACTS[Graph].fields)
            rows = zip(
                part.tolist(),
                *(np.where(known[part], v[part].astype(object), None) for v, known in cells),
                strict=True,
            )
            self._db.executemany(TABLES[Graph].insert, rows)

    def _add(self, name: str, ids: Ints) -> None:
        np.add.at(self._counts[name], ids, np.int32(1))

    def _marked(self, sql: str) -> NDArray[np.bool_]:
        marks = np.zeros(self.size, bool)
        marks[np.fromiter((row[0] for row in self._db.execute(sql)), np.int64)] = True
        return marks

    def _mapped(self, sql: str) -> Ints:
        mapping = np.arange(self.size)
        for key, value in self._db.execute(sql):
            mapping[key] = value
        return mapping


_COUNTED = FACTS[Graph].fields.keys() - {"crawl_depth", "link_score", "pagerank", "parent_id"}
