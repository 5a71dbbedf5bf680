"""Hand Scrapy the crawl file's queue, so that no slow host holds up another."""

from collections import Counter, deque
from time import monotonic
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from superspider.crawler.backlog import Backlog
from superspider.crawler.cluster.protocol import Workers
from superspider.crawler.component import Component
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.frontier.queue import Ticket
from superspider.crawler.frontier.sitemaps import SitemapFile
from superspider.crawler.items import Purpose, Visit, new_visit
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.crawler.witness.witnesses import Witnesses
from superspider.inputs.config.model import Config

_IN_FLIGHT = 128
"""Over all hosts, for the site's URLs and again for external ones."""
_SOONEST_LATE = 3.0


class Scheduler(Component, BaseScheduler):
    def __init__(
        self,
        crawler: Crawler,
        config: Config,
        stopper: Stopper,
        backlog: Backlog,
        throttles: Throttles,
        frontier: Frontier,
        witnesses: Witnesses,
        workers: Workers | None,
        stats: Stats,
    ) -> None:
        self._stats = stats
        self._crawler = crawler
        self._config = config
        self._stopper = stopper
        self._backlog = backlog
        self._throttles = throttles
        self._frontier = frontier
        self._witnesses = witnesses
        self._workers = workers
        self._retries: deque[Request] = deque()
        self._ready: dict[bool, dict[str, None]] = {True: {}, False: {}}
        self._by_lane: Counter[str] = Counter()
        self._by_side: Counter[bool] = Counter()
        self._sitemap: SitemapFile | None = None
        self._under_way: dict[Visit, Ticket] = {}
        frontier.queue.on_work = self._wake
        witnesses.on_room = lambda lane: self._wake(lane, True)
        frontier.queue.announce()

    def has_pending_requests(self) -> bool:
        if self._stopper.stopping:
            return False
        unread = self._frontier.sitemaps.current not in (None, self._sitemap)
        return bool(
            self._retries or unread or any(self._ready.values()) or self._frontier.probes.waiting()
        )

    def enqueue_request(self, request: Request) -> bool:
        """Retries come this way, and the user's own requests. URLs come through the crawl file."""
        self._retries.append(request)
        self._stats.count_as_scrapy("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        if self._stopper.stopping or self._backlog.is_full:
            return None
        if self._retries:
            self._stats.count_as_scrapy("scheduler/dequeued")
            return self._retries.popleft()
        visit = (
            self._next_sitemap()
            or self._next_url(True)
            or self._next_url(False)
            or self._next_probe()
        )
        if visit is None:
            return None
        self._stats.count_as_scrapy("scheduler/enqueued")
        self._stats.count_as_scrapy("scheduler/dequeued")
        spider: Any = self._crawler.spider
        return visit.request(callback=spider.parse, errback=spider.failed)

    def release(self, visit: Visit) -> None:
        """The visit has left the downloader."""
        if isinstance(visit.ticket, Ticket):
            self._under_way.pop(visit, None)
            self._by_lane[visit.lane] -= 1
            if not self._by_lane[visit.lane]:
                del self._by_lane[visit.lane]
            self._by_side[visit.internal] -= 1
            self._wake(visit.lane, visit.internal)

    def pass_over_slow_urls(self) -> None:
        """Not while the whole site is in doubt: an outage must not change the crawl's order."""
        due = monotonic() - max(self._config.timeout / 3, _SOONEST_LATE)
        for visit, ticket in list(self._under_way.items()):
            if (
                visit.is_flying
                and visit.started_at < due
                and self._throttles.of(visit).open.is_set()
            ):
                del self._under_way[visit]
                self._frontier.go_on_without(ticket)
                self.nudge()

    def nudge(self) -> None:
        """With nothing arriving, the engine would look for new work only in five seconds."""
        if request := self.next_request():
            self._crawler.engine.crawl(request)

    def _wake(self, lane: str, internal: bool) -> None:
        self._ready[internal][lane] = None

    def _next_sitemap(self) -> Visit | None:
        current = self._frontier.sitemaps.current
        if current is None or current == self._sitemap:
            return None
        self._sitemap = current
        visit = new_visit(self._frontier, current.address, Purpose.SITEMAP)
        visit.ticket = current
        return visit

    def _next_probe(self) -> Visit | None:
        probe = self._frontier.probes.lease(self._throttles.connections(True))
        if probe is None:
            return None
        visit = new_visit(self._frontier, probe.at, Purpose.PROBE)
        visit.ticket, visit.cookies, visit.as_phone = probe, probe.cookies, probe.name == "mobile"
        return visit

    def _next_url(self, internal: bool) -> Visit | None:
        machines = max(self._workers.count, 1) if self._workers else 1
        if internal and self._backlog.awaiting_render >= 2 * self._config.render_tabs * machines:
            return None
        ready = self._ready[internal]
        # Twice the connections, so that one never idles while its next request is prepared.
        most = 2 * self._throttles.connections(internal)
        while ready and self._by_side[internal] < max(2 * most, _IN_FLIGHT):
            lane = next(iter(ready))
            del ready[lane]
            if self._by_lane[lane] < most + self._witnesses.held_in(lane) and (
                ticket := self._frontier.queue.lease(lane, internal)
            ):
                self._by_lane[lane] += 1
                self._by_side[internal] += 1
                ready[lane] = None
                visit = Visit(ticket.address, internal, lane, Purpose.URL, ticket)
                visit.cookies, visit.is_start = ticket.cookies, self._frontier.is_start(ticket)
                if internal:
                    self._under_way[visit] = ticket
                return visit
        return None
