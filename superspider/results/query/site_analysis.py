"""How to crawl a site: what its start page, its robots.txt and its sitemaps say."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from superspider.audit.failure import why_nothing_was_crawled
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.markup import Social, StructuredData
from superspider.model.facts.page import HYPERLINK, Canonical, Description, Document, Title
from superspider.model.facts.survey import Stack
from superspider.model.robots.file import RobotsFile
from superspider.model.robots.parser import OUR_AGENT
from superspider.model.urls.address import origin_of
from superspider.model.urls.sections import looks_like_a_file, section_of
from superspider.results.query.rows import Row
from superspider.results.query.text_coverage import Strategy, text_coverage
from superspider.store import tables
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles

NEEDS_RENDERING = "The start page is empty until its scripts run, so the site needs --render-auto"
_SAMPLE = 10
_ATTEMPTS = 200
_METADATA = {
    Title: "title",
    Description: "meta_description",
    Document: "language",
    Canonical: "canonical",
    Social: "og_title og_type og_image",
    StructuredData: "structured_data_types",
}


@dataclass
class SiteAnalysis:
    """None means not measured, and the notes say why."""

    url: str
    root: str | None = None
    reachable: bool = False
    error: str | None = None
    static_chars: int | None = None
    rendered_chars: int | None = None
    union_chars: int | None = None
    static_coverage: float | None = None
    render_required: bool | None = None
    render_loses_content: bool | None = None
    recommended_strategy: Strategy | None = None
    technologies: list[Row] = field(default_factory=list)
    frameworks: list[str] = field(default_factory=list)
    payload_sources: list[str] = field(default_factory=list)
    robots_found: bool | None = None
    crawl_delay: float | None = None
    robots_rules: list[str] = field(default_factory=list)
    sitemap_urls: int | None = None
    sitemap_attempts: list[Row] = field(default_factory=list)
    public_page_count: int | None = None
    sample_pages: list[str] = field(default_factory=list)
    metadata: Row = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def as_dict(self) -> Row:
        return asdict(self)

    def lines(self) -> list[tuple[str, str]]:
        """Each a label and its text."""
        if not self.reachable:
            return [("Not read", str(self.error))]
        stack = [" ".join(filter(None, (t["name"], t["version"]))) for t in self.technologies]
        delay = f", Crawl-delay {self.crawl_delay:g} s" if self.crawl_delay else ""
        robots = {True: f"found; rules for us: {len(self.robots_rules)}{delay}", False: "none"}
        share = self.static_coverage
        return [
            ("Strategy", _shown(self.recommended_strategy)),
            ("Needs rendering", _shown(self.render_required)),
            ("Rendering loses text", _shown(self.render_loses_content)),
            ("Characters, plain", _shown(self.static_chars)),
            ("Characters, rendered", _shown(self.rendered_chars)),
            ("In the plain fetch", _shown(None if share is None else f"{share:.0%}")),
            ("Built with", ", ".join(stack) or "nothing that we recognise"),
            ("Embedded data", ", ".join(self.payload_sources) or "none"),
            (
                "robots.txt",
                _shown(None if self.robots_found is None else robots[self.robots_found]),
            ),
            ("URLs in sitemaps", _shown(self.sitemap_urls)),
            ("Public pages known", _shown(self.public_page_count)),
            *(("Note", note) for note in self.notes),
        ]

    def report(self) -> str:
        lines = (f"  {label:<22}{text}" for label, text in self.lines())
        return "\n".join([self.root or self.url, *lines])


def _shown(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "not measured", True: "yes", False: "no"}[value]
    return f"{value:,}" if isinstance(value, int) else str(value)


def needs_rendering(file: CrawlFile) -> bool:
    root_id = file.meta.landing_id
    coverage = root_id and not file.config.renders and text_coverage(file, root_id)
    return bool(coverage and coverage.is_shell)


def is_found(robots: RobotsFile | None) -> bool | None:
    """A site that answers every path with a page has none."""
    if robots is None or robots.state not in ("found", "substitute", "missing"):
        return None
    is_page = robots.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return robots.state != "missing" and (not is_page or bool(robots.parsed.rules_of(OUR_AGENT)))


def rule_lines(robots: RobotsFile) -> list[str]:
    rules = robots.parsed.rules_of(OUR_AGENT)
    return [f"{'Allow' if allows else 'Disallow'}: {path}" for allows, path in rules]


def analyse(file: CrawlFile) -> SiteAnalysis:
    root_id = file.meta.landing_id
    result = SiteAnalysis(file.scalar("SELECT address FROM urls WHERE listed = 0") or "")
    result.root = file.scalar("SELECT address FROM urls WHERE id = ?", root_id)
    if result.root is None:
        result.error = "The analysis takes a site crawl that has read its start page."
        return result
    robots = SiteFiles(file).robots(origin_of(result.root))
    result.robots_found = is_found(robots)
    if robots:
        result.crawl_delay, result.robots_rules = robots.our_delay or None, rule_lines(robots)
    response = tables.load(file.db, Fetch, root_id)
    coverage = text_coverage(file, root_id)
    if response is None or response.status_code != 200 or coverage is None:
        unread = f"{result.root} gave no page that could be read."
        why = why_nothing_was_crawled(file) or unread
        result.error = why.removeprefix("Nothing could be crawled. ")
        return result
    result.reachable = True
    result.static_chars, result.rendered_chars, result.union_chars = map(
        _chars, (coverage.static, coverage.rendered, coverage.union)
    )
    result.static_coverage, result.recommended_strategy = coverage.share, coverage.strategy
    result.render_required = coverage.render_required
    result.render_loses_content = coverage.render_loses_content
    if coverage.gap:
        result.notes.append(f"The strategy rests on the plain fetch alone, as {coverage.gap}.")
    _add_stack(file, root_id, result)
    _add_pages(file, robots, result)
    for kind, names in _METADATA.items():
        fact = tables.load(file.db, kind, root_id)
        result.metadata |= {name: getattr(fact, name, None) for name in names.split()}
    return result


def _chars(counted: Counter[str] | None) -> int | None:
    return None if counted is None else sum(len(word) * times for word, times in counted.items())


def _add_stack(file: CrawlFile, root_id: int, result: SiteAnalysis) -> None:
    raw = file.scalar("SELECT raw_facts FROM renders WHERE url_id = ?", root_id)
    both: list[Any] = [
        raw and tables.unpacked(raw).get("stack"),
        tables.load(file.db, Stack, root_id),
    ]
    stacks = list(filter(None, both))
    found = sorted((t for stack in stacks for t in stack.technologies), key=lambda t: t.confidence)
    result.technologies = [t._asdict() for t in sorted({t.name: t for t in found}.values())]
    result.frameworks = [t["name"] for t in result.technologies if t["category"] == "framework"]
    result.payload_sources = list(stacks[0].payload_sources) if stacks else []
    if not stacks:
        result.notes.append("Technologies were not measured, as the page's facts were reused.")


def _add_pages(file: CrawlFile, robots: RobotsFile | None, result: SiteAnalysis) -> None:
    keys = ("url", "source", "status", "format", "entries", "problem")
    attempts = file.db.execute(
        "SELECT address, source, status_code, format, entries, iif(done, problem, 'not read')"
        f" FROM sitemaps ORDER BY id LIMIT {_ATTEMPTS}"
    )
    result.sitemap_attempts = [dict(zip(keys, row, strict=True)) for row in attempts]
    listed = "SELECT url_id FROM sitemap_entries WHERE hreflang IS NULL"
    count = file.scalar(f"SELECT count(DISTINCT url_id) FROM ({listed})")
    is_whole = file.meta.sitemaps_complete
    result.sitemap_urls = count if count or is_whole else None
    if not is_whole:
        result.notes.append("Not every sitemap was read, so they may list more.")
    result.public_page_count = 0
    sample: dict[str, str] = {}
    for (address,) in file.db.execute(
        "SELECT address FROM urls LEFT JOIN response ON url_id = id WHERE internal"
        " AND iif(url_id, status_code = 200 AND kind = 'html',"
        f" id IN ({listed} UNION ALL SELECT target_id FROM links WHERE kind = ?)) ORDER BY id",
        (HYPERLINK,),
    ):
        verdict = robots and robots.verdict(address, OUR_AGENT)
        if not looks_like_a_file(address) and (not verdict or verdict.allowed):
            result.public_page_count += 1
            if len(sample) < _SAMPLE:
                sample.setdefault(section_of(address), address)
    result.sample_pages = list(sample.values())
