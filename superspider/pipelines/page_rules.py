"""Judge each URL by the rules that need nothing but its own facts, unless its parser has."""

from superspider.audit.page_runner import PageRunner
from superspider.crawler.items import Item, Purpose
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Url
from superspider.pipelines.stage import Stage


class PageRulesPipeline(Stage):
    def __init__(self, config: Config) -> None:
        self._runner = PageRunner(config)

    def process(self, item: Item) -> Item:
        visit, is_due = item.visit, item.visit.purpose is Purpose.URL and not item.judgement
        if is_due and item.extracted and visit.response:
            facts, url = item.extracted.facts, Url(visit.address, visit.internal)
            item.judgement = self._runner.judge_fetched(facts, url, visit.response, visit.access)
        return item
