"""Stop a running crawl, and end whatever is waiting in it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from superspider.crawler.items import Stopping


class Stopper:
    def __init__(self) -> None:
        self.stopping = False
        self.problem: str | None = None
        """Why the crawl had to stop, unless the user stopped it."""
        self._waits: set[asyncio.Timeout] = set()

    def stop(self, problem: str | None = None) -> None:
        if not self.stopping:
            self.stopping = True
            for wait in self._waits:
                wait.reschedule(0)
        self.problem = self.problem or problem

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """End the block with `Stopping` as soon as the crawl stops."""
        if self.stopping:
            raise Stopping
        wait = asyncio.timeout(None)
        self._waits.add(wait)
        try:
            async with wait:
                yield
        except TimeoutError:
            raise Stopping from None
        finally:
            self._waits.discard(wait)
