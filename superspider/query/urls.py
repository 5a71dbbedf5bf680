"""The rows of the `urls` report, and their columns."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from superspider.facts.registry import FACTS, Column
from superspider.facts.skip import Skip
from superspider.rules.registry import RULES
from superspider.store.file import CrawlFile
from superspider.store.plan import Mode

Row = dict[str, Any]

# The user's own order, then the order of the crawl, then the rest. Ids depend on timing.
ORDER = (
    "urls.listed NULLS LAST, urls.internal DESC,"
    " iif(urls.internal, urls.turn, NULL) NULLS LAST, urls.address"
)
_OWN = {
    Column(
        "address", "Address", "The URL as a browser requests it.", "Address", str
    ): "urls.address",
    Column("internal", "Internal", "On one of the site's hosts.", "Address", bool): "urls.internal",
    Column(
        "found_on", "Found On", "The URL that first led to it.", "Address", str
    ): "finder.address",
    Column("skip_reason", "Skip Reason", "Why it was not fetched.", "Address", str): "urls.skip",
    Column("issues", "Issues", "Codes of the findings on this URL.", "Issues", list): (
        "(SELECT json_group_array(code) FROM findings WHERE url_id = urls.id)"
    ),
    Column(
        "not_measured", "Not Measured", "What could not be measured, and why.", "Issues", list
    ): (
        "(SELECT json_group_array(json_array(code, reason)) FROM undecided WHERE url_id = urls.id)"
    ),
}
_SQL = {**_OWN, **{c: f"{c.table}.{c.key}" for fact in FACTS.values() for c in fact.columns}}
_FIRST = (
    *("address", "status_code", "status", "indexability", "indexability_reason", "issues"),
    *("title", "meta_description", "h1", "canonical", "word_count", "crawl_depth", "inlinks"),
    *("unique_inlinks", "link_score", "in_sitemap", "redirect_url", "final_url", "internal"),
    *("found_on", "skip_reason", "not_measured"),
)
COLUMNS = tuple(sorted(_SQL, key=lambda c: _FIRST.index(c.key) if c.key in _FIRST else len(_FIRST)))
_PARTS = {"robots_access": "robots.txt verdict", "indexing": "indexability", "content": "main text"}


def url_rows(file: CrawlFile, where: str = "1", *parameters: object) -> Iterator[Row]:
    tables = dict.fromkeys(column.table for column in COLUMNS if column.table)
    joins = " ".join(f"LEFT JOIN {table} ON {table}.url_id = urls.id" for table in tables)
    # Sorting ids first spares SQLite from sorting every column with them.
    rows = file.db.execute(
        f"WITH chosen AS MATERIALIZED (SELECT id FROM urls WHERE profile_id AND {where}"
        f" ORDER BY {ORDER} LIMIT -1)"
        f" SELECT urls.profile_id, {', '.join(_SQL[column] for column in COLUMNS)}"
        f" FROM chosen CROSS JOIN urls ON urls.id = chosen.id {joins}"
        " LEFT JOIN urls AS finder ON finder.id = urls.via",
        parameters,
    )
    keys = [column.key for column in COLUMNS]
    flags = [column.key for column in COLUMNS if column.type is bool]
    lists = [column.key for column in COLUMNS if column.type is list]
    gaps = gap_lines(file)
    unlisted = file.get("mode") != Mode.LIST and not file.get("sitemaps_complete")
    for profile_id, *values in rows:
        row = dict(zip(keys, values, strict=True))
        for key in flags:
            if row[key] is not None:
                row[key] = bool(row[key])
        for key in lists:
            if row[key] is not None:
                row[key] = [] if row[key] == "[]" else json.loads(row[key])
        row["issues"].sort(key=_RULE_ORDER.__getitem__)
        row["not_measured"] = [*gaps[profile_id], *_by_reason(row["not_measured"])]
        if row["links_dropped"]:
            row["not_measured"].append("some links: they are past --max-links-per-url")
        if unlisted and row["in_sitemap"] is None and row["internal"]:
            row["not_measured"].append("in_sitemap: not every sitemap could be read")
        if skip := row["skip_reason"]:
            row["skip_reason"] = f"{skip}: {Skip(skip).text}"
        yield row


_RULE_ORDER = {code: place for place, code in enumerate(RULES)}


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
            parts = ["content"] if "title" in lacking else sorted(_PARTS.get(f, f) for f in lacking)
            lines[profile_id].append(f"{' and '.join(parts)}: {reason}")
    return lines


def _by_reason(undecided: list[list[str]]) -> list[str]:
    codes = defaultdict(list)
    for code, reason in undecided:
        codes[reason].append(code)
    return [f"{', '.join(names)}: {reason}" for reason, names in codes.items()]
