"""What was downloaded and is not yet stored. It is bounded over the whole crawl."""

import asyncio
import gc

from scrapy import signals
from scrapy.http import Response
from scrapy.signalmanager import SignalManager

from superspider.crawler.items import Visit, visit_of

_MOST_BYTES = 5_000_000
"""While this much waits in the pipelines, no new request starts."""
_ROOM = 32_000_000
"""For the large bodies that are being read or parsed. A larger one has it alone."""


class Backlog:
    def __init__(self, manager: SignalManager) -> None:
        self.awaiting_render = 0
        """Pages."""
        self.bodies = 0
        """Those that have arrived, and are not yet stored."""
        self._body_bytes = self._reserved = self._uncollected = 0
        self._line, self._freed = asyncio.Lock(), asyncio.Event()
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            manager.connect(self._remove, signal)

    @property
    def is_full(self) -> bool:
        return self._body_bytes >= _MOST_BYTES

    def add(self, visit: Visit, size: int) -> None:
        """Until its item leaves the pipelines."""
        self._body_bytes += size
        self.bodies += size > 0 and not visit.waiting_bytes
        visit.waiting_bytes += size

    async def reserve(self, visit: Visit, size: int) -> None:
        async with self._line:
            while self._reserved and self._reserved + size > _ROOM:
                self._freed.clear()
                await self._freed.wait()
            self._reserved += size
            visit.reserved_bytes += size
        self._uncollected += size
        if self._uncollected > _ROOM:  # Scrapy leaves each response in a cycle of references.
            self._uncollected = 0
            gc.collect()

    def release(self, visit: Visit) -> None:
        if visit.reserved_bytes:
            self._reserved -= visit.reserved_bytes
            visit.reserved_bytes = 0
            self._freed.set()

    def _remove(self, response: object) -> None:
        if isinstance(response, Response) and response.request:
            visit = visit_of(response.request)
            self._body_bytes -= visit.waiting_bytes
            self.bodies -= visit.waiting_bytes > 0
            visit.waiting_bytes = 0
            self.release(visit)
