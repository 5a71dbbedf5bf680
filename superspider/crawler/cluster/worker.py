"""Take jobs from Redis, do them with the crawler's own components, and send the results back."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from threading import Event, Thread
from time import monotonic
from typing import TYPE_CHECKING

from redis import RedisError
from scrapy import Request
from scrapy.crawler import Crawler

from superspider.crawler.browser.measurements import NOT_INSTALLED
from superspider.crawler.cluster import wire
from superspider.crawler.cluster.joining import PATIENCE, Membership
from superspider.crawler.cluster.protocol import SharedPace
from superspider.crawler.cluster.redis_state import BEAT
from superspider.crawler.component import Component
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import Item, NoResponse, Skipped, Stopping, Visit
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.parsing.pool import GAVE_UP, ParseFailed
from superspider.crawler.stopping import Stopper
from superspider.extract.response import Extracted, unparsed
from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import Config
from superspider.model.urls.address import host_of

if TYPE_CHECKING:
    from superspider.crawler.browser.pages import PageRenderer

_FETCHES = 32
Work = Callable[[Visit, Request], Awaitable[wire.Message]]


class Worker(Component):
    def __init__(
        self,
        crawler: Crawler,
        config: Config,
        stopper: Stopper,
        frontier: Frontier,
        shared_pace: SharedPace | None,
        parser: Parser,
    ) -> None:
        self._crawler = crawler
        self._config = config
        self._stopper = stopper
        self._frontier = frontier
        self._shared_pace = shared_pace
        self._parser = parser
        self.done = 0
        self._holding: set[int] = set()
        self._ended = Event()
        self._pages: PageRenderer | None = None

    async def run(self, member: Membership) -> None:
        self._member, self._state = member, member.state
        try:
            await self._open_browser()
            Thread(target=self._beat, daemon=True).start()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._take(tasks, "fetch", _FETCHES, self._fetch))
                if self._pages:
                    tabs = self._config.render_tabs
                    tasks.create_task(self._take(tasks, "render", tabs, self._render))
        finally:
            self._ended.set()
            self._parser.pool.close()
            if self._pages:
                await self._pages.renderer.close()

    async def _open_browser(self) -> None:
        """Without one, its pages would be judged otherwise than those of the other workers."""
        if not self._config.renders:
            return
        if not find_spec("scrapy_playwright"):
            self._member.refuse(NOT_INSTALLED)
        from superspider.crawler.browser.pages import PageRenderer
        from superspider.crawler.browser.renderer import NoBrowser

        self._pages = PageRenderer.from_crawler(self._crawler)
        try:
            await self._pages.renderer.start()
        except NoBrowser as absence:
            self._member.refuse(str(absence))

    def _beat(self) -> None:
        seen_at = monotonic()
        for beat in count(1):
            with suppress(RedisError):
                if plan := self._state.plan():
                    seen_at = monotonic()
                if plan and plan.get("ended"):
                    break
                word = {"beat": beat, "holding": list(self._holding.copy()), "refused": None}
                self._state.report(self._member.name, word)
            if monotonic() - seen_at > PATIENCE or self._ended.wait(BEAT):
                break
        self._ended.set()

    async def _take(self, tasks: asyncio.TaskGroup, kind: str, most: int, work: Work) -> None:
        free = asyncio.Semaphore(most)
        while not (self._ended.is_set() or self._stopper.stopping):
            job = None
            try:
                await asyncio.wait_for(free.acquire(), BEAT)
            except TimeoutError:
                continue
            try:
                job = await asyncio.to_thread(self._state.pop, kind)
            except RedisError:
                await asyncio.sleep(BEAT)
            if job:
                self._holding.add(job.meta["lease"])
                tasks.create_task(self._do(job, work)).add_done_callback(lambda _: free.release())
            else:
                free.release()
        self._stopper.stop()

    async def _do(self, job: Request, work: Work) -> None:
        """A job that is dropped here goes out again, as it is no longer held."""
        visit = job.meta["visit"] = wire.load_visit(job.meta["visit"])
        assert self._shared_pace
        self._shared_pace.intervals[visit.lane] = job.meta["interval"]
        if visit.internal:
            self._frontier.addresses.add_host(host_of(visit.address))
        with suppress(Stopping, RedisError):
            async with self._stopper.interruptible():
                result = await work(visit, job)
            await asyncio.to_thread(self._state.answer, {**result, "id": job.meta["lease"]})
            self.done += 1
        self._holding.discard(job.meta["lease"])

    async def _fetch(self, visit: Visit, request: Request) -> wire.Message:
        """Straight to the handler: the request has been through the middlewares already."""
        body, visit.response = b"", None
        handlers = self._crawler.engine.downloader.handlers
        try:
            body = (await handlers.download_request_async(request)).body
        except ValueError as error:
            return {"fault": str(error)}
        except Skipped as skipped:
            return {"skip": skipped.skip}
        except NoResponse:
            pass
        is_unchanged = visit.conditions and visit.response and visit.response.status_code == 304
        return {
            "skip": None,
            "response": wire.dump_response(visit.response),
            # With a login they are credentials, and stay in this worker's jar.
            "cookies": [] if has_login(self._config) else visit.set_cookies,
            "body": wire.pack(body),
            "extracted": None
            if is_unchanged
            else wire.dump_extracted(await self._read(visit, body)),
        }

    async def _render(self, visit: Visit, job: Request) -> wire.Message:
        assert self._pages
        visit.set_cookies, body = job.meta["set_cookies"], wire.unpack(job.meta["page"])
        item = Item(visit, body, extracted=await self._read(visit, body))
        if item.extracted is None:
            item.extracted = unparsed(self._parser.job(visit, body), GAVE_UP)
        else:
            await self._pages.render(item)
        return wire.dump_rendered(item)

    async def _read(self, visit: Visit, body: bytes) -> Extracted | None:
        """None leaves it to the crawl's own process."""
        parser = self._parser
        try:
            return await parser.extract(visit, parser.job(visit, body))
        except ParseFailed:
            return None
