"""Write each result to the crawl file, which queues the URLs that it leads to."""

from superspider.crawler.items import Item
from superspider.crawler.page_writer import PageWriter
from superspider.crawler.storage import Storage
from superspider.pipelines.stage import Stage


class StorePipeline(Stage):
    def __init__(self, storage: Storage, writer: PageWriter) -> None:
        self._storage = storage
        self._writer = writer

    def process(self, item: Item) -> Item:
        if self._storage.writable:
            with self._storage.writing():
                self._writer.store(item)
                item.is_stored = True
        return item
