"""Start the coordinator, in a crawl that has workers. Only then is Redis's client imported."""

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from superspider.crawler.session import session_of


class ClusterExtension:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> object:
        if not session_of(crawler).config.redis:
            raise NotConfigured
        from superspider.crawler.cluster.coordinator import Coordinator

        return Coordinator(crawler)
