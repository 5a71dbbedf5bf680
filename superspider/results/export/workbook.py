"""Stream reports into a workbook, a sheet for each.

openpyxl makes the workbook with its headings. It takes microseconds for a cell, so the rows are
spelt out here and put into its sheets.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from superspider.results.export.writers import Sheet, plain

SHEET_ROWS = 1_048_576
_NAME_LENGTH = 31
_AT_ONCE = 500
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_WIDE = ("address", "url", "title", "description", "detail", "source", "target", "example")


def write_xlsx(path: Path, sheets: Iterable[Sheet]) -> None:
    from openpyxl import Workbook  # Slow to import.

    book = Workbook()
    book.remove(book.worksheets[0])
    with ExitStack() as stack:
        bodies: dict[str, IO[bytes]] = {}
        for sheet in sheets:
            lines = chain.from_iterable(sheet.cells(_cell))
            first: list[str] | None = []
            while first is not None:
                page = _headed(book, sheet.name, sheet.labels)
                body = stack.enter_context(TemporaryFile(dir=path.parent))
                last = _write_rows(body, islice(chain(first, lines), SHEET_ROWS - 1))
                page.auto_filter.ref = f"A1:{page.cell(1, len(sheet.labels)).column_letter}{last}"
                bodies[f"xl/worksheets/sheet{len(bodies) + 1}.xml"] = body
                first = list(islice(lines, 1)) or None
        book.save(headings := BytesIO())
        with ZipFile(headings) as frame, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as whole:
            for part in frame.namelist():
                if part in bodies:
                    _fill_sheet(whole, part, frame.read(part), bodies[part])
                else:
                    whole.writestr(part, frame.read(part))


def _headed(book: Any, name: str, labels: dict[str, str]) -> Any:
    from openpyxl.styles import Font

    page = book.create_sheet(_free_name(name, book.sheetnames))
    page.freeze_panes = "A2"
    for place, (key, label) in enumerate(labels.items(), 1):
        cell = page.cell(1, place, str(plain(label)))
        cell.data_type = "s"  # Else "=…" is a formula, and "#N/A" an error.
        cell.font = Font(bold=True)
        width = 60 if key.endswith(_WIDE) else min(len(label) + 5, 40)
        page.column_dimensions[cell.column_letter].width = width
    return page


def _cell(value: object) -> str:
    value = plain(value)
    if value is None or value == "" or (isinstance(value, float) and not isfinite(value)):
        return "<c/>"
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float):
        return f"<c><v>{value}</v></c>"
    text = escape(str(value))
    text = _LOOKS_ESCAPED.sub("_x005F_", text) if "_x" in text else text
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f'<c t="inlineStr"><is><t{space}>{text}</t></is></c>'


def _write_rows(body: IO[bytes], lines: Iterator[str]) -> int:
    """Returns the number of the last row."""
    last = 1
    while batch := list(islice(lines, _AT_ONCE)):
        rows = (f'<row r="{number}">{line}</row>' for number, line in enumerate(batch, last + 1))
        body.write("".join(rows).encode(errors="replace"))
        last += len(batch)
    return last


def _fill_sheet(archive: ZipFile, part: str, sheet: bytes, body: IO[bytes]) -> None:
    # Its dimension is that of the headings, and some readers would stop there.
    start, end, rest = re.sub(rb"<dimension [^>]*>", b"", sheet).rpartition(b"</sheetData>")
    with archive.open(part, "w", force_zip64=body.tell() > 0.9 * ZIP64_LIMIT) as file:
        file.write(start)
        body.seek(0)
        copyfileobj(body, file, 2**20)
        file.write(end + rest)


def _free_name(name: str, taken: list[str]) -> str:
    name = re.sub(r"\W", "_", name)
    candidates = (
        name[: _NAME_LENGTH - len(end)] + end
        for end in chain([""], (f" ({n})" for n in range(2, 10_000)))
    )
    return next(candidate for candidate in candidates if candidate not in taken)
