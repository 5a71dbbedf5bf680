"""Decide what is fetched next.

Results arrive in any order, but the site's pages have their links followed strictly in turn. So
the crawl is the one that a single connection would make: depths, limits and trap caps come out
the same whatever the timing, and whether or not the crawl was killed on the way. A URL that
takes very long is late: its links are followed after all the others, again in turn.
"""

from collections import Counter
from typing import NamedTuple

from superspider.crawler.frontier.addresses import Addresses
from superspider.crawler.frontier.admission import FINAL, GIVEN, IN_SITEMAP, Admission, Candidate
from superspider.crawler.frontier.probes import Probes
from superspider.crawler.frontier.queue import Queue, Revisit, Ticket
from superspider.crawler.frontier.sitemaps import Sitemaps
from superspider.crawler.frontier.traps import StalePage, Traps
from superspider.crawler.frontier.variants import Variants
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Cut, Fetch
from superspider.model.facts.page import HYPERLINK, REDIRECT_KINDS
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import host_of, origin_of
from superspider.model.urls.hosts import registrable_domain
from superspider.model.urls.shape import pattern_of, repeats_itself
from superspider.store import tables
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles
from superspider.store.status import Mode, Status

_SITEMAP_BATCH = 5000
_SOURCE = (
    "SELECT id, address, internal, state, depth, via, hops, cookies, revisit, turn, gate FROM urls"
)
_FAILED = f"""
    JOIN response ON response.url_id = id LEFT JOIN delivery ON delivery.url_id = id
    WHERE state = 'done' AND (coalesce(status_code, 500) >= 500 OR status_code IN (408, 429)
        OR bot_challenge NOT NULL OR cut = '{Cut.BROKEN_OFF}')
"""
_SCATTERED = 50
_FREED = "freed variant"


class Source(NamedTuple):
    id: int
    address: str
    internal: bool
    state: str
    depth: int | None
    via: int | None
    hops: int
    cookies: str | None
    revisit: int
    turn: int
    gate: bool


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
        self._traps = Traps(file, config.max_urls)
        self._variants = Variants(file)
        self._per_depth: Counter[int | None] = Counter(dict(file.meta.per_depth))
        self._admission = Admission(config, whole_site=self._whole_site, per_depth=self._per_depth)
        self._followed: int = file.meta.followed
        """The last turn whose links were followed."""
        self._late = set(file.meta.late_turns)
        self._tried_again_at = -1
        self._entries_taken: int = file.meta.entries_taken
        self._start_id: int | None = file.meta.start_id
        """The end of the start URL's redirect chain so far. None once that has settled."""

    def save(self) -> None:
        self.queue.save()
        counts = self._per_depth.items() if self._config.max_urls_per_depth else ()
        self._file.meta.followed = self._followed
        self._file.meta.late_turns = sorted(self._late)
        self._file.meta.entries_taken = self._entries_taken
        self._file.meta.start_id = self._start_id
        self._file.meta.per_depth = list(counts)

    @property
    def exhausted(self) -> bool:
        """Nothing is left to fetch within the limits."""
        return self._urls_done() and not self.probes.waiting()

    def is_start(self, ticket: object) -> bool:
        return isinstance(ticket, Ticket) and ticket.id == self._start_id

    def _urls_done(self) -> bool:
        waiting = self.queue.waiting(self.queue.site) + self.queue.waiting(self.queue.outside)
        return not waiting and self.sitemaps.current is None

    def give(self, address: str, place: int) -> None:
        """Add a URL that the user named."""
        url_id = self.addresses.id_of(address)
        self._db.execute("UPDATE urls SET listed = ? WHERE id = ?", (place, url_id))
        self._admit(Candidate(url_id, address, self.addresses.is_internal(address), GIVEN, depth=0))
        if self._whole_site and not place:
            self._start_id = url_id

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
            self._admit(Candidate(self.addresses.id_of(address), address, True, IN_SITEMAP))

    def retry_failures(self) -> None:
        """Queue again the site's URLs that failed in the last run, which did not finish."""
        failed = self._file.meta.status == Status.FAILED
        rows = self._db.execute(
            f"{_SOURCE} {_FAILED} AND internal UNION ALL {_SOURCE} WHERE internal AND (skip = ?"
            # A start URL that turned us away, in whatever way, may let us in now.
            f" OR ? AND id IN (SELECT url_id FROM response WHERE status_code IN (401, 403))"
            f" AND id NOT IN (SELECT id FROM urls {_FAILED})) ORDER BY turn",
            (Skip.ROBOTS_UNREACHABLE, failed),
        ).fetchall()
        for url in map(Source._make, rows):
            again = Candidate(url.id, url.address, True, GIVEN, "", url.depth, url.via, url.hops)
            self.queue.add(again, refund=url.state == "done")
            if url.id == self._file.meta.landing_id:
                self._start_id = url.id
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
            self._follow_redirect(self._source(ticket.id))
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
                    self._follow_late() if self._late else self._take_leftovers()
                ):
                    continue
                return
            turn = self._followed + 1
            source = None if turn in self._late else self._in_turn(turn)
            if source and source.state == "queued":
                return
            if source and source.id == self._start_id and self._settle_start(source):
                continue  # The sitemaps come first, so that a link to one costs no second request.
            self._followed += 1
            if source:
                self._follow(source)

    def _follow_late(self) -> bool:
        source = self._in_turn(turn := min(self._late))
        if source and source.state == "queued":
            return False
        self._late.remove(turn)
        if source:
            self._follow(source)
        return True

    def _take_leftovers(self) -> bool:
        return (
            self._take_reprieved()
            or self._take_variants(self._variants.still_in_doubt())
            or self._take_returning_redirects()
            or self._take_failures()
            or self._take_wrongly_unrendered()
        )

    def _in_turn(self, turn: int) -> Source | None:
        """None if a revisit has taken a later turn."""
        row = self._db.execute(f"{_SOURCE} WHERE internal AND turn = ?", (turn,)).fetchone()
        return Source._make(row) if row else None

    def _source(self, url_id: int) -> Source:
        return Source._make(self._db.execute(f"{_SOURCE} WHERE id = ?", (url_id,)).fetchone())

    def _follow(self, source: Source) -> None:
        self._take_variants(self._variants.freed_by(source.id, source.address))
        nearer = self._follow_redirect(source)
        if self._whole_site or (self._config.check_links and source.depth == 0):
            nearer += self._follow_links(source, first_time=True)
        # A redirect is free, so its target can open a shorter way to pages already followed.
        while nearer:
            source = self._source(nearer.pop())
            if source.turn <= self._followed:
                nearer += self._follow_redirect(source) + self._follow_links(source)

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
            stale = self._traps.staleness(source.id, source.address, (row[1] for row in rows))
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
                nearer += self._bring_nearer(url)
            elif self._admit(url, stale):
                decided.add(url_id)
        return nearer

    def _bring_nearer(self, url: Candidate) -> list[int]:
        sql = "UPDATE urls SET depth = ?1 WHERE id = ?2 AND internal AND depth > ?1"
        limited = self._config.max_depth is not None
        return [url.id] if limited and self._db.execute(sql, (url.depth, url.id)).rowcount else []

    def _settle_start(self, source: Source) -> bool:
        """Follow the start URL's redirect. Returns whether its chain ends here."""
        self._start_id = None
        self._follow_redirect(source, at_start=True)
        if self._start_id is not None:
            return False
        self._file.meta.landing_id = source.id
        robots = self.site_files.robots(origin_of(source.address))
        response = tables.load(self._db, Fetch, source.id)
        down = response is not None and response.status_code is None
        if robots and not down and not self._file.meta.left_domain:
            self.sitemaps.discover(robots)
        return True

    def _follow_redirect(self, source: Source, *, at_start: bool = False) -> list[int]:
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
        if at_start and not self.addresses.is_internal(address):
            if registrable_domain(host_of(address)) == registrable_domain(host_of(source.address)):
                self.addresses.add_host(host_of(address))
                self.addresses.reclassify()
            elif kind == "redirect":
                self._file.meta.left_domain = address
                self._refuse(
                    Candidate(url_id, address, False, kind, via=source.id), Skip.LEFT_DOMAIN
                )
                return []
        target = self._source(url_id)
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
            self._admit(url)
        elif self._came_back_with_cookie(source, target):
            self._pass_gate(source, target)
        elif target.gate and not source.revisit:
            self._revisit(source, target.cookies)
            url_id = source.id
        else:
            return self._bring_nearer(url)
        if joins_start and self._source(url_id).state == "queued":
            self._start_id = url_id
        return []

    def _pass_gate(self, gate: Source, first: Source) -> None:
        """The gate is fetched once, for the first URL that led to it, and lets in the rest."""
        self._revisit(first, gate.cookies)
        if gate.id == first.id:
            return
        self._db.execute(
            "UPDATE urls SET gate = 1, cookies = ? WHERE id = ?", (gate.cookies, gate.id)
        )
        for row in self._db.execute(
            f"{_SOURCE} JOIN redirect ON url_id = id WHERE redirect_url = ? AND internal"
            " AND state = 'done' AND NOT revisit AND turn <= ? ORDER BY turn",
            (gate.address, self._followed),
        ).fetchall():
            self._revisit(Source._make(row), gate.cookies)

    def _revisit(
        self, url: Source, cookies: str | None, why: Revisit = Revisit.WITH_COOKIE
    ) -> None:
        again = Candidate(
            url.id, url.address, url.internal, "redirect", "", url.depth, url.via, url.hops, cookies
        )
        self.queue.add(again, revisit=why, refund=True)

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
            source = self._source(source.via)
        return False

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
                self._admit(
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

    def _take_reprieved(self) -> bool:
        patterns = self._traps.reprieve()
        sql = f"{_SOURCE} WHERE state = 'deferred' AND skip = 'crawl_trap' ORDER BY depth, address"
        rows = self._db.execute(sql).fetchall() if patterns else []
        for url in map(Source._make, rows):
            if (
                pattern_of(url.address) in patterns
                and not repeats_itself(url.address)
                and self._traps.take(url.address)
            ):
                self._admit(Candidate(url.id, url.address, True, _FREED, "", url.depth, url.via))
        return bool(patterns)

    def _take_variants(self, ids: list[int]) -> bool:
        for url in map(self._source, ids):
            freed = Candidate(url.id, url.address, True, _FREED, "", url.depth, url.via)
            if self._traps.allows_late(url.address):
                self._admit(freed)
            else:
                self._refuse(freed, Skip.TRAP)
        return bool(ids)

    def _take_returning_redirects(self) -> bool:
        """Admit the site's URLs that only an outside redirect leads to."""
        if self.queue.waiting(self.queue.outside):
            return False
        rows = self._db.execute(
            "SELECT target.id, target.address, source.depth, source.id, source.hops + 1"
            " FROM urls AS source CROSS JOIN redirect ON url_id = source.id"
            " JOIN urls AS target ON target.address = redirect_url"
            " WHERE NOT source.internal AND target.internal AND target.state = 'seen'"
            " GROUP BY target.id HAVING min(source.address) NOT NULL ORDER BY target.address"
        ).fetchall()
        for url_id, address, depth, via, hops in rows:
            self._admit(Candidate(url_id, address, True, "redirect", "", depth, via, hops))
        return bool(rows)

    def _take_failures(self) -> bool:
        """Try scattered failures once more, last. So many that they are a broken section stand."""
        is_new, self._tried_again_at = self._tried_again_at != self._followed, self._followed
        if not is_new or self._file.meta.survey:
            return False
        sql = f"{_SOURCE} {_FAILED} AND internal AND NOT revisit AND id <> ? ORDER BY turn"
        failed = list(map(Source._make, self._db.execute(sql, (self._file.meta.landing_id,))))
        retried = failed if len(failed) <= max(_SCATTERED, self.queue.site.turns // 10) else []
        for url in retried:
            self._revisit(url, None, Revisit.LAST_TRY)
        return bool(retried)

    def _take_wrongly_unrendered(self) -> bool:
        """Pages that --render-auto passed over before it saw their scripts change a directive."""
        distrusted = self._file.meta.distrusted_scripts
        sql = "DELETE FROM unrendered WHERE substr(template, -6) = ? RETURNING url_id, template"
        rows = sorted(row for each in distrusted for row in self._db.execute(sql, (each,)))
        for url_id, template in rows:
            sql = "UPDATE templates SET skipped = skipped - 1 WHERE template = ?"
            self._db.execute(sql, (template,))
            self._revisit(self._source(url_id), None, Revisit.NO)
        return bool(rows)

    def _admit(self, url: Candidate, stale: StalePage | None = None) -> bool:
        """Queue the URL or note why not. Returns whether that settles it."""
        skip = self._admission.refusal(url)
        if not skip and url.internal and self._whole_site:
            is_plain_link = url.kind == HYPERLINK and not {"next", "prev"} & set(url.rel.split())
            if is_plain_link and not self._variants.allows(url.id, url.address, url.via):
                skip = Skip.VARIANT
            elif not self._traps.allows(url.address, stale):
                skip = Skip.TRAP
        if skip:
            self._refuse(url, skip)
        else:
            self._admission.admitted(url)
            self.queue.add(url)
        return skip is None or skip in FINAL

    def _refuse(self, url: Candidate, skip: Skip) -> None:
        state = "skipped" if skip in FINAL or skip is Skip.LEFT_DOMAIN else "deferred"
        self._db.execute(
            "UPDATE urls SET state = ?, skip = ?, via = coalesce(via, ?),"
            " depth = coalesce(depth, ?) WHERE id = ?",
            (state, skip, url.via, url.depth, url.id),
        )
