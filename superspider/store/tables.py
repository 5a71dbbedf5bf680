"""The table of each fact, made from its class."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import closing
from enum import Enum
from functools import cache
from math import inf
from operator import call
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import pydantic_core
from pydantic import TypeAdapter, ValidationError

from superspider.model.facts.crawl import Url
from superspider.model.facts.registry import FACTS, FactType, Stage, plain_type
from superspider.store.verdicts import forget_other_verdicts

T = TypeVar("T")
Row = tuple[str, list[Any]]
"""A table's name, and the values for it. The first is the URL's id."""
_SQL_TYPES = {bool: "INTEGER", int: "INTEGER", float: "REAL", str: "TEXT", list: "TEXT"}

# Half of a page's values are of these types, and sqlite3 is slow to find that they need no adapter.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(type(None), {None: None}.get)


def to_json(value: object) -> str:
    """Several times as fast as the standard library's, on the small values that every page has."""
    return pydantic_core.to_json(value).decode()


class Table:
    def __init__(self, fact: FactType) -> None:
        self.name = fact.table
        self.version = fact.version
        self._cls = fact.cls
        kinds = {name: plain_type(annotation) for name, annotation in fact.fields.items()}
        self.types = {name: _SQL_TYPES[kind] for name, kind in kinds.items()}
        typed = ", ".join(f'"{name}" {kind}' for name, kind in self.types.items())
        self.create = f"CREATE TABLE {self.name} (url_id INTEGER PRIMARY KEY, {typed});"
        # Always by name: a file that another version made may have others, in another order.
        self.columns = columns = ", ".join(["url_id", *(f'"{name}"' for name in kinds)])
        self.into = f"{self.name} ({columns})"
        self.insert = f"INSERT OR REPLACE INTO {self.into} VALUES (?{', ?' * len(kinds)})"
        self.select = f"SELECT {columns} FROM {self.name} WHERE url_id = ?"
        self._as_json = [i for i, kind in enumerate(kinds.values(), 1) if kind is list]
        self._revivers = [_reviver(annotation) for annotation in fact.fields.values()]

    def row(self, url_id: int, fact: object) -> list[Any]:
        row = [url_id, *vars(fact).values()]
        for index in self._as_json:
            row[index] = to_json(row[index]) if row[index] else "[]"
        return row

    def fact(self, row: Sequence[Any]) -> Any:
        values = list(row[1:])
        for index in self._as_json:
            values[index - 1] = json.loads(values[index - 1] or "[]")
        fact: Any = object.__new__(self._cls)
        vars(fact).update(zip(self.types, map(call, self._revivers, values), strict=True))
        return fact

    def record(self, fact: object) -> dict[str, Any]:
        """For storing outside its table."""
        return dict(zip(self.types, self.row(0, fact)[1:], strict=True))

    def from_record(self, record: Mapping[str, Any]) -> Any:
        return self.fact([0, *map(record.get, self.types)])


def _reviver(annotation: Any) -> Callable[[Any], Any]:
    """What turns a stored value back into the type that the field declares."""
    if get_origin(annotation) is tuple:
        item = _reviver(get_args(annotation)[0])
        return lambda values: tuple(map(item, values))
    if hasattr(annotation, "_fields"):
        parts = [_reviver(part) for part in get_type_hints(annotation).values()]
        return lambda values: annotation(*(part(v) for part, v in zip(parts, values, strict=True)))
    if annotation is bool or (isinstance(annotation, type) and issubclass(annotation, Enum)):
        return lambda value: None if value is None else annotation(value)
    return lambda value: value


TABLES = {cls: Table(fact) for cls, fact in FACTS.items() if cls is not Url}
KINDS = {table.name: kind for kind, table in TABLES.items()}


def add_table(kind: type) -> None:
    """For a plugin's fact. It takes the place of one that an earlier run of the plugin declared."""
    table = Table(FACTS[kind])
    if (earlier := KINDS.get(table.name, kind)) is not kind:
        del TABLES[earlier], FACTS[earlier]
    TABLES[kind], KINDS[table.name] = table, kind


def rows_of(facts: Iterable[object]) -> list[Row]:
    return [(table.name, table.row(0, fact)) for fact in facts if (table := TABLES.get(type(fact)))]


def save(db: sqlite3.Connection, url_id: int, facts: Iterable[object]) -> None:
    save_rows(db, url_id, rows_of(facts))


def save_rows(db: sqlite3.Connection, url_id: int, rows: Iterable[Row]) -> None:
    execute = db.cursor().execute
    for name, row in rows:
        row[0] = url_id
        execute(TABLES[KINDS[name]].insert, row)


def checked_record(kind: type, fact: object) -> dict[str, Any] | None:
    """A plugin's fact as its table takes it. Raises if that would not, and only here."""
    if fact is None:
        return None
    if not isinstance(fact, kind):
        raise TypeError(f"it must return {kind.__name__} or None, not {type(fact).__name__}")
    try:
        record = TABLES[kind].record(_validator(kind).validate_python(vars(fact)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise TypeError(f"{fault['loc'][0]}: {fault['msg']}") from None
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"SELECT {', '.join('?' * len(record))}", [*record.values()])
    return {
        key: None if value in (inf, -inf) or value != value else value
        for key, value in record.items()
    }


@cache
def _validator(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def load(db: sqlite3.Connection, kind: type[T], url_id: int) -> T | None:
    table = TABLES[kind]
    row = db.execute(table.select, (url_id,)).fetchone()
    return cast(T, table.fact(row)) if row else None


def packed(facts: Iterable[object]) -> bytes:
    rows = {table.name: table.record(fact) for fact in facts if (table := TABLES.get(type(fact)))}
    return zlib.compress(to_json(rows).encode(), 3)


def unpacked(stored: bytes) -> dict[str, object]:
    rows = json.loads(zlib.decompress(stored))
    return {
        table.name: table.from_record(rows[table.name])
        for table in TABLES.values()
        if table.name in rows
    }


def forget(
    db: sqlite3.Connection,
    *url_ids: int,
    stages: Container[Stage] = tuple(Stage),
    but_for_rules: Sequence[str] = (),
) -> None:
    """Remove what was measured or concluded about URLs."""
    these = f"IN ({', '.join('?' * len(url_ids))})"
    facts = (table.name for kind, table in TABLES.items() if FACTS[kind].stage in stages)
    for name in (*facts, "sources", "artifacts", "renders", "screenshots", "custom_values"):
        db.execute(f"DELETE FROM {name} WHERE url_id {these}", url_ids)
    db.execute(f"DELETE FROM link_rows WHERE source_id {these}", url_ids)
    forget_other_verdicts(db, but_for_rules, url_ids)
