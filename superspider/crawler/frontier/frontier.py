"""Decide what is fetched next.

Results arrive in any order, but the site's pages have their links followed strictly in turn. So
the crawl is the one that a single connection would make: depths, limits and trap caps come out
the same whatever the timing, and whether or not the crawl was killed on the way. A URL that
takes very long is late: its links are followed after all the others, again in turn.
"""

from superspider.crawler.frontier.addresses import Addresses
from superspider.crawler.frontier.admission import GIVEN, IN_SITEMAP, Candidate
from superspider.crawler.frontier.intake import Intake
from superspider.crawler.frontier.leftovers import Leftovers
from superspider.crawler.frontier.probes import Probes
from superspider.crawler.frontier.queue import Queue, Ticket
from superspider.crawler.frontier.redirects import Redirects
from superspider.crawler.frontier.sitemaps import Sitemaps
from superspider.crawler.frontier.sources import FAILED, SOURCES, Source, source_in_turn, source_of
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.page import HYPERLINK, REDIRECT_KINDS
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import origin_of
from superspider.store import tables
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles
from superspider.store.status import Mode, Status

_SITEMAP_BATCH = 5000


class Frontier:
    def __init__(self, file: CrawlFile, config: Config) -> None:
        self._file = file
        self._db = file.db
        self._config = config
        self._whole_site = file.meta.mode == Mode.SITE
        self.addresses = Addresses(file)
        self.site_files = SiteFiles(file)
        self.queue = Queue(file, config.max_urls, whole_site=self._whole_site)
        self.sitemaps = Sitemaps(file, self.addresses, config.max_urls)
        self.probes = Probes(file, config, self.addresses)
        self._intake = Intake(file, config, self.queue)
        self._redirects = Redirects(file, self.addresses, self._intake, lambda: self._followed)
        self._leftovers = Leftovers(file, self.queue, self._intake)
        self._followed: int = file.meta.followed
        """The last turn whose links were followed."""
        self._late = set(file.meta.late_turns)
        self._entries_taken: int = file.meta.entries_taken

    def save(self) -> None:
        self.queue.save()
        self._intake.save()
        self._file.meta.followed = self._followed
        self._file.meta.late_turns = sorted(self._late)
        self._file.meta.entries_taken = self._entries_taken
        self._file.meta.start_id = self._redirects.start_id

    @property
    def exhausted(self) -> bool:
        """Nothing is left to fetch within the limits."""
        return self._urls_done() and not self.probes.waiting()

    def is_start(self, ticket: object) -> bool:
        return isinstance(ticket, Ticket) and ticket.id == self._redirects.start_id

    def _urls_done(self) -> bool:
        waiting = self.queue.waiting(self.queue.site) + self.queue.waiting(self.queue.outside)
        return not waiting and self.sitemaps.current is None

    def give(self, address: str, place: int) -> None:
        """Add a URL that the user named."""
        url_id = self.addresses.id_of(address)
        self._db.execute("UPDATE urls SET listed = ? WHERE id = ?", (place, url_id))
        self._intake.admit(
            Candidate(url_id, address, self.addresses.is_internal(address), GIVEN, depth=0)
        )
        if self._whole_site and not place:
            self._redirects.start_id = url_id

    def known_elsewhere(self) -> list[str]:
        """The site's URLs that only Search Console, GA4 or a log has named, the busiest first."""
        rows = self._db.execute(
            "SELECT address FROM (SELECT address, clicks FROM search_rows WHERE list = 'now'"
            # Not GA4's list of pages, whose addresses have lost their queries.
            " UNION ALL SELECT address, sessions FROM landing_rows)"
            " WHERE address NOT IN (SELECT address FROM urls)"
            " GROUP BY 1 ORDER BY sum(clicks) DESC, 1"
        )
        is_known = "SELECT 1 FROM urls WHERE address = ? AND state <> 'file'"
        logged = (a for a in self._file.meta.unlinked_in_logs if not self._file.scalar(is_known, a))
        named = dict.fromkeys([*(address for (address,) in rows), *logged])
        return [a for a in named if self._whole_site and self.addresses.is_internal(a)]

    def take_known_elsewhere(self) -> None:
        for address in self.known_elsewhere():
            self._intake.admit(Candidate(self.addresses.id_of(address), address, True, IN_SITEMAP))

    def retry_failures(self) -> None:
        """Queue again the site's URLs that failed in the last run, which did not finish."""
        failed = self._file.meta.status == Status.FAILED
        rows = self._db.execute(
            f"{SOURCES} {FAILED} AND internal UNION ALL {SOURCES} WHERE internal AND (skip = ?"
            # A start URL that turned us away, in whatever way, may let us in now.
            f" OR ? AND id IN (SELECT url_id FROM response WHERE status_code IN (401, 403))"
            f" AND id NOT IN (SELECT id FROM urls {FAILED})) ORDER BY turn",
            (Skip.ROBOTS_UNREACHABLE, failed),
        ).fetchall()
        for url in map(Source._make, rows):
            again = Candidate(url.id, url.address, True, GIVEN, "", url.depth, url.via, url.hops)
            self.queue.add(again, refund=url.state == "done")
            if url.id == self._file.meta.landing_id:
                self._redirects.start_id = url.id
                self._db.execute("DELETE FROM sitemaps WHERE format IS NULL")
                self._db.execute("DELETE FROM known_responses")
                self._db.execute("DELETE FROM probes")
        if self._file.meta.mode == Mode.SITEMAP and failed:
            self._db.execute("UPDATE sitemaps SET done = 0 WHERE format IS NULL")

    def settle(self, ticket: Ticket, skip: Skip | None, cookies: str | None) -> None:
        """Note that a URL's result is stored, and follow what has thereby become due."""
        self._db.execute(
            "UPDATE urls SET state = ?, skip = ?, cookies = ? WHERE id = ?",
            ("skipped" if skip else "done", skip, cookies, ticket.id),
        )
        self.queue.settle(ticket, refund=skip is not None)
        if not ticket.internal:
            self._redirects.follow(source_of(self._db, ticket.id))
        self.advance()

    def go_on_without(self, ticket: Ticket) -> None:
        """It is late, whether or not anything waits for it yet."""
        if ticket.turn > self._followed and not self.is_start(ticket):
            self._late.add(ticket.turn)
            self.advance()

    def advance(self) -> None:
        self._follow_due()
        # Probes come last, when it is known which URLs the crawl has fetched anyway.
        if self._whole_site and self._urls_done():
            self._plan_probes()

    def _plan_probes(self) -> None:
        self.probes.plan()

    def _follow_due(self) -> None:
        while self.sitemaps.current is None:
            if self._followed == self.queue.site.turns:
                if self._take_sitemap_entries() or (
                    self._follow_late() if self._late else self._leftovers.take(self._followed)
                ):
                    continue
                return
            turn = self._followed + 1
            source = None if turn in self._late else source_in_turn(self._db, turn)
            if source and source.state == "queued":
                return
            if source and source.id == self._redirects.start_id and self._settle_start(source):
                continue  # The sitemaps come first, so that a link to one costs no second request.
            self._followed += 1
            if source:
                self._follow(source)

    def _follow_late(self) -> bool:
        source = source_in_turn(self._db, turn := min(self._late))
        if source and source.state == "queued":
            return False
        self._late.remove(turn)
        if source:
            self._follow(source)
        return True

    def _follow(self, source: Source) -> None:
        self._intake.take_variants(self._intake.variants.freed_by(source.id, source.address))
        nearer = self._redirects.follow(source)
        if self._whole_site or (self._config.check_links and source.depth == 0):
            nearer += self._follow_links(source, first_time=True)
        # A redirect is free, so its target can open a shorter way to pages already followed.
        while nearer:
            source = source_of(self._db, nearer.pop())
            if source.turn <= self._followed:
                nearer += self._redirects.follow(source) + self._follow_links(source)

    def _follow_links(self, source: Source, *, first_time: bool = False) -> list[int]:
        """Returns the queued or fetched URLs that turn out to be nearer the start."""
        depth = None if source.depth is None else source.depth + 1
        rows = self._db.execute(
            "SELECT id, address, internal, kind, anchor, rel, state"
            " FROM links JOIN urls ON id = target_id"
            " WHERE source_id = ? AND (state IN ('seen', 'deferred') OR internal AND depth > ?)"
            " ORDER BY ordinal",
            (source.id, depth if self._config.max_depth is not None else None),
        ).fetchall()
        stale = None
        if first_time and self._whole_site:
            stale = self._intake.traps.staleness(
                source.id, source.address, (row[1] for row in rows)
            )
        is_nofollow = self._config.skip_nofollow and self._file.scalar(
            "SELECT nofollow FROM directives WHERE url_id = ?", source.id
        )
        nearer = []
        decided = set()
        for url_id, address, internal, kind, anchor, rel, state in rows:
            if url_id in decided or kind in REDIRECT_KINDS:
                continue
            rel = f"{rel} nofollow" if is_nofollow and kind == HYPERLINK else rel
            url = Candidate(
                url_id, address, bool(internal), kind, anchor, depth, source.id, rel=rel
            )
            if state not in ("seen", "deferred"):
                nearer += self._intake.bring_nearer(url)
            elif self._intake.admit(url, stale):
                decided.add(url_id)
        return nearer

    def _settle_start(self, source: Source) -> bool:
        """Follow the start URL's redirect. Returns whether its chain ends here."""
        self._redirects.start_id = None
        self._redirects.follow(source, at_start=True)
        if self._redirects.start_id is not None:
            return False
        self._file.meta.landing_id = source.id
        robots = self.site_files.robots(origin_of(source.address))
        response = tables.load(self._db, Fetch, source.id)
        down = response is not None and response.status_code is None
        if robots and not down and not self._file.meta.left_domain:
            self.sitemaps.discover(robots)
        return True

    def _take_sitemap_entries(self) -> bool:
        """Pages that links lead to go first, so that a limit keeps the site's own order."""
        rows = self._db.execute(
            "SELECT entry.id, urls.id, address, internal, state, hreflang"
            " FROM sitemap_entries AS entry"
            " JOIN urls ON urls.id = url_id WHERE entry.id > ? ORDER BY entry.id LIMIT ?",
            (self._entries_taken, _SITEMAP_BATCH),
        ).fetchall()
        undecided = {row[1]: row for row in rows if row[4] in ("seen", "deferred")}
        depth = None if self._whole_site else 0
        for _, url_id, address, internal, state, code in undecided.values():
            skip = self._file.scalar("SELECT skip FROM urls WHERE id = ?", url_id)
            if state == "seen" or skip in (
                Skip.TRAP,
                Skip.VARIANT,
                Skip.NOFOLLOW,
                Skip.MAX_REDIRECTS,
            ):
                self._intake.admit(
                    Candidate(
                        url_id,
                        address,
                        bool(internal),
                        IN_SITEMAP if code is None else "hreflang",
                        depth=depth,
                    )
                )
        if rows:
            self._entries_taken = rows[-1][0]
        return bool(rows)
