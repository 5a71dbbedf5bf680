"""The link graph as arrays. They lie in a temporary file, so memory holds one batch at a time."""

import sqlite3
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superspider.model.facts.page import RESOURCE_KINDS

Ints = NDArray[np.int64]
LINK, FOLLOWED, IN_CONTENT, RESOURCE = 1, 2, 4, 8
_BATCH = 150_000
_FLAGS = f"""
    CASE WHEN kind = 'link' THEN {LINK} + {IN_CONTENT} * (position = 'content') + {FOLLOWED} * (
        rel = '' OR NOT (rel LIKE '%nofollow%' OR rel LIKE '%sponsored%' OR rel LIKE '%ugc%'))
    WHEN kind IN {tuple(sorted(RESOURCE_KINDS))} THEN {RESOURCE} ELSE 0 END
"""


class Batch(NamedTuple):
    sources: Ints
    targets: Ints
    flags: Ints


class Edges:
    def __init__(self, db: sqlite3.Connection, size: int) -> None:
        self._starts = np.zeros(size, np.int64)
        self._counts = np.zeros(size, np.int32)
        self._file = TemporaryFile()  # noqa: SIM115
        written = 0
        sql = (
            f"SELECT source_id, group_concat(target_id * 16 + {_FLAGS})"
            " FROM link_rows CROSS JOIN link_forms ON id = form_id GROUP BY 1"
        )
        for source, packed in db.execute(sql):
            row = np.fromstring(packed, np.int64, sep=",")
            self._starts[source], self._counts[source] = written, len(row)
            written += len(row)
            self._file.write(row.data)
        self._file.flush()
        self.sources: Ints = np.flatnonzero(self._counts)

    def of(self, sources: Ints) -> Iterator[Batch]:
        """All that these pages point at, in their order. No page is split between batches."""
        sources = sources[self._counts[sources] > 0]
        if not len(sources):
            return
        batches = np.cumsum(self._counts[sources]) // _BATCH
        for part in np.split(sources, np.flatnonzero(np.diff(batches)) + 1):
            rows = []
            for start, count in zip(
                self._starts[part].tolist(), self._counts[part].tolist(), strict=True
            ):
                self._file.seek(8 * start)
                rows.append(self._file.read(8 * count))
            packed = np.frombuffer(b"".join(rows), np.int64)
            yield Batch(np.repeat(part, self._counts[part]), packed >> 4, packed & 15)

    def close(self) -> None:
        self._file.close()


def distinct(sources: Ints, targets: Ints, chosen: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    pairs = np.sort(sources[chosen] << 32 | targets[chosen])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> 32, pairs & 0xFFFFFFFF
