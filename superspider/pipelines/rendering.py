"""Decide which pages are rendered, and have that done here or by a worker."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from superspider.crawler.backlog import Backlog
from superspider.crawler.browser.measurements import (
    NOT_INSTALLED,
    lack_rendering,
)
from superspider.crawler.browser.templates import (
    UNCHANGED,
    Templates,
    changed_a_directive,
    has_inline_directive,
    template_of,
)
from superspider.crawler.cluster.protocol import Workers
from superspider.crawler.frontier.queue import Ticket
from superspider.crawler.items import Item, Purpose, Stopping
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.crawler.storage import Storage
from superspider.extract.response import Extracted
from superspider.inputs.config.model import Config
from superspider.model.facts.browser import Rendering
from superspider.model.facts.crawl import Redirect
from superspider.model.facts.page import Content
from superspider.pipelines.stage import Stage
from superspider.store.file import CrawlFile

if TYPE_CHECKING:
    from superspider.crawler.browser.pages import PageRenderer


class RenderingPipeline(Stage):
    def __init__(
        self,
        crawler: Crawler,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        backlog: Backlog,
        storage: Storage,
        workers: Workers | None,
        stats: Stats,
    ) -> None:
        self._stats = stats
        self._config = config
        self._stopper = stopper
        self._backlog = backlog
        self._storage = storage
        if not config.renders:
            raise NotConfigured
        self._pages: PageRenderer | None = None
        if not workers and find_spec("scrapy_playwright"):
            from superspider.crawler.browser import pages

            self._pages = pages.PageRenderer.from_crawler(crawler)
        self._renderer = workers or self._pages
        self._templates = Templates(file) if config.render_auto and not config.render else None

    async def process(self, item: Item) -> Item:
        visit, raw = item.visit, item.extracted
        is_page = visit.purpose is Purpose.URL and visit.internal and visit.response
        if not (is_page and raw and visit.response and visit.response.status_code == 200):
            return item
        if raw.facts[Redirect].redirect_url or visit.response.kind != "html":
            return item
        if item.artifact:  # The same bytes may render otherwise next time.
            item.artifact = item.artifact._replace(token=None)
        if Content in raw.facts.gaps or self._renderer is None:
            self._lack(raw, raw.facts.gaps.get(Content, NOT_INSTALLED))
            return item
        self._backlog.awaiting_render += 1
        try:
            async with self._stopper.interruptible():
                await self._if_needed(item, raw)
        except Stopping:
            return Item(visit.dropped())  # It stays in the queue.
        finally:
            self._backlog.awaiting_render -= 1
        self._stats.count("render/rendered" if item.raw else "render/left_raw")
        return item

    async def close_spider(self) -> None:
        if self._pages:
            await self._pages.renderer.close()

    async def _if_needed(self, item: Item, raw: Extracted) -> None:
        assert self._renderer
        if self._templates is None:
            return await self._renderer.render(item)
        template, differs = template_of(item.visit.address, raw), None
        if has_inline_directive(item.body):
            return await self._renderer.render(item)
        if not await self._templates.needs_render(template):
            assert isinstance(item.visit.ticket, Ticket)
            with self._storage.writing():
                self._templates.passed_over(template, item.visit.ticket.id)
            return self._lack(raw, UNCHANGED)
        try:
            await self._renderer.render(item)
            rendering = item.extracted and item.extracted.facts.get(Rendering)
            # A script that can set noindex may do so only on pages that are not in the sample.
            differs = not rendering or rendering.differs or item.may_set_noindex
            if item.raw and item.extracted and changed_a_directive(item.raw, item.extracted):
                self._templates.distrust_scripts_of(template)
        finally:
            if self._storage.writable:
                with self._storage.writing():
                    await self._templates.note(template, item.visit.address, differs)

    def _lack(self, raw: Extracted, reason: str) -> None:
        lack_rendering(raw.facts, reason, with_phone=self._config.renders_phone, tried=False)
