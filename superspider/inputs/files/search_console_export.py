"""The pages of a performance report, as Search Console's web interface exports it."""

import io
import re
import zipfile
from pathlib import Path

from superspider.inputs.config.model import MB
from superspider.inputs.files.table import WORKBOOK, Row, read_rows
from superspider.inputs.text import read_file
from superspider.model.errors import InputError
from superspider.model.urls.address import absolute

_MAX_BYTES = 50 * MB
_HEADERS = {
    "clicks": re.compile(r"[ck]li(?:ck|c|k|que)", re.IGNORECASE),
    "impressions": re.compile(r"impres|vertoning", re.IGNORECASE),
    "position": re.compile(r"posi[tcçz]", re.IGNORECASE),
}
_USUAL_PLACES = (1, 2, 4)
"""After the page, in every language: clicks, impressions, CTR, position."""
_COUNT = re.compile(r"(\d{1,3}(?:[.,'’\s]\d{3}){1,4}|\d{1,15})(?:[.,]0{1,2})?", re.ASCII)


def read_search_export(path: Path) -> list[tuple[str, str, int, int, float]]:
    """Each page's address, no query, its clicks, its impressions and its position."""
    content = read_file(path, _MAX_BYTES)
    try:
        content = _pages_of_a_zip(content)
        return _pages(list(read_rows(content, _is_url, least_cells=4)))
    except InputError as error:
        raise InputError(f"Cannot use {path} as a Search Console export: {error}.") from None


def _is_url(cell: str) -> bool:
    return cell.strip().lower().startswith(("http://", "https://")) and bool(absolute(cell))


def _pages_of_a_zip(content: bytes) -> bytes:
    """Its CSV export is a zip, whose files are named in the user's language."""
    if not content.startswith(WORKBOOK):
        return content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            tables = [m for m in archive.infolist() if m.filename.lower().endswith(".csv")]
            if sum(member.file_size for member in tables) > _MAX_BYTES:
                raise InputError(f"it unpacks to over {_MAX_BYTES // MB} MB")
            return max(map(archive.read, tables), key=_share_of_urls, default=content)
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError):
        raise InputError("it is a damaged or protected zip") from None


def _share_of_urls(table: bytes) -> tuple[float, int]:
    """People also search for URLs, so the table of queries may hold more than that of pages."""
    urls = len(re.findall(rb'\n"?https?://', table))
    return urls / max(table.strip().count(b"\n"), 1), urls


def _pages(rows: list[Row]) -> list[tuple[str, str, int, int, float]]:
    def is_data(row: Row) -> bool:
        return len(row.cells) > 3 and any(map(_is_url, row.cells))

    first = next((place for place, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        raise InputError("it lists no pages with figures. Export the report's Pages table")
    column = next(place for place, cell in enumerate(rows[first].cells) if _is_url(cell))
    headers = (row.cells for row in reversed(rows[:first]) if sum(map(bool, row.cells)) > 3)
    places = _places(next(headers, []), column, rows[first].cells)
    pages = []
    for number, cells in rows[first:]:
        if any(map(_is_url, cells)):
            address, clicks, impressions, position = (
                "".join(cells[place : place + 1]) for place in (column, *places)
            )
            counts = _count(clicks, number), _count(impressions, number)
            if not _is_url(address) or not re.fullmatch(
                r"\d{1,4}(?:[.,]\d+)?(?:E\+0\d)?", position
            ):
                raise InputError(f"line {number} has {position!r} where a position should be")
            pages.append((address, "", *counts, float(position.replace(",", "."))))
    return pages


def _places(header: list[str], column: int, sample: list[str]) -> list[int]:
    found = {
        name: [
            place for place, cell in enumerate(header) if sign.search(cell) and not _is_rate(cell)
        ]
        for name, sign in _HEADERS.items()
    }
    if any(len(places) > 1 for places in found.values()):
        raise InputError("it compares two periods. Export one")
    if all(found.values()):
        return [places[0] for places in found.values()]
    usual = [column + place for place in _USUAL_PLACES]
    is_as_usual = all(at in ([], [place]) for at, place in zip(found.values(), usual, strict=True))
    is_english = "impressions" in map(str.lower, header) and "clicks" in map(str.lower, header)
    if is_as_usual and not is_english and sum(map(bool, sample[column:])) == 5:
        return usual
    lacking = next(name for name, places in found.items() if not places)
    raise InputError(
        f"it has no column for {lacking}. Switch that on in the report, and export again"
    )


def _is_rate(heading: str) -> bool:
    return bool(re.search(r"rate|ctr|taux|porcentaje|%", heading, re.IGNORECASE))


def _count(cell: str, line: int) -> int:
    if found := _COUNT.fullmatch(" ".join(cell.split())):
        return int(re.sub(r"\D", "", found[1]))
    raise InputError(f"line {line} has {cell!r} where a count should be")
