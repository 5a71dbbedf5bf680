"""Know a copy of an earlier page as it arrives.

This is a first answer: it depends on the order of arrival, and estimates likeness from MinHash. The
analysis gives the last one, on the texts of the indexable pages.
"""

from mmap import mmap

from superspider.model.facts.text import PERMUTATIONS, SIMHASH_BANDS, rows_a_band
from superspider.store.file import CrawlFile

_SLOTS = 1 << 19
"""A band may take another's slot, so memory is fixed and old pages are slowly forgotten."""
_REMEMBERED = 20_000
"""About as many pages as the slots hold."""
_TRIED = 3
_ID = (1 << 32) - 1
_PAGES = """
    SELECT id, address, body_hash, simhash, minhash FROM content JOIN urls ON id = url_id
    JOIN response USING (url_id) JOIN texts ON hash = text_hash
    WHERE internal AND status_code = 200 AND body_hash NOT NULL
"""


class Copies:
    def __init__(self, file: CrawlFile, threshold: float) -> None:
        self._db, self._threshold = file.db, threshold
        self._band_bytes = rows_a_band(threshold)
        # Each holds a page's id, under the upper half of its band's hash.
        self._slots = memoryview(mmap(-1, 8 * _SLOTS)).cast("q")  # Zeros, untouched until used.
        earlier = f"SELECT * FROM ({_PAGES} ORDER BY id DESC LIMIT {_REMEMBERED}) ORDER BY id"
        for url_id, _, *prints in self._db.execute(earlier):  # Of a crawl that is resumed.
            self._file(url_id, *prints)

    def take(
        self, url_id: int, body_hash: str, simhash: str | None, minhash: bytes | None
    ) -> tuple[str, bool] | None:
        """File a page. Returns an earlier one that it is a copy of, and whether an exact one."""
        for other in self._file(url_id, body_hash, simhash, minhash)[:_TRIED]:
            row = self._db.execute(f"{_PAGES} AND id = ?", (other,)).fetchone()
            if row and row[2] == body_hash:
                return row[1], True
            if row and row[4] and minhash and _likeness(minhash, row[4]) >= self._threshold:
                return row[1], False
        return None

    def _file(
        self, url_id: int, body_hash: str, simhash: str | None, minhash: bytes | None
    ) -> list[int]:
        """Returns the pages that share a band with it. The first page of a band keeps its place."""
        bands: list[object] = [body_hash]
        if simhash and minhash:
            step, size = len(simhash) // SIMHASH_BANDS, self._band_bytes
            bands += [minhash[at : at + size] for at in range(0, len(minhash), size)]
            bands += [(at, simhash[at : at + step]) for at in range(0, len(simhash), step)]
        slots = self._slots
        met: dict[int, None] = {}
        for hashed in map(hash, bands):
            slot, check = hashed % _SLOTS, hashed & ~_ID
            if slots[slot] & ~_ID == check:
                met[slots[slot] & _ID] = None
            else:
                slots[slot] = check | url_id
        return [other for other in met if other != url_id]


def _likeness(one: bytes, other: bytes) -> float:
    return sum(map(int.__eq__, one, other)) / PERMUTATIONS
