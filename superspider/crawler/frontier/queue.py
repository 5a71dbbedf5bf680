"""The URLs that wait to be fetched, in one lane for each server."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from superspider.crawler.frontier.admission import Candidate
from superspider.model.facts.page import RESOURCE_KINDS, VERSION_KINDS
from superspider.model.urls.address import host_of
from superspider.store.file import CrawlFile

SITE_LANE = ""
_BATCH = 100


class Revisit(IntEnum):
    """Why a URL that has answered is fetched again."""

    NO = 0
    WITH_COOKIE = 1
    LAST_TRY = 2


class Ticket(NamedTuple):
    """Leave to fetch one URL. Its queue row stays until the result is stored."""

    lane: str
    turn: int
    id: int
    address: str
    internal: bool
    cookies: str | None = None
    revisit: int = Revisit.NO
    judged: bool = False
    """It has a row already, from a first visit or from an interrupted run's reports."""
    wanted: bool = False
    hops: int = 0
    """The redirects that led straight to it."""


@dataclass
class _Side:
    """The site's URLs, or the external ones. Each side has its own turns and its own limit."""

    turns: int = 0
    settled: int = 0
    refunds: int = 0
    """Turns that cost no request, and so do not count against --max-urls."""


@dataclass
class _Line:
    """A lane's pages, or its resources."""

    read: int = 0
    """The last turn that was looked at."""
    ahead: deque[Ticket] = field(default_factory=deque)


class Queue:
    def __init__(self, file: CrawlFile, max_urls: int, *, whole_site: bool) -> None:
        self._file = file
        self._db = file.db
        self._max_urls = max_urls
        self._whole_site = whole_site
        self.outside, self.site = (_Side(**side) for side in file.meta.queue)
        self._lines: defaultdict[tuple[str, bool], _Line] = defaultdict(_Line)
        self._at_limit: dict[str, bool] = {}
        self.on_work: Callable[[str, bool], None] = lambda lane, internal: None
        """Told of a lane that may have something to lease, and whether it is internal."""

    def save(self) -> None:
        self._file.meta.queue = [vars(self.outside), vars(self.site)]

    def announce(self) -> None:
        """Tell `on_work` of the lanes that an earlier run left."""
        sql = "SELECT lane, internal FROM queue JOIN urls ON id = url_id GROUP BY lane"
        for lane, internal in self._db.execute(sql).fetchall():
            self.on_work(lane, bool(internal))

    def lane_of(self, address: str, internal: bool) -> str:
        return SITE_LANE if internal and self._whole_site else host_of(address)

    def waiting(self, side: _Side) -> int:
        """How many URLs are in the queue or in flight, and within the limit."""
        return max(min(side.turns, self._last_turn(side)) - side.settled, 0)

    def add(self, url: Candidate, *, revisit: Revisit = Revisit.NO, refund: bool = False) -> None:
        side = self._side(url.internal)
        side.turns += 1
        side.refunds += refund
        lane = self.lane_of(url.address, url.internal)
        self._db.execute(
            "UPDATE urls SET state = 'queued', skip = NULL, turn = ?, depth = ?, via = ?, hops = ?,"
            " cookies = ?, revisit = ?, wanted = wanted OR ? WHERE id = ?",
            (
                side.turns,
                url.depth,
                url.via,
                url.hops,
                url.cookies,
                revisit,
                url.kind in VERSION_KINDS,
                url.id,
            ),
        )
        row = lane, side.turns, url.id, url.kind in RESOURCE_KINDS
        self._db.execute("INSERT INTO queue VALUES (?, ?, ?, ?)", row)
        self.on_work(lane, url.internal)

    def lease(self, name: str, internal: bool) -> Ticket | None:
        """Leases live in memory only, so whatever was in flight at a kill is still queued."""
        page = self._lease(name, internal, is_resource=False)
        return page or self._lease(name, internal, is_resource=True)

    def _lease(self, lane: str, internal: bool, *, is_resource: bool) -> Ticket | None:
        line, side = self._lines[lane, is_resource], self._side(internal)
        if not line.ahead and line.read < side.turns:
            rows = self._db.execute(
                "SELECT lane, queue.turn, id, address, internal, cookies, revisit,"
                " profile_id NOT NULL, wanted, hops FROM queue JOIN urls ON id = url_id"
                " WHERE lane = ? AND queue.turn > ? AND is_resource = ?"
                " ORDER BY queue.turn LIMIT ?",
                (lane, line.read, is_resource, _BATCH),
            )
            line.ahead.extend(map(Ticket._make, rows))
            line.read = line.ahead[-1].turn if len(line.ahead) == _BATCH else side.turns
        if not line.ahead:
            return None
        if line.ahead[0].turn > self._last_turn(side):
            self._at_limit[lane] = internal
            return None
        return line.ahead.popleft()

    def settle(self, ticket: Ticket, *, refund: bool) -> None:
        self._db.execute("DELETE FROM queue WHERE lane = ? AND turn = ?", ticket[:2])
        side = self._side(ticket.internal)
        side.settled += 1
        if refund:
            side.refunds += 1
            while self._at_limit:
                self.on_work(*self._at_limit.popitem())

    def _side(self, internal: bool) -> _Side:
        return self.site if internal else self.outside

    def _last_turn(self, side: _Side) -> int:
        return self._max_urls + side.refunds if self._max_urls else side.turns
