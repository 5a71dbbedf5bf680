"""Judge each URL by the rules that need nothing but its own facts."""

from superspider.audit.page_runner import PageRunner
from superspider.audit.unfetched import ROBOTS_NOT_READ
from superspider.crawler.items import Item, Purpose
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import RobotsAccess, Url
from superspider.pipelines.stage import Stage


class PageRulesPipeline(Stage):
    def __init__(self, config: Config) -> None:
        self._runner = PageRunner(config)

    def process(self, item: Item) -> Item:
        if item.extracted and item.visit.purpose is Purpose.URL:
            visit, facts = item.visit, item.extracted.facts
            facts.add(Url(visit.address, visit.internal), visit.response)
            if visit.access:
                facts.add(visit.access)
            else:
                facts.lack((RobotsAccess,), ROBOTS_NOT_READ)
            item.judgement = self._runner.judge(facts)
        return item
