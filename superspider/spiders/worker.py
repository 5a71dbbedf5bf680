from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from superspider.crawler.assembly import Assembly
from superspider.crawler.start.checks import need_cluster
from superspider.model.errors import SuperSpiderError
from superspider.spiders.base import take_own_code


class WorkerSpider(Spider):
    """Fetch, render and extract for a crawl that runs elsewhere with --redis."""

    name = "worker"
    custom_settings: dict[Any, Any] = {"ITEM_PIPELINES_BASE": {}}  # noqa: RUF012

    assembly: Assembly
    problem: SuperSpiderError | None = None
    scratch: TemporaryDirectory[str]
    member: Any

    @classmethod
    def from_crawler(cls, crawler: Crawler, joined: Any = None, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler)
        spider.scratch, spider.member, run = joined or cls.prepare(
            take_own_code(arguments, crawler.settings)
        )
        spider.assembly = Assembly(crawler, run, lambda _: None, spider.member.state)
        return spider

    @classmethod
    def prepare(cls, arguments: dict[str, Any]) -> Any:
        need_cluster()
        from superspider.crawler.cluster.joining import join

        scratch = TemporaryDirectory()
        given = {key: value for key, value in arguments.items() if not key.startswith("_")}
        return scratch, *join(given, Path(scratch.name))

    async def start(self) -> AsyncIterator[Any]:
        from superspider.crawler.cluster.worker import Worker

        worker = Worker.from_crawler(self.crawler)
        self.logger.info("Working for the crawl of %s", self.assembly.file.meta.target)
        try:
            await worker.run(self.member)
        except SuperSpiderError as error:
            self.problem = error
        finally:
            self.assembly.file.close()
            self.scratch.cleanup()
        self.logger.info("Jobs done: %s", worker.done)
        return
        yield
