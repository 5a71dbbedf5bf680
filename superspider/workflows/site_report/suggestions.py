"""Files to propose. They loosen no rule, and invent nothing."""

from datetime import date, timedelta
from itertools import groupby

from superspider.results.export.markdown import escaped
from superspider.results.export.writers import printable
from superspider.workflows.site_report.files import security_fields
from superspider.workflows.site_report.model import PageReading, SiteReport
from superspider.workflows.site_report.score import at_root

_VALID_DAYS = 180


def robots_txt(report: SiteReport) -> str | None:
    """It names no bot: a group of its own would free a bot from the rules for all."""
    robots = report.robots
    if robots.found is None:
        return None
    unnamed = [
        f"Sitemap: {attempt['url']}"
        for attempt in report.sitemap_attempts
        if attempt["format"] and attempt["source"] == "usual path"
    ]
    if not report.sitemap_found and not robots.sitemaps_declared:
        unnamed = [f"# Once there is one: Sitemap: {at_root(report, '/sitemap.xml')}"]
    text = (robots.text or "User-agent: *\nDisallow:").rstrip("\r\n")
    return "\n".join([text, *[""] * bool(unnamed), *unnamed, ""])


def llms_txt(report: SiteReport) -> str:
    def line(page: PageReading) -> str:
        address = page.url.replace("(", "%28").replace(")", "%29")
        note = f": {_text(page.description)}" if page.description else ""
        return f"- [{_text(page.title or page.url)}]({address}){note}"

    def heading(page: PageReading) -> str:
        is_within = page.url.rstrip("/").count("/") > 3
        return _text(page.section[1:].replace("-", " ").capitalize()) if is_within else "Pages"

    root = report.pages[0]
    public = [p for p in report.pages if p.static_words is not None and not (p.wall or p.noindex)]
    blocks = [f"# {_text(root.title or report.host)}"]
    blocks += [f"> {_text(root.description)}"] if root.description else []
    ordered = sorted(public, key=lambda page: (heading(page) != "Pages", heading(page)))
    for name, pages in groupby(ordered, heading):
        blocks += [f"## {name}", "\n".join(map(line, pages))]
    return "\n\n".join(blocks) + "\n"


def security_txt(report: SiteReport, existing: str, today: date) -> str:
    kept = "Contact Encryption Acknowledgments Policy Hiring Preferred-Languages".split()
    lines = [f"{n}: {printable(v)}" for n in kept for v in security_fields(existing, n)]
    if not security_fields(existing, "Contact"):
        lines.insert(0, "# A mailto: or https: address that reaches you.\nContact: FILL_IN")
    lines.append(f"Expires: {today + timedelta(_VALID_DAYS)}T00:00:00Z")
    if report.root.startswith("https:"):
        lines.append(f"Canonical: {at_root(report, '/.well-known/security.txt')}")
    return "\n".join([*lines, ""])


def _text(crawled: str) -> str:
    return escaped(printable(crawled))
