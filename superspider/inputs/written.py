"""A folder's record of the files that we wrote in it, so that a user's own are never replaced."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import file_digest
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

RECORD = ".superspider-files"
_COPY_SKEW = 0.5
"""Seconds by which copying a folder may leave its reports newer than its crawl file."""


def digest_of(path: Path) -> str:
    hasher: Any = xxh3_128
    with path.open("rb") as file:
        return str(file_digest(file, hasher).hexdigest())


class Written:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def is_ours(self, path: Path) -> bool:
        """We wrote it, and nobody has edited it since."""
        row = self._db.execute("SELECT digest FROM files WHERE name = ?", (path.name,)).fetchone()
        return row is not None and path.is_file() and row[0] == digest_of(path)

    def note(self, name: str, digest: str) -> None:
        self._db.execute("REPLACE INTO files VALUES (?, ?)", (name, digest))


@contextmanager
def written_in(folder: Path) -> Iterator[Written]:
    """No other process gets the record until the block ends."""
    try:
        with closing(sqlite3.connect(folder / RECORD, timeout=120)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("BEGIN IMMEDIATE")
            db.execute("CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, digest TEXT)")
            yield Written(db)
    except sqlite3.DatabaseError as error:
        raise OSError(None, f"its folder's record, {RECORD}, cannot be used ({error})") from None


def adopt(crawl: Path, names: Iterable[str]) -> None:
    """Format 1 kept no record. Its reports are ours unless they were changed after the crawl."""
    ended = crawl.stat().st_mtime + _COPY_SKEW
    paths = [crawl.with_name(Path(name).name) for name in names]
    if unedited := [path for path in paths if path.is_file() and path.stat().st_mtime <= ended]:
        with suppress(OSError), written_in(crawl.parent) as written:
            for path in unedited:
                written.note(path.name, digest_of(path))
