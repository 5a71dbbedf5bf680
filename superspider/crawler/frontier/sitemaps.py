"""The sitemap files of a crawl. They are read one at a time, so their order is always the same."""

from typing import NamedTuple

from superspider.crawler.frontier.addresses import Addresses
from superspider.extract.sitemap import Sitemap
from superspider.model.facts.crawl import REDIRECT_CODES, Fetch
from superspider.model.facts.skip import Skip
from superspider.model.robots.file import RobotsFile
from superspider.model.urls.address import absolute, host_of, resolve, strip_parameters
from superspider.store.file import CrawlFile
from superspider.store.status import Mode
from superspider.store.tables import to_json

_USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
_RARER_PATHS = ("/wp-sitemap.xml", "/sitemap.xml.gz", "/sitemap.txt")
_MAX_NESTING = 10
_MIN_ENTRIES = 100_000
_MAX_FILES = 200_000


class SitemapFile(NamedTuple):
    id: int
    address: str
    guessed: bool
    hops: int


class Sitemaps:
    def __init__(self, file: CrawlFile, addresses: Addresses, max_urls: int) -> None:
        self._file = file
        self._db = file.db
        self._addresses = addresses
        self._names_hosts = file.meta.mode == Mode.SITEMAP
        self._max_entries = max_urls and max(max_urls, _MIN_ENTRIES)
        if survey := file.meta.survey:
            self._max_entries = survey["sitemap_limit"]
        self._after = 0
        self._entries: int = file.scalar(
            "SELECT count(*) FROM sitemap_entries WHERE hreflang IS NULL"
        )
        self.current = self._next()

    def add(self, address: str, source: str, parent: SitemapFile | None = None) -> None:
        guessed = source == "usual path" or (source == "redirect" and parent and parent.guessed)
        self._db.execute(
            "INSERT INTO sitemaps (address, source, parent_id, guessed, hops)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            (
                address,
                source,
                parent and parent.id,
                bool(guessed),
                parent.hops + 1 if parent else 0,
            ),
        )
        self.current = self.current or self._next()

    def discover(self, robots: RobotsFile) -> None:
        declared = [resolve(f"{robots.origin}/", line) for line in robots.parsed.sitemaps if line]
        for address in filter(None, declared):
            self.add(address, "robots.txt")
        for path in _USUAL_PATHS if declared else (*_USUAL_PATHS, *_RARER_PATHS):
            self.add(robots.origin + path, "usual path")

    def skipped(self, file: SitemapFile, skip: Skip) -> None:
        self._close(file, problem=f"not fetched: {skip.text}", incomplete=not file.guessed)

    def fetched(self, file: SitemapFile, response: Fetch, sitemap: Sitemap | None) -> None:
        status = response.status_code
        if status in REDIRECT_CODES:
            target = resolve(file.address, response.header("location") or "")
            problem = self._follow(file, target, "redirect") if target else "bad redirect"
            self._close(
                file,
                status_code=status,
                redirect_url=target,
                problem=problem,
                incomplete=bool(problem),
            )
        elif sitemap is None:
            # A guess that is refused was no sitemap. One that fails may have been.
            gone = status in (404, 410) or (
                file.guessed and (status or 500) < 500 and status != 429
            )
            self._close(
                file,
                status_code=status,
                problem=f"it answers {status}" if status else response.status,
                incomplete=not gone,
            )
        else:
            problem = (response.cut and response.cut.value) or sitemap.problem
            problem = self._add_entries(file, sitemap) or problem
            self._close(
                file,
                status_code=status,
                format=sitemap.format,
                entries=len(sitemap.entries),
                size_bytes=sitemap.size_bytes,
                problem=problem,
                has_ignored_fields=sitemap.has_ignored_fields,
                faults=to_json([(f.kind, text, *f[1:]) for text, f in sitemap.faults.items()]),
                incomplete=bool(problem) and not (sitemap.foreign and not response.cut),
            )

    def _add_entries(self, file: SitemapFile, sitemap: Sitemap) -> str | None:
        problem = None
        for written, address, lastmod, alternates in sitemap.entries:
            if address and self._names_hosts:
                self._addresses.add_host(host_of(address))
            if sitemap.format == "index":
                problem = (address and self._follow(file, address, "index")) or problem
                continue
            if address and self._addresses.is_internal(address):
                address = strip_parameters(address, self._file.config.strip_param)
            self._entries += 1
            url_id = address and self._addresses.id_of(address)
            self._db.execute(
                "INSERT INTO sitemap_entries VALUES (NULL, ?, ?, ?, ?, NULL, NULL)",
                (file.id, url_id, None if written == address else written, lastmod),
            )
            for code, href in alternates if url_id else ():
                target = absolute(href)
                self._db.execute(
                    "INSERT INTO sitemap_entries VALUES (NULL, ?, ?, ?, NULL, ?, ?)",
                    (file.id, target and self._addresses.id_of(target), href, code, url_id),
                )
        return problem

    def _follow(self, file: SitemapFile, address: str, source: str) -> str | None:
        if file.hops >= _MAX_NESTING:
            return f"it lies {_MAX_NESTING} indexes or redirects deep, and was followed no further"
        if source == "redirect" and self._redirects_to(address, file.address):
            return "it redirects in a loop"
        # Many sites send every unknown path to a page, which need not be fetched again.
        sql = "SELECT 1 FROM urls JOIN title ON url_id = id WHERE address = ?"
        if not (file.guessed and self._file.scalar(sql, address)):
            self.add(address, source, file)
        return None

    def _redirects_to(self, start: str | None, end: str) -> bool:
        for _ in range(_MAX_NESTING):
            if start in (None, end):
                break
            start = self._file.scalar("SELECT redirect_url FROM sitemaps WHERE address = ?", start)
        return start == end

    def _close(self, file: SitemapFile, **values: object) -> None:
        columns = "".join(f", {name} = :{name}" for name in values)
        self._db.execute(
            f"UPDATE sitemaps SET done = 1{columns} WHERE id = :id", {**values, "id": file.id}
        )
        self._after = file.id
        self.current = self._next()

    def _next(self) -> SitemapFile | None:
        """Past the limit the rest stay unread, and `in_sitemap` says that it does not know."""
        if self._max_entries and (self._entries >= self._max_entries or self._after >= _MAX_FILES):
            return None
        row = self._db.execute(
            "SELECT id, address, guessed, hops FROM sitemaps WHERE id > ? AND NOT done LIMIT 1",
            (self._after,),
        ).fetchone()
        return SitemapFile._make(row) if row else None
