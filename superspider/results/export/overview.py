"""What the dashboard's first page and the client report say about a crawl."""

from superspider.results.export.summary import input_lines, limit_lines, not_measured_lines
from superspider.results.plan.tickets import Plan
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.rules.registry import Severity

_FIRST = 10
_NO_SCRIPTS = "Scripts were not run, so each page is judged by the HTML that the server sends"
_STILL_RUNNING = "Rules that compare URLs, and the link graph, wait for the end of the crawl"


def overview(crawl: Crawl) -> Row:
    summary, charts = crawl.summary(), crawl.charts()
    analysed = crawl.analysed_at is not None
    faults = [row for row in summary.findings if row["severity"] != Severity.INFO]
    plan = Plan(crawl) if analysed else None
    causes = plan.items() if plan else []
    gaps = [text for text, _ in not_measured_lines(summary)]
    if not analysed:
        gaps.insert(0, _STILL_RUNNING)
    elif empty := [tab["label"] for tab in crawl.tabs() if not tab["measured"]]:
        gaps.append(f"Nothing was measured for: {', '.join(empty)}")
    return {
        "analysed": analysed,
        "origin": crawl.origin,
        **{
            key: getattr(summary, key) for key in ("fetched", "outside", "pages", "indexable_pages")
        },
        "health": crawl.health(),
        "severities": [
            {
                "severity": severity.value,
                "findings": summary.totals[severity],
                "rules": sum(row["severity"] == severity for row in summary.findings),
            }
            for severity in Severity
        ],
        "fix_first": [plan.ticket(item["id"], 0) for item in causes[:_FIRST]] if plan else [],
        "things_to_fix": len(causes),
        "affected": summary.affected,
        "other_causes": len(causes[_FIRST:]),
        "faults": faults,
        "charts": {name: chart for name, chart in charts.items() if name != "health"},
        "input": [text.strip() for text, _ in input_lines(summary)],
        "limits": [text for text, _ in limit_lines(summary)],
        "not_measured": gaps + [_NO_SCRIPTS] * (not crawl.config.renders),
    }
