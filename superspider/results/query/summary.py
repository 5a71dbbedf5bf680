"""A crawl at a glance."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from superspider.audit.completeness import why_incomplete
from superspider.audit.outcomes import rules_not_run
from superspider.model.errors import Exit
from superspider.model.facts.crawl import Cut
from superspider.model.facts.skip import LIMITS, Skip
from superspider.results.query.cache import cached_for_the_whole, cached_in_file
from superspider.results.query.findings import severity_counts, summary_rows
from superspider.results.query.providers import provider_rows
from superspider.results.query.rows import Row
from superspider.results.query.site_analysis import needs_rendering
from superspider.results.query.urls import gap_lines, gap_name
from superspider.rules.redirect_map import VERDICTS
from superspider.rules.registry import RULES, Severity
from superspider.store.added_facts import MADE_EARLIER, never_measured
from superspider.store.file import CrawlFile
from superspider.store.status import Mode, Status

TRAPS = """
    SELECT pattern_of(address) AS pattern, sum(state = 'done') AS fetched, sum(skip IS 'crawl_trap')
      AS skipped,
           min(iif(skip = 'crawl_trap', address, NULL)) AS example
    FROM urls WHERE internal AND EXISTS (SELECT 1 FROM urls WHERE skip = 'crawl_trap')
    GROUP BY 1 HAVING skipped ORDER BY skipped DESC, 1
"""
_TURNED_AWAY = """
    SELECT (SELECT count(*) FROM urls WHERE internal AND skip = 'robots_unreachable') + count(*)
    FROM delivery CROSS JOIN response USING (url_id) CROSS JOIN urls ON id = url_id
    WHERE (bot_challenge NOT NULL OR status_code = 429) AND internal
"""
_EXITS = {Status.FINISHED: Exit.FINISHED, Status.INTERRUPTED: Exit.INTERRUPTED}


@dataclass(frozen=True)
class Summary:
    target: str
    project_name: str | None
    mode: Mode
    status: Status
    problem: str | None
    folder: Path
    reports: list[str]
    kept_files: dict[str, str]
    """The user's files that a report did not replace, each with the name that the report got."""
    seconds: float
    fetched: int
    outside: int
    """Of those fetched."""
    pages: int
    indexable_pages: int
    findings: list[Row]
    """The rows of `issues_summary`."""
    totals: dict[str, int]
    """The findings of each severity. One fault that raises several on a URL counts once."""
    tickets: list[Row]
    """The plan's items in order, each with its `severity` and `title`."""
    affected: int
    """The URLs that those tickets name."""
    skipped: dict[Skip, int]
    gaps: dict[str, int]
    """For the site's fetched URLs: what was not measured and why, with the number of URLs."""
    pages_over_link_limit: int
    pages_over_size_limit: int
    traps: list[Row]
    rule_errors: list[str]
    rules_not_run: dict[str, str]
    """By code, with the reason."""
    never_measured: list[str]
    """The facts and columns that are newer than the version which made the crawl."""
    broken_sitemaps: list[Row]
    rejected_lines: int
    first_rejected: list[Row]
    duplicate_lines: int
    guessed_encoding: str | None
    incremental: bool
    reused_pages: int
    parsed_pages: int
    comparison: Row | None
    """With the baseline: `counts`, `rules` by kind of change, and the changes of `setup`."""
    lacks_baseline: bool
    """The last crawl was asked for, and there is none."""
    map_verdicts: dict[str, int]
    turned_away: int
    """The site's URLs that a firewall, a rate limit or an unreadable robots.txt kept from us."""
    fail_on: str | None
    providers: list[Row]
    """The rows of the `providers` report."""
    needs_rendering: bool
    """The start page is a shell for a script, and was not rendered."""

    @property
    def gated(self) -> list[Row]:
        """The rules whose findings trip --fail-on."""
        found = self.comparison["rules"]["introduced"] if self.comparison else self.findings
        return at_least(self.fail_on, found)

    @property
    def limits_hit(self) -> dict[Skip, int]:
        return {skip: count for skip, count in self.skipped.items() if skip in LIMITS}

    @property
    def exit_code(self) -> Exit:
        code = _EXITS.get(self.status, Exit.FAILED)
        if code is not Exit.FINISHED or not self.fail_on:
            return code
        return Exit.GATE if self.gated else Exit.FAILED if self.why_too_little else code

    @property
    def why_too_little(self) -> str | None:
        """Why finding nothing wrong proves nothing, although the crawl ran to its end."""
        pages = (self.comparison or {}).get("indexable_pages")
        if pages and 10 * pages["not_rechecked"] > pages["before"]:
            return (
                f"{pages['not_rechecked']:,} of the baseline's {pages['before']:,} indexable pages"
                " could not be checked again."
            )
        if pages and 2 * (pages["unlinked"] + pages["not_rechecked"]) > pages["before"]:
            return (
                f"Nothing links to {pages['unlinked']:,} of the baseline's {pages['before']:,}"
                " indexable pages any more, so they were not checked."
            )
        if 10 * self.turned_away > self.pages + self.turned_away:
            return f"{self.turned_away:,} of the site's URLs turned the crawler away."
        return None


def at_least(severity: str | None, rows: list[Row]) -> list[Row]:
    order = list(map(str, Severity))
    return [
        row for row in rows if severity and row["severity"] in order[: order.index(severity) + 1]
    ]


@cached_for_the_whole
def incompleteness(file: CrawlFile) -> str | None:
    return why_incomplete(file)


@cached_in_file
def tally(file: CrawlFile) -> dict[str, Any]:
    fetched, outside, pages, indexable = file.db.execute(
        f"""
        SELECT count(*), total(NOT internal), total(page),
               total(page AND indexability = 'indexable')
        FROM (SELECT id, internal, internal AND kind = 'html' AND status_code = 200 AS page
              FROM urls JOIN response ON url_id = id WHERE {file.within()})
        LEFT JOIN indexing ON url_id = id
        """
    ).fetchone()
    reused, read = file.db.execute(
        "SELECT total(reused), count(*) FROM artifacts"
        " WHERE type LIKE 'html read %' OR type LIKE 'pdf read %'"
    ).fetchone()
    skips = "SELECT skip, count(*) FROM urls WHERE skip NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
    return {
        "fetched": fetched,
        "outside": int(outside),
        "pages": int(pages),
        "indexable_pages": int(indexable),
        "skipped": dict(file.db.execute(skips)),
        "reused_pages": int(reused),
        "parsed_pages": read - int(reused),
        "gaps": _gaps(file),
        "pages_over_link_limit": file.scalar("SELECT count(*) FROM outlinks WHERE links_dropped"),
        "pages_over_size_limit": file.scalar(
            "SELECT count(*) FROM response WHERE cut = ?", Cut.TOO_LARGE
        ),
        "traps": _first(file, TRAPS),
    }


def summarise(file: CrawlFile) -> Summary:
    db, counted = file.db, tally(file)
    skipped = {Skip(skip): count for skip, count in counted.pop("skipped").items()}
    sitemaps = db.execute(
        "SELECT address, problem FROM sitemaps WHERE problem NOT NULL"
        " AND (NOT guessed OR incomplete) ORDER BY id LIMIT 1000"
    )
    return Summary(
        target=file.meta.target,
        project_name=file.config.project_name,
        mode=file.meta.mode,
        status=file.meta.status,
        problem=file.meta.problem,
        folder=file.path.parent,
        reports=file.meta.reports,
        kept_files=file.meta.kept_files,
        turned_away=file.scalar(_TURNED_AWAY),
        seconds=file.meta.figures.get("seconds", 0.0),
        findings=list(summary_rows(file)),
        totals=severity_counts(file),
        tickets=[
            {
                "severity": item["severity"],
                "title": item.get("title", file.rules[item["code"]].title),
            }
            for item in (
                json.loads(item) for (item,) in db.execute("SELECT item FROM plan ORDER BY rank")
            )
        ],
        affected=_affected(file),
        skipped=skipped,
        **counted,
        rule_errors=[code for (code,) in db.execute("SELECT code FROM coverage WHERE error")],
        rules_not_run={code: str(why) for code, (_, why) in rules_not_run(file).items()},
        never_measured=list(map(gap_name, never_measured(db))),
        broken_sitemaps=[{"address": address, "problem": problem} for address, problem in sitemaps],
        rejected_lines=file.scalar("SELECT count(*) FROM rejected_lines"),
        first_rejected=_first(file, "SELECT line, text FROM rejected_lines ORDER BY line"),
        guessed_encoding=file.meta.guessed_encoding,
        incremental=file.config.incremental,
        comparison=file.meta.comparison if file.config.baseline else None,
        lacks_baseline=file.meta.lacks_baseline and not file.config.baseline,
        map_verdicts=dict(db.execute(f"SELECT verdict, count(*) FROM ({VERDICTS}) GROUP BY 1")),
        fail_on=file.config.fail_on,
        providers=provider_rows(file),
        needs_rendering=needs_rendering(file),
        duplicate_lines=file.meta.duplicate_lines,
    )


def _affected(file: CrawlFile) -> int:
    import numpy as np

    lists = [np.frombuffer(ids, "<u4") for (ids,) in file.db.execute("SELECT url_ids FROM plan")]
    ids = np.flatnonzero(np.bincount(np.concatenate(lists))) if lists else np.empty(0, int)
    return int(np.frombuffer(file.view.mask, np.bool_)[ids].sum()) if file.view else len(ids)


def _first(file: CrawlFile, sql: str) -> list[Row]:
    rows = file.db.execute(f"{sql} LIMIT 3")
    return [dict(zip((column[0] for column in rows.description), row, strict=True)) for row in rows]


def _gaps(file: CrawlFile) -> dict[str, int]:
    gaps: Counter[str] = Counter()
    lines = gap_lines(file)
    for profile_id, count in file.db.execute(
        "SELECT profile_id, count(*) FROM urls WHERE internal AND state = 'done' GROUP BY 1"
    ):
        own = [line for line in lines[profile_id] if not line.endswith(MADE_EARLIER)]
        gaps.update(dict.fromkeys(own[:1], count))
    for reason, count in file.db.execute(
        "SELECT reason, count(DISTINCT url_id) FROM undecided WHERE outcome <> 'error'"
        " AND code NOT IN (SELECT value FROM json_each(?)) GROUP BY 1",
        (json.dumps([code for code, rule in RULES.items() if getattr(rule, "is_outside", False)]),),
    ):
        gaps[f"some rules: {reason}"] = count
    return dict(sorted((+gaps).items(), key=lambda gap: (-gap[1], gap[0])))
