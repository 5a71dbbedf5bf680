"""Commit about once a second, report progress, and notice when the crawl must change its course."""

import asyncio
from collections import deque
from itertools import count
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from superspider.crawler.component import Component
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.items import Item, Purpose
from superspider.crawler.pausing import Pause
from superspider.crawler.progress_meter import ProgressMeter
from superspider.crawler.scheduler import Scheduler
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.crawler.storage import Storage
from superspider.store.file import CrawlFile

_BEAT = 0.25
_BEATS_A_COMMIT = 4


class Heartbeat(Component):
    def __init__(
        self,
        crawler: Crawler,
        file: CrawlFile,
        stopper: Stopper,
        pause: Pause,
        storage: Storage,
        meter: ProgressMeter,
        stats: Stats,
        throttles: Throttles,
        new_paces: deque[dict[str, Any]],
    ) -> None:
        self._throttles, self._new_paces = throttles, new_paces
        self._stats = stats
        self._crawler = crawler
        self._file = file
        self._stopper = stopper
        self._pause = pause
        self._storage = storage
        self._meter = meter
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._end, signals.spider_closed)
        crawler.signals.connect(self._item_failed, signals.item_error)
        crawler.signals.connect(self._spider_failed, signals.spider_error)

    def _start(self) -> None:
        self._task = asyncio.ensure_future(self._beat())

    def _end(self) -> None:
        if self._task:
            self._task.cancel()

    def _item_failed(self, item: object) -> None:
        """Scrapy would log the error and go on, with a result missing."""
        if isinstance(item, Item) and not item.is_stored:
            self._storage.abandon("An internal error stopped the crawl.")
        else:
            self._stats.count("items/failed_in_own_pipeline")

    def _spider_failed(self, response: Any) -> None:
        visit = response.request.meta.get("visit")
        if visit and visit.purpose is not Purpose.OWN:
            self._storage.abandon("An error in the spider or its middleware stopped the crawl.")

    async def _beat(self) -> None:
        for beat in count(1):
            await asyncio.sleep(_BEAT)
            if self._file.closed:
                return
            if not self._crawler.crawling:  # Scrapy has caught Ctrl-C, and waits for the downloads.
                self._stopper.stop()
            self._pause.check()
            if self._storage.writable and not self._stopper.stopping:
                with self._storage.writing():
                    self._steer()
            if beat % _BEATS_A_COMMIT == 0:
                self._storage.commit()
            self._meter.report()

    def _steer(self) -> None:
        while self._new_paces:
            self._throttles.change_pace(pace := self._new_paces.popleft())
            self._file.change_settings(pace)
        if isinstance(scheduler := self._crawler.engine.scheduler, Scheduler):
            scheduler.pass_over_slow_urls()
