"""How a page's main text is stored, split into words and compared."""

import re
from itertools import filterfalse

from isal import isal_zlib

MIN_WORDS_TO_COMPARE = 50
SIMHASH_BANDS = 4
PERMUTATIONS = 128
"""A MinHash signature has a byte for each."""
CODE_STARTS, CODE_ENDS = "\x02", "\x03"
"""Stored text has these around code samples, which are not judged as prose."""
STAND_IN = "\ufffc"
_CODE = re.compile(f"{CODE_STARTS}[^{CODE_ENDS}]*{CODE_ENDS}?")

# Scripts that put no spaces between words. Each Han character or kana counts as one word. In
# Thai, Lao, Khmer and Burmese, where only a dictionary could split them, five characters do.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_RUN_ON = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}{_RUN_ON}]")
_ASCII = bytes(range(128))
_PIECE = re.compile(rf"[{_UNSPACED}]|[{_RUN_ON}]{{1,5}}|[^\s{_UNSPACED}{_RUN_ON}]+")


def pack(text: str) -> bytes:
    return isal_zlib.compress(text.encode(), 1)


def unpack(packed: bytes) -> str:
    return without_marks(isal_zlib.decompress(packed).decode())


def unpack_lines(packed: bytes) -> list[str]:
    """As headings count them, so some may be empty."""
    marked = isal_zlib.decompress(packed).decode()
    lines = marked.split("\n")
    return list(map(without_marks, lines)) if CODE_STARTS in marked else lines


def packed_lines(packed: bytes) -> list[bytes]:
    """With their marks, in UTF-8: enough to tell equal ones."""
    return isal_zlib.decompress(packed).split(b"\n")


def unpack_prose(packed: bytes) -> str:
    return without_code(isal_zlib.decompress(packed).decode())


def without_marks(marked: str) -> str:
    if CODE_STARTS not in marked and CODE_ENDS not in marked:
        return marked
    text = marked.replace(CODE_STARTS, "").replace(CODE_ENDS, "")
    for gap, closed in (("  ", " "), (" \n", "\n"), ("\n ", "\n"), ("\n\n", "\n")):
        while gap in text:
            text = text.replace(gap, closed)
    return text.strip()


def without_code(marked: str) -> str:
    return _CODE.sub(STAND_IN, marked) if CODE_STARTS in marked else marked


def words(text: str) -> list[str]:
    """The runs between spaces that hold a letter or a digit."""
    pieces = _PIECE.findall(text) if has_unspaced(text) else text.split()
    marks = {p for p in set(filterfalse(str.isalnum, pieces)) if not any(map(str.isalnum, p))}
    return list(filterfalse(marks.__contains__, pieces)) if marks else pieces


def has_unspaced(text: str) -> bool:
    return _HAS_UNSPACED.search(beyond_ascii(text)) is not None


def beyond_ascii(text: str) -> str:
    """Its other characters. To drop the rest is several times as fast as to search through it."""
    return "" if text.isascii() else text.encode(errors="ignore").translate(None, _ASCII).decode()


def spaced(text: str) -> str:
    """With spaces between the words of scripts that write none."""
    return " ".join(words(text)) if has_unspaced(text) else text


def shingles(text: str) -> set[int]:
    """A hash for every run of three words; for the whole text if it is shorter."""
    found = words(text.casefold())
    return set(map(hash, zip(found, found[1:], found[2:], strict=False))) or {hash(tuple(found))}


def similarity(one: set[int], other: set[int]) -> float:
    """Jaccard's index of two sets of shingles."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def around(text: str, start: int, end: int) -> str:
    """An excerpt of one line, to quote as evidence."""
    before = text[max(start - 25, 0) : start].rpartition("\n")[2]
    after = text[end : end + 26].partition("\n")[0]
    # Without the parts of words at its ends.
    before = before.partition(" ")[2] if len(before) == 25 and " " in before else before
    after = after.rpartition(" ")[0] if len(after) == 26 and " " in after else after
    found = text[start:end].partition("\n")[0]
    return (before + found + after).replace(STAND_IN, "…")[:120]


def rows_a_band(threshold: float) -> int:
    """The most MinHash values for which a pair this alike shares a band 999 times in 1,000."""
    return next(r for r in (16, 8, 4, 2) if (1 - threshold**r) ** (PERMUTATIONS // r) < 0.001)
