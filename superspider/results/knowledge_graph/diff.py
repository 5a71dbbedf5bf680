"""What differs between two graphs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby
from typing import Any

from superspider.results.knowledge_graph.store import Edge, Node, SiteGraph

_DERIVED = ("depth", "link_score")
"""These follow from the edges, and would make one new link a change of every page."""


@dataclass
class GraphDiff:
    nodes_added: list[dict[str, Any]] = field(default_factory=list)
    nodes_removed: list[dict[str, Any]] = field(default_factory=list)
    nodes_changed: list[dict[str, Any]] = field(default_factory=list)
    edges_added: list[dict[str, Any]] = field(default_factory=list)
    edges_removed: list[dict[str, Any]] = field(default_factory=list)

    def as_dict(self) -> dict[str, list[dict[str, Any]]]:
        return dict(vars(self))


def diff_graphs(old: SiteGraph, new: SiteGraph) -> GraphDiff:
    diff = GraphDiff()
    for before, after in _paired(old.nodes(), new.nodes(), 1):
        if not (before and after):
            node = before or after
            rows = diff.nodes_added if after else diff.nodes_removed
            rows.append({"id": node.id, "kind": node.kind})
            continue
        was, now = before.properties, after.properties
        if names := [n for n in {**was, **now} if was.get(n) != now.get(n) and n not in _DERIVED]:
            changes = {name: {"old": was.get(name), "new": now.get(name)} for name in names}
            diff.nodes_changed.append({"id": after.id, "kind": after.kind, "changes": changes})
    for before, after in _paired(old.edges(), new.edges(), 3):
        if not (before and after):
            (diff.edges_added if after else diff.edges_removed).append((before or after)._asdict())
    return diff


def _paired(
    old: Iterator[Node | Edge], new: Iterator[Node | Edge], width: int
) -> Iterator[tuple[Any, Any]]:
    """Both are sorted by their first fields."""
    sides = (((item[:width], 0, item) for item in old), ((item[:width], 1, item) for item in new))
    for _, group in groupby(merge(*sides), lambda entry: entry[0]):
        found = {side: item for _, side, item in group}
        yield found.get(0), found.get(1)
