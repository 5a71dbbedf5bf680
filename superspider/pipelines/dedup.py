"""Store each distinct main text once, however many pages have it."""

from superspider.crawler.component import Component
from superspider.crawler.items import Item
from superspider.crawler.page_writer import PageWriter
from superspider.model.facts.page import Content


class DedupPipeline(Component):
    def __init__(self, writer: PageWriter) -> None:
        self._writer = writer

    def process_item(self, item: Item) -> Item:
        extracted = item.extracted
        content = extracted.facts.get(Content) if extracted else None
        if extracted and content and self._writer.has_text(content.text_hash):
            extracted.text = None
        return item
