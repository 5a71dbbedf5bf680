"""A comparison as lines for a terminal, and its migration as sheets."""

import json
from collections.abc import Iterator

from superspider.model.errors import unknown
from superspider.results.compare.comparison import ENTRY_KEYS, LABELS, LISTS, Comparison
from superspider.results.export.writers import Sheet
from superspider.results.query.catalogue.registry import labels
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.results.query.suggestions import DRAFT_KEYS, draft_rows

Line = tuple[str, str]
_RULES_SHOWN = 12
_ENTRIES_SHOWN = 5
_SETUP_SHOWN = 10


def brief_lines(summary: Row) -> Iterator[Line]:
    counts = summary["counts"]
    if migration := summary.get("migration"):
        yield migration_lead(migration), "plain"
    kinds = [
        k for k in LABELS if k not in ENTRY_KEYS and (counts[k] or k in ("introduced", "resolved"))
    ]
    words = {"by_settings": "due to settings"}
    told = (f"{counts[kind]:,} {words.get(kind, kind.replace('_', ' '))}" for kind in kinds)
    yield f"Findings: {', '.join(told)}", "plain"
    yield from _rule_lines(
        [r for r in summary["rules"]["introduced"] if r["severity"] != "info"], 5, "new "
    )
    if entries := [f"{LABELS[kind]}: {counts[kind]:,}" for kind in ENTRY_KEYS if counts.get(kind)]:
        yield ". ".join(entries), "plain"
    if summary["setup"]:
        names = [each["name"] for each in summary["setup"]]
        yield f"The settings differ: {', '.join(names[:_SETUP_SHOWN])}", "plain"


def full_lines(comparison: Comparison) -> Iterator[Line]:
    summary = comparison.summary()
    for label, side in (("Before", summary["old"]), ("After ", summary["new"])):
        health = "" if side["health"] is None else f", health {side['health']}"
        state = "" if side["status"] == "finished" else f" ({side['status']})"
        when = side["started_at"][:16].replace("T", " ")
        yield (
            f"{label}  {side['target']}  {when} UTC, {side['pages']:,} pages{health}{state}",
            "plain",
        )
    if summary["setup"]:
        yield from _heading("Changes of the audit, not of the site")
        for each in summary["setup"][:_SETUP_SHOWN]:
            yield f"  {each['name']}: {_shown(each['before'])} -> {_shown(each['after'])}", "plain"
        if rest := summary["setup"][_SETUP_SHOWN:]:
            yield f"  and {len(rest)} more", "plain"
    if migration := summary["migration"]:
        yield from _heading(migration_lead(migration))
        for each in migration["verdicts"].values():
            if each["pages"]:
                yield f"  {each['label']:<26}{each['pages']:>8,}  {each['share']:5.1f}%", "plain"
        for row in migration["most_at_risk"]:
            yield (
                f"  {row['verdict'].replace('_', ' ')}: {row['old_url']}  {row['detail']}",
                "plain",
            )
        if stale := migration["stale_references"]:
            yield f"  Links, canonicals and sitemap entries to old addresses: {stale:,}", "plain"
    for kind, count in comparison.counts.items():
        if count:
            yield from _heading(f"{LABELS[kind]}: {count:,}")
            if kind in ENTRY_KEYS:
                for row in comparison.rows(kind, 0, _ENTRIES_SHOWN):
                    yield f"  {_entry(row)}", "plain"
            else:
                for text, role in _rule_lines(
                    summary["rules"][kind], _RULES_SHOWN, with_reason=True
                ):
                    yield f"  {text}", role
    if not any(comparison.counts.values()):
        yield from _heading("Nothing changed in what both crawls measured.")


def migration_lead(migration: Row) -> str:
    intact = migration["verdicts"]["intact"]
    return (
        f"{intact['share']:g}% of the earlier {migration['weighed_by']} arrived intact:"
        f" {intact['pages']:,} of {migration['pages']:,} pages."
    )


def migration_sheet(
    comparison: Comparison, name: str, later: Crawl, verdict: str | None = None
) -> Sheet:
    if name == "redirect_draft":
        rows = draft_rows(later.file, comparison.listed("migration"))
        return Sheet(name, labels(DRAFT_KEYS), rows)
    if name not in LISTS:
        raise unknown("list", name, (*LISTS, "redirect_draft"))
    return Sheet(name, labels(LISTS[name]), comparison.listed(name, verdict=verdict))


def _heading(text: str) -> list[Line]:
    return [("", "plain"), (text, "heading")]


def _rule_lines(
    rules: list[Row], most: int, prefix: str = "", *, with_reason: bool = False
) -> Iterator[Line]:
    for row in rules[:most]:
        yield f"{prefix}{row['severity']:<11} {row['urls']:>6,}  {row['title']}", row["severity"]
        if with_reason:
            reason = f" ({row['reason']})" if row["reason"] else ""
            yield f"{'':20}{'e.g. ' * (row['urls'] > 1)}{row['example']}{reason}", "plain"
    if rest := rules[most:]:
        yield f"and {len(rest)} more kind{'s' * (len(rest) > 1)}", "plain"


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:100]


def _entry(row: Row) -> str:
    match row:
        case {"old": old, "new": new, "via": via}:
            return f"{old} -> {new}  (by {via})"
        case {"field": field, "before": before, "after": after}:
            change = f"{field}: {_shown(before)} -> {_shown(after)}"
        case {"words_before": before, "words_after": after}:
            change = f"{before:,} -> {after:,} words"
        case {"target": target}:
            change = f"to {target}"
        case _:
            change = row.get("reason") or ""
    return f"{row['address']}  {change}".rstrip()
