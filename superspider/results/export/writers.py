"""Stream rows into a CSV or JSON file."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO
from uuid import uuid4

from superspider.model.errors import SuperSpiderError
from superspider.results.query.rows import Lines, Row, Rows, Spelling, written_cells

MAX_CELL = 32_000
"""Excel holds 32,767 characters in a cell, and breaks the row when a CSV file has more."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_FORMULA = tuple("=+-@＝＋－＠")
_TEXTUAL = (str, list)
to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Sheet(NamedTuple):
    name: str
    labels: dict[str, str]
    """The heading for each key. A key without one appears only in JSON."""
    rows: Iterable[Row]
    spelt: Callable[[Iterable[Row], Spelling], Iterator[Lines]] = lambda rows, spell: spell(rows)
    """Another may share that work out, or tell how far it is."""

    def lines(self, spell: Spelling) -> Iterator[Lines]:
        return self.spelt(self.rows, spell)

    def cells(self, write: Callable[[object], str], between: str = "") -> Iterator[Lines]:
        writers = dict.fromkeys(self.labels, write)
        return self.lines(partial(written_cells, writers=writers, between=between))


@contextmanager
def draft_for(path: Path, *, is_private: bool = False) -> Iterator[Path]:
    """A scratch file to put in the path's place. Any failure to write is told of that path."""
    draft = path.with_name(f".{uuid4().hex[:12]}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if is_private else 0o666)
        yield draft
    except OSError as error:
        raise SuperSpiderError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: Iterable[str] | bytes) -> Path:
    if isinstance(text, bytes):
        path.write_bytes(text)
        return path
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines([text] if isinstance(text, str) else text)
    return path


def printable(text: str) -> str:
    """Crawled text can neither move a terminal's cursor nor turn its line around."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)


def plain(value: object) -> object:
    """A value that fits a cell."""
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    if not isinstance(value, str):
        return value
    if len(value) > MAX_CELL // 2:  # Excel counts a character outside the basic plane as two.
        cut = value.encode("utf-16-le")[: 2 * MAX_CELL].decode("utf-16-le", "ignore")
        value = value if cut == value else cut + "…"
    return printable(value)


def cell(value: object) -> object:
    """A value for CSV, where only an apostrophe keeps text from becoming a formula."""
    if not value and type(value) is list:
        return ""
    if type(value) is not str or len(value) > MAX_CELL // 2 or not value.isprintable():
        value = plain(value)
    elif value[:1].isalnum():
        return value
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA) else value


def write_csv(path: Path, sheet: Sheet) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        stream_csv(file, sheet)


def stream_csv(file: TextIO, sheet: Sheet) -> None:
    file.write(",".join(map(_csv_field, sheet.labels.values())) + "\r\n")
    for lines in sheet.cells(_csv_field, ","):
        file.write("\r\n".join([line or '""' for line in lines]) + "\r\n")


def _csv_field(value: object) -> str:
    """Not by the csv module, which could not reuse a field. A cell has no line break."""
    if type(value) not in _TEXTUAL:
        text = "" if value is None else str(value)
    else:
        text = str(cell(value))
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def write_json(path: Path, sheet: Sheet) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        stream_json(file, sheet)


def stream_json(file: TextIO, sheet: Sheet) -> None:
    file.write("[")
    for number, lines in enumerate(sheet.lines(_json_objects)):
        file.write((",\n" if number else "\n") + ",\n".join(lines))
    file.write("\n]\n")


def _json_objects(rows: Iterable[Row]) -> Iterator[Lines]:
    if not isinstance(rows, Rows):  # Their keys may differ from row to row.
        return ([to_json(row)] for row in rows)
    writers = {key: partial(_member, to_json(key)) for key in rows.fields}
    return ([f"{{{line}}}" for line in lines] for lines in written_cells(rows, writers, ", "))


def _member(name: str, value: object) -> str:
    return f"{name}: {to_json(value)}"
