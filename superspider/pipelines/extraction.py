"""Turn a fetched body into facts without blocking the reactor."""

from contextlib import suppress
from dataclasses import replace

from superspider.crawler.incremental import (
    PreviousCrawl,
    Stored,
    artifact_of,
    depends_on_the_day,
    version_token,
)
from superspider.crawler.items import Item, Purpose
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.parsing.pool import ParseFailed
from superspider.crawler.stats import Stats
from superspider.extract.response import ParseJob, unparsed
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
            await self._read(item, response)
        elif 200 <= (response.status_code or 0) < 300:
            try:
                item.sitemap = await self._parser.pool.run(read_sitemap, item.body)
            except ParseFailed as failure:
                item.sitemap = Sitemap(problem=str(failure))
        return item

    async def _read(self, item: Item, response: Fetch) -> None:
        visit, previous = item.visit, self._previous
        job, body = self._parser.job(visit, item.body), None if visit.unchanged else item.body
        stored = visit.stored
        if previous and stored and previous.matches(stored, response, body, visit.wanted):
            await self._reuse(item, job, previous, stored)
        else:
            await self._parse(item, job)

    async def _reuse(
        self, item: Item, job: ParseJob, previous: PreviousCrawl, stored: Stored
    ) -> None:
        if self._parser.may_judge(item.visit):
            with suppress(ParseFailed):
                earlier = str(previous.source), stored.id
                judged = await self._parser.judge(item.visit, replace(job, body=b""), earlier)
                item.extracted, item.judgement, _ = judged
        item.extracted = item.extracted or previous.extracted(stored.id, job.address, job.response)
        item.artifact = stored.artifact._replace(reused=True)
        self._stats.count("incremental/reused")

    async def _parse(self, item: Item, job: ParseJob) -> None:
        token: str | None = self._token
        try:
            if job.is_heavy and self._parser.may_judge(item.visit):
                judged = await self._parser.judge(item.visit, job)
                item.extracted, item.judgement, is_for_today = judged
            else:
                item.extracted = await self._parser.extract(item.visit, job)
                is_for_today = depends_on_the_day(item.extracted.facts)
        except ParseFailed as failure:
            item.extracted, token, is_for_today = unparsed(job, str(failure)), None, False
            self._stats.count("parser/gave_up")
        if job.response.status_code == 200:
            item.artifact = artifact_of(job, item.extracted, token, is_for_today=is_for_today)
