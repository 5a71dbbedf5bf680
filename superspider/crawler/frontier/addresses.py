"""Give each address its id, and know which are internal."""

from collections.abc import Sequence

from superspider.model.facts.page import Link
from superspider.model.urls.address import host_of
from superspider.model.urls.scope import SiteHosts
from superspider.store.file import CrawlFile
from superspider.store.links import LinkWriter

_CACHED_IDS = 50_000
_CACHED_LENGTH = 500


class Addresses:
    def __init__(self, file: CrawlFile) -> None:
        self._db = file.db
        self._ids: dict[str, int] = {}
        self._links = LinkWriter(file.db)
        hosts = (host for (host,) in self._db.execute("SELECT host FROM hosts"))
        self._hosts = SiteHosts(hosts, subdomains=file.config.crawl_all_subdomains)

    def is_internal(self, address: str) -> bool:
        return host_of(address) in self._hosts

    def add_host(self, host: str) -> None:
        if host not in self._hosts:
            self._hosts.add(host)
            self._db.execute("INSERT INTO hosts VALUES (?)", (host,))

    def reclassify(self) -> None:
        """Catch up with `add_host` for the addresses that were seen before it."""
        rows = self._db.execute("SELECT id, address FROM urls WHERE state = 'seen'").fetchall()
        joined = [(url_id,) for url_id, address in rows if self.is_internal(address)]
        self._db.executemany("UPDATE urls SET internal = 1 WHERE id = ?", joined)

    def id_of(self, address: str) -> int:
        row = self._db.execute("SELECT id FROM urls WHERE address = ?", (address,)).fetchone()
        if row is None:
            sql = "INSERT INTO urls (address, internal) VALUES (?, ?)"
            row = (self._db.execute(sql, (address, self.is_internal(address))).lastrowid,)
        url_id: int = row[0]
        if len(self._ids) >= _CACHED_IDS:
            self._ids.clear()
        if len(address) <= _CACHED_LENGTH:
            self._ids[address] = url_id
        return url_id

    def save_links(self, source_id: int, links: Sequence[Link]) -> None:
        cached, id_of = self._ids.get, self.id_of
        self._links.save(source_id, links, [cached(link[0]) or id_of(link[0]) for link in links])
