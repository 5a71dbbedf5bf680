"""Render each page, and put the effective facts in the place of the raw ones."""

import asyncio
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from superspider.crawling.items import Item, NoResponse, Purpose, Skipped, Stopping
from superspider.crawling.pool import ParseFailed
from superspider.crawling.rendering import add_measurements, lack_rendering, note_redirect
from superspider.crawling.session import Component
from superspider.extract.rendered import RenderJob, as_utf8, effective
from superspider.extract.response import Extracted
from superspider.facts.browser import Phone, RenderAttempt, Rendering
from superspider.facts.crawl import Redirect
from superspider.facts.page import Content
from superspider.store.templates import SAMPLES, Templates, template_of

if TYPE_CHECKING:
    from superspider.browser.renderer import Renderer

NOT_INSTALLED = "rendering is not installed. Run: pip install 'superspider[render]'"
UNCHANGED = f"it was not rendered, as scripts changed none of {SAMPLES} pages of its template"


class RenderingPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._config = config = self.session.config
        if not config.renders:
            raise NotConfigured
        self._renderer: Renderer | None = None
        if find_spec("scrapy_playwright"):
            from superspider.browser import renderer

            self._renderer = renderer.Renderer(crawler)
        self._tabs = asyncio.Semaphore(config.render_tabs)
        self._templates = (
            Templates(self.session.file) if config.render_auto and not config.render else None
        )

    async def process_item(self, item: Item) -> Item:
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
        self.session.awaiting_render += 1
        try:
            async with self.session.interruptible():
                await self._if_needed(item, raw)
        except Stopping:
            return Item(visit.dropped())  # It stays in the queue.
        finally:
            self.session.awaiting_render -= 1
        return item

    async def close_spider(self) -> None:
        if self._renderer:
            await self._renderer.close()

    async def _if_needed(self, item: Item, raw: Extracted) -> None:
        if self._templates is None:
            return await self._in_turn(item, raw)
        template, differs = template_of(item.visit.address, raw), None
        if not await self._templates.needs_render(template):
            return self._lack(raw, UNCHANGED)
        try:
            await self._in_turn(item, raw)
            rendering = item.extracted and item.extracted.facts.get(Rendering)
            differs = not rendering or rendering.differs
        finally:
            if self.session.writable:
                with self.session.writing():
                    await self._templates.note(template, item.visit.address, differs)

    async def _in_turn(self, item: Item, raw: Extracted) -> None:
        from superspider.browser.renderer import NoBrowser
        from superspider.browser.sitting import Redirected, RenderFailed

        async with self._tabs:
            await self.session.going.wait()
            self.session.in_flight += 1
            started, error = monotonic(), None
            try:
                await self._render(item, raw)
            except NoBrowser as absence:
                return self._lack(raw, str(absence))
            except Redirected as redirect:
                note_redirect(raw, str(redirect))
            except (RenderFailed, ParseFailed) as failure:
                error = str(failure)
                self._lack(raw, "rendering failed, so the raw HTML is judged", tried=True)
            finally:
                self.session.in_flight -= 1
        assert item.extracted
        item.extracted.facts.add(RenderAttempt(error, round(1000 * (monotonic() - started))))
        return None

    async def _render(self, item: Item, raw: Extracted) -> None:
        from superspider.browser.sitting import Redirected, RenderFailed

        assert self._renderer
        renderer, visit, config = self._renderer, item.visit, self._config
        desktop = await renderer.render(visit, item.body, renderer.desktop)
        phone = problem = None
        if config.renders_phone:
            try:
                phone = (
                    await renderer.render(visit, await self._as_phone(item), renderer.phone)
                ).visited
            except Redirected:
                problem = "a phone is redirected to another URL"
            except RenderFailed:
                problem = "rendering as a phone failed"
        job = self.session.parser.job(visit, item.body)
        seen = desktop.visited.seen
        page = await self.session.parser.pool.run(
            effective, RenderJob(job, raw, seen, desktop.loads, phone.seen if phone else None)
        )
        add_measurements(page.facts, job.response, seen, desktop.console, desktop.loads)
        if problem:
            page.facts.lack((Phone,), problem)
        rendered = as_utf8(job, seen["html"])
        page.custom = await self.session.parser.custom(rendered, page)
        item.extracted, item.raw, item.rendered_html = page, raw, rendered.body
        shots = {"desktop": desktop.visited.screenshot, "mobile": phone and phone.screenshot}
        item.screenshots = {device: shot for device, shot in shots.items() if shot}

    async def _as_phone(self, item: Item) -> bytes:
        """The server may send a phone other HTML."""
        from superspider.browser.sitting import Redirected, RenderFailed

        visit = self.session.visit(item.visit.address, Purpose.PROBE)
        visit.as_phone = True
        try:
            response = await self.crawler.engine.download_async(visit.request())
        except (NoResponse, Skipped):
            raise RenderFailed from None
        if response.status != 200 or (visit.response and visit.response.cut):
            raise Redirected if 300 <= response.status < 400 else RenderFailed
        return response.body

    def _lack(self, raw: Extracted, reason: str, *, tried: bool = False) -> None:
        lack_rendering(raw.facts, reason, with_phone=self._config.renders_phone, tried=tried)
