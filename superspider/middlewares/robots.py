"""Read each host's robots.txt before anything else, and obey it."""

import asyncio
from dataclasses import replace

import scrapy.http
from scrapy import Request
from scrapy.crawler import Crawler

from superspider.crawler.component import Component
from superspider.crawler.download.responses import scrapy_response
from superspider.crawler.download.throttle import MAX_OUTSIDE_WAIT, Throttles
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.frontier.queue import SITE_LANE
from superspider.crawler.items import NoResponse, Purpose, Skipped, Visit, new_visit, visit_of
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.crawler.storage import Storage
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import REDIRECT_CODES, Cut, Failure, Fetch
from superspider.model.facts.skip import Skip
from superspider.model.robots.file import MAX_REDIRECTS, RobotsFile, RobotsState, state_for
from superspider.model.urls.address import host_of, origin_of, resolve
from superspider.store.file import CrawlFile
from superspider.store.robots_files import access

_NO_CONNECTION = (Failure.DNS, Failure.CONNECTION, Failure.TLS)


class RobotsMiddleware(Component):
    def __init__(
        self,
        crawler: Crawler,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        storage: Storage,
        throttles: Throttles,
        frontier: Frontier,
        stats: Stats,
    ) -> None:
        self._stats = stats
        self._crawler = crawler
        self._config = config
        self._stopper = stopper
        self._storage = storage
        self._throttles = throttles
        self._frontier = frontier
        self._files = frontier.site_files
        self._substitute = file.meta.robots_substitute
        self._ask_again = self._files.failed_origins()  # The outage may be why the last run ended.
        self._reading: dict[str, asyncio.Task[RobotsFile]] = {}

    async def process_request(self, request: Request) -> scrapy.http.Response | None:
        visit = visit_of(request)
        if not visit.internal and self._config.no_external and not self._asks_former_host(visit):
            raise Skipped(Skip.EXTERNAL)
        if visit.purpose in (Purpose.ROBOTS, Purpose.WITNESS, Purpose.OWN):
            return None
        origin = origin_of(visit.address)
        stored = None if origin in self._ask_again else self._files.robots(origin)
        robots = stored or await self._read_once(origin, visit.internal)
        visit.access = access(robots, visit.address)
        if robots.state is RobotsState.HOST_DOWN and not visit.earlier:
            # What stopped the request for robots.txt would stop this one too.
            visit.response = self._files.recall(f"{origin}/robots.txt")
            if visit.response and visit.response.status_code is None:
                raise NoResponse(attempted=False)
        if not visit.internal or self._config.obeys_robots:
            self._obey(robots, visit)
        self._heed_long_waits(visit)
        known = self._files.recall(visit.address) if visit.purpose is Purpose.URL else None
        if known is None or known.status_code is None:
            return None
        visit.response = known
        self._stats.count("responses/already_known")
        return scrapy_response(request, visit, b"", flags=["known"])

    def _asks_former_host(self, visit: Visit) -> bool:
        is_asking = visit.purpose in (Purpose.PROBE, Purpose.ROBOTS)
        return is_asking and host_of(visit.address) in self._frontier.probes.former_hosts

    def _obey(self, robots: RobotsFile, visit: Visit) -> None:
        if robots.state is RobotsState.UNREACHABLE:
            raise Skipped(Skip.ROBOTS_UNREACHABLE)
        if visit.access and not visit.access.allowed_for_us:
            self._stats.count_as_scrapy("robotstxt/forbidden")
            raise Skipped(Skip.ROBOTS_US if visit.access.googlebot_allowed else Skip.ROBOTS)
        if visit.purpose is Purpose.BROWSER:
            return
        delay = robots.our_delay
        if delay > MAX_OUTSIDE_WAIT and not visit.internal:
            raise Skipped(Skip.ASKED_TO_WAIT)
        throttle = self._throttles.of(visit)
        throttle.crawl_delay = max(throttle.crawl_delay, delay)

    def _heed_long_waits(self, visit: Visit) -> None:
        if self._throttles.of(visit).closed:
            if visit.lane != SITE_LANE:
                raise Skipped(Skip.ASKED_TO_WAIT)
            self._stopper.stop("The server keeps asking for a long pause, with Retry-After.")

    async def _read_once(self, origin: str, internal: bool) -> RobotsFile:
        if origin not in self._reading:
            task = self._reading[origin] = asyncio.create_task(self._read(origin, internal))
            task.add_done_callback(lambda _: self._reading.pop(origin))
        return await self._reading[origin]

    async def _read(self, origin: str, internal: bool) -> RobotsFile:
        if internal and self._substitute is not None:
            robots = RobotsFile(
                origin, RobotsState.SUBSTITUTE, body=self._substitute.encode("latin-1")
            )
        else:
            self._stats.count_as_scrapy("robotstxt/request_count")
            robots = await self._fetch(origin)
            if robots.status_code:
                self._stats.count_as_scrapy("robotstxt/response_count")
                self._stats.count_as_scrapy(f"robotstxt/response_status_count/{robots.status_code}")
        with self._storage.writing():
            self._files.save_robots(robots)
        self._ask_again.discard(origin)
        return robots

    async def _fetch(self, origin: str) -> RobotsFile:
        address, cookies = f"{origin}/robots.txt", None
        for hop in range(MAX_REDIRECTS + 1):
            visit = new_visit(self._frontier, address, Purpose.ROBOTS)
            visit.cookies = cookies
            try:
                body = (await self._crawler.engine.download_async(visit.request())).body
            except NoResponse:
                body = b""
            except Skipped as skipped:
                if not hop:
                    raise
                problem = f"it redirects to {address}, but {skipped.skip.text}"
                return RobotsFile(origin, RobotsState.NOT_READ, problem=problem)
            response = visit.response
            assert response is not None
            with self._storage.writing():
                self._files.remember(address, response)
            location = (
                response.header("location") if response.status_code in REDIRECT_CODES else None
            )
            if not (target := location and resolve(address, location)):
                return _robots_file(origin, response, body, redirected=hop > 0)
            address, cookies = target, visit.cookies
        return RobotsFile(origin, RobotsState.MISSING, problem=f"over {MAX_REDIRECTS} redirects")


def _robots_file(origin: str, response: Fetch, body: bytes, *, redirected: bool) -> RobotsFile:
    if response.status_code is None:
        down = response.failure in _NO_CONNECTION and not redirected
        state = RobotsState.HOST_DOWN if down else RobotsState.UNREACHABLE
        return RobotsFile(origin, state, problem=response.status)
    robots = RobotsFile(origin, state_for(response.status_code), response.status_code)
    if robots.state is not RobotsState.FOUND:
        return robots
    if response.cut not in (None, Cut.TOO_LARGE):
        return replace(robots, state=RobotsState.UNREACHABLE, problem=response.cut)
    return replace(robots, body=body)
