"""Commit about once a second, report progress, and notice when the crawl must pause or stop."""

import asyncio
from itertools import count

from scrapy import signals
from scrapy.crawler import Crawler

from superspider.crawler.session import Component

_BEAT = 0.25
_BEATS_A_COMMIT = 4


class Heartbeat(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._end, signals.spider_closed)
        crawler.signals.connect(self._fail, signals.item_error)
        crawler.signals.connect(self._fail, signals.spider_error)

    def _start(self) -> None:
        self._task = asyncio.ensure_future(self._beat())

    def _end(self) -> None:
        if self._task:
            self._task.cancel()

    def _fail(self) -> None:
        """Scrapy would log the error and go on, with a result missing."""
        self.session.abandon("An internal error stopped the crawl.")

    async def _beat(self) -> None:
        session = self.session
        for beat in count(1):
            await asyncio.sleep(_BEAT)
            if session.file.closed:
                return
            if not self.crawler.crawling:  # Scrapy has caught Ctrl-C, and waits for the downloads.
                session.stop()
            session.heed_pause()
            if beat % _BEATS_A_COMMIT == 0:
                session.commit()
            session.report_progress()
