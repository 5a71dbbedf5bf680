"""When the site's own links run out, take up the URLs that Search Console, GA4 and logs know."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from superspider.crawler.component import Component
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.scheduler import Scheduler
from superspider.crawler.stopping import Stopper
from superspider.crawler.storage import Storage
from superspider.providers.runner import Providers


class Discovery(Component):
    def __init__(
        self,
        crawler: Crawler,
        stopper: Stopper,
        storage: Storage,
        frontier: Frontier,
        providers: Providers,
    ) -> None:
        self._crawler = crawler
        self._stopper = stopper
        self._storage = storage
        self._frontier = frontier
        self._providers = providers
        crawler.signals.connect(self._idle, signals.spider_idle)

    def _idle(self) -> None:
        if self._stopper.stopping or not self._storage.writable or not self._frontier.exhausted:
            return
        with self._storage.writing():
            self._storage.commit()
            self._providers.fetch_lists()
            self._frontier.take_known_elsewhere()
        if self._storage.writable and not self._frontier.exhausted:
            if isinstance(scheduler := self._crawler.engine.scheduler, Scheduler):
                scheduler.nudge()
            raise DontCloseSpider
