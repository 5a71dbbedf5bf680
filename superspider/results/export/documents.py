"""The reports that are not tables."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from superspider.results.export.client import client_report
from superspider.results.export.gate import gate_with_examples, junit, markdown
from superspider.results.export.pdf import as_pdf
from superspider.results.export.plan import plan_csv, plan_json, plan_markdown
from superspider.results.query.crawl import Crawl


class Document(NamedTuple):
    file: str
    help: str
    render: Callable[[Crawl], Iterable[str] | bytes]
    """Its text, in pieces or whole, or its bytes."""
    is_among_all: bool = True
    """--save-all-reports writes it."""


DOCUMENTS = {
    "audit_html": Document(
        "audit.html",
        "The report for a client: your summary, charts, tickets, and what was not checked.",
        client_report,
    ),
    "audit_pdf": Document(
        "audit.pdf",
        "The same as a PDF. It needs Chromium, and is written only when it is named.",
        lambda crawl: as_pdf(client_report(crawl), crawl.config),
        is_among_all=False,
    ),
    "plan_md": Document("plan.md", "The action plan, to read.", plan_markdown),
    "plan_json": Document("plan.json", "The action plan, for a program.", plan_json),
    "plan_csv": Document("plan.csv", "The action plan, for an issue tracker to import.", plan_csv),
    "junit": Document(
        "junit.xml",
        "A test case for each rule, for a CI server.",
        lambda crawl: junit(gate_with_examples(crawl)),
    ),
    "summary_md": Document(
        "summary.md",
        "The verdict and its findings in Markdown, for a pull request.",
        lambda crawl: markdown(gate_with_examples(crawl)),
    ),
}
