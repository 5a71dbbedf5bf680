"""Write each result to the crawl file, which queues the URLs that it leads to."""

from superspider.crawler.items import Item
from superspider.crawler.session import Component


class StorePipeline(Component):
    def process_item(self, item: Item) -> Item:
        if self.session.writable:
            with self.session.writing():
                self.session.results.store(item)
        return item
