"""Hold the user's searches, extractors and assertions against what was measured."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from superspider.inputs.config.custom import Assertion
from superspider.inputs.config.patterns import matches
from superspider.model.facts.registry import FACTS, Column
from superspider.store.file import CrawlFile
from superspider.store.plugin_record import Declared

SegmentsOf = Callable[[int, str], list[str]]
Result = tuple[str, int, str, Any]


def stored_columns(declared: Declared) -> dict[str, Column]:
    ours = (fact for fact in FACTS.values() if not fact.plugin)
    return {column.key: column for fact in ours for column in fact.columns} | declared.columns


def check_custom(file: CrawlFile, segments_of: SegmentsOf, gap_of: Callable[[str], str]) -> None:
    """`gap_of` gives a column's test on `urls`: if it is null there, it was not measured."""
    file.db.execute("DELETE FROM custom_results")
    asserted = (
        _asserted(file, each, segments_of, gap_of(each.column))
        for each in file.config.custom_assertions
    )
    for rows in (_from_values(file, segments_of), *asserted):
        file.db.executemany("INSERT INTO custom_results VALUES (?, ?, ?, ?)", rows)


def _from_values(file: CrawlFile, segments_of: SegmentsOf) -> Iterator[Result]:
    searches = {search.name: search for search in file.config.custom_searches}
    required = {e.name: e.segment for e in file.config.custom_extractors if e.required}
    sql = "SELECT url_id, address, name, value, error FROM custom_values JOIN urls ON id = url_id"
    for url_id, address, name, value, error in file.db.execute(sql):
        if error:
            yield "error", url_id, name, error
        elif name in searches and (searches[name].mode == "contains") == (value != "0"):
            yield searches[name].mode, url_id, name, value
        elif value == "[]" and required.get(name, "") in (None, *segments_of(url_id, address)):
            yield "empty", url_id, name, None


def _asserted(
    file: CrawlFile, assertion: Assertion, segments_of: SegmentsOf, gap: str
) -> Iterator[Result]:
    """A URL that lacks the column's fact is not judged: the fact has a gap, or does not apply."""
    column = stored_columns(file.declared).get(assertion.column)
    source = "(SELECT url_id, value FROM custom_values WHERE name = :name AND error IS NULL)"
    if column:
        source = f'(SELECT url_id, "{column.key}" AS value FROM {column.table})'
    for url_id, address, has_fact, has_gap, value in file.db.execute(
        f"SELECT id, address, url_id NOT NULL, value IS NULL AND {gap}, value"
        f" FROM urls LEFT JOIN {source} ON url_id = id WHERE internal AND profile_id",
        {"name": assertion.column},
    ):
        if assertion.segment and assertion.segment not in segments_of(url_id, address):
            continue
        if has_gap:
            yield "unmeasured", url_id, assertion.name, None
        elif has_fact:
            value = (
                json.loads(value) if value and (column is None or column.type is list) else value
            )
            kind = "held" if _holds(assertion, value) else "failed"
            yield (
                kind,
                url_id,
                assertion.name,
                f"{assertion.column} is {json.dumps(value, ensure_ascii=False)}",
            )


def _holds(assertion: Assertion, value: Any) -> bool:
    if isinstance(value, list):
        return any(_holds(assertion, item) for item in value)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = float("nan")  # It fails every comparison.
    return (
        (assertion.equals is None or assertion.equals in (value, number))
        and (
            assertion.matches is None
            or (value is not None and matches(assertion.matches, str(value)))
        )
        and (assertion.min is None or number >= assertion.min)
        and (assertion.max is None or number <= assertion.max)
    )
