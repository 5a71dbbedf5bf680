"""What a site report finds, the most serious first."""

from collections.abc import Iterator
from typing import get_args

from superspider.workflows.site_report.model import Finding, PageReading, Severity, SiteReport
from superspider.workflows.site_report.pages import concealed
from superspider.workflows.site_report.score import at_root

_BLOCKS: dict[str, tuple[Severity, str]] = {
    "search": ("high", "robots.txt keeps search bots out"),
    "assistant": ("medium", "robots.txt keeps assistants out"),
    "training": ("info", "robots.txt keeps training bots out"),
}


def findings(report: SiteReport, security_fault: str | None) -> list[Finding]:
    found = [*_of_the_site(report, security_fault), *(f for p in report.pages for f in _of(p))]
    return sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))


def _of(page: PageReading) -> Iterator[Finding]:
    if page.wall:
        detail = f"A machine meets a wall here: {page.wall}."
        yield Finding("medium", "wall", "A wall stands before the page", detail, page.url)
    if page.strategy in ("rendered", "union"):
        share = page.static_coverage
        detail = f"The plain fetch has {page.static_words:,} words"
        detail += "." if share is None else f", {share:.0%} of the browser's text."
        severity: Severity = "high" if (share or 0) < 0.5 else "medium"
        yield Finding(severity, "needs_javascript", "Text needs JavaScript", detail, page.url)
    if hidden := concealed(page):
        detail = f"{hidden[0].upper()}{hidden[1:]}."
        if page.hidden_hosts:
            yield Finding(
                "high", "hidden_links", "Links to other sites are hidden", detail, page.url
            )
        else:
            yield Finding("medium", "hidden_text", "Text is hidden from visitors", detail, page.url)


def _of_the_site(report: SiteReport, security_fault: str | None) -> Iterator[Finding]:
    for purpose, (severity, title) in _BLOCKS.items():
        bots = (b for b in report.robots.bots if b.purpose == purpose and b.access == "blocked")
        if names := ", ".join(bot.name for bot in bots):
            yield Finding(severity, "bots_blocked", title, names, at_root(report, "/robots.txt"))
    if report.sitemap_found is False:
        yield Finding("medium", "no_sitemap", "There is no sitemap", "None at the usual paths.")
    for kind, title, links in (
        ("dead_link", "A link is dead", report.links_checked),
        ("llms_txt_dead_link", "A link in llms.txt is dead", report.llms_txt.links_checked),
    ):
        for link in (link for link in links if link["dead"]):
            detail = f"{link['url']} gives {link['status'] or 'no answer'}."
            yield Finding("low", kind, title, detail, link["page"])
    for kind, title, pages in (
        ("not_in_sitemap", "Pages are in no sitemap", _unlisted(report)),
        (
            "no_markup",
            "Pages have no structured data",
            [p for p in report.pages if p.structured_data == []],
        ),
        ("no_metadata", "Pages lack basic metadata", [p for p in report.pages if p.lacks]),
    ):
        if pages:
            lacks = f" This one lacks: {', '.join(pages[0].lacks or ())}." * (kind == "no_metadata")
            yield Finding("low", kind, title, f"{len(pages)} of the sample.{lacks}", pages[0].url)
    if report.llms_txt.found is False:
        detail = "It is a proposal that some agents follow. Google Search ignores it."
        yield Finding("low", "no_llms_txt", "There is no llms.txt", detail)
    if security_fault:
        title = "security.txt is missing or out of date"
        yield Finding("info", "security_txt", title, f"{security_fault.capitalize()}.")


def _unlisted(report: SiteReport) -> list[PageReading]:
    pages = report.pages if report.sitemap_found else ()
    return [page for page in pages if page.in_sitemap is False and not page.noindex]
