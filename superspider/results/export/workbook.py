"""Stream reports into a workbook, a sheet for each."""

import gc
import re
import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from superspider.results.export.writers import Sheet, plain

SHEET_ROWS = 1_048_576
_NAME_LENGTH = 31
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(path: Path, sheets: Iterable[Sheet]) -> None:
    from lxml.etree import SerialisationError

    hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    try:
        return _write(path, sheets)
    except SerialisationError:
        pass  # Leaving this block drops the half-written sheets, which complain as they go.
    finally:
        gc.collect()
        sys.unraisablehook = hook
    raise OSError(None, f"there is no room for its sheets in {gettempdir()}")


def _write(path: Path, sheets: Iterable[Sheet]) -> None:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)

    def text_cell(page: Any, text: str) -> Any:
        cell = WriteOnlyCell(page, text)
        cell.data_type = "s"  # Else "=…" is a formula, and "#N/A" an error.
        return cell

    def value_for(page: Any, value: object) -> object:
        value = plain(value)
        if not isinstance(value, str):
            return value
        text = _LOOKS_ESCAPED.sub("_x005F_", value) if "_x" in value else value
        return text_cell(page, text) if text.startswith(("=", "#")) else text

    for name, labels, rows in sheets:
        rows = iter(rows)
        first: list[Any] | None = []
        while first is not None:
            page = book.create_sheet(_free_name(name, book.sheetnames))
            page.freeze_panes = "A2"
            for place, (key, label) in enumerate(labels.items(), 1):
                wide = key.endswith(
                    (
                        "address",
                        "url",
                        "title",
                        "description",
                        "detail",
                        "source",
                        "target",
                        "example",
                    )
                )
                page.column_dimensions[get_column_letter(place)].width = (
                    60 if wide else min(len(label) + 5, 40)
                )
            heading = [text_cell(page, str(plain(label))) for label in labels.values()]
            for cell in heading:
                cell.font = Font(bold=True)
            page.append(heading)
            count = 1
            for row in islice(chain(first, rows), SHEET_ROWS - 1):
                page.append([value_for(page, row[key]) for key in labels])
                count += 1
            page.auto_filter.ref = f"A1:{get_column_letter(len(labels))}{count}"
            page.close()
            first = list(islice(rows, 1)) or None
    # Not book.save, which leaves its archive open after a failure, to fail again on the way out.
    with ZipFile(path, "w", ZIP_DEFLATED, allowZip64=True) as archive:
        ExcelWriter(book, archive).write_data()


def _free_name(name: str, taken: list[str]) -> str:
    name = re.sub(r"\W", "_", name)
    candidates = (
        name[: _NAME_LENGTH - len(end)] + end
        for end in chain([""], (f" ({n})" for n in range(2, 10_000)))
    )
    return next(candidate for candidate in candidates if candidate not in taken)
