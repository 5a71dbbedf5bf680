"""Each report is a query with a name and columns. It knows no format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from superspider.query.crawl import Crawl
from superspider.query.urls import COLUMNS, Row


@dataclass(frozen=True)
class Report:
    name: str
    help: str
    labels: dict[str, str]
    """The spreadsheet's heading for each key. A key without one appears only in JSON."""
    rows: Callable[[Crawl], Iterator[Row]]
    default: bool = False


def _labels(keys: str) -> dict[str, str]:
    return {key: key.replace("_", " ").title().replace("Url", "URL") for key in keys.split()}


def _listing(name: str, help: str, keys: str) -> Report:
    return Report(name, help, _labels(keys), lambda crawl: crawl.listing(name))


REPORTS = {
    report.name: report
    for report in (
        Report(
            "urls",
            "Every URL that was fetched or deliberately skipped.",
            {column.key: column.label for column in COLUMNS},
            Crawl.urls,
            default=True,
        ),
        Report(
            "issues_summary",
            "Each rule that fired, the gravest first, with why it matters and the fix.",
            _labels("code severity tab filter title urls percent_of_checked example why fix"),
            Crawl.findings_by_rule,
            default=True,
        ),
        Report(
            "issues_all",
            "Every finding. JSON adds its `evidence`.",
            _labels("code severity tab filter address detail"),
            Crawl.findings,
            default=True,
        ),
        Report(
            "coverage",
            "For every rule, how many URLs had each outcome, and why some were not measured.",
            _labels("code passed failed not_applicable not_measured error reason"),
            Crawl.coverage,
            default=True,
        ),
        _listing(
            "links",
            "Every link, resource and annotation, with its source line.",
            "source target kind anchor rel position line target_status_code target_status",
        ),
        _listing(
            "redirects",
            "Every redirect, with its next hop and the end of its chain.",
            "address status_code redirect_type redirect_url redirect_hops redirect_loop final_url"
            " final_status_code inlinks",
        ),
        _listing(
            "sitemaps",
            "Every sitemap file that was declared or tried.",
            "address source listed_in status_code redirect_url format entries size_bytes problem",
        ),
        _listing(
            "robots_txt",
            "The robots.txt of every host that was contacted.",
            "address state status_code problem size_bytes",
        ),
        _listing(
            "crawl_traps", "The URL patterns that were capped.", "pattern fetched skipped example"
        ),
        _listing("rejected_lines", "The lines of a URL list that held no URL.", "line text"),
    )
}
