"""How a page's main text is stored, split into words and compared."""

import re
import zlib

# Scripts that put no spaces between words. Each Han character or kana counts as one word.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


def unpack(packed: bytes) -> str:
    return zlib.decompress(packed).decode()


def words(text: str) -> list[str]:
    """The runs between spaces that hold a letter or a digit."""
    unspaced = not text.isascii() and _HAS_UNSPACED.search(text)
    pieces = _PIECE.findall(text) if unspaced else text.split()
    return [piece for piece in pieces if piece[0].isalnum() or any(map(str.isalnum, piece))]


def shingles(text: str) -> set[tuple[str, ...]]:
    """Every run of three words; the whole text if it is shorter."""
    found = words(text.casefold())
    return set(zip(found, found[1:], found[2:], strict=False)) or {tuple(found)}


def similarity(one: set[tuple[str, ...]], other: set[tuple[str, ...]]) -> float:
    """Jaccard's index of two sets of shingles."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)
