"""Write rows as Parquet, by way of DuckDB."""

import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from superspider.model.errors import InputError
from superspider.providers.provider import missing
from superspider.results.export.writers import Sheet
from superspider.results.query.columns import COLUMNS

_DECLARED = {column.key: column.type for column in COLUMNS}
_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR", list: "VARCHAR[]"}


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
            for row in sheet.rows:
                values = {key: value for key in sheet.labels if (value := row[key]) is not None}
                for key, value in values.items():
                    seen[key].add(type(value))
                file.write(json.dumps(values, ensure_ascii=False) + "\n")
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


def _type_of(key: str, seen: set[type]) -> str:
    declared = _DECLARED.get(key, str)
    if seen == {int, float} or (seen == {int} and declared is float):
        return _TYPES[float]
    return _TYPES.get(next(iter(seen), declared), "VARCHAR") if len(seen) < 2 else "VARCHAR"
