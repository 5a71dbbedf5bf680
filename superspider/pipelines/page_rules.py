"""Judge each URL by the rules that need nothing but its own facts."""

from scrapy.crawler import Crawler

from superspider.audit.page_runner import PageRunner
from superspider.audit.unfetched import ROBOTS_NOT_READ
from superspider.crawler.items import Item, Purpose
from superspider.crawler.session import Component
from superspider.model.facts.crawl import RobotsAccess, Url


class PageRulesPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._runner = PageRunner(self.session.config)

    def process_item(self, item: Item) -> Item:
        if item.extracted and item.visit.purpose is Purpose.URL:
            visit, facts = item.visit, item.extracted.facts
            facts.add(Url(visit.address, visit.internal), visit.response)
            if visit.access:
                facts.add(visit.access)
            else:
                facts.lack((RobotsAccess,), ROBOTS_NOT_READ)
            item.judgement = self._runner.judge(facts)
        return item
