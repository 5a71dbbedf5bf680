"""What the components of a crawl ask of its workers, if it has any."""

from typing import Protocol

from scrapy import Request

from superspider.crawler.items import Item, Visit


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    @property
    def trouble(self) -> str | None:
        """Why no work is being done."""

    async def fetch(self, request: Request) -> bytes:
        """Sets its visit's response, and what was extracted. Returns the body."""

    async def render(self, item: Item) -> None: ...


class SharedPace(Protocol):
    intervals: dict[str, float]
    """On a worker, by lane: the seconds between requests that its crawl has asked for."""

    async def take_turn(self, visit: Visit) -> None:
        """Wait for the pace that this process shares with others."""
