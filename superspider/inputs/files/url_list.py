"""Find the URLs in a list that a person saved."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice

from superspider.inputs.files.table import (
    SAMPLE_ROWS,
    URL_HEADER,
    WORKBOOK,
    Row,
    first_data_row,
    read_rows,
)
from superspider.inputs.text import encoding_of
from superspider.model.errors import InputError
from superspider.model.urls.address import host_of, typed
from superspider.model.urls.hosts import looks_like_host

_HEADER = re.compile(
    r"\b(?:urls?|uri|address(?:es)?|links?|pages?|loc|(?:web)?sites?|domains?|hosts?)\b",
    re.IGNORECASE,
)
_WRAPPING = " \t\xa0\u200b\u200e\u200f\"'“”‘’<>"
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_FULL_URL = re.compile(r"https?://", re.IGNORECASE)
_BEFORE_ANOTHER = re.compile(r"(?<!=)[,;] ?(?=https?://)", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"(?://)?(?:(?:[\w-]+\.)+[^\W\d][\w-]*\.?|(?:\d+\.){3}\d+|localhost|\[[\da-f:]+\])"
    r"(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"(?<!\S)(\w+://)?\S*@")


@dataclass
class UrlList:
    addresses: list[str] = field(default_factory=list)
    """Distinct, in input order."""
    rejected: list[tuple[int, str]] = field(default_factory=list)
    """The number and text of each line that holds no URL. A header is not among them."""
    duplicates: int = 0
    guessed_encoding: str | None = None
    """The code page, if a URL depends on it. No file says which one it is in."""
    logins: dict[str, str] = field(default_factory=dict)
    """The `user:password` written inside an address, by address."""
    _seen: set[str] = field(default_factory=set, repr=False)

    def add(self, address: str, login: str | None) -> None:
        if address in self._seen:
            self.duplicates += 1
        else:
            self._seen.add(address)
            self.addresses.append(address)
        if login:
            self.logins[address] = login


def read_url_list(
    content: bytes, column: str | None = None, encoding: str | None = None
) -> UrlList:
    codec = "utf-8" if content.startswith(WORKBOOK) else encoding or encoding_of(content)
    rows = read_rows(content, _is_url, codec)
    sample = list(islice(rows, SAMPLE_ROWS))
    first = first_data_row([row.cells for row in sample], _is_url)
    if first == len(sample):
        hint = (
            " (paths need their host)" if any(c[:1] == "/" for r in sample for c in r.cells) else ""
        )
        raise InputError(f"it holds no URL{hint}")
    header = _header(sample[:first], sample[first])
    index = _column(header, sample[first:], column)

    found = UrlList()
    for row in chain(sample, rows):
        if header and row.cells == header.cells:
            continue
        is_data = index < len(row.cells) and row.number >= sample[first].number
        urls = list(map(url_in, _apart(row.cells[index]))) if is_data else [None]
        if None in urls:
            text = _LOGIN.sub(r"\1", " ".join(filter(None, row.cells)))
            found.rejected.append((row.number, text[:200]))
        else:
            for url in filter(None, urls):
                found.add(*url)
            if not encoding and "utf" not in codec and not row.cells[index].isascii():
                found.guessed_encoding = codec.removeprefix("whatwg-")
    return found


def _apart(cell: str) -> list[str]:
    """URLs that a comma or a semicolon joins. In a query, the second is a parameter's value."""
    pieces = _BEFORE_ANOTHER.split(cell) if cell.count("://") > 1 else [cell]
    return [cell] if any("://" in piece.partition("?")[2] for piece in pieces[:-1]) else pieces


def url_in(cell: str) -> tuple[str, str | None] | None:
    text = _BULLET.sub("", cell.strip(_WRAPPING)).strip(_WRAPPING)
    if "\n" in text or "\t" in text:
        return None
    if _FULL_URL.match(text):
        # Two URLs on one line would be fetched as one that exists nowhere.
        url = None if re.search(r"\shttps?://", text) else typed(text)
        return url if url and re.fullmatch(r"[\w.:\[\]-]+", host_of(url[0])) else None
    url = typed(text) if _BARE_HOST.match(text) else None
    return url if url and looks_like_host(host_of(url[0])) else None


def _is_url(cell: str) -> bool:
    return url_in(cell) is not None


def _header(above: list[Row], first: Row) -> Row | None:
    """The last row above the data that names a URL column, or that is as wide as a table."""
    named = [row for row in above if any(len(c) < 30 and _HEADER.search(c) for c in row.cells)]
    wide = [row for row in above if sum(map(bool, row.cells)) > 1 and len(first.cells) > 1]
    best = [row for row in wide if row in named] or wide or named
    return best[-1] if best else None


def _column(header: Row | None, data: list[Row], wanted: str | None) -> int:
    names = [name.strip(_WRAPPING) for name in header.cells] if header else []
    if wanted:
        lowered = [name.casefold() for name in names]
        if wanted.casefold() in lowered:
            return lowered.index(wanted.casefold())
        if wanted.isdecimal() and int(wanted) > 0:
            return int(wanted) - 1
        raise InputError(f"it has no column {wanted!r}. Its headers: {', '.join(names) or 'none'}")

    def name(index: int) -> str:
        return names[index] if index < len(names) else ""

    cells = [(i, cell) for row in data for i, cell in enumerate(row.cells) if _is_url(cell)]
    counts = Counter(i for i, _ in cells)
    common = [i for i in sorted(counts) if counts[i] * 2 > max(counts.values())]
    full = {i for i, cell in cells if "://" in cell}
    for candidates in (
        [i for i in sorted(counts) if URL_HEADER.fullmatch(name(i))],
        common,
        [i for i in common if i in full],
    ):
        if len(candidates) == 1:
            return candidates[0]
    choices = ", ".join(f"{i + 1} ({name(i)})" if name(i) else str(i + 1) for i in common)
    raise InputError(f"the columns {choices} all hold URLs. Choose one with --url-column")
