"""PageRank by power iteration, over links that are streamed from a temporary file."""

from tempfile import TemporaryFile

import numpy as np
from numpy.typing import NDArray

from superspider.audit.analysis.edges import Ints

DAMPING = 0.85
_TOLERANCE = 1e-10
_MAX_ROUNDS = 200


class PageRank:
    def __init__(self, is_node: NDArray[np.bool_]) -> None:
        self._is_node = is_node
        self._out = np.zeros(len(is_node))
        self._file = TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []

    def add(self, sources: Ints, targets: Ints) -> None:
        """Each pair once."""
        inside = self._is_node[sources] & self._is_node[targets]
        np.add.at(self._out, sources[inside], 1.0)
        self._sizes.append(self._file.write(np.stack([sources[inside], targets[inside]]).tobytes()))

    def solve(self) -> NDArray[np.float64]:
        """A page with no links shares its rank among all."""
        even = self._is_node / max(self._is_node.sum(), 1)
        rank: NDArray[np.float64] = even
        with self._file as file:
            for _ in range(_MAX_ROUNDS):
                share = rank / np.maximum(self._out, 1)
                passed = np.zeros(len(rank))
                file.seek(0)
                for size in self._sizes:
                    sources, targets = np.frombuffer(file.read(size), np.int64).reshape(2, -1)
                    np.add.at(passed, targets, share[sources])
                previous, rank = rank, DAMPING * passed + (1 - DAMPING * passed.sum()) * even
                if np.abs(rank - previous).sum() < _TOLERANCE:
                    break
        return rank
