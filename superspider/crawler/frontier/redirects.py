"""Follow a redirect by one hop, with the cookies of its chain, as a browser would."""

from collections.abc import Callable

from superspider.crawler.frontier.addresses import Addresses
from superspider.crawler.frontier.admission import GIVEN, Candidate
from superspider.crawler.frontier.intake import Intake
from superspider.crawler.frontier.sources import SOURCES, Source, source_of
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import host_of
from superspider.model.urls.hosts import registrable_domain
from superspider.store import tables
from superspider.store.file import CrawlFile


class Redirects:
    def __init__(
        self, file: CrawlFile, addresses: Addresses, intake: Intake, followed: Callable[[], int]
    ) -> None:
        """`followed` gives the last turn whose links were followed."""
        self._file, self._db = file, file.db
        self._addresses, self._intake, self._followed = addresses, intake, followed
        self.start_id: int | None = file.meta.start_id
        """The end of the start URL's redirect chain so far. None once that has settled."""

    def follow(self, source: Source, *, at_start: bool = False) -> list[int]:
        """Returns the queued or fetched URLs that turn out to be nearer the start."""
        row = self._db.execute(
            "SELECT id, address, kind FROM links JOIN urls ON id = target_id"
            " WHERE source_id = ? AND ordinal = 0 AND kind IN ('redirect', 'refresh')",
            (source.id,),
        ).fetchone()
        if source.cookies:
            sql = "UPDATE urls SET cookies = NULL WHERE id = ? AND state = 'done' AND NOT gate"
            self._db.execute(sql, (source.id,))
        return self._hop(source, *row, at_start=at_start) if row else []

    def _hop(
        self, source: Source, url_id: int, address: str, kind: str, *, at_start: bool
    ) -> list[int]:
        if at_start and not self._addresses.is_internal(address):
            if registrable_domain(host_of(address)) == registrable_domain(host_of(source.address)):
                self._addresses.add_host(host_of(address))
                self._addresses.reclassify()
            elif kind == "redirect":
                self._file.meta.left_domain = address
                self._intake.refuse(
                    Candidate(url_id, address, False, kind, via=source.id), Skip.LEFT_DOMAIN
                )
                return []
        target = source_of(self._db, url_id)
        if target.internal and not source.internal:
            return []  # When it arrived is a matter of timing. It is taken up at the end.
        joins_start = at_start and target.internal
        url = Candidate(
            url_id,
            address,
            bool(target.internal),
            GIVEN if joins_start else kind,
            depth=source.depth,
            via=source.id,
            hops=source.hops + 1,
            cookies=source.cookies,
        )
        if target.state in ("seen", "deferred"):
            self._intake.admit(url)
        elif self._came_back_with_cookie(source, target):
            self._pass_gate(source, target)
        elif target.gate and not source.revisit:
            self._intake.revisit(source, target.cookies)
            url_id = source.id
        else:
            return self._intake.bring_nearer(url)
        if joins_start and source_of(self._db, url_id).state == "queued":
            self.start_id = url_id
        return []

    def _pass_gate(self, gate: Source, first: Source) -> None:
        """The gate is fetched once, for the first URL that led to it, and lets in the rest."""
        self._intake.revisit(first, gate.cookies)
        if gate.id == first.id:
            return
        self._db.execute(
            "UPDATE urls SET gate = 1, cookies = ? WHERE id = ?", (gate.cookies, gate.id)
        )
        for row in self._db.execute(
            f"{SOURCES} JOIN redirect ON url_id = id WHERE redirect_url = ? AND internal"
            " AND state = 'done' AND NOT revisit AND turn <= ? ORDER BY turn",
            (gate.address, self._followed()),
        ).fetchall():
            self._intake.revisit(Source._make(row), gate.cookies)

    def _came_back_with_cookie(self, source: Source, target: Source) -> bool:
        """A browser would try the URL again with the cookie, so this is not yet a loop."""
        cookie_set = False
        for _ in range(source.hops + 1):
            response = tables.load(self._db, Fetch, source.id)
            cookie_set |= bool(response and response.header("set-cookie"))
            if source.id == target.id:
                return cookie_set and not target.revisit
            if source.via is None:
                break
            source = source_of(self._db, source.via)
        return False
