"""When the site's own links run out, ask Search Console and GA4 for the URLs that they know."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from superspider.crawler.session import Component


class Discovery(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._idle, signals.spider_idle)

    def _idle(self) -> None:
        session = self.session
        if (
            session.stopping
            or session.file.closed
            or not session.writable
            or not session.frontier.exhausted
        ):
            return
        with session.writing():
            session.commit()
            if session.providers.fetch_lists():
                session.frontier.take_known_elsewhere()
        if session.writable and not session.frontier.exhausted:
            engine = self.crawler.engine
            # The engine would look at the scheduler again only in five seconds.
            if engine.scheduler is not None and (request := engine.scheduler.next_request()):
                engine.crawl(request)
            raise DontCloseSpider
