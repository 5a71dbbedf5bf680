"""Our own entries in Scrapy's stats: one for each decision that the crawl takes."""

from scrapy.crawler import Crawler


class Stats:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    def count(self, name: str, more: int = 1) -> None:
        self.count_as_scrapy(f"superspider/{name}", more)

    def count_as_scrapy(self, name: str, more: int = 1) -> None:
        """Under the name of a component of Scrapy's that one of ours replaces."""
        self._crawler.stats.inc_value(name, more)

    def set(self, name: str, value: int) -> None:
        self._crawler.stats.set_value(f"superspider/{name}", value)
