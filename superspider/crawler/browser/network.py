"""Fetch what a page asks for as the crawl fetches anything: guarded, and with no stray login."""

import asyncio
import re
from collections import OrderedDict
from dataclasses import dataclass

from scrapy.crawler import Crawler

from superspider.crawler.browser.measurements import BEACON
from superspider.crawler.component import Component
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import NoResponse, Purpose, Skipped, Stopping, Visit, new_visit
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


@dataclass(frozen=True)
class Answer:
    load: Load
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""


def headers_for_the_browser(visit: Visit) -> tuple[tuple[str, str], ...]:
    assert visit.response
    kept = (header for header in visit.response.headers if header[0] not in _OF_THE_WIRE)
    return (*kept, *(("set-cookie", line) for line in visit.set_cookies))


class Network(Component):
    def __init__(self, crawler: Crawler, config: Config, frontier: Frontier) -> None:
        self._crawler = crawler
        self._config = config
        self._frontier = frontier
        self._login = has_login(config)
        self._cache: OrderedDict[object, asyncio.Task[Answer]] = OrderedDict()
        self._sizes: dict[object, int] = {}
        self._cached_bytes = 0

    async def answer(self, asked: Asked) -> Answer:
        """A static file is fetched once. Later pages wait as long for it as the first did."""
        if reason := self._why_not(asked):
            return _unanswered(asked, reason, withheld=True)
        if asked.method != "GET" or asked.type not in _STATIC:
            return await self._fetch(asked)
        key = (asked.address, asked.as_phone, asked.headers.get("Origin"))
        if key not in self._cache:
            self._cache[key] = asyncio.create_task(self._fetch(asked))
            self._cache[key].add_done_callback(lambda task: self._keep(key, task))
        self._cache.move_to_end(key)
        if not (task := self._cache[key]).done():
            return await asyncio.shield(task)
        await asyncio.sleep((task.result().load.ms or 0) / 1000)
        return task.result()

    def _keep(self, key: object, task: asyncio.Task[Answer]) -> None:
        answer = None if task.cancelled() or task.exception() else task.result()
        if answer is None or not (answer.load.withheld or (answer.load.status_code or 500) < 429):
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
        if (
            self._login
            and asked.type not in ("Script", "Stylesheet")
            and changes_state(asked.address)
        ):
            return Skip.UNSAFE.text
        if asked.type == "Image" and not config.crawl_images:
            return Skip.IMAGES_OFF.text
        is_excluded = any(matches(pattern, asked.address) for pattern in config.exclude)
        return Skip.EXCLUDED.text if is_excluded else None

    async def _fetch(self, asked: Asked) -> Answer:
        visit = new_visit(self._frontier, asked.address, Purpose.BROWSER)
        # A browser sends a cookie to every port of its host. A login's come from the crawl's jar.
        dropped = (*_NOT_FORWARDED, *["cookie"] * self._login)
        visit.extra_headers = {
            n.title(): v for n, v in asked.headers.items() if n.lower() not in dropped
        }
        visit.method, visit.body, visit.as_phone = asked.method, asked.body, asked.as_phone
        try:
            body = (await self._crawler.engine.download_async(visit.request())).body
        except Skipped as skipped:
            allowed = skipped.skip is not Skip.ROBOTS
            return _unanswered(asked, skipped.skip.text, withheld=True, googlebot_allowed=allowed)
        except Stopping:
            return _unanswered(asked, "the crawl stopped", withheld=True)
        except NoResponse:
            return _unanswered(asked, visit.response.status if visit.response else "no response")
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
        return Answer(load, headers_for_the_browser(visit), body)


def _unanswered(
    asked: Asked, problem: str, *, withheld: bool = False, googlebot_allowed: bool = True
) -> Answer:
    kind = asked.type.lower()
    return Answer(Load(asked.address, kind, None, None, None, problem, withheld, googlebot_allowed))
