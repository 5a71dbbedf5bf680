"""A URL's facts as the rows of their tables, which are cheap to send to another process."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

from superspider.model.facts.crawl import Url
from superspider.model.facts.registry import Facts
from superspider.store.tables import KINDS, TABLES, Row, rows_of

T = TypeVar("T")


class FactRows(Facts):
    """A fact is made an object again when it is asked for, and all are if any is changed."""

    def __init__(self, facts: Facts) -> None:
        self.gaps = facts.gaps
        self._url = facts[Url].address, facts[Url].internal
        self._rows = dict(rows_of(facts))

    def rows(self) -> Iterable[Row]:
        return rows_of(self) if "_found" in vars(self) else self._rows.items()

    def get(self, kind: type[T]) -> T | None:
        if "_found" in vars(self) or kind not in TABLES:
            return super().get(kind)
        row = self._rows.get(TABLES[kind].name)
        return cast(T, TABLES[kind].fact(row)) if row else None

    def __getitem__(self, kind: type[T]) -> T:
        return self.get(kind) or super().__getitem__(kind)

    @cached_property
    def _found(self) -> dict[type, Any]:  # type: ignore[override]
        revived = {KINDS[name]: TABLES[KINDS[name]].fact(row) for name, row in self._rows.items()}
        return {Url: Url(*self._url), **revived}
