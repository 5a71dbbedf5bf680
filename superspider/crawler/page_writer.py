"""Put finished visits into the crawl file."""

import zlib
from dataclasses import replace

from superspider.audit.record import Recorder
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.frontier.probes import Probe
from superspider.crawler.frontier.queue import Revisit, Ticket
from superspider.crawler.frontier.sitemaps import SitemapFile
from superspider.crawler.items import Item
from superspider.extract.response import Extracted
from superspider.inputs.config.patterns import rewritten
from superspider.model.facts.crawl import Fetch, Redirect
from superspider.model.facts.markup import Amp
from superspider.model.facts.page import HYPERLINK, REDIRECT_KINDS, Content, Link
from superspider.model.urls.address import absolute
from superspider.results.query.site_analysis import NEEDS_RENDERING
from superspider.results.query.text_coverage import is_a_shell
from superspider.store import tables
from superspider.store.fact_rows import FactRows
from superspider.store.file import CrawlFile


class PageWriter:
    def __init__(self, file: CrawlFile, frontier: Frontier) -> None:
        self._file = file
        self._db = file.db
        self._frontier = frontier
        self._recorder = Recorder(file)
        self.notice: str | None = None
        self.copies = 0
        """Pages of this run that copy an earlier one."""
        self.crawled: int = file.scalar("SELECT count(*) FROM response")
        self.failed: int = file.scalar(
            "SELECT count(*) FROM response WHERE status_code IS NULL OR status_code >= 400"
        )

    def has_text(self, text_hash: str) -> bool:
        return bool(self._file.scalar("SELECT 1 FROM texts WHERE hash = ?", text_hash))

    def store(self, item: Item) -> None:
        ticket = item.visit.ticket
        if isinstance(ticket, SitemapFile):
            self._store_sitemap(ticket, item)
        elif isinstance(ticket, Probe):
            visit = item.visit
            self._frontier.probes.settle(
                ticket, item.skip or visit.response, item.extracted, item.body, visit.cookies
            )
        elif ticket:
            redirects = self._store_url(ticket, item)
            self._frontier.settle(ticket, item.skip, item.visit.cookies if redirects else None)

    def _store_sitemap(self, file: SitemapFile, item: Item) -> None:
        if item.skip:
            self._frontier.sitemaps.skipped(file, item.skip)
        elif response := item.visit.response:
            self._frontier.sitemaps.fetched(file, response, item.sitemap)
            self._frontier.site_files.remember(file.address, response)
        self._frontier.advance()

    def _store_url(self, ticket: Ticket, item: Item) -> bool:
        """Returns whether it redirects."""
        if item.extracted is None or item.judgement is None:
            return False
        facts = item.extracted.facts
        response = item.visit.response or facts[Fetch]
        first = tables.load(self._db, Fetch, ticket.id) if ticket.judged else None
        if first and ticket.revisit == Revisit.WITH_COOKIE:
            attempts = first.attempts + response.attempts
            facts.add(
                replace(
                    response, attempts=attempts, first_status=first.first_status or first.outcome
                )
            )
        if first:
            self.failed -= first.status_code is None or first.status_code >= 400
        if ticket.judged:
            tables.forget(self._db, ticket.id)
        rows = facts.rows() if isinstance(facts, FactRows) else tables.rows_of(facts)
        tables.save_rows(self._db, ticket.id, rows)
        links = item.extracted.links
        kept = links if ticket.internal else [link for link in links if link[1] in REDIRECT_KINDS]
        if self._file.config.rewrite and not (item.artifact and item.artifact.reused):
            kept = list(map(self._rewritten, kept))
        self._frontier.addresses.save_links(ticket.id, kept)
        for name, value, error in item.extracted.custom:
            custom = (ticket.id, name, None if value is None else tables.to_json(value), error)
            self._db.execute("INSERT INTO custom_values VALUES (?, ?, ?, ?)", custom)
        if item.artifact:
            self._db.execute(
                "INSERT INTO artifacts VALUES (?, ?, ?, ?, ?)", (ticket.id, *item.artifact)
            )
        self._recorder.judgement(ticket.id, item.judgement)
        if item.extracted.text is not None:
            row = (facts[Content].text_hash, *item.extracted.text)
            self._db.execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", row)
        config = self._file.config
        keeps_html = config.store_html or (config.amp_validator and facts.get(Amp))
        if keeps_html and ticket.internal and response.kind == "html":
            self._db.execute(
                "INSERT INTO sources VALUES (?, ?)", (ticket.id, zlib.compress(item.body, 3))
            )
        if self._frontier.is_start(ticket) and not item.raw and is_a_shell(facts):
            self.notice = None if self._file.config.renders else NEEDS_RENDERING
        if item.raw:
            self._store_render(ticket.id, item, item.raw)
        self.crawled += first is None
        self.failed += response.status_code is None or response.status_code >= 400
        redirect = facts.get(Redirect)
        return redirect is not None and redirect.redirect_url is not None

    def _rewritten(self, link: Link) -> Link:
        """Not a redirect or a canonical, where that would invent loops and copies."""
        if link[1] != HYPERLINK or not self._frontier.addresses.is_internal(link[0]):
            return link
        return absolute(rewritten(self._file.config.rewrite, link[0])) or link[0], *link[1:]

    def _store_render(self, url_id: int, item: Item, raw: Extracted) -> None:
        dom = zlib.compress(item.rendered_html, 3) if self._file.config.store_html else None
        self._db.execute(
            "INSERT INTO renders VALUES (?, ?, ?)", (url_id, tables.packed(raw.facts), dom)
        )
        if raw.text:
            row = (raw.facts[Content].text_hash, *raw.text)
            self._db.execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", row)
        shots = [(url_id, *shot) for shot in item.screenshots.items()]
        self._db.executemany("INSERT INTO screenshots VALUES (?, ?, ?)", shots)
