"""One crawl over several machines. Its modules need the `cluster` extra."""

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from superspider.crawling.session import session_of


class Extension:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> object:
        if not session_of(crawler).config.redis:
            raise NotConfigured
        from superspider.cluster.coordinator import Coordinator

        return Coordinator(crawler)
