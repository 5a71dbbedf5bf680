"""The reports that are not tables."""

from collections.abc import Callable
from typing import NamedTuple

from superspider.query.crawl import Crawl
from superspider.reports.client import client_report
from superspider.reports.gate import gate_with_examples, junit, markdown


class Document(NamedTuple):
    file: str
    help: str
    render: Callable[[Crawl], str]


DOCUMENTS = {
    "audit_html": Document(
        "audit.html",
        "The report for a client: summary, charts, causes and coverage.",
        client_report,
    ),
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
