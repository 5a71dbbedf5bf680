"""The state of one running crawl, which its Scrapy components share."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Self

from ada_url import URL
from aiohttp import ThreadedResolver
from scrapy.crawler import Crawler

from superspider.crawler.cluster.protocol import Workers
from superspider.crawler.download.private_addresses import PrivateAddressResolver
from superspider.crawler.download.throttle import Throttle
from superspider.crawler.frontier.queue import SITE_LANE
from superspider.crawler.frontier.survey import frontier_of
from superspider.crawler.incremental import PreviousCrawl
from superspider.crawler.items import Purpose, Skipped, Stopping, Visit
from superspider.crawler.page_writer import PageWriter
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.progress import Progress
from superspider.crawler.start.target import Run
from superspider.inputs.config.credentials import Credentials
from superspider.model.errors import Exit, SuperSpiderError
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import host_of, origin_of, target_of
from superspider.providers.runner import Providers
from superspider.results.export.summary import resume_command
from superspider.results.query.summary import Summary
from superspider.store.file import storage_errors

SITE_RATE = 10
OUTSIDE_RATE = 2
OUTSIDE_CONNECTIONS = 2
BROWSER_CONNECTIONS = 6


class Session:
    def __init__(self, run: Run, on_progress: Callable[[Progress], None]) -> None:
        self.file = run.file
        self.config = run.config
        self.frontier = frontier_of(run.file, run.config)
        self.results = PageWriter(run.file, self.frontier)
        self.credentials = Credentials(run.config, run.file.get("credential_origins"))
        earlier = run.file.get("earlier")
        self.earlier = (
            PreviousCrawl(Path(earlier), run.config) if earlier and Path(earlier).exists() else None
        )
        self._hosted = run.file.get("hosted")
        self.surveys = bool(run.file.get("survey"))
        self.stopping = False
        self.problem: str | None = None
        """Why the crawl had to stop, unless the user stopped it."""
        self.writable = True
        self.summary: Summary | None = None
        """Set once the crawl is analysed and its reports are written."""
        self.cluster_id = run.id
        self.workers: Workers | None = None
        self.take_turn: Callable[[Visit], Awaitable[None]] | None = None
        """Waits for the pace that this process shares with others."""
        self.in_flight = 0
        self.awaiting_render = 0
        self._pause = run.pause
        self.going = asyncio.Event()
        self.going.set()
        self._heeded_at = monotonic()
        self._on_progress = on_progress
        self._started = monotonic() - run.file.get("figures", {}).get("seconds", 0.0)
        self._samples = deque([(monotonic(), self.results.crawled)], maxlen=20)
        self._paces: dict[str, Throttle] = {}
        self._waits: set[asyncio.Timeout] = set()

    @cached_property
    def parser(self) -> Parser:
        return Parser(self.config, surveys=self.surveys)

    @cached_property
    def providers(self) -> Providers:
        return Providers(self.file, self.config, self.report_progress)

    @cached_property
    def guard(self) -> PrivateAddressResolver:
        def note(host: str, public: bool) -> None:
            with self.writing():
                self.file.db.execute("REPLACE INTO named_hosts VALUES (?, ?)", (host, public))

        rows = self.file.db.execute("SELECT * FROM named_hosts")
        named = {host: None if public is None else bool(public) for host, public in rows}
        proxy = self.config.proxy and URL(self.config.proxy).hostname
        return PrivateAddressResolver(ThreadedResolver(), named, note, self.config.resolve, proxy)

    def visit(self, address: str, purpose: Purpose) -> Visit:
        internal = self.frontier.addresses.is_internal(address)
        lane = self.frontier.queue.lane_of(address, internal)
        return Visit(
            address, internal, f"{lane} in a tab" if purpose is Purpose.BROWSER else lane, purpose
        )

    def dialled(self, visit: Visit) -> str:
        """The address to fetch. A folder stands in for its site, which is never contacted."""
        base = self.config.base_url
        if not (base and visit.internal):
            return visit.address
        if not visit.address.startswith(base) and visit.address != f"{origin_of(base)}/robots.txt":
            raise Skipped(Skip.NOT_IN_FOLDER)
        return f"http://127.0.0.1:{self._hosted['port']}{target_of(visit.address)}"

    def connections(self, internal: bool) -> int:
        return self.config.max_workers if internal else OUTSIDE_CONNECTIONS

    def pace(self, visit: Visit) -> Throttle:
        if visit.lane not in self._paces and visit.purpose is Purpose.BROWSER:
            # A page that is being rendered is in flight, so a pause lets it load.
            (always := asyncio.Event()).set()
            self._paces[visit.lane] = Throttle(BROWSER_CONNECTIONS, 0, always)
        elif visit.lane not in self._paces:
            rate: float = SITE_RATE if visit.internal else OUTSIDE_RATE
            if visit.internal and self.config.rate is not None:
                rate = self.config.rate
            elif self.guard.is_loopback(host_of(visit.address)) or (
                visit.internal and self._hosted
            ):
                rate = 0
            self._paces[visit.lane] = Throttle(self.connections(visit.internal), rate, self.going)
        return self._paces[visit.lane]

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """End the block with `Stopping` as soon as the crawl stops."""
        if self.stopping:
            raise Stopping
        wait = asyncio.timeout(None)
        self._waits.add(wait)
        try:
            async with wait:
                yield
        except TimeoutError:
            raise Stopping from None
        finally:
            self._waits.discard(wait)

    def stop(self, problem: str | None = None) -> None:
        if not self.stopping:
            self.stopping = True
            for wait in self._waits:
                wait.reschedule(0)
        self.problem = self.problem or problem

    def heed_pause(self) -> None:
        """Time spent paused is no part of the crawl's."""
        then, self._heeded_at = self._heeded_at, monotonic()
        if not self.going.is_set() and not self.in_flight:
            self._started += self._heeded_at - then
        self.going.clear() if self._pause.is_set() else self.going.set()

    def abandon(self, problem: str) -> None:
        """Stop, and keep the file as it was at the last commit."""
        self.writable = False
        self.stop(problem)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with storage_errors(self.file.path):
                yield
        except SuperSpiderError as error:
            self.abandon(str(error))

    def commit(self) -> None:
        """Only called between results, so a page and all that follows from it commit together."""
        if self.writable:
            with self.writing():
                self.frontier.save()
                self.file.set(figures=asdict(self._progress()))
                self.file.commit()

    def result(self) -> Summary:
        if self.summary:
            return self.summary
        raise SuperSpiderError(
            f"{self.problem or 'The crawl was cut short.'} What was stored is safe. "
            f"To go on: {resume_command(self.file.path.parent)}",
            Exit.FAILED if self.problem else Exit.INTERRUPTED,
        )

    def report_progress(self, activity: str | None = None) -> None:
        self._samples.append((monotonic(), self.results.crawled))
        self._on_progress(self._progress(activity))

    def _progress(self, activity: str | None = None) -> Progress:
        now, queue = monotonic(), self.frontier.queue
        then, crawled_then = self._samples[0]
        return Progress(
            crawled=self.results.crawled,
            queued=queue.waiting(queue.site) + queue.waiting(queue.outside),
            failed=self.results.failed,
            rate=(self.results.crawled - crawled_then) / max(now - then, 0.001),
            seconds=now - self._started,
            activity=activity or self._activity(now),
            notice=self.results.notice,
        )

    def _activity(self, now: float) -> str:
        pace = self._paces.get(SITE_LANE)
        if self.stopping:
            return "Stopping"
        if not self.going.is_set():
            return "Pausing" if self.in_flight else "Paused"
        if self.workers and self.workers.trouble:
            return self.workers.trouble
        if pace and pace.paused_until > now:
            return f"Waiting {pace.paused_until - now:.0f} s, as the server asked"
        doing = "Reading sitemaps" if self.frontier.sitemaps.current else "Crawling"
        return (
            f"{doing} (Crawl-delay {pace.crawl_delay:g} s)" if pace and pace.crawl_delay else doing
        )


def session_of(crawler: Crawler) -> Session:
    session: Session = getattr(crawler.spider, "session")  # noqa: B009
    return session


class Component:
    """The base of our Scrapy components: each is built from the session."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.session = session_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
