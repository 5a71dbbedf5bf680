"""Group the pages that may rightly share a title, a description or a heading."""

import re
import sqlite3
from collections.abc import Iterator

from superspider.audit.analysis.sets import DisjointSets
from superspider.model.facts.site import Family
from superspider.store.tables import TABLES

_DIGITS = re.compile(r"\d+")
_NUMBERED = """
    SELECT url_id, min(url_id) OVER (PARTITION BY series) FROM paging WHERE series NOT NULL
    UNION ALL SELECT url_id, first_id FROM paging WHERE series NOT NULL AND first_id NOT NULL
"""
# Versions in one language. A translation that keeps the title is still a duplicate.
_REGIONAL = """
    SELECT url_id, target_id FROM versions JOIN versioning USING (url_id)
    WHERE own_hreflang IS NULL OR substr(code, 1, 2) = substr(own_hreflang, 1, 2)
       OR code = 'x-default' AND NOT EXISTS (
            SELECT 1 FROM versions AS named WHERE named.url_id = versions.url_id
            AND named.target_id = versions.target_id AND named.code <> 'x-default')
"""


def find_families(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM family")
    size = db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
    sets = DisjointSets(size)
    for pairs in (db.execute(_NUMBERED), _neighbours(db), db.execute(_REGIONAL)):
        for one, other in pairs:
            sets.join(one, other)
    members = ((url_id, root) for url_id in range(size) if (root := sets.root(url_id)) != url_id)
    db.executemany(TABLES[Family].insert, members)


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
