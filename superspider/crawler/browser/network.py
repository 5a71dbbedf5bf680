"""Fetch what a page asks for as the crawl fetches anything: guarded, and with no stray login."""

import asyncio
import re
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, replace

from scrapy.crawler import Crawler

from superspider.crawler.browser.measurements import BEACON
from superspider.crawler.browser.posts import only_reads
from superspider.crawler.browser.waiting import Waiting
from superspider.crawler.cluster.protocol import SharedPace
from superspider.crawler.component import Component
from superspider.crawler.download.masks import Masks
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import NoResponse, Purpose, Skipped, Stopping, Visit, new_visit
from superspider.crawler.witness.look import Kind, look_of
from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import MB, Config
from superspider.inputs.config.patterns import matches
from superspider.model.facts.browser import Load
from superspider.model.facts.skip import Skip
from superspider.model.urls.actions import changes_state

_BEACONS = re.compile(
    r"^https?://(?:[^/]+\.)?(?:google-analytics\.com|analytics\.google\.com|doubleclick\.net"
    r"|googleadservices\.com|facebook\.com(?=/tr)|bat\.bing\.com|clarity\.ms|hotjar\.(?:com|io)"
    r"|api\.segment\.io|mixpanel\.com|amplitude\.com|plausible\.io|px\.ads\.linkedin\.com"
    r"|analytics\.tiktok\.com|mc\.yandex\.\w+|omtrdc\.net|2o7\.net|nr-data\.net|heapanalytics\.com"
    r"|cloudflareinsights\.com|posthog\.com|usefathom\.com|scorecardresearch\.com|stats\.wp\.com"
    r"|pixel\.wp\.com|ct\.pinterest\.com|monorail-edge\.shopifysvc\.com)/"
    # Those that a site serves under its own name.
    r"|/(?:[gjr]/collect|(?:matomo|piwik)\.php|b/ss/|cdn-cgi/rum|_vercel/insights/(?:view|event)"
    r"|api/event$|pagead/|ccm/collect)"
)
_STATIC = ("Script", "Stylesheet", "Image", "Font")
_NOT_FORWARDED = ("accept-encoding", "user-agent", "host", "content-length", "connection")
_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")
_CACHED_BYTES = 64 * MB
_CACHED_ANSWERS = 5000


@dataclass(frozen=True)
class Asked:
    address: str
    type: str
    """As the DevTools protocol names it."""
    method: str
    headers: dict[str, str]
    body: bytes | None
    as_phone: bool
    waiting: Waiting
    """That of the page which asks."""


@dataclass(frozen=True)
class Answer:
    load: Load
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""
    is_in_doubt: bool = False
    """It is of a kind that we would also get if we were shut out."""


def headers_for_the_browser(visit: Visit) -> tuple[tuple[str, str], ...]:
    assert visit.response
    kept = (header for header in visit.response.headers if header[0] not in _OF_THE_WIRE)
    return (*kept, *(("set-cookie", line) for line in visit.set_cookies))


class Network(Component):
    def __init__(
        self,
        crawler: Crawler,
        config: Config,
        throttles: Throttles,
        shared_pace: SharedPace | None,
        frontier: Frontier,
        masks: Masks,
    ) -> None:
        self.masks = masks
        self._throttles, self._shared_pace = throttles, shared_pace
        self._crawler = crawler
        self._config = config
        self._frontier = frontier
        self._login = has_login(config)
        self._cache: OrderedDict[object, asyncio.Task[Answer]] = OrderedDict()
        self._queued: dict[object, asyncio.Task[None]] = {}
        self._sizes: dict[object, int] = {}
        self._cached_bytes = 0

    async def answer(self, asked: Asked) -> Answer:
        """A static file is fetched once. Later pages wait as long for it as the first did."""
        if reason := self._why_not(asked):
            return _unanswered(asked, reason, withheld=True)
        if asked.method != "GET" or asked.type not in _STATIC:
            with asked.waiting.counted():
                await self._take_turn(asked)
            return await self._fetch(asked)
        key = (asked.address, asked.as_phone, asked.headers.get("Origin"))
        if key not in self._cache:
            self._queued[key] = asyncio.create_task(self._take_turn(asked))
            self._cache[key] = asyncio.create_task(self._fetch_static(key, asked))
            self._cache[key].add_done_callback(lambda task: self._keep(key, task))
        self._cache.move_to_end(key)
        if not (task := self._cache[key]).done():
            if turn := self._queued.get(key):
                with asked.waiting.counted():
                    await asyncio.shield(turn)
            return await asyncio.shield(task)
        await asyncio.sleep((task.result().load.ms or 0) / 1000)
        return task.result()

    async def _take_turn(self, asked: Asked) -> None:
        """The site gets one pace, whether a request is for a page or comes from one."""
        visit = new_visit(self._frontier, asked.address, Purpose.URL)
        if visit.internal:
            with suppress(Stopping):
                await self._throttles.of(visit).take_turn()
            if self._shared_pace:
                await self._shared_pace.take_turn(visit)

    async def _fetch_static(self, key: object, asked: Asked) -> Answer:
        if turn := self._queued.get(key):
            await turn
        self._queued.pop(key, None)
        return await self._fetch(asked)

    def _keep(self, key: object, task: asyncio.Task[Answer]) -> None:
        answer = None if task.cancelled() or task.exception() else task.result()
        is_lasting = answer and (answer.load.withheld or (answer.load.status_code or 500) < 429)
        if answer is None or answer.is_in_doubt or not is_lasting:
            self._cache.pop(key, None)
        elif key in self._cache:
            self._sizes[key] = len(answer.body)
            self._cached_bytes += len(answer.body)
        while self._cached_bytes > _CACHED_BYTES or len(self._cache) > _CACHED_ANSWERS:
            self._cached_bytes -= self._sizes.pop(self._cache.popitem(last=False)[0], 0)

    def _why_not(self, asked: Asked) -> str | None:
        config = self._config
        if asked.type in ("Ping", "CSPViolationReport") or (
            asked.type != "Script" and _BEACONS.search(asked.address)
        ):
            return BEACON
        if asked.type in ("Media", "EventSource", "Prefetch"):
            return "streams, media and prefetches are not loaded"
        is_data = asked.type in ("XHR", "Fetch", "Preflight")
        if asked.method not in ("GET", "HEAD", "OPTIONS") and not (
            is_data and asked.method == "POST"
        ):
            return "it would change something on the server"
        if any(matches(pattern, asked.address) for pattern in config.exclude):
            return Skip.EXCLUDED.text
        if self._login and asked.method == "POST":
            if any(matches(pattern, asked.address) for pattern in config.allow_post):
                return None
            if not only_reads(asked.body):
                return "with a login a POST might change something (see --allow-post)"
        if (
            self._login
            and asked.type not in ("Script", "Stylesheet")
            and changes_state(asked.address)
        ):
            return Skip.UNSAFE.text
        if asked.type == "Image" and not config.crawl_images:
            return Skip.IMAGES_OFF.text
        return None

    async def _fetch(self, asked: Asked) -> Answer:
        visit = new_visit(self._frontier, asked.address, Purpose.BROWSER)
        # A browser sends a cookie to every port of its host. A login's come from the crawl's jar.
        dropped = (*_NOT_FORWARDED, *["cookie"] * self._login)
        headers = {n.title(): v for n, v in asked.headers.items() if n.lower() not in dropped}
        visit.as_phone = asked.as_phone
        request = visit.request(method=asked.method, headers=headers, body=asked.body)
        try:
            body = (await self._crawler.engine.download_async(request)).body
        except Skipped as skipped:
            allowed = skipped.skip is not Skip.ROBOTS
            return _unanswered(asked, skipped.skip.text, withheld=True, googlebot_allowed=allowed)
        except Stopping:
            return _unanswered(asked, "the crawl stopped", withheld=True)
        except NoResponse:
            silence = _unanswered(asked, visit.response.status if visit.response else "no response")
            return replace(silence, is_in_doubt=True)
        response = visit.response
        assert response
        if response.cut and not 300 <= (response.status_code or 0) < 400:
            return _unanswered(asked, response.cut.value, withheld=response.cut.name == "TOO_LARGE")
        load = Load(
            asked.address,
            asked.type.lower(),
            response.status_code,
            response.transfer_bytes,
            response.response_ms,
            problem=None,
            withheld=False,
            googlebot_allowed=visit.access is None or visit.access.googlebot_allowed,
        )
        look = look_of(asked.address, response, body)
        is_odd = look.kind in (Kind.REFUSED, Kind.FAILED) or look.leads_to_login
        is_odd |= look.kind is Kind.PAGE and asked.type != "Document"
        return Answer(load, headers_for_the_browser(visit), body, visit.internal and is_odd)


def _unanswered(
    asked: Asked, problem: str, *, withheld: bool = False, googlebot_allowed: bool = True
) -> Answer:
    kind = asked.type.lower()
    return Answer(Load(asked.address, kind, None, None, None, problem, withheld, googlebot_allowed))
