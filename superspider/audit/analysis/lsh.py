"""Find the pairs of texts that are worth comparing, in time that grows with their number.

SimHash bands catch the nearly identical cheaply. They miss most pairs at 90% similarity, so
MinHash bands, chosen to be generous, catch those. A bucket is never compared all against all:
each text meets its first member and a few neighbours.
"""

import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superspider.audit.analysis.edges import Ints
from superspider.model.facts.text import PERMUTATIONS, SIMHASH_BANDS, rows_a_band
from superspider.model.memory import let_go
from superspider.model.minhash import ODD

_NEIGHBOURS = 3
_KEPT = 3
_MARGIN = 0.12
"""How far below the threshold an estimate may fall: over three standard errors at 0.9."""
_CHUNK = 20_000
_SCATTERED = 500
_RESIDENT_BYTES = 32 * 1024**2


class Signatures:
    """MinHash signatures in a mapped file. What was read is let go, or it would count as memory."""

    def __init__(self, mapped: mmap.mmap) -> None:
        self._mapped = mapped
        self.count = len(mapped) // PERMUTATIONS

    def band(self, start: int, mix: NDArray[np.uint64]) -> NDArray[np.uint64]:
        chunks = (slice(at, at + _CHUNK) for at in range(0, self.count, _CHUNK))
        return np.concatenate(
            [self._read((c, slice(start, start + len(mix)))) @ mix for c in chunks]
        )

    def alike(self, one: Ints, other: Ints) -> NDArray[np.float64]:
        chunks = (slice(at, at + _SCATTERED) for at in range(0, len(one), _SCATTERED))
        parts = [(self._read(one[c]) == self._read(other[c])).mean(axis=1) for c in chunks]
        return np.concatenate([np.empty(0), *parts])

    def _read(self, where: Any) -> NDArray[np.uint8]:
        found = np.array(np.frombuffer(self._mapped, np.uint8).reshape(-1, PERMUTATIONS)[where])
        if len(self._mapped) > _RESIDENT_BYTES:
            let_go(self._mapped)
        return found


class Candidates:
    def __init__(
        self, signatures: Signatures, simhashes: NDArray[np.uint64], threshold: float
    ) -> None:
        self._signatures = signatures
        self._simhashes = simhashes
        self._threshold = threshold
        self._best = (np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        self.bridges = np.full((2, len(simhashes)), -1)
        """For each text, the first members of two buckets that it is probably alike with."""
        for keys, is_simhash in self._bands():
            self._compare(keys, is_simhash)

    def closest(self) -> Iterator[tuple[int, int]]:
        """For each text its few best partners, the most promising first."""
        texts, partners, _ = self._best
        for start in range(0, len(texts), _CHUNK):
            part = slice(start, start + _CHUNK)
            yield from zip(texts[part].tolist(), partners[part].tolist(), strict=True)

    def _bands(self) -> Iterator[tuple[NDArray[np.uint64], bool]]:
        for band in range(SIMHASH_BANDS):
            yield (self._simhashes >> np.uint64(16 * band)) & np.uint64(0xFFFF), True
        rows = rows_a_band(self._threshold)
        mix = ODD[0] ** np.arange(rows, dtype=np.uint64)
        for start in range(0, PERMUTATIONS, rows):
            yield self._signatures.band(start, mix), False

    def _compare(self, keys: NDArray[np.uint64], is_simhash: bool) -> None:
        order = np.lexsort((self._simhashes, keys))
        places = np.arange(len(order))
        opens = np.concatenate([[True], keys[order][1:] != keys[order][:-1]])
        heads = np.maximum.accumulate(np.where(opens, places, 0))
        found = [self._best]
        for step in range(_NEIGHBOURS + 1):
            others = places - step if step else heads
            paired = (others > heads) if step else (places > heads)
            one, other = order[paired], order[others[paired]]
            if is_simhash:
                near = np.bitwise_count(self._simhashes[one] ^ self._simhashes[other]) <= 3
                one, other = one[near], other[near]
            estimates = self._signatures.alike(one, other)
            good = estimates >= self._threshold - _MARGIN
            found += [
                (one[good], other[good], estimates[good]),
                (other[good], one[good], estimates[good]),
            ]
            if not step:
                self._bridge(one[estimates >= self._threshold], other[estimates >= self._threshold])
        self._best = _best_of(*map(np.concatenate, zip(*found, strict=True)))

    def _bridge(self, texts: Ints, heads: Ints) -> None:
        first = self.bridges[0, texts]
        self.bridges[0, texts[first < 0]] = heads[first < 0]
        second = (first >= 0) & (first != heads)
        self.bridges[1, texts[second]] = heads[second]


def _best_of(
    texts: Ints, partners: Ints, estimates: NDArray[np.float64]
) -> tuple[Ints, Ints, NDArray[np.float64]]:
    order = np.lexsort((partners, -estimates, texts))
    order = order[np.diff(texts[order] << 32 | partners[order], prepend=-1) != 0]
    rank = np.arange(len(order)) - np.searchsorted(texts[order], texts[order])
    order = order[rank < _KEPT]
    return texts[order], partners[order], estimates[order]
