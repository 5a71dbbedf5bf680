"""Rows from a query, which can also be read a column at a time. That is several times as fast."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

Row = dict[str, Any]
Record = tuple[Any, ...]
_BATCH = 500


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


def written_cells(
    rows: Iterable[Row], keys: Sequence[str], write: Callable[[Any], str], between: str = ""
) -> Iterator[list[str]]:
    """Batches of lines. Each line has the cells of one row, as `write` spells them."""
    if not isinstance(rows, Rows):
        records = (tuple(map(row.__getitem__, keys)) for row in rows)
        rows = Rows(records, {key: Field(place) for place, key in enumerate(keys)})
    fields, blank = [rows.fields[key] for key in keys], write(None)
    while batch := list(islice(rows.records, _BATCH)):
        stored = list(zip(*batch, strict=True))
        columns: list[list[str]] = []
        alike: list[str] = []  # Neighbours that are the same in every row are joined only once.
        for field in fields:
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
