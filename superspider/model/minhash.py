"""MinHash signatures of a text's runs of three words. Alike texts share most of their values."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from superspider.model.facts.text import PERMUTATIONS

BATCH = 512
"""Shingles at a time, so that what is made of them stays in the processor's cache."""
# Multiplying by an odd number permutes the 32-bit values, and each one orders them differently.
# Stored signatures can only be compared under the same multipliers.
_MULTIPLIERS = np.array(
    [[xxh3_64_intdigest(b"%d" % n) >> 32 | 1] for n in range(PERMUTATIONS)], np.uint32
)


def shingle_hashes(words: list[str]) -> NDArray[np.uint64]:
    each = np.fromiter(map(xxh3_64_intdigest, map(str.encode, words)), np.uint64, len(words))
    # Odd multipliers make the hash of three words depend on their order.
    hashes = (
        each[:-2] * np.uint64(0x9E3779B97F4A7C15)
        + each[1:-1] * np.uint64(0xC2B2AE3D27D4EB4F)
        + each[2:]
    )
    return hashes ^ (hashes >> np.uint64(29))


def signature(hashes: NDArray[np.uint64]) -> bytes:
    values = (hashes >> np.uint64(32)).astype(np.uint32)
    least = [
        (_MULTIPLIERS * values[start : start + BATCH]).min(axis=1)
        for start in range(0, len(values), BATCH)
    ]
    return bytes(np.min(least, axis=0).astype("<u4"))
