"""Create and open a crawl file. One of an earlier version is brought up to date on the way."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from superspider.inputs import written
from superspider.inputs.config.credentials import without_secrets
from superspider.inputs.config.model import Config
from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.facts.registry import FACTS
from superspider.model.own_code import PLUGINS
from superspider.model.version import VERSION
from superspider.rules.registry import Rule
from superspider.store import locks, migrate, plugin_record, rule_record
from superspider.store.added_facts import add_facts, lacks_facts
from superspider.store.meta import Meta
from superspider.store.migrations import MIGRATIONS
from superspider.store.sql_functions import install
from superspider.store.stored_settings import stored_config
from superspider.store.tables import TABLES

NAME = "crawl.db"
_APPLICATION_ID = int.from_bytes(b"SSpi", "big")


@dataclass
class View:
    """The part of a crawl that a reader looks at."""

    mask: bytes
    """By URL id: 1 for a member."""
    answers: dict[object, Any] = field(default_factory=dict)
    """What has been counted in it."""


class CrawlFile:
    """There is one writer at a time. Its changes stay in one transaction until `commit`."""

    def __init__(self, path: Path, db: sqlite3.Connection, lock: FileLock | None) -> None:
        self.path = path
        self.source = path
        """What `db` reads: the path, or an upgraded copy if that cannot be written."""
        self.db = db
        self.meta = Meta(db)
        self.closed = False
        self.view: View | None = None
        install(db)
        self._lock = lock

    @classmethod
    @contextmanager
    def create(cls, path: Path, *, is_private: bool = False) -> Iterator[Self]:
        """Make a crawl file in place of any that is there. If the block fails, none is left."""
        lock = locks.acquire(path)
        _remove(path)
        if is_private:  # SQLite gives its log the same permissions.
            path.touch(0o600)
        file = cls(path, migrate.connect(path, "rwc"), lock)
        try:
            _set_up_to_write(file.db)
            file.db.executescript(f"BEGIN; {empty_schema(of_plugins=True)}")
            file.db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            file.db.execute(f"PRAGMA user_version = {migrate.newest_format(MIGRATIONS)}")
            file.meta.version = VERSION
            file.meta.fact_versions = {table.name: table.version for table in TABLES.values()}
            file.meta.fact_columns = {table.name: list(table.types) for table in TABLES.values()}
            file.record_rules()
            yield file
        except BaseException:
            file.close(delete=True)
            raise

    @classmethod
    def open(cls, path: Path, *, write: bool = False) -> Self:
        if write:
            return cls._open_to_write(path)
        file = cls._open_to_read(path)
        if migrate.is_behind(file.db, MIGRATIONS) or lacks_facts(file.db):
            file.close()
            return cls.open_after(path, lambda _: None)
        return file

    @classmethod
    def open_after(cls, path: Path, change: Callable[["CrawlFile"], None]) -> Self:
        """Open to read, after a change. If the file cannot be written, a copy takes the change."""

        def apply(to: Path) -> None:
            with closing(cls._open_to_write(to)) as file:
                change(file)

        with migrate.one_at_a_time:
            try:
                apply(migrate.changed_copy(path) or path)
            except (OSError, sqlite3.OperationalError, locks.StillRunning):
                with storage_errors(path):
                    migrate.change_a_copy(path, apply)
        return cls._open_to_read(path)

    @classmethod
    def _open_to_read(cls, path: Path) -> Self:
        source = migrate.changed_copy(path) or path
        file = cls(path, _connect_to_read(source), None)
        file.source = source
        return file

    @classmethod
    def _open_to_write(cls, path: Path) -> Self:
        with meta_of(path) as meta:
            if migrate.is_behind(meta.db, MIGRATIONS[:1]):
                written.adopt(path, meta.reports)
        lock = locks.acquire(path)
        file = cls(path, migrate.connect(path, "rw"), lock)
        try:
            _set_up_to_write(file.db)
            migrate.migrate(file.db, MIGRATIONS)
            if lacks_facts(file.db):
                with migrate.transaction(file.db):
                    add_facts(file.db)
        except BaseException:
            file.close()
            raise
        return file

    def scalar(self, sql: str, *parameters: object) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def narrow(self, view: View) -> None:
        self.view = view
        self.db.create_function("is_within", 1, view.mask.__getitem__)

    def within(self, url_id: str = "urls.id") -> str:
        """SQL: the URL is in the part that is looked at."""
        return f"({url_id} < {len(self.view.mask)} AND is_within({url_id}))" if self.view else "1"

    def attach(self, other: "CrawlFile", schema: str) -> None:
        self.db.execute("ATTACH ? AS ?", (f"{other.source.resolve().as_uri()}?mode=ro", schema))

    @cached_property
    def config(self) -> Config:
        """The stored settings, which hold no secrets."""
        return stored_config(self.meta.config)

    def save_config(self, config: Config) -> None:
        self.change_settings(without_secrets(config))

    def change_settings(self, settings: Mapping[str, Any]) -> None:
        """What only another version understands stays in the file, unless it is replaced."""
        stored = self.meta.config
        before = self.config.model_dump(mode="json") if stored else {}
        changed = {n: v for n, v in settings.items() if n not in stored or before.get(n) != v}
        self.meta.config = stored | changed
        vars(self).pop("config", None)

    @cached_property
    def rule_versions(self) -> dict[str, int]:
        """Of the rules that judged this crawl."""
        return rule_record.recorded_versions(self.db)

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Every rule that the crawl's findings and outcomes may name."""
        return rule_record.rules_for(self.db, self.rule_versions, self.declared.tabs)

    def record_rules(self) -> None:
        """Note that today's rules judge this crawl, beside those of plugins that are absent."""
        self.adopt_plugins()
        rule_record.record_rules(self.db, rule_record.todays_versions(), self.absent_rules)
        for name in ("rule_versions", "rules"):
            vars(self).pop(name, None)

    @property
    def absent_rules(self) -> list[str]:
        """Those of its plugins that are not loaded. What they found is kept as it is."""
        absent = self.meta.plugins.keys() - PLUGINS.keys()
        return [c for c, r in self.rules.items() if r.plugin in absent] if absent else []

    @cached_property
    def declared(self) -> plugin_record.Declared:
        return plugin_record.declared(self.meta.plugins)

    def adopt_plugins(self) -> None:
        """Make room for what the loaded plugins measure."""
        if PLUGINS:
            add_facts(self.db, of_plugins=True)
            plugin_record.record_plugins(self.db)
            vars(self).pop("declared", None)

    def commit(self) -> None:
        self.db.commit()

    def copy_to(self, target: Path) -> Path:
        """The copy has written no report yet."""
        with CrawlFile.create(target, is_private=self.meta.had_login) as copy:
            copy.db.rollback()
            # With a log, it could not take on the page size of a file from an earlier version.
            copy.db.execute("PRAGMA journal_mode = DELETE")
            self.db.backup(copy.db)
            copy.meta.exports, copy.meta.reports = [], []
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
            locks.release(self._lock)
            self._lock = None


def empty_schema(*, of_plugins: bool) -> str:
    """The statements that make a crawl file's tables, perhaps with those of the loaded plugins."""
    made = (t.create for kind, t in TABLES.items() if of_plugins or not FACTS[kind].plugin)
    return "".join(made) + files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")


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


@contextmanager
def meta_of(path: Path) -> Iterator[Meta]:
    """A glance at what a crawl is, which leaves a file of an earlier format as it is."""
    with closing(_connect_to_read(path)) as db:
        yield Meta(db)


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
    with suppress(InputError), meta_of(path) as meta:
        return meta.started_at
    return ""


def _connect_to_read(path: Path) -> sqlite3.Connection:
    try:
        if Path(f"{path}-journal").exists():
            # A kill left it in mid-write, and only a connection that may write can undo that.
            with closing(migrate.connect(path, "rw")) as db:
                db.execute("PRAGMA user_version")
        db = migrate.connect(path, "ro")
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{path} is not a Super Spider crawl file.")
        migrate.refuse_if_newer(db, MIGRATIONS, path)
        db.execute("SELECT count(*) FROM meta")
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged, or is not a crawl file: {error}.") from None
    return db


def _set_up_to_write(db: sqlite3.Connection) -> None:
    db.executescript(
        # For a new file. One page's text often takes just over half of the usual 4,096 bytes.
        "PRAGMA page_size = 8192;"
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -24000;"
        "PRAGMA wal_autocheckpoint = 4000"
    )


def _remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
