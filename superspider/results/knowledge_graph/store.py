"""A graph lives in SQLite, so that a large one takes no memory."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

from superspider.model.errors import InputError
from superspider.model.version import VERSION

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"SSgr", "big")
_SCHEMA = f"""
    PRAGMA page_size = 16384;
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE origin (stamp TEXT);  -- Of the crawl file that it was built from.
    CREATE TABLE nodes (
        id INTEGER PRIMARY KEY, key TEXT UNIQUE, kind TEXT, properties TEXT, text TEXT
    );
    CREATE TABLE edges (
        source INTEGER, kind TEXT, target INTEGER, label TEXT, PRIMARY KEY (source, kind, target)
    ) WITHOUT ROWID;
    -- A passage is part of a section's text.
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY, page INTEGER, section INTEGER, start INTEGER, length INTEGER
    );
    CREATE VIRTUAL TABLE search USING fts5(
        title, heading, text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    );
"""


class Node(NamedTuple):
    id: str
    kind: str
    """Page, Section or Entity."""
    properties: dict[str, Any]


class Edge(NamedTuple):
    source: str
    kind: str
    """LINKS_TO, HAS_SECTION, DESCRIBES or REFERS_TO."""
    target: str
    label: str
    """A link's first anchor, or the property by which an entity refers to another."""


class SiteGraph:
    def __init__(self, db: sqlite3.Connection | None = None) -> None:
        """With no database it is empty, in a temporary file."""
        self.db = db or sqlite3.connect("", uri=True, check_same_thread=False)
        if db is None:
            self.db.executescript(_SCHEMA)

    def nodes(self, kind: str | None = None) -> Iterator[Node]:
        """In the order of their ids, as are edges."""
        sql = (
            "SELECT key, kind, properties, text FROM nodes WHERE coalesce(kind = ?, 1) ORDER BY key"
        )
        for key, its_kind, properties, text in self.db.execute(sql, (kind,)):
            yield Node(key, its_kind, json.loads(properties) | ({"text": text} if text else {}))

    def edges(self, kind: str | None = None) -> Iterator[Edge]:
        rows = self.db.execute(
            "SELECT a.key, edges.kind, b.key, label FROM nodes AS a CROSS JOIN edges"
            " ON source = a.id JOIN nodes AS b ON b.id = target"
            " WHERE coalesce(edges.kind = ?, 1) ORDER BY 1, 2, 3",
            (kind,),
        )
        return map(Edge._make, rows)

    def counts(self) -> dict[str, int]:
        sql = "SELECT kind, count(*) FROM {} GROUP BY 1"
        return dict(self.db.execute(f"{sql.format('nodes')} UNION ALL {sql.format('edges')}"))

    @property
    def stamp(self) -> str | None:
        return next((stamp for (stamp,) in self.db.execute("SELECT stamp FROM origin")), None)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class GraphStore:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def save(self, graph: SiteGraph) -> Path:
        """The file appears whole or not at all."""
        try:
            with TemporaryDirectory(prefix=".graph", dir=self.path.parent) as scratch:
                (partial := Path(scratch, "graph")).touch(0o600)  # Its crawl may have had a login.
                with closing(sqlite3.connect(partial)) as copy:
                    graph.db.backup(copy)
                return partial.replace(self.path)
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(f"Cannot write {self.path}: {error}.") from None

    def load(self) -> SiteGraph:
        try:
            uri = f"{self.path.resolve().as_uri()}?mode=ro"
            db = sqlite3.connect(uri, uri=True, check_same_thread=False)
            kind, version = db.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot read {self.path} as a site graph: {error}.") from None
        if kind != _APPLICATION_ID or version > FORMAT:
            db.close()
            raise InputError(f"{self.path} is no site graph that this version can read.")
        return SiteGraph(db)


def stamp_of(crawl_file: Path) -> str:
    """Another version may build another graph from the same crawl."""
    state = crawl_file.stat()
    return f"{VERSION} {state.st_size} {state.st_mtime_ns}"
