"""Write rows as Parquet, by way of DuckDB."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from superspider.model.errors import InputError
from superspider.providers.provider import missing
from superspider.results.export.writers import Sheet, to_json
from superspider.results.query.columns import COLUMNS
from superspider.results.query.rows import Row, written_cells

_DECLARED = {column.key: column.type for column in COLUMNS}
_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR", list: "VARCHAR[]"}


class _TypedLines(list[str]):
    types: set[tuple[str, type]]
    """Each key with each type that its values have had."""


def need_duckdb() -> None:
    if lacks := missing("duckdb", "parquet"):
        raise InputError(f"{lacks}.")


def write_parquet(path: Path, sheet: Sheet) -> None:
    """A column has its values' type. A list is one of texts, and mixed values are text."""
    need_duckdb()
    import duckdb

    seen: dict[str, set[type]] = defaultdict(set)
    with TemporaryDirectory() as scratch:
        lines = Path(scratch, "rows.jsonl")
        with lines.open("w", encoding="utf-8", errors="replace") as file:
            for batch in sheet.lines(partial(_json_lines, list(sheet.labels))):
                file.writelines(batch)
                for key, kind in cast(_TypedLines, batch).types:
                    seen[key].add(kind)
        types = {key: _type_of(key, seen[key]) for key in sheet.labels}
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "temp_directory": scratch,
        }
        try:
            with duckdb.connect(config={**settings, "memory_limit": "1GB"}) as db:
                rows = db.read_json(str(lines), columns=types, format="newline_delimited")
                rows.write_parquet(str(path), compression="zstd")
        except duckdb.IOException as error:
            raise OSError(None, str(error)) from None


def _json_lines(keys: list[str], rows: Iterable[Row]) -> Iterator[_TypedLines]:
    types: set[tuple[str, type]] = set()

    def member(key: str, name: str, value: object) -> str:
        if value is None:
            return ""
        types.add((key, type(value)))
        return f",{name}:{to_json(value)}"

    for lines in written_cells(rows, {key: partial(member, key, to_json(key)) for key in keys}):
        batch = _TypedLines(f"{{{line[1:]}}}\n" for line in lines)
        batch.types = types
        yield batch


def _type_of(key: str, seen: set[type]) -> str:
    declared = _DECLARED.get(key, str)
    if seen == {int, float} or (seen == {int} and declared is float):
        return _TYPES[float]
    return _TYPES.get(next(iter(seen), declared), "VARCHAR") if len(seen) < 2 else "VARCHAR"
