"""Render a fetched page, and put the effective facts in the place of the raw ones."""

import asyncio
from time import monotonic

from scrapy.crawler import Crawler

from superspider.crawler.browser.measurements import (
    PACED,
    add_measurements,
    lack_rendering,
    note_redirect,
)
from superspider.crawler.browser.page_load import Redirected, RenderFailed
from superspider.crawler.browser.renderer import NoBrowser, Render, Renderer
from superspider.crawler.browser.tab import Device
from superspider.crawler.component import Component
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import Item, NoResponse, Purpose, Skipped, Visit, new_visit
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.parsing.pool import ParseFailed
from superspider.crawler.pausing import Pause
from superspider.crawler.witness.witnesses import Witnesses
from superspider.extract.rendered import RenderJob, as_utf8, effective
from superspider.extract.response import Extracted
from superspider.inputs.config.model import Config
from superspider.model.facts.browser import Phone, RenderAttempt, Vitals


class PageRenderer(Component):
    def __init__(
        self,
        crawler: Crawler,
        config: Config,
        pause: Pause,
        frontier: Frontier,
        witnesses: Witnesses,
        parser: Parser,
    ) -> None:
        self._witnesses = witnesses
        self._crawler = crawler
        self._config = config
        self._pause = pause
        self._frontier = frontier
        self._parser = parser
        self.renderer = Renderer.from_crawler(crawler)
        self._tabs = asyncio.Semaphore(config.render_tabs)

    async def render(self, item: Item) -> None:
        raw, with_phone = item.extracted, self._config.renders_phone
        assert raw
        async with self._tabs:
            await self._pause.going.wait()
            started, error = monotonic(), None
            try:
                with self._pause.flying():
                    await self._render(item, raw)
            except NoBrowser as absence:
                return lack_rendering(raw.facts, str(absence), with_phone=with_phone, tried=False)
            except Redirected as redirect:
                note_redirect(raw, str(redirect))
            except (RenderFailed, ParseFailed) as failure:
                error, reason = str(failure), "rendering failed, so the raw HTML is judged"
                lack_rendering(raw.facts, reason, with_phone=with_phone, tried=True)
        (item.extracted or raw).facts.add(
            RenderAttempt(error, round(1000 * (monotonic() - started)))
        )
        return None

    async def _render(self, item: Item, raw: Extracted) -> None:
        renderer, visit, parser = self.renderer, item.visit, self._parser
        desktop = await self._while_let_in(visit, item.body, renderer.desktop)
        item.may_set_noindex = desktop.may_set_noindex
        phone = problem = None
        if self._config.renders_phone:
            try:
                body = await self._as_phone(item)
                phone = (await self._while_let_in(visit, body, renderer.phone)).visited
            except Redirected:
                problem = "a phone is redirected to another URL"
            except RenderFailed:
                problem = "rendering as a phone failed"
        job, seen = parser.job(visit, item.body), desktop.visited.seen
        both = RenderJob(job, raw, seen, desktop.loads, phone.seen if phone else None)
        page = await parser.pool.run(effective, both)
        add_measurements(page.facts, job.response, seen, desktop.console, desktop.loads)
        if not desktop.is_timed:
            page.facts.discard(Vitals, PACED)
        if problem:
            page.facts.lack((Phone,), problem)
        rendered = as_utf8(job, seen["html"])
        await parser.add_own(rendered, page)
        item.extracted, item.raw, item.rendered_html = page, raw, rendered.body
        shots = {"desktop": desktop.visited.screenshot, "mobile": phone and phone.screenshot}
        item.screenshots = {device: shot for device, shot in shots.items() if shot}

    async def _while_let_in(self, visit: Visit, body: bytes, device: Device) -> Render:
        """A page whose scripts met an outage or a ban is rendered again once that is over."""
        while True:
            began = monotonic()
            render = await self.renderer.render(visit, body, device)
            if await self._witnesses.was_open(visit, began, is_in_doubt=render.is_in_doubt):
                return render

    async def _as_phone(self, item: Item) -> bytes:
        """The server may send a phone other HTML."""
        visit = new_visit(self._frontier, item.visit.address, Purpose.PROBE)
        visit.as_phone = True
        try:
            response = await self._crawler.engine.download_async(visit.request())
        except (NoResponse, Skipped):
            raise RenderFailed from None
        if response.status != 200 or (visit.response and visit.response.cut):
            raise Redirected if 300 <= response.status < 400 else RenderFailed
        return response.body
