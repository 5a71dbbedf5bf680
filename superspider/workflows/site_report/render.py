"""A site report for a terminal, and as one HTML file."""

from collections.abc import Iterator

from superspider.results.export.client import html_document
from superspider.results.export.summary import Line
from superspider.workflows.site_report.model import SiteReport

TONES = {"high": "error", "medium": "warning", "low": "opportunity", "info": "info"}
_FINDINGS_SHOWN = 12


def report_html(report: SiteReport) -> str:
    return html_document(__package__, "report.html", report=report, tones=TONES)


def report_lines(report: SiteReport) -> Iterator[Line]:
    if report.score is None:
        yield f"{report.root}: no score", "heading"
        return
    score = report.score
    yield f"{report.root}: {score.total} of 100 for AI agents", "heading"
    yield f"Of 100 points, {score.measured_weight} could be measured.", "plain"
    yield "", "plain"
    for part in score.subscores:
        points = "–" if part.score is None else f"{part.score:g}/{part.measured_weight}"
        role = "warning" if part.recommendation else "plain"
        yield f"  {part.label:<28}{points:>8}  {part.evidence}", role
    yield "", "plain"
    yield f"Findings: {len(report.findings)}", "heading"
    for finding in report.findings[:_FINDINGS_SHOWN]:
        yield f"  {finding.severity:<7}{finding.title}. {finding.detail}", TONES[finding.severity]
        if finding.page:
            yield f"{'':9}{finding.page}", "plain"
    stack = ", ".join(each["name"] for each in report.stack)
    yield "", "plain"
    for note in (*[f"Built with {stack}."] * bool(stack), *report.notes):
        yield note, "plain"
    yield report.measured["statement"], "plain"
    yield "--json and --html FILE have every page, bot and finding, and suggested files.", "plain"
