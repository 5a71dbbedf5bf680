"""Stream rows into a file."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from superspider.query.urls import Row

MAX_CELL = 32_000
"""Excel holds 32,767 characters in a cell, and breaks the row when a CSV file has more."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = tuple("=+-@＝＋－＠")
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def printable(text: str) -> str:
    """Crawled text can neither move a terminal's cursor nor turn its line around."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)


def cell(value: object) -> object:
    """A value as a spreadsheet should get it: text stays text, and never becomes a formula."""
    if isinstance(value, list):
        value = " | ".join(value)
    if not isinstance(value, str):
        return value
    text = printable(value if len(value) <= MAX_CELL else value[:MAX_CELL] + "…")
    return f"'{text}" if text.lstrip().startswith(_FORMULA) else text


def write_csv(path: Path, labels: dict[str, str], rows: Iterable[Row]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(labels.values())
        writer.writerows(map(cell, map(row.__getitem__, labels)) for row in rows)


def write_json(path: Path, _: dict[str, str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("[")
        for number, row in enumerate(rows):
            file.write((",\n" if number else "\n") + _to_json(row))
        file.write("\n]\n")


WRITERS: dict[str, Callable[[Path, dict[str, str], Iterable[Row]], None]] = {
    "csv": write_csv,
    "json": write_json,
}
