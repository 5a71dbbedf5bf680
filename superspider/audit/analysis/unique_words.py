"""Count each page's words without the lines that the site repeats."""

import sqlite3
from collections import Counter

from superspider.model.facts.site import Uniqueness
from superspider.model.facts.text import packed_lines, without_marks, words
from superspider.store.tables import TABLES

_SAMPLE = 2000
_LEAST_PAGES, _LEAST_SHARE = 3, 0.05


def count_unique_words(db: sqlite3.Connection) -> None:
    """Repeats are counted over distinct texts, or many copies of one page would have no words."""
    sample = db.execute(
        "SELECT body FROM texts WHERE hash IN (SELECT text_hash FROM content JOIN response"
        " USING (url_id) JOIN urls ON id = url_id WHERE internal AND status_code = 200)"
        f" ORDER BY hash LIMIT {_SAMPLE}"
    )
    seen: Counter[bytes] = Counter()
    texts = 0
    for texts, (packed,) in enumerate(sample, 1):  # noqa: B007
        seen.update(set(packed_lines(packed)))
    least = max(_LEAST_PAGES, _LEAST_SHARE * texts)
    repeated = {
        line: len(words(without_marks(line.decode())))
        for line, pages in seen.items()
        if pages >= least
    }
    del seen

    def repeated_words(packed: bytes) -> int:
        return sum(filter(None, map(repeated.get, packed_lines(packed))))

    db.create_function("repeated_words", 1, repeated_words, deterministic=True)
    taken = "(SELECT repeated_words(body) FROM texts WHERE hash = text_hash)" if repeated else "0"
    db.execute("DELETE FROM uniqueness")
    db.execute(
        f"INSERT INTO {TABLES[Uniqueness].into}"
        f" SELECT url_id, max(word_count - coalesce({taken}, 0), 0) FROM content"
    )
