"""The close-spider phase. Pipelines close side by side, so this one does all the ordered work."""

import logging

from scrapy.crawler import Crawler

from superspider.crawler.component import Component
from superspider.crawler.ending import Ending
from superspider.crawler.extensions.feeds import rows_finished
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.incremental import PreviousCrawl
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.progress_meter import ProgressMeter
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.crawler.storage import Storage
from superspider.finish.run import finish
from superspider.inputs.config.model import Config
from superspider.model.errors import SuperSpiderError
from superspider.providers.runner import Providers
from superspider.results.query.crawl import Crawl
from superspider.store.file import CrawlFile
from superspider.store.status import Status

_log = logging.getLogger(__name__)


class FinishPipeline(Component):
    def __init__(
        self,
        crawler: Crawler,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        storage: Storage,
        frontier: Frontier,
        previous: PreviousCrawl | None,
        meter: ProgressMeter,
        providers: Providers,
        ending: Ending,
        parser: Parser,
        stats: Stats,
    ) -> None:
        self._stats = stats
        self._crawler = crawler
        self._file = file
        self._config = config
        self._stopper = stopper
        self._storage = storage
        self._frontier = frontier
        self._previous = previous
        self._meter = meter
        self._providers = providers
        self._ending = ending
        self._parser = parser

    async def close_spider(self) -> None:
        self._parser.pool.close()  # The analysis needs the memory.
        status = Status.FINISHED
        if not self._frontier.exhausted:
            status = Status.STOPPED if self._stopper.problem else Status.INTERRUPTED
        try:
            self._storage.commit()
            if self._storage.writable:
                with self._storage.writing():
                    await self._finish(status)
        except Exception:  # noqa: BLE001
            # Raising would keep Scrapy from closing the other pipelines, and their workers.
            _log.exception("The analysis failed")
            self._storage.abandon("An internal error stopped the analysis.")
        finally:
            if self._previous:
                self._previous.close()
            done = self._ending.summary is not None and status is Status.FINISHED
            self._file.close(delete=done and not self._config.save_crawl)

    async def _finish(self, status: Status) -> None:
        problem = self._stopper.problem if status is Status.STOPPED else None
        finish(
            self._file,
            self._config,
            status,
            problem,
            self._meter.report,
            self._providers.fetch_all,
        )
        crawl = Crawl(self._file)
        for _, outcome in await self._crawler.signals.send_catch_log_async(
            rows_finished, rows=crawl.urls
        ):
            if isinstance(outcome, Exception):
                raise SuperSpiderError(f"Cannot write the feed: {outcome}.")
        self._ending.summary = summary = crawl.summary()
        self._stats.set("urls/fetched", summary.fetched)
        for reason, urls in summary.skipped.items():
            self._stats.set(f"urls/skipped/{reason}", urls)
