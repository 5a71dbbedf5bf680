from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scrapy import Spider

from superspider.crawler.session import Session
from superspider.crawler.start.checks import need_cluster
from superspider.model.errors import SuperSpiderError


class WorkerSpider(Spider):
    """Fetch, render and extract for a crawl that runs elsewhere with --redis."""

    name = "worker"
    custom_settings: dict[Any, Any] = {"ITEM_PIPELINES": {}}  # noqa: RUF012

    def __init__(self, joined: Any = None, **arguments: Any) -> None:
        super().__init__()
        self._scratch, self._member, run = joined or self.prepare(arguments)
        self.session = Session(run, lambda _: None)
        self.problem: SuperSpiderError | None = None

    @classmethod
    def prepare(cls, arguments: dict[str, Any]) -> Any:
        need_cluster()
        from superspider.crawler.cluster.joining import join

        scratch = TemporaryDirectory()
        given = {key: value for key, value in arguments.items() if not key.startswith("_")}
        return scratch, *join(given, Path(scratch.name))

    async def start(self) -> AsyncIterator[Any]:
        from superspider.crawler.cluster.worker import Worker

        worker = Worker(self.crawler, self._member)
        self.logger.info("Working for the crawl of %s", self.session.file.get("target"))
        try:
            await worker.run()
        except SuperSpiderError as error:
            self.problem = error
        finally:
            self.session.file.close()
            self._scratch.cleanup()
        self.logger.info("Jobs done: %s", worker.done)
        return
        yield
