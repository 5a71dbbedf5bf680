"""Hashes of the main text: one that equal texts share, and two that are close for close ones."""

from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from superspider.model.facts.page import Content, Images
from superspider.model.facts.text import (
    MIN_WORDS_TO_COMPARE,
    pack,
    spaced,
    without_marks,
)
from superspider.model.minhash import Hashes, shingle_hashes, signature, word_hashes

_FIT_A_BYTE = 255


class StoredText(NamedTuple):
    body: bytes
    minhash: bytes | None


class Wording:
    """A main text, split and hashed once for all who need its words."""

    def __init__(self, marked: str) -> None:
        self.marked = marked
        self.text = without_marks(marked)
        self.folded = self.text.casefold().replace("\n", " ")
        self._spaced = spaced(self.folded)
        self.hashes, self._starts = word_hashes(self._spaced)

    def doubled(self) -> set[str]:
        """The words that somewhere follow themselves, folded."""
        places = np.flatnonzero(self.hashes[1:] == self.hashes[:-1])
        text = self._spaced
        return {text[at : text.find(" ", at)] for at in self._starts[places].tolist()}


def content(wording: Wording, page_bytes: int, images: Images) -> tuple[Content, StoredText]:
    text, same, count = wording.text, wording.folded, len(wording.hashes)
    text_hash = xxh3_64_hexdigest(wording.marked.encode())
    simhash = minhash = None
    if count >= MIN_WORDS_TO_COMPARE:
        hashes = shingle_hashes(wording.hashes)
        simhash, minhash = _simhash(hashes), signature(hashes)
    else:
        same += "".join(image.src or "" for image in images.images)
    ratio = round(100 * len(text.encode()) / max(page_bytes, 1), 1)
    body_hash = xxh3_64_hexdigest(same.encode()) if count else None
    fact = Content(count, text_hash, len(text), ratio, simhash, body_hash)
    return fact, StoredText(pack(wording.marked), minhash)


def _simhash(hashes: Hashes) -> str:
    ones = np.zeros(64, np.int64)
    for start in range(0, len(hashes), _FIT_A_BYTE):
        bits = np.unpackbits(hashes[start : start + _FIT_A_BYTE].astype("<u8").view(np.uint8))
        # Eight bits are counted in each addition, every one in a byte of its own.
        ones += bits.view(np.uint64).reshape(-1, 8).sum(axis=0).view(np.uint8)
    return np.packbits(2 * ones > len(hashes)).tobytes().hex()
