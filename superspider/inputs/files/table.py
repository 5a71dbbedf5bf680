"""The rows of a file that a person saved: plain text, CSV, TSV or a workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from superspider.inputs.config.model import MB
from superspider.inputs.text import text_of
from superspider.model.errors import InputError

MAX_BYTES = 200 * MB
SAMPLE_ROWS = 500
URL_HEADER = re.compile(r"(?:page |full )?(?:urls?|address|dirección|adresse|loc)", re.IGNORECASE)
WORKBOOK = b"PK\x03\x04"
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"

_MAX_UNPACKED_BYTES = 1000 * MB
_DELIMITERS = "\t;,|"


class Row(NamedTuple):
    number: int
    cells: list[str]


def read_rows(
    content: bytes,
    is_url: Callable[[str], bool],
    encoding: str | None = None,
    least_urls: int = 1,
    least_cells: int = 1,
) -> Iterator[Row]:
    """The rows that are not blank. `is_url` tells a delimiter from a comma inside a URL.

    `least_urls` is how many URLs a row of this kind of file holds, and `least_cells` its width.
    """
    if content.startswith(WORKBOOK):
        rows = _workbook_rows(content, is_url, least_cells)
    elif content.startswith(OLD_WORKBOOK):
        raise InputError("it is an old or password-protected workbook. Save it as .xlsx or CSV")
    else:
        rows = _text_rows(text_of(content, encoding), is_url, least_urls)
    return (row for row in rows if any(row.cells))


def is_header(cells: list[str], is_url: Callable[[str], bool]) -> bool:
    return any(URL_HEADER.fullmatch(cell.strip()) for cell in cells) and not any(map(is_url, cells))


def first_data_row(rows: list[list[str]], is_url: Callable[[str], bool]) -> int:
    """A title above the header may hold a URL too, such as the site's."""
    header = next((i for i, cells in enumerate(rows[:4]) if is_header(cells, is_url)), -1)
    return next((i for i in range(header + 1, len(rows)) if any(map(is_url, rows[i]))), len(rows))


def _text_rows(text: str, is_url: Callable[[str], bool], least_urls: int) -> Iterator[Row]:
    if text.lstrip().startswith(("<?xml", "<urlset", "<sitemapindex")):
        raise InputError("it is XML. To crawl a sitemap, run: superspider sitemap URL")
    lines = io.StringIO(text, newline=None)
    sample = list(islice(filter(str.strip, lines), SAMPLE_ROWS))
    delimiter = (_delimiter if least_urls == 1 else _delimiter_between_urls)(sample, is_url)
    lines.seek(0)
    if delimiter is None:
        for number, line in enumerate(lines, 1):
            yield Row(number, [line.strip()])
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            # An unclosed quotation mark takes the following rows into its cell.
            if reader.line_num > number and _swallows_rows(cells, delimiter, is_url):
                raise csv.Error("a quotation mark is not closed")
            yield Row(number, [cell.strip() for cell in cells])
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {number} is not valid CSV: {error}") from None


def _swallows_rows(cells: list[str], delimiter: str, is_url: Callable[[str], bool]) -> bool:
    later_lines = (line for cell in cells for line in cell.splitlines()[1:])
    return any(
        delimiter in line and any(map(is_url, line.split(delimiter))) for line in later_lines
    )


def _tables(sample: list[str], delimiters: str) -> Iterator[tuple[str, list[list[str]]]]:
    for delimiter in delimiters:
        with suppress(csv.Error):
            yield delimiter, list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))


def _delimiter_between_urls(sample: list[str], is_url: Callable[[str], bool]) -> str:
    """The one that gives the most rows with two URLs, and after that the neatest cells."""

    def merit(table: tuple[str, list[list[str]]]) -> tuple[int, int]:
        rows = [[cell for cell in row if is_url(cell)] for row in table[1]]
        untidy = sum(cell.strip().endswith(tuple(_DELIMITERS)) for row in rows for cell in row)
        return sum(len(row) > 1 for row in rows), -untidy

    return max(_tables(sample, _DELIMITERS + " "), key=merit, default=(",", []))[0]


def _delimiter(sample: list[str], is_url: Callable[[str], bool]) -> str | None:
    """None for a plain list, in which commas and semicolons belong to the URLs."""
    likely = doubtful = None
    tables = list(_tables(sample, _DELIMITERS))
    for delimiter, rows in tables:
        if any(len(row) > 1 and is_header(row, is_url) for row in rows[:4]):
            start = first_data_row(rows, is_url)
            if start == len(rows) or len(rows[start]) > 1:
                return delimiter
    for delimiter, rows in tables:
        start = first_data_row(rows, is_url)
        data = [row for row in rows[start:] if any(map(is_url, row))]
        split = [row for row in data if len(row) > 1]
        header = rows[start - 1] if start else []
        if data and len(header) > 1 and is_header(header, is_url):
            return delimiter
        if not split or len(split) * 2 < len(data):
            continue
        width = Counter(map(len, split)).most_common(1)[0][0]
        if delimiter == "\t" or any(len(row) == width for row in rows[:start][-2:]):
            return delimiter
        if any(_is_table_row(row, is_url) for row in split):
            likely = likely or delimiter
        elif len(split) == len(data) > 1 and not is_header(header, is_url):
            ends_like_urls = any(re.search(r"[/=]|\.[a-z]", row[-1]) for row in split)
            doubtful = doubtful if ends_like_urls else delimiter
    if likely:
        return likely
    if doubtful:
        raise InputError(
            f"every line has a '{doubtful}', which may part columns or belong to the URLs. "
            f"Add a header line: URL{doubtful}Other for columns, or URL alone"
        )
    return None


def _is_table_row(cells: list[str], is_url: Callable[[str], bool]) -> bool:
    """Whether the cells would make no sense joined into one URL."""
    return not is_url(cells[0]) or any(
        not cell.strip()
        or " " in cell.strip()
        or re.fullmatch(r"[1-5]\d\d", cell.strip())
        or ("://" in cell and "?" not in cells[0])
        for cell in cells[1:]
    )


def _workbook_rows(
    content: bytes, is_url: Callable[[str], bool], least_cells: int
) -> Iterator[Row]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions that we do not read.
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to over {_MAX_UNPACKED_BYTES // MB} MB")
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)

        def rows(name: str) -> Iterator[Row]:
            sheet = book[name]
            sheet.reset_dimensions()  # Some programs write a wrong size.
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield Row(number, ["" if v is None else str(v).strip() for v in values])

        def share_of_urls(name: str) -> float:
            filled = [row.cells for row in islice(rows(name), SAMPLE_ROWS) if any(row.cells)]
            has_url = [len(cells) >= least_cells and any(map(is_url, cells)) for cells in filled]
            return sum(has_url) / max(len(filled) - 1, 1)

        shown = (sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible")
        shares = {name: share_of_urls(name) for name in shown}
        # A stray URL, as among the queries that people searched for, makes no list of URLs.
        names = [name for name, share in shares.items() if share > max(shares.values()) * 0.6]
        if len(names) > 1:
            raise InputError(f"the sheets {', '.join(names)} all hold URLs. Save one by itself")
        for name in names:
            yield from rows(name)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError):
        raise InputError("it is not a readable .xlsx workbook. Save it as .xlsx or CSV") from None
