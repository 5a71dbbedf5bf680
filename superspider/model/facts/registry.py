"""Declare a fact once; its table, its columns and their docs follow."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, dataclass_transform, get_args, get_origin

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


@dataclass(frozen=True)
class FactType:
    cls: type
    table: str
    version: int
    """Raised whenever the same bytes would give another value."""
    fields: dict[str, Any]
    columns: tuple[Column, ...]


FACTS: dict[type, FactType] = {}


def column(label: str, help: str, group: str | None = None, **default: Any) -> Any:
    """A field that is also a column of the `urls` report. Other fields are only stored."""
    return field(metadata={"label": label, "help": help, "group": group}, **default)


@dataclass_transform(frozen_default=True, field_specifiers=(column,))
def fact(*, version: int, group: str, table: str = "") -> Callable[[type[T]], type[T]]:
    """The table is named after the class, unless `table` names it."""

    def register(cls: type[T]) -> type[T]:
        made: Any = dataclass(frozen=True)(cls)
        name = table or re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        types = {f.name: _without_none(f.type) for f in fields(made)}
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
        FACTS[cls] = FactType(cls, name, version, types, columns)
        return cls

    return register


def plain_type(annotation: Any) -> type:
    if get_origin(annotation) is tuple or is_dataclass(annotation):
        return list
    return next(kind for kind in (bool, int, float, str, bytes) if issubclass(annotation, kind))


def _without_none(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return next(arg for arg in get_args(annotation) if arg is not NoneType)
    return annotation


class Facts:
    """One URL's facts, and its gaps: the reason for each fact that should be there but is not."""

    def __init__(self, *found: object) -> None:
        self._found: dict[type, Any] = {type(item): item for item in found}
        self.gaps: dict[type, str] = {}

    def add(self, *found: object) -> None:
        for item in found:
            self._found[type(item)] = item

    def update(self, other: "Facts") -> None:
        self._found.update(other._found)
        self.gaps.update(other.gaps)

    def lack(self, kinds: tuple[type, ...], reason: str) -> None:
        self.gaps.update(dict.fromkeys(kinds, reason))

    def get(self, kind: type[T]) -> T | None:
        return self._found.get(kind)

    def __getitem__(self, kind: type[T]) -> T:
        return cast(T, self._found[kind])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._found.values())

    @property
    def by_type(self) -> Mapping[type, Any]:
        return self._found
