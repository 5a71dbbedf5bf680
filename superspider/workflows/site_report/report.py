"""Put a site report together from the crawl that surveyed the site."""

import re
from datetime import UTC, date, datetime

from superspider.crawler.frontier.survey import BARRING, FILES
from superspider.model.facts.survey import Exposure
from superspider.model.urls.address import host_of, origin_of
from superspider.model.version import VERSION
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.results.query.site_analysis import SiteAnalysis
from superspider.store import tables
from superspider.workflows.site_report import files, suggestions
from superspider.workflows.site_report.bots import read_robots
from superspider.workflows.site_report.findings import findings
from superspider.workflows.site_report.model import Signal, SiteReport
from superspider.workflows.site_report.pages import read_pages
from superspider.workflows.site_report.score import at_root, score

_GROUPS = {
    "ai": ("noai", "TDM reservation", "Markdown version"),
    "discovery": ("feed", "OpenSearch"),
    "agents": ("API description",),
    "metadata": ("web app manifest",),
    "trust": ("licence", "privacy policy"),
}
_METADATA = {
    "meta_description": "description",
    "language": "lang",
    "canonical": "canonical",
    "og_title": "OpenGraph",
    "structured_data_types": "structured data",
}
_CONTENT_SIGNAL = re.compile(r"^content-(?:signal|usage):.{0,200}", re.IGNORECASE | re.MULTILINE)


def report_of(crawl: Crawl, today: date | None) -> SiteReport:
    now, analysis = datetime.now(UTC), crawl.site_analysis()
    root = analysis.root or analysis.url
    report = SiteReport(
        analysis.url, root, host_of(root), now.isoformat(timespec="seconds"), analysis.reachable
    )
    report.robots = read_robots(crawl.robots_txt(origin_of(root)), root)
    report.pages = sorted(read_pages(crawl), key=lambda page: page.url != root)
    report.measured = _measured(crawl, report)
    report.refusal = analysis.error
    if analysis.reachable and (wall := report.pages[0].wall) in BARRING:
        report.refusal = f"{root} is behind a {wall} wall."
    if report.refusal:
        return report
    report.stack, report.sitemap_urls = analysis.technologies, analysis.sitemap_urls
    report.sitemap_attempts = analysis.sitemap_attempts
    report.sitemap_found = None if analysis.sitemap_urls is None else analysis.sitemap_urls > 0
    _add_files(crawl, report, analysis, today or now.date())
    report.notes = [
        *(note for note in analysis.notes if "sitemap" in note),
        *dict.fromkeys(
            f"Not compared with a browser, as {page.problem}."
            for page in report.pages
            if page.problem and page.static_words is not None
        ),
        "The bots' access is what robots.txt declares. A firewall may treat them otherwise.",
    ]
    return report


def _add_files(crawl: Crawl, report: SiteReport, analysis: SiteAnalysis, today: date) -> None:
    answers = {p: files.answer_for(crawl.file, at_root(report, p)) for p in ("/llms.txt", *FILES)}
    listed = files.tried_links(crawl.file, "llms_link")
    listed = [{**link, "page": answers["/llms.txt"].address} for link in listed]
    report.llms_txt = files.llms_file(answers["/llms.txt"], listed)
    report.llms_full_txt = files.llms_file(answers["/llms-full.txt"], [])
    report.links_checked = [*_sampled_links(crawl, report), *files.tried_links(crawl.file, "link")]
    report.signals = _signals(crawl, report, analysis, answers)
    report.score = score(report)
    places = [answers[path] for path in ("/.well-known/security.txt", "/security.txt")]
    security = next((answer for answer in places if answer.found), places[0])
    fault = files.security_fault(security.text, today) if security.found else None
    report.findings = findings(report, "there is none" if security.found is False else fault)
    report.suggested_robots_txt = suggestions.robots_txt(report)
    report.suggested_llms_txt = suggestions.llms_txt(report)
    report.suggested_security_txt = suggestions.security_txt(report, security.text, today)


def _sampled_links(crawl: Crawl, report: SiteReport) -> list[Row]:
    """Those of the root's links that were followed for the sample."""
    linked = {link["target"] for link in crawl.links(report.root)}
    return [
        files.link_row(page.url, page.status, report.root)
        for page in report.pages[1:]
        if page.url in linked and (page.status == 200 or not page.wall) and page.status != 429
    ]


def _signals(
    crawl: Crawl, report: SiteReport, analysis: SiteAnalysis, answers: dict[str, files.Answer]
) -> dict[str, list[Signal]]:
    signals: dict[str, list[Signal]] = {group: [] for group in _GROUPS}
    for path, (group, name) in {"/llms.txt": ("ai", "llms.txt"), **FILES}.items():
        if answers[path].found:
            signals[group].append(Signal(name, answers[path].address))
    robots = at_root(report, "/robots.txt")
    for line in _CONTENT_SIGNAL.findall(report.robots.text or "")[:5]:
        signals["ai"].append(Signal("content signal", robots, line.strip()))
    signals["discovery"] += [Signal("robots.txt", robots)] * bool(report.robots.found)
    sitemaps = [attempt["url"] for attempt in report.sitemap_attempts if attempt["format"]]
    signals["discovery"] += [Signal("sitemap", address) for address in sitemaps[:1]]
    exposure = tables.load(crawl.file.db, Exposure, crawl.file.meta.landing_id)
    for name, address in exposure.declared if exposure else ():
        group = next(group for group, names in _GROUPS.items() if name in names)
        signals[group].append(Signal(name, report.root, address))
    for key, name in _METADATA.items():
        if value := analysis.metadata[key]:
            detail = value if isinstance(value, str) else ", ".join(value)
            signals["metadata"].append(Signal(name, report.root, detail[:300]))
    return signals


def _measured(crawl: Crawl, report: SiteReport) -> Row:
    config = crawl.config
    is_ours = config.user_agent == f"SuperSpider/{VERSION}"
    agent = "our own user agent" if is_ours else "the user agent that you gave"
    rendered = crawl.file.scalar("SELECT 1 FROM render_attempt")
    return {
        "version": VERSION,
        "user_agent": config.user_agent,
        "pages_requested": (crawl.file.meta.survey or {})["pages"],
        "pages_sampled": len(report.pages[1:]),
        "interval_seconds": max(
            1 / config.rate if config.rate and config.rate != "auto" else 0,
            report.robots.crawl_delay_for_us or 0,
        ),
        "duration_seconds": round(crawl.summary().seconds, 1),
        "browser": bool(rendered),
        "statement": f"Every request carried {agent}, {config.user_agent}."
        + " We posed as no other bot." * is_ours,
    }
