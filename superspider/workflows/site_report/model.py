"""The parts of a site report. None means not measured."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from superspider.results.query.rows import Row
from superspider.results.query.text_coverage import Strategy

Severity = Literal["high", "medium", "low", "info"]


@dataclass
class BotAccess:
    name: str
    operator: str
    purpose: str
    access: Literal["allowed", "partly", "blocked"]
    via: Literal["named", "wildcard", "none"]
    disallowed: list[str]


@dataclass
class Robots:
    found: bool | None = None
    status: int | None = None
    text: str | None = None
    group: str | None = None
    rules_for_us: list[str] = field(default_factory=list)
    crawl_delay_for_us: float | None = None
    allows_us_root: bool | None = None
    sitemaps_declared: list[str] = field(default_factory=list)
    bots: list[BotAccess] = field(default_factory=list)


@dataclass
class LlmsFile:
    found: bool | None = None
    status: int | None = None
    bytes: int | None = None
    sections: list[str] = field(default_factory=list)
    links: int | None = None
    links_checked: list[Row] = field(default_factory=list)


@dataclass
class Signal:
    name: str
    where: str
    detail: str | None = None


@dataclass
class PageReading:
    url: str
    section: str
    status: int | None = None
    problem: str | None = None
    """Why its text was not read, or not rendered."""
    title: str | None = None
    description: str | None = None
    strategy: Strategy | None = None
    static_words: int | None = None
    rendered_words: int | None = None
    union_words: int | None = None
    total_words: int | None = None
    static_coverage: float | None = None
    wall: str | None = None
    hidden_words: dict[str, int] | None = None
    hidden_links: int | None = None
    hidden_hosts: list[str] | None = None
    offscreen_links: int | None = None
    consent_words: int | None = None
    in_sitemap: bool | None = None
    noindex: bool | None = None
    structured_data: list[str] | None = None
    lacks: list[str] | None = None
    """Of title, description, lang and OpenGraph."""


@dataclass
class SubScore:
    key: str
    label: str
    weight: int
    score: float | None
    evidence: str
    page: str | None = None
    recommendation: str | None = None
    measured_weight: int = 0


@dataclass
class Score:
    total: int | None
    measured_weight: int
    subscores: list[SubScore]


@dataclass
class Finding:
    severity: Severity
    kind: str
    title: str
    detail: str
    page: str | None = None


@dataclass
class SiteReport:
    url: str
    root: str
    host: str
    generated_at: str
    reachable: bool
    refusal: str | None = None
    stack: list[Row] = field(default_factory=list)
    robots: Robots = field(default_factory=Robots)
    sitemap_found: bool | None = None
    sitemap_urls: int | None = None
    sitemap_attempts: list[Row] = field(default_factory=list)
    llms_txt: LlmsFile = field(default_factory=LlmsFile)
    llms_full_txt: LlmsFile = field(default_factory=LlmsFile)
    signals: dict[str, list[Signal]] = field(default_factory=dict)
    pages: list[PageReading] = field(default_factory=list)
    links_checked: list[Row] = field(default_factory=list)
    score: Score | None = None
    findings: list[Finding] = field(default_factory=list)
    suggested_robots_txt: str | None = None
    suggested_llms_txt: str | None = None
    suggested_security_txt: str | None = None
    measured: Row = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def as_dict(self) -> Row:
        return asdict(self)
