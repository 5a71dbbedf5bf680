"""Turn a fetched body into facts without blocking the reactor."""

from scrapy.crawler import Crawler

from superspider.crawling.items import Item, Purpose
from superspider.crawling.pool import ParseFailed, ParserPool
from superspider.crawling.session import Component
from superspider.extract.response import Extracted, Job, extract, unparsed
from superspider.extract.sitemap import Sitemap, read_sitemap
from superspider.facts.crawl import Response


class ExtractionPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool = ParserPool(self.session.config.max_page_bytes)

    async def process_item(self, item: Item) -> Item:
        # Awaiting keeps the response counted in the scraper slot, so slow parsing slows the
        # downloads and bodies cannot pile up.
        response = item.visit.response
        if item.skip or response is None:
            return item
        if item.visit.purpose is Purpose.URL:
            item.extracted = await self._extract(item, response)
        elif 200 <= (response.status_code or 0) < 300:
            try:
                item.sitemap = await self._pool.run(read_sitemap, item.body)
            except ParseFailed as failure:
                item.sitemap = Sitemap(problem=str(failure))
        return item

    def close_spider(self) -> None:
        self._pool.close()

    async def _extract(self, item: Item, response: Response) -> Extracted:
        visit, config = item.visit, self.session.config
        limit, strip = config.max_links_per_url, config.strip_param
        job = Job(visit.address, response, item.body, visit.internal, limit, strip)
        if not (visit.internal and response.kind == "html" and item.body):
            return extract(job)  # With no markup to parse, there is nothing to guard against.
        try:
            return await self._pool.run(extract, job)
        except ParseFailed as failure:
            return unparsed(str(failure))
