"""MinHash signatures of a text's runs of three words. Alike texts share most of their values."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from superspider.model.facts.text import PERMUTATIONS, is_word

Hashes = NDArray[np.uint64]
_BATCH = 512
"""Shingles at a time, so that what is made of them stays in the processor's cache."""
_KNOWN_WORDS, _LONGEST_KNOWN = 60_000, 100
# Multiplying by an odd number permutes the 32-bit values, and each one orders them differently.
# Stored signatures can only be compared under the same multipliers.
_MULTIPLIERS = np.array(
    [[xxh3_64_intdigest(b"%d" % n) >> 32 | 1] for n in range(PERMUTATIONS)], np.uint32
)


class _Vocabulary(dict[str, int]):
    """The pages of a site use the same words again and again."""

    def __missing__(self, piece: str) -> int:
        hashed = xxh3_64_intdigest(piece.encode()) if piece.isalnum() or is_word(piece) else 0
        if len(self) > _KNOWN_WORDS:
            self.clear()
        if len(piece) < _LONGEST_KNOWN:
            self[piece] = hashed
        return hashed


_hash_of = _Vocabulary().__getitem__


def word_hashes(pieces: list[str]) -> Hashes:
    """Zero for a piece that is no word."""
    return np.fromiter(map(_hash_of, pieces), np.uint64, len(pieces))


def shingle_hashes(of_pieces: Hashes) -> Hashes:
    each: Hashes = of_pieces[of_pieces != 0]
    # Odd multipliers make the hash of three words depend on their order.
    hashes = (
        each[:-2] * np.uint64(0x9E3779B97F4A7C15)
        + each[1:-1] * np.uint64(0xC2B2AE3D27D4EB4F)
        + each[2:]
    )
    return hashes ^ (hashes >> np.uint64(29))


def signature(hashes: Hashes) -> bytes:
    """The lowest byte of each least value. Two that differ seem equal only once in 256 times."""
    values = (hashes >> np.uint64(32)).astype(np.uint32)
    least: NDArray[np.uint32] = (_MULTIPLIERS * values[:_BATCH]).min(axis=1)
    for start in range(_BATCH, len(values), _BATCH):
        np.minimum(least, (_MULTIPLIERS * values[start : start + _BATCH]).min(axis=1), out=least)
    return least.astype(np.uint8).tobytes()
