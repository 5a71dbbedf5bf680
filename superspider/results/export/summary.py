"""A crawl's last words: what matters most, what was not measured, where the files are."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from superspider.model.facts.skip import LIMITS, Skip
from superspider.results.export.changes import brief_lines
from superspider.results.export.folder import kept_lines
from superspider.results.export.gate import gate_of
from superspider.results.export.writers import printable
from superspider.results.query.site_analysis import NEEDS_RENDERING
from superspider.results.query.summary import Summary
from superspider.rules.registry import Severity

OUTCOME = "Outcome: "
"""Starts the line of a log that says how the crawl ended."""
_TICKETS_SHOWN = 8
_GAPS_SHOWN = 6
_FILES_SHOWN = 8
_BY_CIRCUMSTANCE = ("the ", "part of", "it needs a crawl")
_PLURALS = {"opportunity": "opportunities", "info": "notes"}

Line = tuple[str, str]
"""A text, and its role: heading, plain or a severity."""


def closing_lines(summary: Summary) -> list[Line]:
    lines: list[Line] = [(_headline(summary), "heading")]
    if summary.fetched:
        outside = f", {_count(summary.outside, 'external URL')}" if summary.outside else ""
        pages = f"{_count(summary.pages, 'page')}, {summary.indexable_pages:,} of them indexable"
        lines.append((f"{pages}{outside}.", "plain"))
    if summary.incremental:
        reuse = f"{_count(summary.reused_pages, 'page')} reused, {summary.parsed_pages:,} parsed."
        lines.append((reuse, "plain"))
    for heading, section in (
        (_tickets_heading(summary), _tickets(summary)),
        ("Outside data", _collected(summary)),
        ("Redirect map", _map(summary)),
        ("Since the baseline", _since(summary)),
        ("Limits hit: the results cover only part of the site", limit_lines(summary)),
        ("Not measured", not_measured_lines(summary)),
        ("Input", input_lines(summary)),
        (f"Files in {summary.folder}", _files(summary)),
    ):
        if body := list(section):
            lines += [("", "plain"), (heading, "heading"), *((f"  {t}", role) for t, role in body)]
    if summary.fail_on:
        lines += [("", "plain"), (gate_of(summary).verdict, "heading")]
    if summary.status in ("interrupted", "stopped"):
        lines += [("", "plain"), (f"To go on: {resume_command(summary.folder)}", "heading")]
    return [(printable(text), role) for text, role in lines]


def resume_command(folder: Path) -> str:
    words = ["superspider", "resume", str(folder)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {'note' if noun == 'info' else noun}"
    return f"{number:,} {_PLURALS.get(noun, noun + 's')}"


def _headline(summary: Summary) -> str:
    verb = {"interrupted": "Interrupted after", "stopped": "Stopped after"}.get(summary.status)
    seconds = summary.seconds
    time = f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    name = summary.project_name or summary.target
    return f"{verb or 'Fetched'} {_count(summary.fetched, 'URL')} in {time}: {name}"


def _tickets_heading(summary: Summary) -> str:
    if not summary.tickets:
        return "Findings"
    things = _count(len(summary.tickets), "thing")
    return f"{things} to fix, on {_count(summary.affected, 'URL')}"


def _tickets(summary: Summary) -> Iterator[Line]:
    for ticket in summary.tickets[:_TICKETS_SHOWN]:
        yield f"{ticket['severity']:<11} {ticket['title']}", ticket["severity"]
    if rest := summary.tickets[_TICKETS_SHOWN:]:
        yield f"and {len(rest):,} more, in the action plan: superspider ai", "plain"
    totals = summary.totals
    if summary.pages and not summary.tickets:
        yield "Nothing to fix in what was measured.", "plain"
    if summary.findings:
        yield "Findings: " + ", ".join(_count(totals[each], each) for each in Severity), "plain"


def _collected(summary: Summary) -> Iterator[Line]:
    for row in summary.providers:
        if row["state"] == "collected":
            yield f"{row['label']}: collected for {_count(row['urls'], 'URL')}", "plain"


def _uncollected(summary: Summary) -> Iterator[Line]:
    gaps = (row for row in summary.providers if row["state"] != "collected")
    for label, rows in groupby(gaps, itemgetter("label")):
        for row in islice(rows, 3):
            verb = {"no_key": "skipped", "over_cap": "left out"}.get(row["state"], "failed for")
            role = "plain" if row["state"] == "over_cap" else "warning"
            yield f"{label} {verb} {_count(row['urls'], 'URL')}: {row['reason']}", role


def _map(summary: Summary) -> Iterator[Line]:
    for verdict, rows in sorted(summary.map_verdicts.items(), key=lambda each: -each[1]):
        yield f"{rows:>6,}  {verdict.replace('_', ' ')}", "plain"


def _since(summary: Summary) -> Iterator[Line]:
    if summary.lacks_baseline:
        yield "There is no earlier crawl of this site, so nothing was compared.", "plain"
    if summary.comparison:
        yield from brief_lines(summary.comparison)


def _skipped(count: int, skip: Skip) -> Line:
    return f"{_count(count, 'URL')} not fetched: {skip.text}", "plain"


def limit_lines(summary: Summary) -> Iterator[Line]:
    for skip, count in summary.limits_hit.items():
        yield _skipped(count, skip)
    if pages := summary.pages_over_link_limit:
        yield (
            f"{_count(pages, 'page')} past --max-links-per-url, so some inlinks are not counted",
            "plain",
        )
    if pages := summary.pages_over_size_limit:
        yield f"{_count(pages, 'page')} cut at --max-page-bytes", "plain"
    for trap in summary.traps:
        yield f"Crawl trap {trap['pattern']}: {trap['fetched']:,} fetched", "plain"


def not_measured_lines(summary: Summary) -> Iterator[Line]:
    if summary.needs_rendering:
        yield NEEDS_RENDERING, "warning"
    yield from _uncollected(summary)
    for skip, count in summary.skipped.items():
        if skip not in LIMITS:
            yield _skipped(count, skip)
    if summary.never_measured:
        yield (
            f"Newer than this crawl, so not measured: {', '.join(summary.never_measured)}",
            "plain",
        )
    gaps = list(summary.gaps.items())
    for gap, count in gaps[:_GAPS_SHOWN]:
        yield f"On {_count(count, 'URL')}, {gap}", "plain"
    if gaps[_GAPS_SHOWN:]:
        yield "and more, in the coverage report", "plain"
    for sitemap in summary.broken_sitemaps[:2]:
        yield f"Sitemap {sitemap['address']}: {sitemap['problem']}", "plain"
    if summary.broken_sitemaps[2:]:
        yield "and more sitemaps, in the sitemaps report", "plain"
    reasons = Counter(summary.rules_not_run.values() if summary.fetched else ())
    by_choice = sum(n for reason, n in reasons.items() if not reason.startswith(_BY_CIRCUMSTANCE))
    for reason, rules in reasons.items():
        if reason.startswith(_BY_CIRCUMSTANCE):
            yield f"{_count(rules, 'rule')} not run: {reason}", "plain"
    if by_choice:
        yield (
            f"{_count(by_choice, 'rule')} off or waiting for an option; see the coverage report",
            "plain",
        )
    for code in summary.rule_errors:
        yield f"The rule {code} failed to run; see the coverage report", "warning"


def input_lines(summary: Summary) -> Iterator[Line]:
    if encoding := summary.guessed_encoding:
        yield f"Read as {encoding}. If accents are wrong, give --list-encoding", "plain"
    if summary.duplicate_lines:
        yield f"{_count(summary.duplicate_lines, 'repeated URL')} left out", "plain"
    if summary.rejected_lines:
        yield f"{_count(summary.rejected_lines, 'line')} with no URL:", "plain"
    for row in summary.first_rejected:
        yield f"  line {row['line']}: {row['text'][:80]}", "plain"
    if summary.rejected_lines > len(summary.first_rejected):
        yield "  the rest are in the rejected_lines report", "plain"


def _files(summary: Summary) -> Iterator[Line]:
    names = [name for name in ("crawl.db", *summary.reports) if (summary.folder / name).exists()]
    if names:
        rest = names[_FILES_SHOWN:]
        yield "  ".join(names[:_FILES_SHOWN]) + (f"  and {len(rest)} more" if rest else ""), "plain"
    yield from ((line, "warning") for line in kept_lines(summary.kept_files))
    if any(".incomplete" in name for name in names):
        yield (
            "The sitemaps are named incomplete, as the crawl saw only part of the site.",
            "warning",
        )
