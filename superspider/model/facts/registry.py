"""Declare a fact once; its table, its columns and their docs follow."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum, auto
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, dataclass_transform, get_args, get_origin, get_type_hints

from superspider.model.own_code import declarer

T = TypeVar("T")


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    help: str
    group: str
    type: type
    """bool, int, float, str or list."""
    table: str | None = None


class Stage(Enum):
    """When a fact is made."""

    FETCH = auto()
    ANALYSIS = auto()
    """From the stored crawl, and so anew by each `audit`."""
    PROVIDER = auto()


class NotMeasured(Exception):
    """A rule read a field that a stored fact lacks. The argument is the reason."""


@dataclass(frozen=True)
class FactType:
    cls: type
    table: str
    version: int
    """Raised whenever the same bytes would give another value."""
    stage: Stage
    fields: dict[str, Any]
    columns: tuple[Column, ...]
    plugin: str | None = None
    provider: str | None = None
    """Of a plugin's fact that a provider collects: that provider's name."""


FACTS: dict[type, FactType] = {}


def column(label: str, help: str, group: str | None = None, **default: Any) -> Any:
    """A field that is also a column of the `urls` report. Other fields are only stored."""
    return field(metadata={"label": label, "help": help, "group": group}, **default)


@dataclass_transform(frozen_default=True, field_specifiers=(column,))
def fact(
    *, version: int, group: str, stage: Stage = Stage.FETCH, table: str = ""
) -> Callable[[type[T]], type[T]]:
    """The table is named after the class, unless `table` names it."""

    def register(cls: type[T]) -> type[T]:
        plugin = declarer()
        # A frozen one takes twice as long to make, and mypy keeps our own from being changed.
        made: Any = dataclass(frozen=bool(plugin), unsafe_hash=not plugin)(cls)
        name = table or re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        hints = get_type_hints(made) if plugin else {f.name: f.type for f in fields(made)}
        types = {f.name: _without_none(hints[f.name]) for f in fields(made)}
        columns = tuple(
            Column(
                f.name,
                about["label"],
                about["help"],
                about["group"] or group,
                plain_type(types[f.name]),
                name,
            )
            for f in fields(made)
            if (about := f.metadata)
        )
        FACTS[cls] = FactType(cls, name, version, stage, types, columns, plugin)
        return cls

    return register


def plain_type(annotation: Any) -> type:
    if get_origin(annotation) is tuple or is_dataclass(annotation):
        return list
    for kind in (bool, int, float, str, bytes):
        if isinstance(annotation, type) and issubclass(annotation, kind):
            return kind
    raise TypeError(f"a field is a bool, int, float, str or tuple[str, ...], not {annotation}")


def _without_none(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return next(arg for arg in get_args(annotation) if arg is not NoneType)
    return annotation


class Facts:
    """One URL's facts, and its gaps: the reason for each fact that should be there but is not."""

    foreign: tuple[str, ...] = ()
    """The names of its stored facts that this version does not declare."""
    named_gaps: tuple[tuple[str, str], ...] = ()
    """The gaps in those, and in single columns, which are named `fact.column`."""

    def __init__(self, *found: object) -> None:
        self._found: dict[type, Any] = {type(item): item for item in found}
        self.gaps: dict[type, str] = {}

    def add(self, *found: object) -> None:
        for item in found:
            self._found[type(item)] = item

    def replace(self, kind: type[T], found: T) -> None:
        self._found[kind] = found

    def update(self, other: "Facts") -> None:
        self._found.update(other.by_type)
        self.gaps.update(other.gaps)

    def lack(self, kinds: tuple[type, ...], reason: str) -> None:
        self.gaps.update(dict.fromkeys(kinds, reason))

    def discard(self, kind: type, reason: str) -> None:
        """Unlike `lack`, this keeps no value to show."""
        self._found.pop(kind, None)
        self.gaps[kind] = reason

    def forget(self, kind: type) -> None:
        self._found.pop(kind, None)
        self.gaps.pop(kind, None)

    def get(self, kind: type[T]) -> T | None:
        return self._found.get(kind)

    def __getitem__(self, kind: type[T]) -> T:
        return cast(T, self._found[kind])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._found.values())

    @property
    def by_type(self) -> Mapping[type, Any]:
        return self._found


EXTRACTORS: dict[type, Callable[[Any], Any]] = {}
"""By a plugin's fact, the function that reads it from a parsed page."""
