"""MinHash signatures of a text's runs of three words. Alike texts share most of their values."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from superspider.model.facts.text import PERMUTATIONS

Hashes = NDArray[np.uint64]
_BATCH = 512
"""Shingles at a time, so that what is made of them stays in the processor's cache."""
ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
"""Multipliers that mix bits well."""
# Multiplying by an odd number permutes the 32-bit values, and each one orders them differently.
# Stored signatures can only be compared under the same multipliers.
_MULTIPLIERS = np.array(
    [[xxh3_64_intdigest(b"%d" % n) >> 32 | 1] for n in range(PERMUTATIONS)], np.uint32
)


def word_hashes(text: str) -> tuple[Hashes, NDArray[np.intp]]:
    """A hash of each of the text's `words`, and where it starts. Single spaces must part them."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le"), "<u4")
    starts = np.flatnonzero(codes[:-1] == ord(" "))
    # A word's hash is the sum of those of its pairs of characters.
    pairs = codes[:-1].astype(np.uint64)
    pairs <<= np.uint64(21)
    pairs |= codes[1:]
    pairs *= ODD[0]
    pairs ^= pairs >> np.uint64(29)
    pairs *= ODD[1]
    is_word = np.logical_or.reduceat(np.strings.isalnum(codes.view("<U1")), starts)
    return np.add.reduceat(pairs, starts)[is_word], starts[is_word]


def shingle_hashes(words: Hashes) -> Hashes:
    # Odd multipliers make the hash of three words depend on their order.
    hashes = words[:-2] * ODD[0] + words[1:-1] * ODD[1] + words[2:]
    return hashes ^ (hashes >> np.uint64(29))


def signature(hashes: Hashes) -> bytes:
    """The lowest byte of each least value. Two that differ seem equal only once in 256 times."""
    values = (hashes >> np.uint64(32)).astype(np.uint32)
    least: NDArray[np.uint32] = (_MULTIPLIERS * values[:_BATCH]).min(axis=1)
    for start in range(_BATCH, len(values), _BATCH):
        np.minimum(least, (_MULTIPLIERS * values[start : start + _BATCH]).min(axis=1), out=least)
    return least.astype(np.uint8).tobytes()
