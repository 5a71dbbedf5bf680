"""Hashes of the main text: one that equal texts share, and two that are close for close ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from superspider.model.facts.page import Content, Images
from superspider.model.facts.text import (
    MIN_WORDS_TO_COMPARE,
    pack,
    without_marks,
    words,
)
from superspider.model.minhash import BATCH, shingle_hashes, signature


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
        hashes = shingle_hashes(found)
        simhash, minhash = _simhash(hashes), signature(hashes)
    else:
        same += "".join(image.src or "" for image in images.images)
    ratio = round(100 * len(text.encode()) / max(page_bytes, 1), 1)
    body_hash = xxh3_64_hexdigest(same.encode()) if found else None
    fact = Content(len(found), text_hash, len(text), ratio, simhash, body_hash)
    return fact, StoredText(pack(marked), minhash)


def _simhash(hashes: NDArray[np.uint64]) -> str:
    ones = np.zeros(64, np.int64)
    for start in range(0, len(hashes), BATCH):
        bits = np.unpackbits(hashes[start : start + BATCH].astype("<u8").view(np.uint8))
        ones += bits.reshape(-1, 64).sum(axis=0, dtype=np.uint16)
    return np.packbits(2 * ones > len(hashes)).tobytes().hex()
