"""The public views `urls`, `links` and `findings`: conditions on them, and whole statements."""

import json
import re
from collections.abc import Generator, Iterable, Mapping
from typing import Any, NamedTuple

from superspider.model.errors import InputError
from superspider.results.query.columns import columns_in, read_list
from superspider.results.query.findings import detail_of
from superspider.results.query.gaps import Gaps
from superspider.results.query.guard import SECONDS, columns_read, guarded, quoted
from superspider.results.query.rows import Row
from superspider.results.query.urls import JOINS, ROWS, source_of
from superspider.store.file import CrawlFile

LINKS = {
    "source": "source.address",
    "target": "target.address",
    **{key: f"link.{key}" for key in ("kind", "anchor", "rel", "position")},
    "line": "nullif(link.line, 0)",
    "target_status_code": "response.status_code",
    "target_status": "response.status",
}
FINDINGS = {
    **{key: key for key in ("code", "severity")},
    "tab": "about_rule(code, 'tab')",
    "filter": "about_rule(code, 'filter')",
    "address": "address",
    "detail": "detail_of(code, hits, evidence)",
    "occurrences": "hits",
    "evidence": "evidence",
}
_FROM = {
    "urls": f"main.urls AS urls {JOINS} WHERE {ROWS}",
    "links": """main.links AS link JOIN main.urls AS source ON source.id = source_id
        JOIN main.urls AS target ON target.id = target_id
        LEFT JOIN response ON response.url_id = target_id""",
    "findings": "main.findings JOIN main.urls ON id = url_id",
}
_A_TABLE = re.compile(r"\bFROM (urls|links|findings)\b")
_INFINITE = {float("inf"), float("-inf")}
_READS = re.compile(r"(?is)(?:\s|--[^\n]*|/\*.*?\*/)*+(?:select|with|values)\b")


class Matches(NamedTuple):
    ids: list[int]
    unmeasured: list[int]
    """The URLs on which a column that the condition reads was not measured."""


def public_views(columns: Iterable[str]) -> dict[str, list[str]]:
    """`columns` are those of the crawl's URLs."""
    return {"urls": list(columns), "links": list(LINKS), "findings": list(FINDINGS)}


def read_by(condition: str, columns: Iterable[str]) -> dict[str, list[str]]:
    """The columns that a condition reads, by view. Raises InputError if it is wrong."""
    # Bare, it cannot close a bracket of ours. In brackets, it cannot go on with another clause.
    ways = (f"SELECT 1 FROM urls WHERE {form}" for form in (condition, f"({condition}\n)"))
    return columns_read(ways, public_views(columns))


def matching(file: CrawlFile, condition: str) -> Matches:
    """A URL on which one of the condition's columns was not measured does not match."""
    read = read_by(condition, columns_in(file))
    sources, gaps = _sources(file, read), Gaps(file)
    tests = {key: gaps.sql(key) for key in read.get("urls", ())}
    lacking = [f"{gap} AND {sources['urls'][k]} IS NULL" for k, gap in tests.items() if gap != "0"]
    sources.setdefault("urls", {}).update({" id": "urls.id", " gap": " OR ".join(lacking) or "0"})
    sql = f'SELECT iif(" gap", -" id", " id") AS id FROM urls WHERE " gap" OR ({condition}\n)'
    with guarded(file.db):
        # One value for all rows, which is several times as fast as a row for each.
        found = file.scalar(f"{_with(sources)} SELECT json_group_array(id) FROM ({sql} LIMIT -1)")
    ids = json.loads(found)
    return Matches([i for i in ids if i > 0], [-i for i in ids if i < 0])


class Answer(NamedTuple):
    keys: list[str]
    rows: Generator[Row, None, None]


def run_sql(file: CrawlFile, statement: str, seconds: float = SECONDS) -> Answer:
    """The deadline covers the reading of the rows too."""
    statement = re.sub(r";\s*(?:--[^\n']*\s*)?$", "", statement.lstrip("\ufeff"))
    if not _READS.match(statement):
        raise InputError("Give one SELECT. Nothing here can write, attach or change a setting.")
    wrapped = f"SELECT * FROM ({statement}\n)"
    views = public_views(columns_in(file))
    sql = f"{_with(_sources(file, columns_read((statement, wrapped), views)))} {wrapped}"

    def read() -> Generator[Any, None, None]:
        with guarded(file.db, seconds):
            cursor = file.db.execute(sql)
            yield (keys := [column[0] for column in cursor.description])
            for values in cursor:
                is_plain = _INFINITE.isdisjoint(values) and bytes not in map(type, values)
                yield dict(zip(keys, values if is_plain else map(_plain, values), strict=True))

    rows = read()
    return Answer(next(rows), rows)


def _plain(value: object) -> object:
    """What JSON can hold."""
    if isinstance(value, bytes):
        return value.hex()
    return None if value in _INFINITE else value


def _with(sources: Mapping[str, Mapping[str, str]]) -> str:
    """The views, for one statement and with only the columns that it reads."""
    views = [
        f"{view} AS NOT MATERIALIZED (SELECT"
        f" {', '.join(f'{sql} AS {quoted(key)}' for key, sql in columns.items()) or 1}"
        f" FROM {_FROM[view]})"
        for view, columns in sources.items()
    ]
    return f"WITH {', '.join(views)}" if views else ""


def _sources(file: CrawlFile, read: Mapping[str, list[str]]) -> dict[str, dict[str, str]]:
    """The SQL of each column."""
    rules = file.rules
    file.db.create_function("about_rule", 2, lambda code, key: str(getattr(rules[code], key)))
    file.db.create_function("detail_of", 3, lambda code, *rest: detail_of(rules[code].says, *rest))
    fixed = {"links": LINKS, "findings": FINDINGS}
    return {
        view: {key: fixed[view][key] for key in keys} if view in fixed else _of_urls(file, keys)
        for view, keys in read.items()
    }


def _of_urls(file: CrawlFile, keys: Iterable[str]) -> dict[str, str]:
    """With the values that the reports show. A list is JSON, and a truth value is 1 or 0."""
    sources = {}
    readers: list[Any] = []
    for key in keys:
        sql, reader = source_of(file, key, quoted(key, "'"))
        sql = _A_TABLE.sub(r"FROM main.\1", sql)
        if reader not in (None, bool, read_list):
            sql = f"as_reported({len(readers)}, {sql})"
            readers.append(reader)
        sources[key] = sql

    def as_reported(place: int, stored: object) -> Any:
        value = None if stored is None else readers[place](stored)
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value

    file.db.create_function("as_reported", 2, as_reported)
    return sources
