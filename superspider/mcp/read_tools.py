"""The tools that read a crawl."""

from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from superspider.inputs.config.values import names
from superspider.mcp.context import ToolContext
from superspider.mcp.replies import (
    INFERRED,
    MEASURED,
    Limit,
    Offset,
    Which,
    address_meant,
    fitted,
    paged,
    reply,
    window,
)
from superspider.model.errors import InputError, SuperSpiderError, unknown
from superspider.results.compare.comparison import LISTS
from superspider.results.export.documents import DOCUMENTS
from superspider.results.export.overview import overview
from superspider.results.export.plan import gaps_of
from superspider.results.plan.tickets import FORMULA, Order, Plan
from superspider.results.query.catalogue import REPORTS
from superspider.results.query.crawl import Crawl
from superspider.results.query.details import Direction
from superspider.results.query.rows import Row
from superspider.results.query.selection import Selection
from superspider.results.query.stored import crawl_files, describe
from superspider.rules.registry import TABS
from superspider.workflows.compare import compare_crawls
from superspider.workflows.export import export

Severity = Literal["error", "warning", "opportunity", "info"]
Part = Literal["summary", "all_fields", "headers", "content", "structured_data", "text"]
_SUMMARY_KEYS = """
    address status_code status indexability indexability_reason skip_reason title meta_description
    h1 canonical word_count crawl_depth unique_inlinks link_score in_sitemap final_url not_measured
""".split()
_BRIEF = "id rank code title severity where url_count score urgency effort".split()
_TEXT_A_PAGE = 8000


def summary_of(crawl: Crawl) -> Row:
    found, summary = overview(crawl), crawl.summary()
    keys = "fetched outside pages indexable_pages severities limits not_measured".split()
    return reply(
        crawl,
        "Counts are measured. Health and the causes are inferred from the findings.",
        target=summary.target,
        status=summary.status.value,
        problem=summary.problem,
        started_at=crawl.started_at,
        **fitted({key: found[key] for key in keys}),
        health={key: found["health"][key] for key in ("score", "measured", "formula")},
        slices={bar["slice"]: bar["urls"] for c in found["charts"].values() for bar in c["bars"]},
        first_causes=fitted([_brief(item) for item in found["fix_first"][:5]]),
    )


def _brief(item: Row) -> Row:
    return {key: item[key] for key in _BRIEF}


_BY_DAY = ("by_day", "logged_days")
_FROM_LOGS = (
    "Measured, in these dates. A hit that is not verified is only claimed by its user agent."
)


class ReadTools:
    def __init__(self, context: ToolContext) -> None:
        self._context = context

    def crawl_summary(self, crawl: Which = None) -> Row:
        """A crawl at a glance: counts, health, the first causes, and what was not measured."""
        with self._context.open(crawl) as opened:
            return summary_of(opened)

    def server_logs(self, crawl: Which = None) -> Row:
        """What Google and AI bots fetched, by the logs. Give a `where` to query_urls for rows."""
        with self._context.open(crawl) as opened:
            if (logs := opened.logs()) is None:
                raise InputError("This crawl has no server logs. Add them: superspider logs FILE")
            brief = {key: value for key, value in logs.items() if key not in _BY_DAY}
            return reply(opened, _FROM_LOGS, **fitted(brief))

    def issue_summary(
        self,
        severity: Severity | None = None,
        tab: str | None = None,
        outcome: Literal["failed", "not_measured"] = "failed",
        offset: Offset = 0,
        limit: Limit = 40,
        crawl: Which = None,
    ) -> Row:
        """The rules that fired, or those not measured. query_urls lists their URLs."""
        with self._context.open(crawl) as opened:
            if tab is not None and tab not in (tabs := opened.file.declared.tabs):
                raise unknown("tab", tab, tabs)
            rules = opened.rules()
            gaps = [rule for rule in rules if rule["urls"] is None or rule["not_measured"]]
            rows = [
                row
                for row in (opened.findings_by_rule() if outcome == "failed" else gaps)
                if severity in (None, row["severity"]) and tab in (None, row["tab"])
            ]
            return reply(
                opened,
                MEASURED,
                rules_not_measured=sum(rule["urls"] is None for rule in rules),
                **paged(rows[offset:], len(rows), offset, limit),
            )

    def query_urls(
        self,
        tab: str | None = None,
        filter: str = "all",
        where: str | None = None,
        columns: list[str] | str | None = None,
        search: str = "",
        search_in: Literal["fields", "text", "source"] = "fields",
        segment: str | None = None,
        slice: str | None = None,
        item: str | None = None,
        sort: str | None = None,
        descending: bool = False,
        offset: Offset = 0,
        limit: Limit = 25,
        crawl: Which = None,
    ) -> Row:
        """The URLs of a tab's filter, such as page_titles and missing, as the dashboard lists them.

        `where` is an SQLite condition on any columns, such as `word_count < 300 AND inlinks < 2`.
        With no tab it tests every URL; with neither, the tab is internal. `slice` is one of
        crawl_summary's, and `item` the id of a cause. A null means absent, unless `not_measured`
        names its column for that row.
        """
        chosen = Selection(
            tab, filter, search, search_in, segment, None, slice, item, sort, descending, where
        )
        with self._context.open(crawl) as opened:
            table = opened.table(chosen, names(columns or ()))
            ids = table.ids()
            shown = ids[offset : offset + window(limit)]
            found = list(table.rows_with_gaps(shown))
            page = paged((row for row, _ in found), len(ids), offset, limit)
            lacking = [keys for _, keys in found[: len(page["rows"])]]
            page |= {"left_out_as_not_measured": table.left_out} if table.left_out else {}
            rule = next((r for r in opened.rules() if r["code"] == table.rule), None)
            keys = ("code", "passed", "not_measured", "reason")
            return reply(
                opened,
                MEASURED
                if rule is None or rule["urls"] is not None
                else "This rule was not measured.",
                **({"rule": {key: rule[key] for key in keys}} if rule else {}),
                **page,
                not_measured=fitted(
                    {str(offset + n): keys for n, keys in enumerate(lacking) if keys}, 4000
                ),
            )

    def sql(
        self, statement: str, offset: Offset = 0, limit: Limit = 50, crawl: Which = None
    ) -> Row:
        """One SQLite SELECT on the views urls, links and findings, which have the reports' keys.

        `SELECT * FROM links LIMIT 1` shows a view's columns. A list is JSON: has(issues, 'code').
        A null may be absent or not measured: see urls.not_measured.
        """
        with self._context.open(crawl) as opened, closing(opened.sql(statement)) as rows:
            found = list(islice(rows, offset, offset + window(limit) + 1))
            page = paged(found, offset + len(found), offset, limit)
            return reply(opened, MEASURED, **{key: page[key] for key in ("next_offset", "rows")})

    def get_url(
        self, url: str, part: Part = "summary", offset: Offset = 0, crawl: Which = None
    ) -> Row:
        """One URL's findings with their evidence, or another part of what was measured.

        `url` is an address or a path. `offset` pages through the text.
        """
        with self._context.open(crawl) as opened:
            address = address_meant(opened, url)
            found = opened.details(address)
            row = found["row"]
            if part == "text":
                text = opened.main_text(address)
                left = max(len(text or "") - offset - _TEXT_A_PAGE, 0)
                piece = text and text[offset : offset + _TEXT_A_PAGE]
                return reply(
                    opened,
                    MEASURED,
                    address=address,
                    text=piece,
                    remaining=left,
                    not_measured=row["not_measured"],
                )
            findings = [
                {
                    **{
                        key: each[key]
                        for key in ("code", "severity", "title", "occurrences", "fix")
                    },
                    "evidence": [hit["says"] for hit in each["evidence"][:3]],
                }
                for each in found["findings"]
            ]
            keys = {
                "headers": ["headers"],
                "content": ["headings", "images", "hreflang"],
                "structured_data": ["structured_data", "structured_data_problems"],
                "summary": ["redirects", "path", "duplicates"],
            }.get(part, [])
            fields = _SUMMARY_KEYS if part == "summary" else ["address", "not_measured"]
            if part == "all_fields":
                fields = [key for key, value in row.items() if value is not None]
            unmeasured = [
                key
                for key in found["unmeasured"]
                if row[key] is None and (key in fields or part == "all_fields")
            ]
            content = {
                **{key: row[key] for key in fields},
                "fields_not_measured": ", ".join(unmeasured),
                **({"findings": findings} if part == "summary" else {}),
                **{key: found[key] for key in keys},
            }
            return reply(opened, MEASURED, **fitted(content))

    def get_links(
        self,
        url: str,
        direction: Direction = "in",
        offset: Offset = 0,
        limit: Limit = 50,
        crawl: Which = None,
    ) -> Row:
        """The links and resources that point to a URL (in), or that it holds (out)."""
        with self._context.open(crawl) as opened:
            address = address_meant(opened, url)
            found = opened.links_of(address, direction, offset, window(limit))
            return reply(
                opened,
                MEASURED,
                address=address,
                not_measured=opened.gaps(address).get("outlinks")
                if direction == "out"
                else "links on pages that were not fetched",
                **paged(found["rows"], found["total"], offset, limit),
            )

    def cluster_issues(
        self, code: str | None = None, offset: Offset = 0, limit: Limit = 25, crawl: Which = None
    ) -> Row:
        """The findings grouped by root cause. `code` keeps the causes that account for one rule."""
        with self._context.open(crawl) as opened:
            if code is not None and code not in opened.file.rules:
                raise unknown("rule", code, opened.file.rules)
            rows = [
                {
                    **_brief(item),
                    **{key: item[key] for key in ("pattern", "shared", "position", "folded")},
                }
                for item in Plan(opened).items()
                if code in (None, item["code"], *(each["code"] for each in item["folded"]))
            ]
            return reply(
                opened, INFERRED, **paged(rows[offset:], len(rows), offset, limit, "clusters")
            )

    def action_plan(
        self,
        order: Order = "priority",
        item: str | None = None,
        offset: Offset = 0,
        limit: Limit = 5,
        crawl: Which = None,
    ) -> Row:
        """The causes as tickets, best first: fault, remedy, and how to confirm the repair.

        `item` gives one, with more remedies. FILL_IN marks a value that we cannot know.
        query_urls with `item` lists all of a ticket's URLs.
        """
        with self._context.open(crawl) as opened:
            plan = Plan(opened)
            ids = [item] if item else [each["id"] for each in plan.items(order)]
            tickets = (
                {**plan.ticket(id, 20 if item else 2), "urls": list(plan.urls(id, 0, 10))}
                for id in ids[offset:]
            )
            page = paged(tickets, len(ids), offset, limit, "items")
            return reply(
                opened,
                INFERRED,
                formula=FORMULA,
                not_measured=fitted(gaps_of(opened), 2000),
                **page,
            )

    def compare_crawls(
        self,
        old: Which = None,
        new: Which = None,
        kind: str | None = None,
        map_host: str = "",
        offset: Offset = 0,
        limit: Limit = 40,
    ) -> Row:
        """What changed between two crawls; by default the current one and the one before it.

        `kind` lists the rows behind one of the `counts`. Only `resolved` is proven fixed.
        After a move, the kinds `migration` and `stale_references` tell how each page fared.
        """
        if old is None and self._context.previous is None:
            raise InputError(
                "Name the earlier crawl as `old`. list_reports names the stored crawls."
            )
        earlier = self._context.path(old) if old else self._context.previous
        with compare_crawls(earlier, self._context.path(new), map_host) as comparison:
            if kind in LISTS:
                moves = comparison.about["migration"] or {}
                total = moves.get("pages" if kind == "migration" else kind, 0)
                rows = comparison.listed(kind, offset, window(limit)) if total else iter(())
                return reply(None, MEASURED, **paged(rows, total, offset, limit))
            if kind:
                rows = comparison.rows(kind, offset, window(limit))
                return reply(
                    None, MEASURED, **paged(rows, comparison.counts.get(kind, 0), offset, limit)
                )
            found = comparison.summary()
            return reply(None, MEASURED, **fitted({**found.pop("rules"), **found}))

    def list_reports(self) -> Row:
        """The reports that export_report writes, the tabs of query_urls, and the stored crawls."""
        stored = sorted(
            map(describe, crawl_files(Path("reports"))),
            key=lambda c: c.get("started_at", ""),
            reverse=True,
        )
        keys = ("folder", "target", "started_at", "status")
        reports, tabs = REPORTS, list(TABS)
        with suppress(SuperSpiderError), self._context.open(None) as newest:  # It may have plugins.
            reports, tabs = newest.reports(), list(newest.file.declared.tabs)
        return reply(
            None,
            MEASURED,
            reports={n: d.help for n, d in DOCUMENTS.items()}
            | {n: r.help for n, r in reports.items()},
            tabs=tabs,
            crawls=fitted([{key: each.get(key) for key in keys} for each in stored], 5000),
        )

    def export_report(
        self,
        name: str,
        format: Literal["csv", "json", "xlsx", "parquet"] = "csv",
        crawl: Which = None,
    ) -> Row:
        """Write a report, or the rows of TAB:FILTER, into the crawl's own folder."""
        setting = "export_tabs" if ":" in name else "save_report"
        if not names(name):
            raise unknown("report", name, [*REPORTS, *DOCUMENTS])
        folder, _ = export(str(self._context.path(crawl)), {setting: name, "export_format": format})
        return {
            "files": [
                {"path": str(p.resolve()), "bytes": p.stat().st_size} for p in folder.written
            ],
            **({"edited_files_kept": list(folder.kept)} if folder.kept else {}),
        }
