"""Exact and near duplicates among the indexable pages. Every near pair is verified on its text."""

import sqlite3
from functools import lru_cache
from mmap import ACCESS_READ, mmap
from tempfile import TemporaryFile

import numpy as np

from superspider.audit.analysis.lsh import Candidates, Signatures
from superspider.audit.analysis.sets import DisjointSets
from superspider.extract.fingerprints import Wording
from superspider.model.facts.site import Duplicates
from superspider.model.facts.text import shingles, similarity, unpack
from superspider.model.minhash import shingle_hashes, signature
from superspider.store.tables import TABLES


def find_duplicates(db: sqlite3.Connection, profiles: str, threshold: float) -> None:
    """`profiles` lists the profile ids of indexable pages, for SQL."""
    for table in ("audited", "docs"):
        db.execute(f"DROP TABLE IF EXISTS temp.{table}")
    db.execute("DELETE FROM duplicates")
    db.execute(
        "CREATE TEMP TABLE audited AS SELECT url_id, address, body_hash, text_hash, simhash"
        f" FROM content JOIN urls ON id = url_id WHERE profile_id IN ({profiles})"
    )
    db.execute("CREATE UNIQUE INDEX temp.audited_by_address ON audited (address)")
    # One row for each distinct content, numbered in the order of their first addresses.
    # Without a type, a column's index would not serve a join with a typed one.
    db.execute(
        "CREATE TEMP TABLE docs (n INTEGER PRIMARY KEY, body_hash TEXT UNIQUE, first TEXT,"
        " last TEXT, pages, text_hash TEXT, simhash, cluster INTEGER, closest INTEGER, similarity)"
    )
    db.execute(
        """
        INSERT INTO docs SELECT row_number() OVER (ORDER BY simhash IS NULL, first) - 1,
               body_hash, first, last, pages, text_hash, simhash, NULL, NULL, NULL
        FROM (SELECT min(address) AS first, max(address) AS last, count(*) AS pages
              FROM audited WHERE body_hash NOT NULL GROUP BY body_hash)
        CROSS JOIN audited ON address = first
        """
    )
    _cluster(db, threshold)
    db.execute(
        f"""
        WITH clusters AS MATERIALIZED (
            SELECT cluster, sum(pages) AS members FROM docs WHERE cluster NOT NULL GROUP BY 1
        )
        INSERT INTO {TABLES[Duplicates].into}
        SELECT url_id, coalesce(docs.pages - 1, 0), coalesce(members - docs.pages, 0),
               coalesce(head.first, iif(docs.pages > 1, docs.first, NULL)),
               iif(docs.pages > 1, iif(address = docs.first, docs.last, docs.first), near.first),
               iif(docs.pages > 1, 100, docs.similarity)
        FROM audited LEFT JOIN docs USING (body_hash) LEFT JOIN clusters USING (cluster)
        LEFT JOIN docs AS head ON head.n = docs.cluster
        LEFT JOIN docs AS near ON near.n = docs.closest
        """
    )


def _signature_of(packed: bytes) -> bytes:
    """For a text whose signature a migration has removed."""
    return signature(shingle_hashes(Wording(unpack(packed)).hashes))


def _cluster(db: sqlite3.Connection, threshold: float) -> None:
    comparable = "WHERE simhash NOT NULL ORDER BY n"
    simhashes = np.fromiter(
        (int(h, 16) for (h,) in db.execute(f"SELECT simhash FROM docs {comparable}")), np.uint64
    )
    count = len(simhashes)
    if count < 2:
        return
    db.create_function("signature_of", 1, _signature_of)
    db.execute(
        "UPDATE texts SET minhash = signature_of(body) WHERE hash IN"
        " (SELECT text_hash FROM docs WHERE simhash NOT NULL) AND minhash IS NULL"
    )
    with TemporaryFile() as file:
        rows = db.execute(f"SELECT minhash FROM docs JOIN texts ON hash = text_hash {comparable}")
        file.writelines(minhash for (minhash,) in rows)
        file.flush()
        with mmap(file.fileno(), 0, access=ACCESS_READ) as mapped:
            candidates = Candidates(Signatures(mapped), simhashes, threshold)

    @lru_cache(maxsize=64)
    def shingles_of(n: int) -> set[int]:
        sql = "SELECT body FROM docs JOIN texts ON hash = text_hash WHERE n = ?"
        return shingles(unpack(db.execute(sql, (n,)).fetchone()[0]))

    sets = DisjointSets(count)
    closest, best = np.full(count, -1), np.zeros(count)

    def verify(one: int, other: int) -> None:
        alike = similarity(shingles_of(one), shingles_of(other))
        if alike >= threshold:
            sets.join(one, other)
            for text, partner in ((one, other), (other, one)):
                if alike > best[text]:
                    closest[text], best[text] = partner, alike

    for one, other in candidates.closest():
        if closest[one] != other:
            verify(one, other)
    for heads in candidates.bridges:
        for one in np.flatnonzero(heads >= 0).tolist():
            if sets.root(one) != sets.root(other := int(heads[one])):
                verify(one, other)
    db.executemany(
        "UPDATE docs SET cluster = ?, closest = ?, similarity = ? WHERE n = ?",
        (
            (sets.root(n), int(closest[n]), round(100 * float(best[n]), 1), n)
            for n in np.flatnonzero(best).tolist()
        ),
    )
