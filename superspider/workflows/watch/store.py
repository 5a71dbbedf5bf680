"""A watch's folder: its settings, runs and events in watch.db, beside its crawls and feeds."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from filelock import FileLock, Timeout

from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.urls.address import host_of, typed
from superspider.results.export.writers import draft_for
from superspider.results.query.rows import Row
from superspider.store import migrate
from superspider.store.file import storage_errors
from superspider.store.stored_settings import usable_settings

ROOT = Path("reports", "watches")
_FILE = "watch.db"
_SCHEMA = """
    CREATE TABLE plan (value TEXT NOT NULL);
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY, started_at TEXT, folder TEXT, is_outage INTEGER, failing TEXT
    );
    CREATE TABLE pages (address TEXT PRIMARY KEY, folder TEXT, state TEXT) WITHOUT ROWID;
    CREATE TABLE events (id INTEGER PRIMARY KEY, event TEXT NOT NULL, undelivered INTEGER NOT NULL);
"""


def _to_format_2(db: sqlite3.Connection) -> None:
    """A run notes which pages failed, and each page's last sound state is kept."""
    db.execute("ALTER TABLE runs ADD COLUMN failing TEXT")
    db.execute(
        "CREATE TABLE pages (address TEXT PRIMARY KEY, folder TEXT, state TEXT) WITHOUT ROWID"
    )


MIGRATIONS: list[migrate.Migration] = [_to_format_2]
"""The steps from each format of the watch file to the next."""


class AlreadyRunning(SuperSpiderError):
    pass


@dataclass(frozen=True)
class Watch:
    name: str
    folder: Path
    id: str
    url: str
    every: int
    """Seconds."""
    webhook: str | None
    keep: int | None
    settings: dict[str, Any]

    @classmethod
    def create(cls, root: Path, name: str, **plan: Any) -> Self:
        folder = _folder(root, name)
        if (folder / _FILE).exists():
            raise InputError(f"There is a watch called {name} already. Choose another --name.")
        stored = json.dumps({"id": str(uuid4()), **plan})
        # It is private because a webhook's address is often its password.
        with storage_errors(folder / _FILE), draft_for(folder / _FILE, is_private=True) as draft:
            if plan["settings"].get("credentials_from_env"):  # Its feeds quote private pages.
                folder.chmod(0o700)
            with closing(sqlite3.connect(draft)) as db, db:
                db.executescript(_SCHEMA)
                db.execute(f"PRAGMA user_version = {migrate.newest_format(MIGRATIONS)}")
                db.execute("INSERT INTO plan VALUES (?)", (stored,))
            draft.replace(folder / _FILE)
        return cls.open(root, name)

    @classmethod
    def open(cls, root: Path, name: str) -> Self:
        """`name` may also be the site, as it was given when the watch took its name from it."""
        if site := ("://" in name or re.match(r"[\w.-]+[:/]", name)) and typed(name):
            name = name_for(site[0])
        folder = _folder(root, name)
        if not (folder / _FILE).is_file():
            known = ", ".join(names_in(root)) or "none"
            raise InputError(f"There is no watch called {name}. The watches here: {known}.")
        with _connect(folder) as db:
            stored = json.loads(db.execute("SELECT * FROM plan").fetchone()[0])
        plan = {key: stored[key] for key in ("id", "url", "every", "webhook", "keep")}
        watch = cls(name, folder, **plan, settings=usable_settings(stored["settings"]))
        if site and site[0] != watch.url:
            raise InputError(f"The watch called {name} is of {watch.url}, not of {site[0]}.")
        return watch

    @contextmanager
    def alone(self) -> Iterator[None]:
        try:
            with FileLock(self.folder / "watch.lock", timeout=0.2):
                yield
        except Timeout:
            raise AlreadyRunning(f"The watch {self.name} is running already.") from None

    def runs(self) -> list[Row]:
        """The newest first."""
        with _connect(self.folder) as db:
            sql = "SELECT started_at, folder, is_outage, failing FROM runs ORDER BY id DESC"
            return [
                {"started_at": at, "folder": name, "is_outage": bool(out), "failing": failing}
                for at, name, out, failing in db.execute(sql)
            ]

    def pages_last_read_before(self, folder: str) -> dict[str, Row]:
        """The last sound state of each page that the run in this folder did not read."""
        with _connect(self.folder) as db:
            rows = db.execute("SELECT address, state FROM pages WHERE folder <> ?", (folder,))
            return {address: json.loads(state) for address, state in rows}

    def remember(self, folder: str, states: Iterable[tuple[str, Row]]) -> None:
        with _connect(self.folder) as db:
            rows = ((address, folder, json.dumps(state)) for address, state in states)
            db.executemany("REPLACE INTO pages VALUES (?, ?, ?)", rows)

    def remembers(self, folder: str) -> bool:
        with _connect(self.folder) as db:
            return bool(db.execute("SELECT 1 FROM pages WHERE folder = ?", (folder,)).fetchone())

    def due_at(self) -> datetime:
        runs = self.runs()
        if not runs:
            return datetime.min.replace(tzinfo=UTC)
        return datetime.fromisoformat(runs[0]["started_at"]) + timedelta(seconds=self.every)

    def record(
        self,
        started_at: str,
        folder: str,
        events: Sequence[Row],
        *,
        is_outage: bool,
        failing: str | None = None,
    ) -> None:
        """A run and its events are kept together or not at all. `failing` is a hash of URLs."""
        with _connect(self.folder) as db:
            db.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)",
                (started_at, folder, is_outage, failing),
            )
            rows = [(json.dumps(event), self.webhook is not None) for event in events]
            db.executemany("INSERT INTO events VALUES (NULL, ?, ?)", rows)

    def events(self, limit: int) -> list[Row]:
        """The newest first."""
        with _connect(self.folder) as db:
            rows = db.execute("SELECT event FROM events ORDER BY id DESC LIMIT ?", (limit,))
            return [json.loads(event) for (event,) in rows]

    def undelivered(self) -> dict[int, Row]:
        with _connect(self.folder) as db:
            rows = db.execute("SELECT id, event FROM events WHERE undelivered ORDER BY id")
            return {number: json.loads(event) for number, event in rows}

    def mark_delivered(self, number: int) -> None:
        with _connect(self.folder) as db:
            db.execute("UPDATE events SET undelivered = 0 WHERE id = ?", (number,))

    def forget(self) -> None:
        for name in (_FILE, "feed.atom", "feed.json"):
            (self.folder / name).unlink(missing_ok=True)

    def describe(self) -> Row:
        runs = self.runs()
        return {
            **{key: getattr(self, key) for key in ("name", "url", "every", "keep")},
            "webhook_host": self.webhook and host_of(self.webhook),
            "runs": len(runs),
            "last_run": runs[0]["started_at"] if runs else None,
            "next_run": self.due_at().isoformat() if runs else None,
            "in_outage": bool(runs) and runs[0]["is_outage"],
            "undelivered": len(self.undelivered()),
        }


def name_for(address: str) -> str:
    return re.sub(r"[^\w.-]+", "_", host_of(address)).strip("_")


def names_in(root: Path) -> list[str]:
    return sorted(path.parent.name for path in root.glob(f"*/{_FILE}"))


def _folder(root: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InputError("A watch's name is letters, digits, dots, hyphens and underscores.")
    return root / name


@contextmanager
def _connect(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / _FILE
    try:
        with closing(migrate.connect(_up_to_date(path), "rw")) as db, db:
            yield db
    except sqlite3.DatabaseError as error:
        raise SuperSpiderError(f"Cannot use {path}: {error}.") from None


def _up_to_date(path: Path) -> Path:
    """The file itself, or an upgraded copy if it is of an earlier format and read-only."""

    def upgrade(target: Path) -> None:
        with closing(migrate.connect(target, "rw")) as db:
            migrate.refuse_if_newer(db, MIGRATIONS, path)
            migrate.migrate(db, MIGRATIONS)

    with migrate.one_at_a_time:
        try:
            upgrade(path)
        except sqlite3.OperationalError as error:
            # After any other failure, a run would be recorded in a copy and lost.
            if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise
            return migrate.changed_copy(path) or migrate.change_a_copy(path, upgrade)
    return path
