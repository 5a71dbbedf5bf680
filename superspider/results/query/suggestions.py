"""Propose a target for each old URL that has none. These are inferred, not measured."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from superspider.model.urls.address import target_of
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS
from superspider.rules.registry import PAGES
from superspider.store.file import CrawlFile

_MOST_PAGES_A_WORD = 500
_WEAKEST = 0.3
_BY_WORDS, _NONE_ALIKE = "words of the address, title and H1", "no page is alike enough"
Words = Counter[str]
DRAFT_KEYS = "old_url new_url confidence basis"
_SURE = {
    "map": (100, "the map"),
    "redirect": (100, "its redirect"),
    "text": (95, "inferred from the same text"),
    "address": (80, "inferred from a like address"),
}
_SUREST_BY_WORDS = 90


def suggestion_rows(file: CrawlFile) -> Iterator[Row]:
    forgotten = file.db.execute(
        "SELECT address, earlier.title, earlier.h1, text_hash FROM findings"
        " JOIN urls ON id = url_id JOIN earlier USING (address)"
        " WHERE code = 'old_url_missing_from_map' ORDER BY address"
    ).fetchall()
    pages = _Pages(file) if forgotten else None
    for address, title, h1, text_hash in forgotten:
        assert pages
        target, similarity, basis = pages.by_text.get(text_hash), 1.0, "the same text"
        if target is None:
            target, similarity = pages.closest(_words(address, title, h1))
            basis = _BY_WORDS
        yield {
            "old_url": address,
            "old_title": title,
            "proposed_target": target,
            "similarity": round(100 * similarity) if target else None,
            "basis": f"inferred from {basis}" if target else _NONE_ALIKE,
        }


def draft_rows(file: CrawlFile, migration: Iterable[Row]) -> Iterator[Row]:
    """A redirect map for the pages that left their addresses. The confidence is out of 100."""
    pages = None
    for row in migration:
        old, target = row["old_url"], row["new_url"]
        is_misled = row["verdict"] == "unrelated" and row["via"] in ("map", "redirect")
        if row["via"] and not is_misled:
            confidence, basis = _SURE[row["via"]]
        elif target is None or is_misled:
            pages = pages or _Pages(file)
            target, similarity = pages.closest(_words(old, row["old_title"], row["old_h1"]))
            confidence = round(_SUREST_BY_WORDS * similarity)
            basis = f"inferred from {_BY_WORDS}" if target else _NONE_ALIKE
        else:
            continue
        yield {"old_url": old, "new_url": target, "confidence": confidence, "basis": basis}


def _words(address: str, *texts: str | None) -> Words:
    path = re.sub(r"\.(?:html?|php|aspx?)\b", "", unquote(target_of(address)))
    return Counter(re.findall(r"[^\W_]+", " ".join(filter(None, (path, *texts))).casefold()))


class _Pages:
    """The indexable pages, by their words. A rare word weighs more than one of the template's."""

    def __init__(self, file: CrawlFile) -> None:
        rows = file.db.execute(
            f"SELECT address, title.title, h1, text_hash, word_count FROM urls {JOINS}"
            f" WHERE {PAGES} AND indexability = 'indexable' ORDER BY address"
        ).fetchall()
        copies = Counter(row[3] for row in rows)
        self.by_text = {row[3]: row[0] for row in rows if row[4] and copies[row[3]] == 1}
        words = {address: _words(address, title, h1) for address, title, h1, *_ in rows}
        self._pages = len(rows)
        self._spread = Counter(word for each in words.values() for word in each)
        self._index: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for address, each in words.items():
            for word, weight in self._vector(each).items():
                if self._spread[word] <= _MOST_PAGES_A_WORD:
                    self._index[word].append((address, weight))

    def closest(self, words: Words) -> tuple[str | None, float]:
        """By the cosine of the weighted words."""
        scores: dict[str, float] = defaultdict(float)
        for word, weight in self._vector(words).items():
            for address, theirs in self._index.get(word, ()):
                scores[address] += weight * theirs
        best = max(scores, key=scores.__getitem__, default=None)
        return (best, scores[best]) if best and scores[best] >= _WEAKEST else (None, 0)

    def _vector(self, words: Words) -> dict[str, float]:
        weights = {
            word: count * math.log((self._pages + 1) / max(self._spread[word], 1))
            for word, count in words.items()
        }
        length = math.hypot(*weights.values()) or 1
        return {word: weight / length for word, weight in weights.items()}
