"""How fast each server is asked."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, Literal

from superspider.crawler.download.auto_pace import AutoPace
from superspider.crawler.download.private_addresses import leads_to_loopback
from superspider.crawler.frontier.queue import SITE_LANE
from superspider.crawler.items import UNPACED, Stopping, Visit
from superspider.inputs.config.model import Config
from superspider.model.urls.address import host_of

SITE_RATE = 10
AUTO_CONNECTIONS = 64
OUTSIDE_RATE = 2
OUTSIDE_CONNECTIONS = 2
BROWSER_CONNECTIONS = 6
MAX_OUTSIDE_WAIT = 10.0
"""The longest Retry-After or Crawl-delay that we sit out for another site."""

_PENALTY_CAP = {429: 5.0, 503: 1.0}
_PATIENCE = 3
_SLOW = 1.0
_SLOWEST = 2.0
_OVERLOADED = (None, 429, 502, 503, 504)
_LATE_WAKING = 0.002
"""A timer may fire this late. At hundreds of requests a second, that has to be made up for."""

Rate = float | Literal["auto"]


class Throttle:
    def __init__(self, connections: int, rate: Rate, going: asyncio.Event) -> None:
        """No request starts unless `going` is set."""
        self._going = going
        self.open = asyncio.Event()
        """Cleared while it is in doubt whether the server lets us in."""
        self.open.set()
        self._is_shut = False
        self.crawl_delay = 0.0
        self.paused_until = 0.0
        self.waits_for: Literal["connection", "turn"] | None = None
        """What holds up the next request."""
        self._busy, self._freed = 0, asyncio.Event()
        self._line, self._line_of_tabs = asyncio.Lock(), asyncio.Lock()
        self.set_pace(connections, rate)
        self._last_start = float("-inf")
        self._penalty = 0.0
        self._penalised_at = 0.0
        self._latency: float | None = None
        self._best_latency = float("inf")
        self._long_waits = 0

    def set_pace(self, connections: int, rate: Rate) -> None:
        self._connections = connections
        self.auto = AutoPace(SITE_RATE, connections, monotonic()) if rate == "auto" else None
        self._interval = 1 / rate if rate and rate != "auto" else 0.0
        self._freed.set()

    @property
    def connections(self) -> int:
        return self.auto.connections if self.auto else self._connections

    @property
    def interval(self) -> float:
        """Seconds between the starts of two requests."""
        return max(self.chosen_interval, self.crawl_delay, self._penalty, self._strain())

    @property
    def chosen_interval(self) -> float:
        """By the rate alone."""
        return max(self._interval, 1 / self.auto.rate) if self.auto else self._interval

    @property
    def closed(self) -> bool:
        """The server keeps asking for a longer wait than we sit out."""
        return self._long_waits >= _PATIENCE

    async def __aenter__(self) -> None:
        async with self._line:
            try:
                while self._busy >= self.connections:
                    self.waits_for = "connection"
                    self._freed.clear()
                    await self._freed.wait()
                self.waits_for = "turn"
                await self._wait_for_turn(self._going, self.open)
            finally:
                self.waits_for = None
            self._busy += 1

    async def __aexit__(self, *_: object) -> None:
        self._busy -= 1
        self._freed.set()

    async def take_turn(self) -> None:
        """For a request of a page that is being rendered. A pause lets that page load."""
        async with self._line_of_tabs:
            await self._wait_for_turn(self.open)

    @asynccontextmanager
    async def out_of_turn(self) -> AsyncIterator[None]:
        """For a witness, which keeps the pace but waits behind no other request."""
        await self._wait_for_turn()
        yield

    def shut(self) -> None:
        """Turn back whatever waits or comes. Those URLs stay in the queue."""
        self._is_shut = True
        self.open.set()

    def slow_down(self) -> None:
        """For good, after the server had shut us out: our pace may have been the cause."""
        self._interval = max(self._interval, min(2 * self.chosen_interval, _SLOWEST), 0.01)

    def learn_from(self, visit: Visit) -> None:
        """Its attempt has just ended, with an answer or without."""
        assert visit.response
        status, latency = visit.response.status_code, (visit.response.first_byte_ms or 0) / 1000
        if self.auto and status in _OVERLOADED:
            if not visit.earlier or status == 429:  # A URL that always fails shows no strain.
                self.auto.refused(visit.started_at, monotonic())
        elif self.auto:
            is_page = visit.response.kind == "html"
            self.auto.answered(visit.started_at, latency, monotonic(), is_page=is_page)
        if status is not None:
            self.answered(status, latency)

    def answered(self, status_code: int, latency: float) -> None:
        if status_code in _PENALTY_CAP:
            # Requests that were already under way say nothing about the new pace.
            if monotonic() - latency > self._penalised_at:
                slower = min(
                    max(2 * self._penalty, 2 * self.chosen_interval, 0.1), _PENALTY_CAP[status_code]
                )
                self._penalty = max(self._penalty, slower)
                self._penalised_at = monotonic()
            return
        self._long_waits = 0
        self._penalty = self._penalty * 0.85 if self._penalty > 0.002 else 0.0
        # One very slow page must not pass for a slow server.
        usual = latency if self._latency is None else self._latency
        self._latency = 0.8 * usual + 0.2 * min(latency, 2 * usual + _SLOW)
        # The best is slowly forgotten, so that a section that is always slow becomes normal.
        self._best_latency = min(self._best_latency * 1.01, self._latency)

    def asked_to_wait(self, seconds: float, longest: float) -> bool:
        """Obey a Retry-After. Returns False if it is too long to sit out."""
        if seconds > longest:
            self._long_waits += 1
            return False
        self.paused_until = max(self.paused_until, monotonic() + seconds)
        return True

    async def _wait_for_turn(self, *gates: asyncio.Event) -> None:
        while True:
            if closed := next((gate for gate in gates if not gate.is_set()), None):
                await closed.wait()
            elif self._is_shut:
                raise Stopping
            elif (wait := self._next_start() - monotonic()) > 0:
                if self.auto and self.interval == self.chosen_interval:
                    self.auto.held_back()
                await asyncio.sleep(min(wait, 1))  # The user may change the pace meanwhile.
            else:
                earliest = monotonic() - (_LATE_WAKING if self.auto else 0)
                self._last_start = max(self._next_start(), earliest)
                return

    def _next_start(self) -> float:
        return max(self._last_start + self.interval, self.paused_until)

    def _strain(self) -> float:
        """While the server is much slower than at its best, keep half the connections busy."""
        if self._latency is None or self._latency < max(_SLOW, 3 * self._best_latency):
            return 0.0
        return 2 * self._latency / self.connections


class Throttles:
    """One for each lane of the queue, made when its first request comes."""

    def __init__(self, config: Config, going: asyncio.Event, *, is_hosted: bool) -> None:
        """`is_hosted` if we serve the site ourselves."""
        self._config, self._going, self._is_hosted = config, going, is_hosted
        self._by_lane: dict[str, Throttle] = {}
        self._ours: dict[str, str] = {}
        """The lanes of the site or the list, each with one of its addresses."""

    @property
    def of_the_site(self) -> Throttle | None:
        return self._by_lane.get(SITE_LANE)

    def connections(self, internal: bool) -> int:
        """The most that one lane may have."""
        if not internal:
            return OUTSIDE_CONNECTIONS
        asked = self._config.max_workers
        is_free = (
            self._config.rate == "auto" and asked == Config.model_fields["max_workers"].default
        )
        return AUTO_CONNECTIONS if is_free else asked

    def ours(self) -> list[Throttle]:
        return [self._by_lane[lane] for lane in self._ours]

    def change_pace(self, settings: Mapping[str, Any]) -> None:
        self._config = self._config.model_copy(update=settings)
        for lane, address in self._ours.items():
            self._by_lane[lane].set_pace(self.connections(True), self._rate(address, internal=True))

    def of(self, visit: Visit) -> Throttle:
        if visit.lane not in self._by_lane:
            self._by_lane[visit.lane] = self._make(visit)
        return self._by_lane[visit.lane]

    def _make(self, visit: Visit) -> Throttle:
        if visit.purpose in UNPACED:
            # A page that is being rendered is in flight, so a pause lets it load.
            (always := asyncio.Event()).set()
            return Throttle(BROWSER_CONNECTIONS, 0, always)
        if visit.internal:
            self._ours[visit.lane] = visit.address
        rate = self._rate(visit.address, internal=visit.internal)
        return Throttle(self.connections(visit.internal), rate, self._going)

    def _rate(self, address: str, *, internal: bool) -> Rate:
        if internal and self._config.rate is not None:
            return self._config.rate
        is_ours = internal and self._is_hosted
        if is_ours or leads_to_loopback(host_of(address), self._config.resolve):
            return 0
        return SITE_RATE if internal else OUTSIDE_RATE
