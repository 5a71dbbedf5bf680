"""Turn a comparison into a few events, one for each kind of change."""

from collections.abc import Iterable, Iterator
from itertools import chain

from xxhash import xxh3_64_hexdigest

from superspider.results.compare.comparison import Comparison
from superspider.results.compare.coverage import UNLINKED
from superspider.results.compare.pages import text_diff
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.rules.registry import SiteRule
from superspider.workflows.watch.memory import Recall

_ITEMS = 100
_GONE = (404, 410)


def event(kind: str, summary: str, items: Iterable[str] = ()) -> Row:
    """`summary` has `{n}` for the number of items. Only the first items are kept."""
    kept, count = [], 0
    for count, item in enumerate(items, 1):
        if count <= _ITEMS:
            kept.append(item[:500])
    return {
        "type": kind,
        "summary": summary.replace("{n}", f"{count:,}"),
        "count": count,
        "items": kept,
    }


def is_outage(comparison: Comparison) -> bool:
    """Half of the pages fail, or lie behind pages that do."""
    failing = comparison.about["pages_failing"]
    lost = failing + sum(row["status_code"] == 200 for row in comparison.rows("urls_not_rechecked"))
    return bool(failing) and 2 * lost >= comparison.about["old"]["pages"]


def failing_pages(comparison: Comparison) -> str:
    """A hash of the pages that worked and now give an error, with that error."""
    failing = sorted(
        (row["address"], str(row["after"]))
        for row in comparison.rows("fields_changed")
        if row["field"] == "status_code" and row["before"] == 200 and (row["after"] or 500) > 400
    )
    return xxh3_64_hexdigest(ascii(failing).encode())


def change_events(comparison: Comparison, old: Crawl, new: Crawl, recall: Recall) -> list[Row]:
    changed = [*comparison.rows("fields_changed"), *recall.fields_changed(comparison)]
    introduced = chain(comparison.rows("introduced"), recall.findings_introduced(comparison))

    def fields(wanted: bool) -> Iterator[str]:
        for row in changed:
            is_of_indexing = row["field"] == "indexability_reason"
            is_told = row["field"] not in ("indexability", "status_code")
            if is_told and is_of_indexing == wanted and row["address"] not in dead:
                before, after = (
                    row[side] or ("indexable" if wanted else "nothing")
                    for side in ("before", "after")
                )
                yield f"{row['address']}  {'' if wanted else row['field'] + ': '}{before} → {after}"

    def findings(rows: Iterable[Row]) -> Iterator[str]:
        for row in rows:
            rule = comparison.rules[row["code"]]
            if row["severity"] != "info" and not (isinstance(rule, SiteRule) and rule.is_event):
                yield f"{row['severity']}: {rule.title}: {row['address']}"

    dead = {
        row["address"]: row["after"]
        for row in changed
        if row["field"] == "status_code" and row["before"] == 200 and row["after"] in _GONE
    }
    added = _pages(comparison, "urls_added")
    reasons = {
        row["address"]: row["reason"].replace(UNLINKED, "is no longer linked").removeprefix("it ")
        for row in comparison.rows("urls_gone")
    }
    removed = [
        *(f"{a}  gives {code}" for a, code in dead.items()),
        *(f"{a}  {reasons[a]}" for a in _pages(comparison, "urls_gone")),
    ]
    moved = (f"{row['old']}  → {row['new']}" for row in comparison.rows("moved"))
    texts = (
        f"{row['address']}  {row['words_before']:,} → {row['words_after']:,} words"
        for row in comparison.rows("text_changed")
    )
    found = [
        event("robots_changed", "Lines of robots.txt changed: {n}", _robots_lines(old, new)),
        event("pages_removed", "Pages removed: {n}", removed),
        event("indexability_changed", "URLs whose indexability changed: {n}", fields(True)),
        event("findings_introduced", "New findings: {n}", findings(introduced)),
        event("findings_resolved", "Findings resolved: {n}", findings(comparison.rows("resolved"))),
        event("pages_moved", "Pages moved: {n}", moved),
        event("pages_added", "Pages added: {n}", added),
        event("fields_changed", "Titles and other fields changed: {n}", fields(False)),
        event("text_changed", "Pages whose text changed: {n}", texts),
    ]
    return [each for each in found if each["count"]]


def _pages(comparison: Comparison, kind: str) -> Iterator[str]:
    return (
        row["address"]
        for row in comparison.rows(kind)
        if row["status_code"] == 200 and row["kind"] in ("html", "pdf")
    )


def _robots_lines(old: Crawl, new: Crawl) -> list[str]:
    before, after = (crawl.robots_txt(new.origin or "") for crawl in (old, new))
    if before is None or after is None:
        return []
    lines = text_diff(
        *("\n".join(r.body.decode(errors="replace").splitlines()) for r in (before, after))
    )
    return [line for line in lines if line[0] in "+-" and line[1:].strip()]
