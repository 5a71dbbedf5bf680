"""Store each distinct main text once, however many pages have it."""

from superspider.crawler.items import Item
from superspider.crawler.session import Component
from superspider.model.facts.page import Content


class DedupPipeline(Component):
    def process_item(self, item: Item) -> Item:
        extracted = item.extracted
        content = extracted.facts.get(Content) if extracted else None
        if extracted and content and self.session.results.has_text(content.text_hash):
            extracted.text = None
        return item
