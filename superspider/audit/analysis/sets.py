"""Disjoint sets of small integers."""

from array import array


class DisjointSets:
    def __init__(self, size: int) -> None:
        self._parent = array("i", range(size))

    def root(self, member: int) -> int:
        """The set's smallest member."""
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    def join(self, one: int, other: int) -> None:
        low, high = sorted((self.root(one), self.root(other)))
        self._parent[high] = low
