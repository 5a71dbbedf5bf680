"""The client report: one HTML file that needs nothing else, and runs no script."""

import re
from base64 import b64encode
from collections import Counter
from datetime import datetime
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from superspider.model.version import VERSION
from superspider.results.export.overview import overview
from superspider.results.export.writers import printable
from superspider.results.query.crawl import Crawl
from superspider.results.query.urls import Row

if TYPE_CHECKING:
    from jinja2 import Template

_FOR_THE_OPERATOR = re.compile(r"[;,] (?:see|in) the \w+ report$")
_OPTION = re.compile(r"(?<!\S)--([a-z-]+)")


def client_report(crawl: Crawl, comparison: Row | None = None) -> str:
    """It tells what changed by this comparison's summary, or else since the crawl's baseline."""
    summary = crawl.summary()
    # A folder's path says where the auditor keeps things, which is not for the client.
    target = summary.target if "://" in summary.target else Path(summary.target).name
    return html_document(
        __package__,
        "client.html",
        **overview(crawl),
        name=summary.project_name or re.sub(r"^https?://([^/]+)/$", r"\1", target),
        target=target,
        mode=summary.mode,
        cut_short=not crawl.ran_to_end,
        problem=summary.problem,
        started_at=crawl.started_at,
        comparison=comparison or summary.comparison,
        first_example=lambda code: crawl.examples(code)[0],
        coverage=_coverage(crawl),
    )


def html_document(package: str, template: str, /, **values: object) -> str:
    style = files(__package__).joinpath("client.css").read_text(encoding="utf-8")
    return compiled(package, template).render(
        values,
        style=style,
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        version=VERSION,
    )


@cache
def compiled(package: str, template: str) -> "Template":
    from jinja2 import Environment, StrictUndefined  # Slow to import.

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(
        number="{:,}".format, text=printable, for_client=_for_client, day=_day
    )
    return environment.from_string(files(package).joinpath(template).read_text("utf-8"))


def _coverage(crawl: Crawl) -> list[Row]:
    def verdict(rule: Row) -> str:
        if rule["urls"] is None:
            return "not_measured"
        if rule["urls"]:
            return "found"
        if rule["not_measured"] or rule["error"] or rule["passed"] is None:
            return "partly"
        return "passed" if rule["passed"] else "not_applicable"

    counts = Counter((rule["tab"], verdict(rule)) for rule in crawl.rules())
    verdicts = ("found", "passed", "partly", "not_measured", "not_applicable")
    return [
        {**tab, "counts": [counts[tab["id"], verdict] for verdict in verdicts]}
        for tab in crawl.tabs()
    ]


def _day(moment: str) -> str:
    date = datetime.fromisoformat(moment)
    return f"{date.day} {date:%B %Y}"


def _for_client(line: str) -> str:
    """The reader has neither the other reports nor the command line."""
    line = _FOR_THE_OPERATOR.sub("", line)
    return _OPTION.sub(lambda option: f"the “{option[1].replace('-', ' ')}” setting", line)
