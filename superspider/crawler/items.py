"""What travels with a request, and what travels through the pipelines."""

from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from typing import Any

from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest

from superspider.audit.page_runner import Judgement
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.frontier.probes import Probe
from superspider.crawler.frontier.queue import Revisit, Ticket
from superspider.crawler.frontier.sitemaps import SitemapFile
from superspider.crawler.incremental import Artifact, Stored
from superspider.extract.response import Extracted
from superspider.extract.sitemap import Sitemap
from superspider.model.facts.crawl import Fetch, RobotsAccess
from superspider.model.facts.skip import Skip
from superspider.model.robots.bots import USER_AGENTS


class Purpose(Enum):
    URL = auto()
    SITEMAP = auto()
    ROBOTS = auto()
    PROBE = auto()
    BROWSER = auto()
    """What a page asks for while it is rendered."""
    WITNESS = auto()
    """A page that worked, asked for again to see whether we are shut out."""
    LEASED = auto()
    """A URL on a worker. Its request has been through its crawl's middlewares."""
    OWN = auto()
    """A request that the user's own component made, such as for a token. It is not audited."""


UNPACED = (Purpose.BROWSER, Purpose.OWN)
"""Another request waits for these, so they must not queue behind it."""


def phone_agent(user_agent: str) -> str:
    if user_agent == USER_AGENTS["googlebot"]:
        return USER_AGENTS["googlebot-smartphone"]
    if " Mobile" in user_agent:
        return user_agent
    phone = "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 (KHTML, like Gecko) Mobile"
    return f"{phone} Safari/537.36 {user_agent}"


@dataclass(eq=False)
class Visit:
    """One address on its way through the downloader, retries included."""

    address: str
    internal: bool
    lane: str
    purpose: Purpose
    ticket: Ticket | SitemapFile | Probe | None = None
    access: RobotsAccess | None = None
    response: Fetch | None = None
    earlier: list[Fetch] = field(default_factory=list)
    not_before: float = 0.0
    started_at: float = 0.0
    """When its latest attempt was sent."""
    first_started_at: float = inf
    is_flying: bool = False
    outages: int = 0
    """How often the server went down just as it was asked for this."""
    reserved_bytes: int = 0
    """Its share of the room for large bodies."""
    waiting_bytes: int = 0
    """Those of its body, while that is in the pipelines."""
    cookies: str | None = field(default=None, repr=False)
    """Those set so far in its redirect chain, as JSON."""
    set_cookies: list[str] = field(default_factory=list, repr=False)
    stored: Stored | None = field(default=None, repr=False)
    """What the earlier crawl has of it, in an incremental one."""
    may_ask: bool = True
    """Whether the request may be conditional."""
    conditions: tuple[str, ...] = ()
    """The names of the headers that made it so."""
    unchanged: bool = False
    """A 304 stands in for the body."""
    is_start: bool = False
    extracted: Extracted | None = field(default=None, repr=False)
    """By the worker that fetched it."""
    as_phone: bool = False
    redirected_from: tuple[str, ...] = ()
    """The hops of its redirect chain so far, the first one first."""
    delivered: object = field(default=None, repr=False)
    """What the handler last answered, to tell whether a middleware has changed that."""

    @property
    def wanted(self) -> bool:
        """Its content matters, not only its status."""
        return (
            self.internal
            or isinstance(self.ticket, Probe)
            or (isinstance(self.ticket, Ticket) and self.ticket.wanted)
        )

    @property
    def anonymous(self) -> bool:
        return isinstance(self.ticket, Probe) and self.ticket.name == "anonymous"

    @property
    def is_a_row(self) -> bool:
        return self.purpose is Purpose.URL

    @property
    def expects_no_page(self) -> bool:
        if isinstance(self.ticket, Probe):
            return self.ticket.name in ("unknown_url", "llms_txt", "favicon")
        return self.purpose in (Purpose.SITEMAP, Purpose.ROBOTS)

    @property
    def is_last_try(self) -> bool:
        return isinstance(self.ticket, Ticket) and self.ticket.revisit == Revisit.LAST_TRY

    def start_over(self) -> None:
        """Forget the attempts so far, which said nothing about the URL."""
        self.earlier, self.response, self.extracted = [], None, None
        self.not_before, self.first_started_at, self.unchanged = 0.0, inf, False
        if isinstance(self.ticket, Ticket | Probe):
            self.cookies = self.ticket.cookies

    def dropped(self) -> "Visit":
        """One of which nothing is stored."""
        return Visit(self.address, self.internal, self.lane, self.purpose)

    def request(self, **options: Any) -> Request:
        meta = {
            "visit": self,
            "internal": self.internal,
            "verbatim_url": True,
            "download_slot": self.lane,
        }
        return Request(self.address, meta=meta, dont_filter=True, **options)


def new_visit(frontier: Frontier, address: str, purpose: Purpose) -> Visit:
    internal = frontier.addresses.is_internal(address)
    lane = frontier.queue.lane_of(address, internal)
    return Visit(address, internal, f"{lane} aside" if purpose in UNPACED else lane, purpose)


def visit_of(request: Request) -> Visit:
    visit: Visit = request.meta["visit"]
    return visit


@dataclass(eq=False)
class Item:
    """A finished visit. Each of our pipelines adds its part, and the last turns it into a row."""

    visit: Visit
    body: bytes = field(default=b"", repr=False)
    skip: Skip | None = None
    extracted: Extracted | None = None
    raw: Extracted | None = None
    """Before scripts, if `extracted` is of the rendered page."""
    rendered_html: bytes = field(default=b"", repr=False)
    screenshots: dict[str, bytes] = field(default_factory=dict, repr=False)
    may_set_noindex: bool = False
    """A script that it loaded has that word."""
    artifact: Artifact | None = None
    sitemap: Sitemap | None = None
    judgement: Judgement | None = None
    copy_of: str | None = None
    """An earlier page with the same or nearly the same text."""
    is_stored: bool = False


class Skipped(IgnoreRequest):
    def __init__(self, skip: Skip) -> None:
        super().__init__(skip.text)
        self.skip = skip


class NoResponse(IgnoreRequest):
    """The visit's `response` holds the cause."""

    def __init__(self, *, attempted: bool = True) -> None:
        super().__init__()
        self.attempted = attempted


class Stopping(IgnoreRequest):
    """The crawl is stopping. The URL stays in the queue."""


class NotARow(DropItem):
    """A sitemap, a probe or a skipped URL. It is stored, and the user's pipelines do not get it."""
