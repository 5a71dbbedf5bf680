"""Render pages in a few tabs, through scrapy-playwright."""

import asyncio
import json
import logging
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from playwright.async_api import Error as BrowserError
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from superspider.crawler.browser.launch import launch_options
from superspider.crawler.browser.measurements import NO_TIME
from superspider.crawler.browser.network import Answer, Network, headers_for_the_browser
from superspider.crawler.browser.page_load import Crashed, PageLoad, Redirected, RenderFailed
from superspider.crawler.browser.tab import Device, Tab, Visited
from superspider.crawler.component import Component
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import Visit, phone_agent
from superspider.inputs.config.browser_files import axe_source, saved_storage
from superspider.inputs.config.model import Config
from superspider.model.facts.browser import Console, Load
from superspider.store.file import CrawlFile

NO_BROWSER = "no browser was found. Install Chromium, or run: playwright install chromium"
_TRIES = 3
_UNNOTICED_WAIT = 0.02
_INDEXING_WORD = b"noindex"


class NoBrowser(Exception):
    pass


class Render(NamedTuple):
    visited: Visited
    console: Console
    loads: tuple[Load, ...]
    is_timed: bool
    """Its vitals hold no wait of ours."""
    is_in_doubt: bool
    """Some of its requests failed as they would if we were shut out."""
    may_set_noindex: bool
    """One of its scripts has that word."""


class Renderer(Component):
    def __init__(
        self, crawler: Crawler, file: CrawlFile, config: Config, frontier: Frontier
    ) -> None:
        self._config = config
        logging.getLogger("scrapy-playwright").setLevel(logging.CRITICAL)
        self._handler = ScrapyPlaywrightDownloadHandler(crawler)
        self._handler.process_request_headers = None
        self._handler.config.launch_options = launch_options(config)
        self._handler.config.max_pages_per_context = 2
        self._handler.config.target_closed_max_retries = 0
        self._network = Network.from_crawler(crawler)
        self._axe = axe_source() if config.accessibility else None
        storage = saved_storage(config.storage_state).items()
        self._saved = {o: items for o, items in storage if frontier.addresses.is_internal(f"{o}/")}
        self._idle: dict[Device, list[Tab]] = defaultdict(list)
        self._starting = asyncio.Lock()
        self._surveys = bool(file.meta.survey)
        self._problem: str | None = None
        self.desktop = Device("desktop", 1920, 1080, config.user_agent)
        self.phone = Device("mobile", 375, 812, phone_agent(config.user_agent))

    async def render(self, visit: Visit, body: bytes, device: Device) -> Render:
        """The browser is given the bytes that were fetched, so that only scripts make a difference.

        Raises NoBrowser, RenderFailed or Redirected.
        """
        for _ in range(_TRIES - 1):
            with suppress(Crashed):
                return await self._render(visit, body, device)
        return await self._render(visit, body, device)

    async def _render(self, visit: Visit, body: bytes, device: Device) -> Render:
        load = Load(visit.address, "document", 200, None, None, None, False, True)
        new_load = partial(
            PageLoad,
            self._network,
            visit.address,
            Answer(load, headers_for_the_browser(visit), body),
            as_phone=device.is_phone,
            is_surveyed=self._surveys,
        )
        visited = await self._in_a_tab(page_load := new_load(), device)
        if len(visited.seen["html"]) > self._config.max_page_bytes:
            raise RenderFailed("its DOM is over --max-page-bytes")
        is_timed = page_load.waiting.seconds < _UNNOTICED_WAIT
        if not (is_timed or device.is_phone or NO_TIME in (a.problem for a in page_load.loads)):
            # Our pace held it up. So it is timed on a second load, from the answers of the first.
            with suppress(RenderFailed, Redirected):
                again = await self._in_a_tab(replay := new_load(replays=page_load), device)
                visited.seen["vitals"] = again.seen["vitals"]
                is_timed = replay.waiting.seconds < _UNNOTICED_WAIT
        if masks := self._network.masks:
            visited.seen = json.loads(masks.hide_text(json.dumps(visited.seen)))
        return Render(
            visited,
            page_load.console(),
            tuple(sorted(set(page_load.loads), key=lambda load: load[:2])),
            is_timed,
            page_load.is_in_doubt,
            any(
                _INDEXING_WORD in answer.body
                for answer in page_load.answers.values()
                if answer.load.type == "script"
            ),
        )

    async def _in_a_tab(self, page_load: PageLoad, device: Device) -> Visited:
        await self.start()
        idle, config = self._idle[device], self._config
        tab = idle.pop() if idle else Tab(self._handler, device, config, self._axe, self._saved)
        try:
            visited = await tab.visit(page_load)
        except BaseException as error:
            lost = [tab]
            if isinstance(error, Crashed):  # The idle tabs may have died with it.
                lost += [other for tabs in self._idle.values() for other in tabs]
                for tabs in self._idle.values():
                    tabs.clear()
            await asyncio.shield(asyncio.gather(*(each.close() for each in lost)))
            raise
        if tab.is_worn:
            await tab.close()
        else:
            idle.append(tab)
        return visited

    async def close(self) -> None:
        await self._handler.close()

    async def start(self) -> None:
        """Also after the browser has died."""
        async with self._starting:
            if self._problem is None and not hasattr(self._handler, "browser"):
                self._idle.clear()
                try:
                    if not hasattr(self._handler, "browser_provider"):  # Made after the start.
                        await self._handler._launch()
                    await self._handler._maybe_launch_browser()
                except BrowserError as error:
                    cause = error.message.partition("\n")[0]
                    is_absent = "exist" in cause
                    self._problem = (
                        NO_BROWSER if is_absent else f"Chromium did not start: {cause[:200]}"
                    )
        if self._problem:
            raise NoBrowser(self._problem)
