"""The client report: one HTML file that needs nothing else, and runs no script."""

import re
from base64 import b64encode
from datetime import datetime
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from superspider.inputs.files.logo import read_logo
from superspider.model.phrases import clipped, readable
from superspider.model.version import VERSION
from superspider.results.export.client_words import for_client, not_checked
from superspider.results.export.overview import overview
from superspider.results.export.writers import printable
from superspider.results.plan.tickets import Plan
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row

if TYPE_CHECKING:
    from jinja2 import Template

_LEAST_CONTRAST = 4.5


def client_report(crawl: Crawl, comparison: Row | None = None) -> str:
    """It tells what changed by this comparison's summary, or else since the crawl's baseline."""
    summary, config, found = crawl.summary(), crawl.config, overview(crawl)
    # A folder's path says where the auditor keeps things, which is not for the client.
    target = summary.target if "://" in summary.target else Path(summary.target).name
    if config.report_tickets is not None:
        plan = Plan(crawl)
        known = {item["id"] for item in plan.items()}
        # A ticket that has been fixed since it was chosen is no longer in the plan.
        found["fix_first"] = [plan.ticket(id, 0) for id in config.report_tickets if id in known]
    logo = config.report_logo
    return html_document(
        __package__,
        "client.html",
        config.report_colour,
        **found,
        name=summary.project_name or re.sub(r"^https?://([^/]+)/$", r"\1", target),
        target=target,
        mode=summary.mode,
        cut_short=not crawl.ran_to_end,
        started_at=crawl.started_at,
        comparison=comparison or summary.comparison,
        logs=crawl.logs(),
        first_example=lambda code: crawl.examples(code)[0],
        not_checked=not_checked(summary, crawl.tabs(), renders=config.renders),
        logo=read_logo(logo) if logo and logo.is_file() else None,
        author=config.report_author,
        own_summary=re.split(r"\n\s*\n", (config.report_summary or "").strip()),
        is_chosen=config.report_tickets is not None,
    )


def html_document(package: str, template: str, colour: str = "#2b53c9", /, **values: object) -> str:
    style = files(__package__).joinpath("client.css").read_text(encoding="utf-8")
    style += f":root {{ --brand: {colour}; --ink: {_dark_enough(colour)}; }}\n"
    return compiled(package, template).render(
        values,
        style=style,
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        version=VERSION,
    )


def _dark_enough(colour: str) -> str:
    """The colour, darkened until text in it can be read on white (WCAG 2, contrast ratio)."""
    channels = bytes.fromhex(colour[1:])

    def linear(share: float) -> float:
        return share / 12.92 if share <= 0.04045 else float(((share + 0.055) / 1.055) ** 2.4)

    while True:
        red, green, blue = (linear(channel / 255) for channel in channels)
        if 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= _LEAST_CONTRAST:
            return f"#{channels.hex()}"
        channels = bytes(int(channel * 0.95) for channel in channels)


@cache
def compiled(package: str, template: str) -> "Template":
    from jinja2 import Environment, StrictUndefined  # Slow to import.

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(
        number="{:,}".format,
        text=lambda text: readable(printable(text)),
        for_client=for_client,
        clipped=clipped,
        day=_day,
    )
    return environment.from_string(files(package).joinpath(template).read_text("utf-8"))


def _day(moment: str) -> str:
    date = datetime.fromisoformat(moment)
    return f"{date.day} {date:%B %Y}"
