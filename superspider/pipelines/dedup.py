"""File each page's fingerprints, name the page that it copies, and store each text only once."""

from superspider.crawler.copies import Copies
from superspider.crawler.frontier.queue import Ticket
from superspider.crawler.items import Item
from superspider.crawler.page_writer import PageWriter
from superspider.crawler.stats import Stats
from superspider.inputs.config.model import Config
from superspider.model.facts.page import Content
from superspider.pipelines.stage import Stage
from superspider.store.file import CrawlFile


class DedupPipeline(Stage):
    def __init__(self, file: CrawlFile, config: Config, writer: PageWriter, stats: Stats) -> None:
        self._copies = Copies(file, config.near_duplicates_threshold)
        self._writer, self._stats = writer, stats

    def process(self, item: Item) -> Item:
        visit, extracted = item.visit, item.extracted
        content = extracted.facts.get(Content) if extracted else None
        if not (extracted and extracted.text and content and isinstance(visit.ticket, Ticket)):
            return item
        works = visit.internal and visit.response and visit.response.status_code == 200
        if works and content.body_hash:
            prints = content.body_hash, content.simhash, extracted.text.minhash
            if found := self._copies.take(visit.ticket.id, *prints):
                item.copy_of, is_exact = found
                self._stats.count(f"copies/{'exact' if is_exact else 'near'}")
                self._writer.copies += 1
        if self._writer.has_text(content.text_hash):
            extracted.text = None
        return item
