"""Group the pages that may rightly share a title, a description or a heading."""

import re
import sqlite3
from array import array
from collections.abc import Iterator

from superspider.facts.page import Annotations
from superspider.store.tables import TABLES
from superspider.urls.shape import series_of

_DIGITS = re.compile(r"\d+")


def find_families(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM family")
    size = db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
    parent = array("i", range(size))

    def root(member: int) -> int:
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    for pairs in (_numbered_pages, _neighbours, _regional_variants):
        for one, other in pairs(db):
            parent[root(one)] = root(other)
    members = ((url_id, root(url_id)) for url_id in range(size) if parent[url_id] != url_id)
    db.executemany("INSERT INTO family VALUES (?, ?)", members)


def _numbered_pages(db: sqlite3.Connection) -> Iterator[tuple[int, int]]:
    """/blog/page/2 and /blog?page=2 belong with each other's siblings, and with /blog."""
    db.create_function("series_of", 1, series_of, deterministic=True)
    return db.execute(
        """
        WITH numbered AS MATERIALIZED (
            SELECT id, series_of(address) AS series FROM title JOIN urls ON id = url_id
            WHERE series NOT NULL
        )
        SELECT id, min(id) OVER (PARTITION BY series) FROM numbered
        UNION ALL
        SELECT numbered.id, urls.id FROM numbered
        JOIN urls ON address IN (series, rtrim(series, '/'))
        """
    )


def _neighbours(db: sqlite3.Connection) -> Iterator[tuple[int, int]]:
    """Blogs and manuals join unrelated pages with rel=next too, so it needs a second sign."""
    rows = db.execute(
        """
        SELECT page.id, other.id, page.address, other.address, mine.title = theirs.title
        FROM annotations JOIN urls AS page ON page.id = annotations.url_id
        JOIN urls AS other ON other.address IN (rel_next, rel_prev)
        JOIN title AS mine ON mine.url_id = page.id JOIN title AS theirs ON theirs.url_id = other.id
        """
    )
    for one, other, address, other_address, same_title in rows:
        shorter, longer = sorted((_DIGITS.sub("", a) for a in (address, other_address)), key=len)
        if same_title or longer.startswith(shorter):
            yield one, other


def _regional_variants(db: sqlite3.Connection) -> Iterator[tuple[int, int]]:
    """Versions in one language. A translation that keeps the title is still a duplicate."""
    rows = db.execute(
        "SELECT address, annotations.* FROM annotations JOIN urls ON id = url_id"
        " WHERE alternates <> '[]'"
    )
    for address, *row in rows:
        annotations: Annotations = TABLES[Annotations].fact(row)
        versions = [(re.split("[-_]", a.code.lower())[0], a.url) for a in annotations.alternates]
        own = {language for language, url in versions if url == address} - {"x"}
        named = {url for language, url in versions if language != "x"}
        for language, url in versions:
            if not own or language in own or url not in named:
                for (other,) in db.execute("SELECT id FROM urls WHERE address = ?", (url,)):
                    yield row[0], other
