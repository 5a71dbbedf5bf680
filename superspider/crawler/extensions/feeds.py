"""Feed exports (`-O`) of finished rows. Inlinks and findings are only known at the end."""

from collections.abc import Callable, Iterator
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter

from superspider.crawler.items import Item, NotARow
from superspider.results.export.writers import cell
from superspider.results.query.rows import Row

rows_finished = object()
"""The signal that the finish phase sends, with `rows`: a function that streams them."""


class FinishedRowsExporter(FeedExporter):
    dropped: set[str]
    """The addresses whose items a pipeline of the user's has dropped."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        exporter = super().from_crawler(crawler)
        crawler.signals.disconnect(exporter.item_scraped, signals.item_scraped)
        crawler.signals.connect(exporter.export_rows, rows_finished)
        crawler.signals.connect(exporter.leave_out, signals.item_dropped)
        exporter.dropped = set()
        return exporter

    def leave_out(self, item: object, exception: Exception) -> None:
        if isinstance(item, Item) and not isinstance(exception, NotARow):
            self.dropped.add(item.visit.address)

    async def export_rows(self, rows: Callable[[], Iterator[Row]]) -> None:
        assert self.crawler.spider is not None
        for row in rows():
            if row["address"] not in self.dropped:
                await self.item_scraped(row, self.crawler.spider)


class SpreadsheetSafeExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return cell(value)
