"""Find the old and the new URLs in a redirect map that a person saved."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from superspider.inputs.files.map_pattern import is_pattern, read_pattern
from superspider.inputs.files.table import OLD_WORKBOOK, SAMPLE_ROWS, WORKBOOK, Row, read_rows
from superspider.inputs.files.url_list import url_in
from superspider.inputs.text import text_of
from superspider.model.errors import InputError
from superspider.model.urls.address import origin_of, resolve

_WORDS = {
    "old": "old from source src origin original current legacy previous before existing"
    " alt alte von quelle antigua antiguo origen desde ancienne ancien",
    "new": "new to target destination dest final after"
    " neu neue nach ziel nueva nuevo destino nouvelle nouveau cible",
}
_PATH = re.compile(r"(?:/(?!/)|\^)[^\t\n]*")
_SIDE = r"(?:/|\^|https?://)\S*(?<![,;|])"
_LISTED_RULE = re.compile(
    rf"(?P<old>{_SIDE})(?P<query>(?:\s+[\w.-]+=\S+)*)\s+(?P<new>{_SIDE})"
    r"(?:\s+(?P<status>\d{3})!?)?(?P<conditions>(?:\s+\w+=\S+)*)(?:\s+#.*)?"
)
_MAX_TEXT = 2000


class MapRow(NamedTuple):
    line: int
    old: str | None
    new: str | None
    old_written: str
    new_written: str
    kind: str = "url"
    """Or `pattern`, which has no addresses; or `match`, for a URL that its pattern catches."""


class _Columns(NamedTuple):
    old: int
    new: int


def read_map(
    content: bytes,
    *,
    old_column: str | None = None,
    new_column: str | None = None,
    base: str | None = None,
    earlier_origin: str | None = None,
    encoding: str | None = None,
) -> list[MapRow]:
    """Every row below the header. A cell that is no URL gives None."""
    is_table = old_column or new_column or content.startswith((WORKBOOK, OLD_WORKBOOK))
    written = None if is_table else _listed_rules(text_of(content, encoding))
    written = written or _table_rows(content, old_column, new_column, encoding)
    olds, news = [row[1].lstrip("^") for row in written], [row[2] for row in written]
    old_base = base or _only_origin(olds) or earlier_origin or _only_origin(news)
    new_base = base or _only_origin(news) or old_base
    return [_row(*cells, old_base, new_base) for cells in written]


def with_matches(rows: list[MapRow], addresses: Iterable[str]) -> list[MapRow]:
    """Each pattern is followed by the addresses that it catches.

    A row for the very address wins, and then the first pattern.
    """
    patterns = [
        (row, read_pattern(row.old_written, row.new_written))
        for row in rows
        if row.kind == "pattern"
    ]
    named = {row.old for row in rows if row.new}

    def matches() -> Iterator[MapRow]:
        for address in addresses if patterns else ():
            for row, pattern in () if address in named else patterns:
                if target := pattern.target_of(address):
                    yield MapRow(row.line, address, target, address, target, "match")
                    break

    return sorted([*rows, *matches()], key=lambda row: row.line)


def _row(line: int, old: str, new: str, old_base: str | None, new_base: str | None) -> MapRow:
    kept_old, kept_new = _kept(old, new)
    if not (_is_url(new) and is_pattern(kept_old, kept_new)):
        is_lone_pattern = is_pattern(kept_old, "")
        source = None if is_lone_pattern else _address(old, old_base, line)
        return MapRow(line, source, _address(new, new_base, line), kept_old, kept_new)
    try:
        pattern = read_pattern(kept_old, kept_new, old_base or "", new_base or "")
    except InputError as error:
        raise InputError(f"the pattern on line {line} cannot be understood: {error}") from None
    return MapRow(line, None, None, pattern.old, pattern.new, "pattern")


def _listed_rules(text: str) -> list[tuple[int, str, str]] | None:
    """The redirects of a _redirects file, if the text is one. A rewrite is no redirect."""
    lines = [(n, line.strip()) for n, line in enumerate(io.StringIO(text, newline=None), 1)]
    rules = [(n, t, _LISTED_RULE.fullmatch(t)) for n, t in lines if t and not t.startswith("#")]
    if not rules or not rules[0][2] or sum(bool(rule[2]) for rule in rules) < 0.8 * len(rules):
        return None
    written = []
    for number, line, rule in rules:
        if rule is None:
            old, _, new = line.partition("\t" if "\t" in line else " ")
            written.append((number, old, new.strip()))
        elif rule["conditions"] or "=:" in rule["query"]:  # We cannot ask as such a visitor.
            written.append((number, f"({line})", ""))
        elif (rule["status"] or "301").startswith("3"):
            query = "&".join(rule["query"].split())
            written.append((number, rule["old"] + f"?{query}" * bool(query), rule["new"]))
    if not written:
        raise InputError("none of its rules is a redirect")
    return written


def _table_rows(
    content: bytes, old_column: str | None, new_column: str | None, encoding: str | None
) -> list[tuple[int, str, str]]:
    rows = read_rows(content, _is_url, encoding, least_urls=2)
    sample = list(islice(rows, SAMPLE_ROWS))
    first = next((i for i, row in enumerate(sample) if sum(map(_is_url, row.cells)) > 1), None)
    if first is None:
        raise InputError("no row holds both an old and a new URL")
    headers = [r for r in sample[:first] if sum(map(bool, r.cells)) > 1 and not _has_url(r)]
    header = headers[-1] if headers else None
    columns = _columns(header, sample[first:], old_column, new_column)
    return [
        (row.number, _cell(row, columns.old), _cell(row, columns.new))
        for row in chain(sample, rows)
        if (row.number > header.number and row.cells != header.cells if header else True)
        and (header or row.number >= sample[first].number or _has_url(row))
    ]


def _is_url(cell: str) -> bool:
    return _PATH.fullmatch(cell.strip()) is not None or url_in(cell) is not None


def _cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _has_url(row: Row) -> bool:
    return any(map(_is_url, row.cells))


def _kept(*cells: str) -> list[str]:
    return [re.sub(r"(?<=//)[^/]*@", "", cell)[:_MAX_TEXT] for cell in cells]


def _only_origin(cells: Sequence[str]) -> str | None:
    origins = {origin_of(url[0]) for cell in cells if (url := url_in(cell))}
    return origins.pop() if len(origins) == 1 else None


def _address(cell: str, base: str | None, line: int) -> str | None:
    if not _PATH.fullmatch(cell):
        url = url_in(cell)
        return url[0] if url else None
    if base is None:
        raise InputError(f"line {line} has a path with no host. Name the site with --base-url")
    return resolve(base, cell)


def _side(name: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKD", name))
    words = {word.removesuffix("url") for word in re.findall("[a-z]+", spaced.lower())}
    sides = [side for side, known in _WORDS.items() if words & set(known.split())]
    return sides[0] if len(sides) == 1 else None


def _columns(header: Row | None, data: list[Row], old: str | None, new: str | None) -> _Columns:
    names = header.cells if header else []
    counts = Counter(at for row in data for at, cell in enumerate(row.cells) if _is_url(cell))
    held = sorted(at for at, count in counts.items() if count * 5 >= max(counts.values()))
    found = {}
    for side, wanted in (("old", old), ("new", new)):
        named = [at for at in sorted(counts) if at < len(names) and _side(names[at]) == side]
        if wanted:
            found[side] = _named(names, wanted)
        elif len(named) == 1:
            found[side] = named[0]
    rest = [at for at in held if at not in found.values()]
    if len(found) == len(rest) == 1:
        found["new" if "old" in found else "old"] = rest[0]
    elif not found and not header and len(rest) == 2:
        return _Columns(*rest)
    if len(set(found.values())) < 2:
        listed = ", ".join(
            f"{at + 1} ({names[at]})" if at < len(names) else f"{at + 1}" for at in held
        )
        raise InputError(
            f"it is unclear which of the columns {listed} is old and which is new."
            " Name them with --old-column and --new-column"
        )
    return _Columns(**found)


def _named(names: list[str], wanted: str) -> int:
    folded = [name.casefold() for name in names]
    if wanted.casefold() in folded:
        return folded.index(wanted.casefold())
    if wanted.isdecimal() and int(wanted) > 0:
        return int(wanted) - 1
    raise InputError(f"it has no column {wanted!r}. Its headers: {', '.join(names) or 'none'}")
