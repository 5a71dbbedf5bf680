"""A spider yields bytes. Links are found in the pipelines, and come back through the scheduler."""

import json
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from superspider.crawler.assembly import Assembly
from superspider.crawler.extensions.logs import log_progress
from superspider.crawler.items import Item, NoResponse, Purpose, Skipped, Stopping, Visit, visit_of
from superspider.crawler.own_components import check_components, without_effect
from superspider.crawler.progress import Progress
from superspider.crawler.scheduler import Scheduler
from superspider.crawler.start.new import new_crawl
from superspider.crawler.start.resume import reopen_crawl
from superspider.crawler.start.target import Run, Target
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.results.query.summary import Summary
from superspider.store.status import Mode


def take_own_code(arguments: Mapping[str, Any], settings: BaseSettings) -> dict[str, Any]:
    """Load the plugins of `-a plugin=A,B`, and check the user's components. Returns the rest."""
    rest = dict(arguments)
    plugins = own_code.in_a_list(rest.pop("plugin", ""))
    lists = {name: settings.getdict(name) for name in own_code.SENDING}
    own_code.load(own_code.own_code(plugins, lists))
    check_components(settings)
    for remark in without_effect(settings):
        logging.getLogger("superspider").warning(remark)
    return rest


class AuditSpider(Spider):
    argument: ClassVar[str]
    """The `-a` argument that names what to crawl."""
    assembly: Assembly

    @classmethod
    def from_crawler(
        cls,
        crawler: Crawler,
        run: Run | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        **arguments: Any,
    ) -> Self:
        spider = super().from_crawler(crawler)
        run = run or cls.prepare(take_own_code(arguments, crawler.settings))
        spider.assembly = Assembly(crawler, run, on_progress or log_progress())
        return spider

    @classmethod
    def prepare(cls, arguments: dict[str, Any]) -> Run:
        # scrapyd adds arguments of its own, such as _job.
        settings = {key: value for key, value in arguments.items() if not key.startswith("_")}
        source = settings.pop(cls.argument, None)
        try:
            settings = {**json.loads(settings.pop("options", "{}")), **settings}
        except (ValueError, TypeError):
            raise InputError("-a options must be a JSON object of settings.") from None
        if crawl := settings.pop("resume", None):
            return reopen_crawl(crawl, settings)
        if not source:
            raise InputError(f"Say what to crawl: -a {cls.argument}={cls.argument.upper()}")
        return new_crawl(Target(Mode(cls.name), source), settings)

    async def start(self) -> AsyncIterator[Any]:
        with self.assembly.storage.writing():
            self.assembly.frontier.advance()
        return
        yield

    def parse(self, response: Response, **_: Any) -> Item | None:
        assert response.request is not None
        visit = self._released(visit_of(response.request))
        if visit.purpose is Purpose.OWN:  # It has no callback of its own.
            return None
        self.assembly.backlog.add(visit, len(response.body))
        return Item(visit, response.body)

    def failed(self, failure: Failure) -> Item | None:
        visit = self._released(visit_of(failure.request))  # type: ignore[attr-defined]
        self.assembly.backlog.release(visit)
        match failure.value:
            case Skipped(skip=skip):
                return Item(visit, skip=skip)
            case NoResponse():
                return Item(visit)
            case Stopping():
                return None
        raise RuntimeError(f"Fetching {visit.address} failed") from failure.value

    def result(self) -> Summary:
        """Once the crawl has ended. Raises SuperSpiderError if it was not analysed."""
        return self.assembly.ending.result()

    def _released(self, visit: Visit) -> Visit:
        scheduler = self.crawler.engine.scheduler
        assert isinstance(scheduler, Scheduler)
        scheduler.release(visit)
        return visit
