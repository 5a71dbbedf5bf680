"""Turn a fetched body into facts without blocking the reactor."""

from scrapy.crawler import Crawler

from superspider.crawling.items import Item, Purpose
from superspider.crawling.pool import ParseFailed, ParserPool
from superspider.crawling.session import Component
from superspider.extract.custom import CustomJob, CustomValue, run_custom
from superspider.extract.response import Extracted, Job, extract, unparsed
from superspider.extract.sitemap import Sitemap, read_sitemap
from superspider.facts.crawl import Response
from superspider.facts.page import Title
from superspider.store.earlier import artifact_of, version_token

_CUSTOM_SECONDS = 3
_PATIENCE = 3


class ExtractionPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool = ParserPool(self.session.config.max_page_bytes)
        self._hangs = 0
        self._token = version_token(self.session.config)

    async def process_item(self, item: Item) -> Item:
        # Awaiting keeps the response counted in the scraper slot, so slow parsing slows the
        # downloads and bodies cannot pile up.
        response = item.visit.response
        if item.skip or response is None:
            return item
        if item.visit.purpose is not Purpose.SITEMAP:
            if not self._reuse(item, response):
                await self._parse(item, response)
        elif 200 <= (response.status_code or 0) < 300:
            try:
                item.sitemap = await self._pool.run(read_sitemap, item.body)
            except ParseFailed as failure:
                item.sitemap = Sitemap(problem=str(failure))
        return item

    def close_spider(self) -> None:
        self._pool.close()

    def _reuse(self, item: Item, response: Response) -> bool:
        visit, earlier = item.visit, self.session.earlier
        body = None if visit.unchanged else item.body
        if earlier and visit.stored and earlier.matches(visit.stored, response, body, visit.wanted):
            item.extracted = earlier.extracted(visit.stored, visit.address, response)
            item.artifact = visit.stored.artifact._replace(reused=True)
        return item.extracted is not None

    async def _parse(self, item: Item, response: Response) -> None:
        visit, config = item.visit, self.session.config
        limit, strip = config.max_links_per_url, config.strip_param
        job = Job(
            visit.address, response, item.body, visit.wanted, limit, strip, config.structured_data
        )
        token: str | None = self._token
        try:
            item.extracted = await self._extract(job)
        except ParseFailed as failure:
            item.extracted, token = unparsed(job, str(failure)), None
        if response.status_code == 200:
            item.artifact = artifact_of(response, item.body, visit.wanted, item.extracted, token)

    async def _extract(self, job: Job) -> Extracted:
        if not job.is_heavy:
            return extract(job)  # With nothing to parse, there is nothing to guard against.
        extracted = await self._pool.run(extract, job)
        config, response = self.session.config, job.response
        internal = self.session.frontier.addresses.is_internal(job.address)
        is_html = extracted.facts.get(Title) is not None
        is_page = internal and response.status_code == 200 and is_html
        if (config.custom_extractors or config.custom_searches) and is_page and not response.cut:
            extracted.custom = await self._custom(job, extracted)
        return extracted

    async def _custom(self, job: Job, extracted: Extracted) -> list[CustomValue]:
        """A job of its own, so that a selector that hangs does not take the page's facts along."""
        config = self.session.config
        wanted = (*config.custom_extractors, *config.custom_searches)
        problem = "the extractors were given up after hanging on other pages"
        if self._hangs < _PATIENCE:
            text = extracted.text and extracted.text.body
            custom = CustomJob(
                job.body,
                job.response.content_type,
                text,
                config.custom_extractors,
                config.custom_searches,
            )
            try:
                return await self._pool.run(run_custom, custom, _CUSTOM_SECONDS + len(wanted))
            except ParseFailed as failure:
                self._hangs += 1
                problem = str(failure)
        return [CustomValue(each.name, None, problem) for each in wanted]
