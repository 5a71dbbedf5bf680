"""A stored crawl, as Python callers and every front end see it."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from superspider.errors import InputError
from superspider.facts.crawl import Response
from superspider.facts.registry import FACTS
from superspider.facts.text import unpack
from superspider.query import findings, listings, urls
from superspider.query.summary import Summary, summarise
from superspider.query.urls import Row
from superspider.robots.file import RobotsFile
from superspider.rules.registry import Outcome
from superspider.store import tables
from superspider.store.file import CrawlFile
from superspider.store.plan import Status
from superspider.store.site_files import SiteFiles
from superspider.urls.address import absolute

_BY_NAME = {fact.table: fact for fact in FACTS.values() if fact.cls in tables.TABLES}


class Crawl:
    """Rows are dicts under the keys of the JSON reports, and come as iterators."""

    def __init__(self, file: CrawlFile) -> None:
        self._file = file
        listings.add_functions(file)

    @property
    def path(self) -> Path:
        return self._file.path

    @property
    def ran_to_end(self) -> bool:
        return self._file.get("status") in (Status.FINISHED, Status.FAILED)

    def summary(self) -> Summary:
        return summarise(self._file)

    def urls(self) -> Iterator[Row]:
        return urls.url_rows(self._file)

    def url(self, address: str) -> Row:
        return next(urls.url_rows(self._file, "id = ?", self._id(address)))

    def findings(self) -> Iterator[Row]:
        return findings.finding_rows(self._file)

    def findings_by_rule(self) -> Iterator[Row]:
        return findings.summary_rows(self._file)

    def outcomes(self, address: str) -> dict[str, Outcome]:
        return findings.outcomes(self._file, self._id(address))

    def coverage(self) -> Iterator[Row]:
        return self.listing("coverage")

    def links(self, source: str | None = None) -> Iterator[Row]:
        """Every link, resource and annotation, or those on one page."""
        if source is None:
            return self.listing("links")
        return listings.listing(self._file, "links_of", absolute(source))

    def listing(self, name: str) -> Iterator[Row]:
        return listings.listing(self._file, name)

    def robots_txt(self, origin: str) -> RobotsFile | None:
        return SiteFiles(self._file).robots(origin)

    def facts(self, address: str) -> dict[str, object]:
        """All that was measured on a URL, by the fact's name: headings, images, forms and so on."""
        url_id = self._id(address)
        found = {name: tables.load(self._file.db, f.cls, url_id) for name, f in _BY_NAME.items()}
        return {name: fact for name, fact in found.items() if fact is not None}

    def headers(self, address: str) -> list[tuple[str, str]]:
        response = tables.load(self._file.db, Response, self._id(address))
        return list(response.headers) if response else []

    def main_text(self, address: str) -> str | None:
        sql = "SELECT body FROM content JOIN texts ON hash = text_hash WHERE url_id = ?"
        packed = self._file.scalar(sql, self._id(address))
        return None if packed is None else unpack(packed)

    def source(self, address: str) -> bytes | None:
        """The page's bytes, if the crawl ran with `store_html`."""
        packed = self._file.scalar("SELECT body FROM sources WHERE url_id = ?", self._id(address))
        return None if packed is None else zlib.decompress(packed)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _id(self, address: str) -> int:
        sql = "SELECT id FROM urls WHERE address = ? AND profile_id"
        url_id: int | None = self._file.scalar(sql, absolute(address))
        if url_id is None:
            raise InputError(f"{address} is not in this crawl.")
        return url_id
