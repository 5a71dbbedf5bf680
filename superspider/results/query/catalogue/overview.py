"""Reports on the crawl as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from superspider.audit.outcomes import COVERAGE_KEYS, coverage_rows
from superspider.results.query import findings
from superspider.results.query.catalogue.registry import (
    REPORTS,
    Report,
    report,
    sql_report,
    url_report,
)
from superspider.results.query.columns import COLUMNS, columns_in
from superspider.results.query.mutes import mute_rows
from superspider.results.query.rows import Row
from superspider.results.query.summary import TRAPS, summarise
from superspider.results.query.urls import ORDER, ROWS, url_rows
from superspider.rules.registry import PAGES, Severity
from superspider.store.file import CrawlFile


def _all_columns(file: CrawlFile | None) -> dict[str, str]:
    return {c.key: c.label for c in (columns_in(file).values() if file else COLUMNS)}


def _overview(file: CrawlFile) -> Iterator[Row]:
    summary = summarise(file)
    sections: dict[str, Mapping[str, object]] = {
        "Crawl": {
            "Project": summary.project_name,
            "Target": summary.target,
            "Mode": summary.mode.value,
            "Started": file.meta.started_at[:19] + "Z",
            "Status": summary.status.value,
            "URLs fetched": summary.fetched,
            "External URLs fetched": summary.outside,
            "Pages": summary.pages,
            "Indexable pages": summary.indexable_pages,
        },
        "Findings": summary.totals,
        "Not indexable": dict(
            file.db.execute(
                "SELECT indexability_reason, count(*) FROM indexing JOIN urls ON id = url_id"
                " WHERE internal AND indexability_reason NOT NULL GROUP BY 1"
            )
        ),
        "Not fetched": {skip.text: count for skip, count in summary.skipped.items()},
        "Not measured": summary.gaps,
        "Newer than this crawl": dict.fromkeys(summary.never_measured, "not measured"),
        "Rules not run": Counter(summary.rules_not_run.values()),
    }
    for section, measures in sections.items():
        yield from (
            {"section": section, "measure": name, "value": value}
            for name, value in measures.items()
        )


def _segments(file: CrawlFile) -> Iterator[Row]:
    counts = [f"{severity}_count" for severity in Severity]
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    keys = ["segments", "indexability", *counts]
    for row in (
        url_rows(file, f"{ROWS} AND urls.internal", keys=keys) if file.config.segments else ()
    ):
        for name in row["segments"]:
            totals[name].update(
                {key: row[key] for key in counts},
                urls=1,
                indexable=int(row["indexability"] == "indexable"),
            )
    for name in dict.fromkeys(segment.name for segment in file.config.segments):
        yield {
            "segment": name,
            **{key: totals[name][key] for key in ("urls", "indexable", *counts)},
        }


REPORTS["urls"] = Report(
    "urls", "Every URL that was fetched or deliberately skipped.", _all_columns, url_rows, True
)
report(
    "issues_summary",
    "Each rule that fired, the most severe first, with why it matters and the fix.",
    "code severity tab filter title urls percent_of_checked example why fix",
    findings.summary_rows,
    default=True,
)
report(
    "issues_all",
    "Every finding. JSON adds the `evidence` of its first 100 occurrences.",
    "code severity tab filter address detail occurrences",
    findings.finding_rows,
    default=True,
)
report(
    "coverage",
    "For every rule, how many URLs had each outcome, and why some were not measured.",
    " ".join(COVERAGE_KEYS),
    coverage_rows,
    default=True,
)
report(
    "crawl_overview",
    "The crawl's main figures, and what it left out.",
    "section measure value",
    _overview,
)
sql_report(
    "muted_findings",
    "The findings that --mute set aside.",
    "code address reason",
    f"SELECT code, address, reason FROM muted JOIN urls ON id = url_id ORDER BY code, {ORDER}",
)
url_report(
    "skipped_urls",
    "The URLs that were not fetched, and why.",
    "internal skip_reason found_on inlinks",
    "urls.skip NOT NULL",
)
url_report(
    "not_measured",
    "The site's fetched URLs on which something could not be measured.",
    "status_code not_measured",
    "urls.internal AND urls.state = 'done' AND (urls.profile_id IN (SELECT profile_id FROM gaps)"
    " OR urls.id IN (SELECT url_id FROM undecided))",
)
report(
    "segments",
    "URLs and findings in each segment.",
    "segment urls indexable error_count warning_count opportunity_count info_count",
    _segments,
)
sql_report(
    "site_structure",
    "URLs, pages and errors under each top-level folder.",
    "folder urls pages indexable_pages urls_with_errors mean_depth",
    f"""
    SELECT folder_of(address), count(*), sum(({PAGES}) IS 1),
      sum(({PAGES} AND indexability = 'indexable') IS 1),
           sum(id IN (SELECT url_id FROM findings WHERE severity = 'error')),
             round(avg(crawl_depth), 1)
    FROM urls LEFT JOIN response ON response.url_id = id LEFT JOIN indexing ON indexing.url_id = id
    JOIN graph ON graph.url_id = id WHERE internal AND {ROWS} GROUP BY 1 ORDER BY 2 DESC, 1
    """,
)
sql_report(
    "status_codes",
    "How many URLs gave each status.",
    "internal? status_code failure urls example",
    """
    SELECT internal, status_code, failure, count(*), min(address) FROM urls
    JOIN response ON url_id = id
    GROUP BY 1, 2, 3 ORDER BY 1 DESC, 2, 3
    """,
)
sql_report(
    "content_types",
    "The site's files by kind, with their sizes.",
    "kind urls size_bytes transfer_bytes urls_of_unknown_size",
    """
    SELECT kind, count(*), sum(size_bytes), sum(transfer_bytes), count(*) - count(size_bytes)
    FROM urls JOIN response ON url_id = id WHERE internal AND status_code = 200 GROUP BY 1
    ORDER BY 2 DESC, 1
    """,
)
sql_report(
    "crawl_depth",
    "How many pages lie at each depth.",
    "crawl_depth pages indexable_pages",
    f"""
    SELECT crawl_depth, count(*), sum(indexability IS 'indexable') FROM urls
    JOIN response ON response.url_id = id
    JOIN graph USING (url_id) LEFT JOIN indexing USING (url_id) WHERE {PAGES} GROUP BY 1
    ORDER BY 1 NULLS LAST
    """,
)
sql_report(
    "crawl_traps", "The URL patterns that were capped.", "pattern fetched skipped example", TRAPS
)
sql_report(
    "probes",
    "The requests that tested the site rather than crawled it.",
    "name address final_url redirect_hops status_code problem",
    "SELECT name, address, at, hops, status_code, iif(done, problem, 'the crawl stopped before it')"
    " FROM probes ORDER BY 1, 2",
)
sql_report(
    "rejected_lines",
    "The lines of a URL list that held no URL.",
    "line text",
    "SELECT line, text FROM rejected_lines ORDER BY line",
)
sql_report(
    "custom_values",
    "What each of the user's extractors and searches found on each page.",
    "address name value[] error",
    "SELECT address, name, value, error FROM custom_values JOIN urls ON id = url_id"
    f" ORDER BY {ORDER}, name",
)
report(
    "mutes",
    "The mutes in force, each with the number of findings that it sets aside.",
    "code title pattern reason findings",
    mute_rows,
)
