"""Turn a fetched body into facts without blocking the reactor."""

from superspider.crawler.incremental import PreviousCrawl, artifact_of, version_token
from superspider.crawler.items import Item, Purpose
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.parsing.pool import ParseFailed
from superspider.crawler.stats import Stats
from superspider.extract.response import unparsed
from superspider.extract.sitemap import Sitemap, read_sitemap
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Fetch
from superspider.pipelines.stage import Stage


class ExtractionPipeline(Stage):
    def __init__(
        self, config: Config, previous: PreviousCrawl | None, parser: Parser, stats: Stats
    ) -> None:
        self._stats = stats
        self._previous = previous
        self._parser = parser
        self._token = version_token(config)

    async def process(self, item: Item) -> Item:
        response = item.visit.response
        if item.skip or response is None:
            return item
        if item.visit.purpose is not Purpose.SITEMAP:
            if not self._reuse(item, response):
                await self._parse(item, response)
        elif 200 <= (response.status_code or 0) < 300:
            try:
                item.sitemap = await self._parser.pool.run(read_sitemap, item.body)
            except ParseFailed as failure:
                item.sitemap = Sitemap(problem=str(failure))
        return item

    def _reuse(self, item: Item, response: Fetch) -> bool:
        visit, previous = item.visit, self._previous
        body = None if visit.unchanged else item.body
        if (
            previous
            and visit.stored
            and previous.matches(visit.stored, response, body, visit.wanted)
        ):
            item.extracted = previous.extracted(visit.stored, visit.address, response)
            item.artifact = visit.stored.artifact._replace(reused=True)
            self._stats.count("incremental/reused")
        return item.extracted is not None

    async def _parse(self, item: Item, response: Fetch) -> None:
        visit, job = item.visit, self._parser.job(item.visit, item.body)
        token: str | None = self._token
        try:
            item.extracted = await self._parser.extract(visit, job)
        except ParseFailed as failure:
            item.extracted, token = unparsed(job, str(failure)), None
            self._stats.count("parser/gave_up")
        if response.status_code == 200:
            item.artifact = artifact_of(response, item.body, visit.wanted, item.extracted, token)
