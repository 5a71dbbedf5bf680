"""Rows about URLs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from superspider.model.facts.registry import FACTS
from superspider.model.urls.address import absolute
from superspider.results.query.columns import SOURCES, Reader, columns_in, plugin_source
from superspider.results.query.rows import Field, Row, RowsInParts, in_parts
from superspider.store.file import CrawlFile
from superspider.store.status import Mode
from superspider.store.tables import TABLES

# The user's own order, then the order of the crawl, then the rest. Ids depend on timing.
ORDER = (
    "urls.listed NULLS LAST, urls.internal DESC, iif(urls.internal, urls.turn, NULL) NULLS LAST,"
    " iif(urls.internal AND urls.turn, NULL, urls.address)"  # Only in a tie, since it is long.
)
ROWS = "urls.profile_id"
_JOINED = [t.name for kind, t in TABLES.items() if FACTS[kind].columns and not FACTS[kind].plugin]
# SQLite drops the joins that a query does not use.
JOINS = " ".join(f"LEFT JOIN {name} ON {name}.url_id = urls.id" for name in _JOINED)
_FEW_COLUMNS = 50
_PARTS = {
    "robots_access": "robots.txt verdict",
    "indexing": "indexability",
    "content": "main text",
    "structured_data": "structured data",
    "templating": "template",
    "uniqueness": "unique word count",
    "variant": "variant family",
    "pdf": "PDF metadata",
    "bot_hits": "hits by bots",
    "phone": "the page on a phone",
}


def url_rows(
    file: CrawlFile,
    where: str = ROWS,
    parameters: Mapping[str, object] = {},
    keys: Sequence[str] | None = None,
) -> Iterator[Row]:
    """`where` is a condition on `urls` and the tables of facts."""

    def parts() -> Iterator[str]:
        chosen = f"SELECT urls.id FROM urls {JOINS} WHERE {where} ORDER BY {ORDER} LIMIT -1"
        (ids,) = file.db.execute(f"SELECT group_concat(id) FROM ({chosen})", parameters).fetchone()
        yield from in_parts(ids)

    return _rows(file, parts(), list(columns_in(file)) if keys is None else keys)


def rows_by_id(
    file: CrawlFile, ids: Sequence[int], keys: Sequence[str]
) -> Iterator[tuple[int, Row]]:
    rows = _rows(file, iter([json.dumps(list(ids))]), keys)
    return ((record[0], rows.row(record)) for record in rows.records)


def candidates(file: CrawlFile, written: str, limit: int) -> tuple[list[str], bool]:
    """The URLs that a text may mean, and whether they match it whole rather than contain it."""
    text = written.strip()
    origins = [origin for (origin,) in file.db.execute("SELECT origin FROM robots_files")]
    spellings = (
        [text, f"http://{text}", f"https://{text}"]
        if text[:1] != "/"
        else [o + text for o in origins]
    )
    known = "(profile_id OR state = 'file')"
    sql = f"SELECT address FROM urls WHERE {known} AND address IN (SELECT value FROM json_each(?))"
    whole = json.dumps(list(map(absolute, spellings[:1] if "://" in text else spellings)))
    if found := [address for (address,) in file.db.execute(sql, (whole,))]:
        return found[:limit], True
    part = (absolute(f"http://host/{text.partition('://')[2] or text.lstrip('/')}") or "")[12:]
    sql = f"SELECT address FROM urls WHERE instr(lower(address), ?) AND {known}"
    sql += " ORDER BY length(address), 1 LIMIT ?"
    return [a for (a,) in file.db.execute(sql, (part.rstrip("/").lower(), limit))], False


def source_of(file: CrawlFile, key: str, name: str) -> tuple[str, Reader | None]:
    """A column's SQL and reader. `name` is the SQL parameter that is bound to the key."""
    if key not in SOURCES and (column := file.declared.columns.get(key)):
        return plugin_source(column)
    custom = f"(SELECT value FROM custom_values WHERE url_id = urls.id AND name = {name})"
    sql, reader = SOURCES.get(key) or (custom, json.loads)
    if key == "segments":
        from superspider.results.query.part import segments_reader  # It reads other columns.

        return sql, segments_reader(file)
    return sql, _gap_reader(file) if key == "not_measured" else reader


def _rows(file: CrawlFile, parts: Iterator[str], keys: Sequence[str]) -> RowsInParts:
    """A part is a JSON array of ids. Each record begins with its URL's id."""
    empty = set()
    if len(keys) > _FEW_COLUMNS:  # Most modules are off, so most of these tables are empty.
        empty = {name for name in _JOINED if not file.scalar(f"SELECT 1 FROM {name}")}
    names = {f"name{place}": key for place, key in enumerate(keys)}
    places, fields = {"urls.id": 0}, dict[str, Field | None]()
    for name, key in names.items():
        sql, read = source_of(file, key, f":{name}")
        is_null = sql.partition(".")[0] in empty
        fields[key] = None if is_null else Field(places.setdefault(sql, len(places)), read)

    select = (
        "WITH chosen AS MATERIALIZED (SELECT value AS id FROM json_each(:ids))"
        f" SELECT {', '.join(places)} FROM chosen CROSS JOIN urls ON urls.id = chosen.id {JOINS}"
    )
    return RowsInParts(parts, lambda ids: file.db.execute(select, {**names, "ids": ids}), fields)


def _gap_reader(file: CrawlFile) -> Reader:
    gaps = gap_lines(file)
    sitemaps_unread = file.meta.mode != Mode.LIST and not file.meta.sitemaps_complete

    @lru_cache(maxsize=1024)
    def lines_for(stored: str) -> list[str]:
        profile_id, links_dropped, unlisted, undecided = json.loads(stored)
        codes = defaultdict(list)
        for code, reason in json.loads(undecided) if isinstance(undecided, str) else undecided:
            codes[reason].append(code)
        lines = [*gaps[profile_id], *(f"{', '.join(names)}: {why}" for why, names in codes.items())]
        if links_dropped:
            lines.append("some links: they are past --max-links-per-url")
        if sitemaps_unread and unlisted:
            lines.append("in_sitemap: not every sitemap could be read")
        return lines

    return lambda stored: list(lines_for(stored))


def gap_name(fact: str) -> str:
    """A gap in one column, `fact.column`, goes by the column's key."""
    return _PARTS.get(fact, fact.rpartition(".")[2])


def gap_lines(file: CrawlFile) -> dict[int, list[str]]:
    """What each profile lacks, as `what: why`. The widest gap speaks for the rest."""
    facts: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for profile_id, fact, reason in file.db.execute("SELECT * FROM gaps"):
        facts[profile_id][reason].add(fact)
    lines: dict[int, list[str]] = defaultdict(list)
    for profile_id, reasons in facts.items():
        for reason, lacking in reasons.items():
            if "response" in lacking:
                lines[profile_id] = [f"everything: {reason}"]
                break
            lacking = {"content"} if "content" in lacking and "title" not in lacking else lacking
            lacking = (
                {"rendering"} if "rendering" in lacking and "title" not in lacking else lacking
            )
            parts = ["content"] if "title" in lacking else sorted(map(gap_name, lacking))
            lines[profile_id].append(f"{' and '.join(parts)}: {reason}")
    return lines
