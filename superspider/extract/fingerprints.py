"""Hashes of the main text: one that equal texts share, and two that are close for close ones."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from superspider.model.facts.page import Content, Images
from superspider.model.facts.text import (
    MIN_WORDS_TO_COMPARE,
    PERMUTATIONS,
    pack,
    without_marks,
    words,
)

if TYPE_CHECKING:
    from datasketch.minhash import MinHash

_BATCH = 512
"""Shingles at a time, so that their permutations stay in the processor's cache."""


class StoredText(NamedTuple):
    body: bytes
    minhash: bytes | None


def content(marked: str, page_bytes: int, images: Images) -> tuple[Content, StoredText]:
    text = without_marks(marked)
    folded = text.casefold()
    found = words(folded)
    text_hash = xxh3_64_hexdigest(marked.encode())
    same = folded.replace("\n", " ")
    simhash = minhash = None
    if len(found) >= MIN_WORDS_TO_COMPARE:
        simhash, minhash = _sketch(found)
    else:
        same += "".join(image.src or "" for image in images.images)
    ratio = round(100 * len(text.encode()) / max(page_bytes, 1), 1)
    body_hash = xxh3_64_hexdigest(same.encode()) if found else None
    fact = Content(len(found), text_hash, len(text), ratio, simhash, body_hash)
    return fact, StoredText(pack(marked), minhash)


def _sketch(found: list[str]) -> tuple[str, bytes]:
    each = np.fromiter(map(xxh3_64_intdigest, map(str.encode, found)), np.uint64, len(found))
    # Odd multipliers make the hash of three words depend on their order.
    shingles = (
        each[:-2] * np.uint64(0x9E3779B97F4A7C15)
        + each[1:-1] * np.uint64(0xC2B2AE3D27D4EB4F)
        + each[2:]
    )
    shingles ^= shingles >> np.uint64(29)
    ones = np.zeros(64, np.int64)
    minhash = minhasher()
    minhash.clear()
    for start in range(0, len(shingles), _BATCH):
        batch = shingles[start : start + _BATCH]
        ones += (
            np.unpackbits(batch.astype("<u8").view(np.uint8))
            .reshape(-1, 64)
            .sum(axis=0, dtype=np.uint16)
        )
        minhash.update_batch((batch >> np.uint64(32)).tolist())
    simhash = np.packbits(2 * ones > len(shingles)).tobytes().hex()
    return simhash, minhash.hashvalues.astype("<u4").tobytes()


@cache
def minhasher() -> "MinHash":
    from datasketch.minhash import MinHash  # Only parser processes need it.

    # Stored signatures can only be compared under the same scheme and seed.
    return MinHash(PERMUTATIONS, seed=1, scheme="affine32", hashfunc=int)
