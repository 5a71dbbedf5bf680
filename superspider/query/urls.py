"""Rows about URLs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from superspider.query.columns import SOURCES, Reader, columns_of
from superspider.store.file import CrawlFile
from superspider.store.plan import Mode
from superspider.store.tables import TABLES

Row = dict[str, Any]

# The user's own order, then the order of the crawl, then the rest. Ids depend on timing.
ORDER = (
    "urls.listed NULLS LAST, urls.internal DESC, iif(urls.internal, urls.turn, NULL) NULLS LAST,"
    " urls.address"
)
ROWS = "urls.profile_id"
# SQLite drops the joins that a query does not use.
_JOINS = " ".join(f"LEFT JOIN {t.name} ON {t.name}.url_id = urls.id" for t in TABLES.values())
_PARTS = {
    "robots_access": "robots.txt verdict",
    "indexing": "indexability",
    "content": "main text",
    "structured_data": "structured data",
    "pdf": "PDF metadata",
}


def url_rows(
    file: CrawlFile,
    where: str = ROWS,
    parameters: Mapping[str, object] = {},
    keys: Sequence[str] | None = None,
) -> Iterator[Row]:
    """`where` is a condition on `urls` and the tables of facts."""
    keys = list(columns_of(file.config) if keys is None else keys)
    bound = dict(parameters)
    own_readers = {"segments": file.config.segments_of, "not_measured": _gap_reader(file)}
    selected, readers = [], []
    for place, key in enumerate(keys):
        bound[f"name{place}"] = key
        custom = f"(SELECT value FROM custom_values WHERE url_id = urls.id AND name = :name{place})"
        sql, reader = SOURCES.get(key) or (custom, json.loads)
        selected.append(sql)
        if reader := own_readers.get(key, reader):
            readers.append((key, reader))
    # Sorting ids first spares SQLite from sorting every column with them.
    for values in file.db.execute(
        f"WITH chosen AS MATERIALIZED (SELECT urls.id FROM urls {_JOINS} WHERE {where}"
        f" ORDER BY {ORDER} LIMIT -1)"
        f" SELECT {', '.join(selected)} FROM chosen CROSS"
        f" JOIN urls ON urls.id = chosen.id {_JOINS}",
        bound,
    ):
        row = dict(zip(keys, values, strict=True))
        for key, read in readers:
            if (value := row[key]) is not None:
                row[key] = read(value)
        yield row


def _gap_reader(file: CrawlFile) -> Reader:
    gaps = gap_lines(file)
    sitemaps_unread = file.get("mode") != Mode.LIST and not file.get("sitemaps_complete")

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
            parts = ["content"] if "title" in lacking else sorted(_PARTS.get(f, f) for f in lacking)
            lines[profile_id].append(f"{' and '.join(parts)}: {reason}")
    return lines
