"""Rows from a query, which can also be read a column at a time. That is several times as fast."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

Row = dict[str, Any]
Record = tuple[Any, ...]
Lines = list[str]
"""One for each of some rows."""
Spelling = Callable[[Iterable[Row]], Iterator[Lines]]
"""How a format spells rows. It can be pickled."""
_BATCH = 500
_PART = 1000


class Field(NamedTuple):
    place: int | slice
    """In a record."""
    read: Callable[[Any], Any] | None = None
    """What is made of a value that is not null."""


class Rows(Iterator[Row]):
    def __init__(self, records: Iterable[Record], fields: Mapping[str, Field | None]) -> None:
        """A key with no field is null in every row."""
        self.records, self.fields = iter(records), fields
        present = {key: field for key, field in fields.items() if field}
        self._blank, self._keys = dict.fromkeys(fields), list(present)
        self._values = itemgetter(*(field.place for field in present.values()), 0, 0)
        self._readers = [(key, field.read) for key, field in present.items() if field.read]

    def __next__(self) -> Row:
        return self.row(next(self.records))

    def row(self, record: Record) -> Row:
        row = self._blank.copy()
        row.update(zip(self._keys, self._values(record), strict=False))
        for key, read in self._readers:
            if (value := row[key]) is not None:
                row[key] = read(value)
        return row


class RowsInParts(Rows):
    """Each part can be read alone, and by another process."""

    def __init__(
        self,
        parts: Iterator[Any],
        read: Callable[[Any], Iterable[Record]],
        fields: Mapping[str, Field | None],
    ) -> None:
        super().__init__(chain.from_iterable(map(read, parts)), fields)
        self.parts, self._read = parts, read

    def part(self, part: Any) -> Rows:
        return Rows(self._read(part), self.fields)


def in_parts(ids: str | None) -> Iterator[str]:
    """What SQL's `group_concat` made of some ids, as short JSON arrays."""
    return (f"[{part[0]}]" for part in re.finditer(rf"\d+(?:,\d+){{,{_PART - 1}}}", ids or ""))


def written_cells(
    rows: Iterable[Row], writers: Mapping[str, Callable[[Any], str]], between: str = ""
) -> Iterator[Lines]:
    """Each line has one row's cells, for the keys that have a writer."""
    if not isinstance(rows, Rows):
        records = (tuple(map(row.__getitem__, writers)) for row in rows)
        rows = Rows(records, {key: Field(place) for place, key in enumerate(writers)})
    fields = [(rows.fields[key], write, write(None)) for key, write in writers.items()]
    while batch := list(islice(rows.records, _BATCH)):
        stored = list(zip(*batch, strict=True))
        columns: list[list[str]] = []
        alike: list[str] = []  # Neighbours that are the same in every row are joined only once.
        for field, write, blank in fields:
            cells = _written(stored, field, write) if field else blank
            if isinstance(cells, str):
                alike.append(cells)
            else:
                columns += [[between.join(alike)] * len(batch), cells] if alike else [cells]
                alike = []
        columns += [[between.join(alike)] * len(batch)] if alike else []
        yield list(map(between.join, zip(*columns, strict=True)))


def _written(stored: list[Record], field: Field, write: Callable[[Any], str]) -> list[str] | str:
    """One text if all are alike. Each distinct value is read and written once."""
    place, read = field
    values = stored[place] if isinstance(place, int) else tuple(zip(*stored[place], strict=True))
    kinds = set(map(type, values))
    # Lists cannot be keys, and as keys 1, 1.0 and True are the same.
    if not kinds.isdisjoint((list, dict)) or len(kinds & {int, float, bool}) > 1:
        return [write(read(v) if read and v is not None else v) for v in values]
    texts = {v: write(read(v) if read and v is not None else v) for v in set(values)}
    return texts[values[0]] if len(texts) == 1 else list(map(texts.__getitem__, values))
