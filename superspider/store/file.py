"""Create, open and lock a crawl file."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from superspider.inputs.config.credentials import without_programs
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.version import VERSION
from superspider.store.sql_functions import install
from superspider.store.tables import TABLES

NAME = "crawl.db"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"SSpi", "big")


class CrawlFile:
    """There is one writer at a time. Its changes stay in one transaction until `commit`."""

    def __init__(self, path: Path, db: sqlite3.Connection, lock: FileLock | None) -> None:
        self.path = path
        self.db = db
        self.closed = False
        install(db)
        self._lock = lock

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator[Self]:
        """Make a crawl file in place of any that is there. If the block fails, none is left."""
        lock = _acquire(path)
        _remove(path)
        file = cls(path, _connect_to_write(path), lock)
        try:
            _set_up_to_write(file.db)
            script = files("superspider.store").joinpath("schema.sql").read_text(encoding="utf-8")
            file.db.executescript(f"BEGIN; {''.join(t.create for t in TABLES.values())} {script}")
            file.db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            file.db.execute(f"PRAGMA user_version = {FORMAT}")
            file.set(version=VERSION, fact_versions={t.name: t.version for t in TABLES.values()})
            yield file
        except BaseException:
            file.close(delete=True)
            raise

    @classmethod
    def open(cls, path: Path, *, write: bool = False) -> Self:
        db = _connect_to_read(path)
        if not write:
            return cls(path, db, None)
        db.close()
        lock = _acquire(path)
        return cls(path, _set_up_to_write(_connect_to_write(path)), lock)

    def get(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        value = json.loads(row[0]) if row else default
        return without_programs(value) if row and key == "config" else value

    def set(self, **values: Any) -> None:
        rows = [(key, json.dumps(value)) for key, value in values.items()]
        self.db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", rows)

    def scalar(self, sql: str, *parameters: object) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    @cached_property
    def config(self) -> Config:
        """The stored settings, which hold no secrets."""
        return Config.model_validate(self.get("config"))

    def commit(self) -> None:
        self.db.commit()

    def copy_to(self, target: Path) -> Path:
        """The copy has written no report yet."""
        with CrawlFile.create(target) as copy:
            copy.db.rollback()
            self.db.backup(copy.db)
            copy.set(exports=[], reports=[])
            copy.commit()
            copy.close()
        return target

    def close(self, *, delete: bool = False) -> None:
        """What was not committed is lost."""
        if self._lock:
            # Folding the log in leaves one file that can be copied, or read from a read-only
            # folder. With a reader present or a full disk, the log stays and loses nothing.
            with suppress(sqlite3.Error):
                self.db.rollback()
                self.db.execute("PRAGMA main.wal_checkpoint(TRUNCATE)")
                self.db.execute("PRAGMA busy_timeout = 0")
                self.db.execute("PRAGMA main.journal_mode = DELETE")
        self.db.close()
        self.closed = True
        if self._lock:
            if delete:
                _remove(self.path)
            self._lock.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock = None


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Turn a full disk or a damaged file into one clear line."""
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        if isinstance(error, OSError):
            problem = f"Cannot write {error.filename or path}: {error.strerror}."
        elif error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            problem = f"{path} is damaged: {error}."
        elif error.sqlite_errorname == "SQLITE_ERROR":
            raise
        else:
            problem = f"Cannot write {path}: {error}."
        raise SuperSpiderError(problem) from error


def locate(crawl: str | Path | None) -> Path:
    """The file that a `CRAWL` argument means. None means the newest under `reports/`."""
    if crawl is None:
        found = list(Path("reports").glob(f"**/{NAME}"))
        if not found:
            raise InputError("There is no crawl under reports/. Name a crawl.db or its folder.")
        return max(found, key=_started)
    path = Path(crawl).expanduser()
    path = path / NAME if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no crawl at {path}.")
    return path


def _started(path: Path) -> str:
    try:
        file = CrawlFile.open(path)
    except InputError:
        return ""
    try:
        return str(file.get("started_at"))
    finally:
        file.close()


def _connect_to_read(path: Path) -> sqlite3.Connection:
    try:
        db = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
        application, version = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != _APPLICATION_ID:
            raise InputError(f"{path} is not a Super Spider crawl file.")
        if version > FORMAT:
            raise InputError(f"{path} was made by a newer Super Spider. Upgrade to open it.")
        db.execute("SELECT count(*) FROM meta")
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged, or is not a crawl file: {error}.") from None
    return db


def _connect_to_write(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path.resolve().as_uri(), uri=True, cached_statements=512)


def _set_up_to_write(db: sqlite3.Connection) -> sqlite3.Connection:
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -48000;"
        "PRAGMA wal_autocheckpoint = 8000"
    )
    return db


def is_locked(path: Path) -> bool:
    """Whether a process has the crawl open to write."""
    try:
        with FileLock(f"{path}.lock", timeout=0):
            return False
    except Timeout:
        return True


def _acquire(path: Path) -> FileLock:
    lock = FileLock(f"{path}.lock", timeout=0.2)  # `is_locked` holds it for an instant.
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"The crawl in {path.parent} is still running.") from None
    return lock


def _remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
