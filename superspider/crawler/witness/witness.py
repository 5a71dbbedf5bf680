"""Hold one server's answers back until it is known that they are about their URLs.

An answer is cleared when a different, working page is fetched after it. If like answers pile up
instead, a page that worked a moment ago is asked for again: the witness. If that still works, the
answers are the site's. If not, we are shut out, and they are asked for again once it does.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import NamedTuple

from superspider.crawler.download.throttle import Throttle
from superspider.crawler.items import Stopping, Visit
from superspider.crawler.witness.good_pages import GoodPages
from superspider.crawler.witness.look import Kind, Look

_RUN, _LONGEST_RUN = 5, 40
"""Like answers in a row that call for a witness. It doubles while the witness bears them out."""
_RUN_AT_A_DEAD_END = 3
_PATIENCE = 1.0
"""Seconds that an answer is held while no other arrives."""
_MOMENT = 0.01
_LONGEST_REST = 10.0
_CRASHES = 3
"""A URL that the server goes down on this often is the cause, not a victim."""


class Testimony(NamedTuple):
    look: Look
    words: str
    ends_login: bool


@dataclass(eq=False)
class Held:
    visit: Visit
    look: Look
    is_grave: bool
    """Even by itself, it may mean that we are shut out."""
    counts: bool = True
    """Towards a run. A guess that is not there does not, nor does another host's silence."""
    needs_login: bool = False
    """Only a page behind the same login can clear it."""
    is_elsewhere: bool = False
    """Another host gave no answer. Any answer from this one shows that our network is up."""
    arrived: float = field(default_factory=monotonic)
    stands: asyncio.Future[bool] = field(default_factory=asyncio.Future)


class Witness:
    def __init__(
        self,
        throttle: Throttle,
        good: GoodPages,
        ask: Callable[[str], Awaitable[Testimony]],
        longest_wait: float,
        give_up: Callable[[Testimony, float], None],
        on_room: Callable[[], None],
        is_reading: Callable[[], bool],
    ) -> None:
        """`on_room` is told when an answer is held, which frees its place for another request.

        While `is_reading`, a page is being parsed, and its links may bring more answers.
        """
        self.good = good
        self.held: list[Held] = []
        self.flying: set[Visit] = set()
        self.shut_out: Testimony | None = None
        self.gave_up = False
        self.returned_at = 0.0
        self.deadline: float | None = None
        """Of the wait. It is not renewed until an answer has been cleared."""
        self._throttle, self._ask, self._longest_wait = throttle, ask, longest_wait
        self._give_up, self._on_room, self._is_reading = give_up, on_room, is_reading
        self._run, self._limit = 0, _RUN
        self._last: Look | None = None
        self._usual: deque[Look] = deque(maxlen=20)
        """Pages that the site really does give for many addresses."""
        self._asked_at = 0.0
        self._inquiry: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._soon: asyncio.TimerHandle | None = None

    def hold(self, new: Held) -> "asyncio.Future[bool]":
        """The future says whether the answer stands. If not, the URL is to be asked for again."""
        look = new.look
        if look.kind in (Kind.PAGE, Kind.REDIRECT):
            others = [self._last, *(each.look for each in self.held)]
            self._last = look
            is_usual = any(map(look.resembles, self._usual))
            new.is_grave &= new.needs_login or not is_usual
            is_repeat = not is_usual and any(each and look.repeats(each) for each in others)
            if not (is_repeat or new.is_grave or self._inquiry):
                self._clear_by(new, is_usual=is_usual)
            new.counts &= is_repeat or new.is_grave
        self._run += new.counts
        self.held.append(new)
        self._on_room()
        self.review()
        return new.stands

    def note_retry(self) -> None:
        """An attempt failed, and is being made again."""
        self._run += 1
        if self._run >= self._limit and self.good and self.flying:
            self._inquire()

    def review(self, *, is_overdue: bool = False) -> None:
        if self._inquiry or not self.held:
            return
        is_suspect = self._run >= _RUN_AT_A_DEAD_END or any(each.is_grave for each in self.held)
        is_stuck = is_overdue or not self.flying
        if is_stuck and not is_overdue and not is_suspect and self._is_reading():
            is_stuck = False
            self._look_again_soon()
        # Dead hosts may come by the thousand, and must not each cost the site a request.
        is_too_soon = monotonic() < self._asked_at + _PATIENCE and all(
            each.is_elsewhere for each in self.held
        )
        if self.good and (
            self._run >= self._limit or (is_suspect and is_stuck and not is_too_soon)
        ):
            self._inquire()
        elif is_stuck and not (is_suspect and self.good):
            self._release(self.held, stands=True)
        elif not self._timer:
            patience = max(_PATIENCE, 2.5 * self._throttle.interval)
            self._timer = asyncio.get_running_loop().call_later(patience, self._overdue)

    def _look_again_soon(self) -> None:
        if self._soon:
            self._soon.cancel()
        self._soon = asyncio.get_running_loop().call_later(_MOMENT, self.review)

    def _overdue(self) -> None:
        self._timer = None
        self.review(is_overdue=True)

    def _clear_by(self, new: Held, *, is_usual: bool) -> None:
        """A page speaks for whatever arrived before it was asked for; a redirect, for redirects."""
        is_page = new.look.kind is Kind.PAGE
        cleared = [
            each
            for each in self.held
            if each.arrived <= new.visit.started_at
            and not each.needs_login
            and (is_page or (each.look.kind is Kind.REDIRECT and not each.is_grave))
        ]
        self._release(cleared, stands=True)
        if is_page and (cleared or not self.held):
            self._run = sum(each.counts for each in self.held)
            self._limit = self._limit if is_usual else _RUN

    def _release(self, released: list[Held], *, stands: bool) -> None:
        if not released:
            return
        self.held = [each for each in self.held if each not in released]
        if self._timer:
            self._timer.cancel()
            self._timer = None
        for each in released:
            if stands and each.look.kind is Kind.PAGE and each.visit.is_a_row:
                # One that needed its redirect chain's cookies would not work a second time.
                if not getattr(each.visit.ticket, "cookies", None):
                    self.good.add(each.look)
                self.deadline = None
            if not each.stands.done():
                each.stands.set_result(stands)

    def _inquire(self) -> None:
        if not self._inquiry:
            self._throttle.open.clear()
            self._inquiry = asyncio.create_task(self._hear_witnesses())

    async def _hear_witnesses(self) -> None:
        with suppress(Stopping):
            self._asked_at, suspects = monotonic(), list(self.held)
            if against := await self._testimony_against(suspects):
                await self._wait(against, suspects)
            else:
                self._usual.extend(
                    Look(Kind.PAGE, "", each.look.key, each.look.size)
                    for each in suspects[-1:]
                    if each.look.kind is Kind.PAGE and each.counts
                )
                self._release(suspects, stands=True)
                self._limit = min(2 * self._limit, _LONGEST_RUN) if suspects else _RUN + self._limit
            self._run, self._inquiry = sum(each.counts for each in self.held), None
            self._throttle.open.set()
            self.review()

    async def _testimony_against(self, suspects: list[Held]) -> Testimony | None:
        """None if the site still works. One witness may be broken itself, so a second is heard."""
        locked = next((each for each in suspects if each.needs_login), None)
        address = (locked or suspects[-1]).look.address if suspects else "http://-/"
        pages = self.good.beside(address) if locked else self.good.elsewhere(address)
        doubted = [each.look for each in suspects if each.counts or each.is_grave]
        if doubted and not locked and all(any(map(d.resembles, pages)) for d in doubted):
            return None  # As with an app's shell: the witnesses always looked like this.
        only_the_network = bool(suspects) and all(each.is_elsewhere for each in suspects)
        against = None
        for page in pages:
            heard = await self._ask(page.address)
            if only_the_network:
                has_changed = heard.look.kind is Kind.SILENT
            elif heard.look.kind is Kind.PAGE:
                looks = [*doubted, *filter(None, [self.shut_out and self.shut_out.look])]
                is_stand_in = heard.look.may_stand_in or any(map(heard.look.resembles, looks))
                has_changed = is_stand_in and page.size > 0 and not heard.look.resembles(page)
            else:
                has_changed = True
            against = heard if has_changed else None
            if has_changed == bool(locked):
                break
        return against

    async def _wait(self, against: Testimony, suspects: list[Held]) -> None:
        """Ask ever less often. Raises Stopping if the site does not come back in time."""
        began = monotonic()
        self.deadline = deadline = self.deadline or began + self._longest_wait
        heard: Testimony | None = against
        for tries in count():
            self.shut_out = heard
            if heard is None:
                break
            now = monotonic()
            if heard.ends_login or max(now, self._throttle.paused_until) >= deadline:
                self.gave_up = True
                self._give_up(heard, now - began)
                self._release(self.held, stands=False)
                self._throttle.shut()
                raise Stopping
            await asyncio.sleep(min(0.5 * 2.0 ** min(tries, 9), _LONGEST_REST, deadline - now))
            heard = await self._testimony_against(suspects)
        self.returned_at = monotonic()
        self._throttle.slow_down()
        failed = [e for e in self.held if e.look.kind in (Kind.FAILED, Kind.SILENT) and e.counts]
        for first in sorted(failed, key=lambda each: each.visit.started_at)[:1]:
            first.visit.outages += 1
            self._release([first] * (first.visit.outages >= _CRASHES), stands=True)
        self._limit = _RUN
        self._release(self.held, stands=False)
