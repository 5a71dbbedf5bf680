"""Bring a file of an earlier format up to date. Crawl files and watch files both use this."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock

from superspider.model.errors import InputError

Migration = Callable[[sqlite3.Connection], None]
"""It must not commit, and so must not call `executescript`."""
_copies: dict[Path, tuple[object, TemporaryDirectory[str]]] = {}
one_at_a_time = RLock()
"""So that a server's threads do not each upgrade the same file."""


def newest_format(migrations: Sequence[Migration]) -> int:
    """The first migration makes format 2."""
    return len(migrations) + 1


def refuse_if_newer(db: sqlite3.Connection, migrations: Sequence[Migration], path: Path) -> None:
    if _format_of(db) > newest_format(migrations):
        raise InputError(f"{path} was made by a newer Super Spider. Upgrade to open it.")


def is_behind(db: sqlite3.Connection, migrations: Sequence[Migration]) -> bool:
    return _format_of(db) < newest_format(migrations)


def migrate(db: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Each step commits together with its number, so a kill leaves one whole format or the next."""
    for number, step in enumerate(migrations, 2):
        if _format_of(db) < number:
            with transaction(db):
                if _format_of(db) < number:  # Another process may have got there first.
                    step(db)
                    db.execute(f"PRAGMA user_version = {number}")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def change_a_copy(path: Path, change: Callable[[Path], None]) -> Path:
    """For a file that cannot be written. The copy lasts until the file changes or we exit."""
    stamp, folder = _stamp(path), TemporaryDirectory(ignore_cleanup_errors=True)
    copy = Path(folder.name, path.name)
    try:
        with closing(connect(path, "ro")) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        change(copy)
    except BaseException:
        folder.cleanup()
        raise
    _copies[path.resolve()] = stamp, folder
    return copy


def changed_copy(path: Path) -> Path | None:
    """What `change_a_copy` made of the file as it is now."""
    kept = _copies.get(path.resolve())
    return Path(kept[1].name, path.name) if kept and kept[0] == _stamp(path) else None


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """`mode` is ro, rw, or rwc to create it."""
    address = f"{path.resolve().as_uri()}?mode={mode}"
    db = sqlite3.connect(address, uri=True, cached_statements=512)
    db.execute("PRAGMA threads = 2")  # For large sorts.
    return db


def _format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _stamp(path: Path) -> object:
    found = (each.stat() for each in (path, Path(f"{path}-wal")) if each.exists())
    return [(each.st_size, each.st_mtime_ns) for each in found if each.st_size]
