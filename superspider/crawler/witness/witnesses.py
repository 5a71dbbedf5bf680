"""The witness of each of the site's servers, and what becomes of a crawl that is shut out."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from time import monotonic

from scrapy.crawler import Crawler

from superspider.crawler.download.throttle import Throttles
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.frontier.queue import SITE_LANE
from superspider.crawler.items import NoResponse, Purpose, Skipped, Stopping, Visit, new_visit
from superspider.crawler.pausing import Pause
from superspider.crawler.stopping import Stopper
from superspider.crawler.witness.good_pages import GoodPages
from superspider.crawler.witness.look import Kind, Look, in_words, look_of
from superspider.crawler.witness.witness import Held, Testimony, Witness
from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import Config
from superspider.store.file import CrawlFile

_SAVED_LANES = 50
_WHAT_TO_DO = {
    Kind.SILENT: "Check your connection, and resume when the site is back.",
    Kind.FAILED: "Resume when the site is back.",
    Kind.PAGE: "Resume when the site is back, or has let this machine in.",
}
_AFTER_A_BAN = "Have this machine let in, or resume later with a lower --rate."


class Witnesses:
    def __init__(
        self,
        crawler: Crawler,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        pause: Pause,
        throttles: Throttles,
        frontier: Frontier,
    ) -> None:
        self._crawler, self._file, self._config = crawler, file, config
        self._stopper, self._pause = stopper, pause
        self._throttles, self._frontier = throttles, frontier
        self._login = has_login(config)
        self._by_lane: dict[str, Witness] = {}
        self._latest: Witness | None = None
        self._good: dict[str, GoodPages] = defaultdict(GoodPages)
        self.on_room: Callable[[str], None] = lambda lane: None
        """Told of a lane whose held answers leave room for more requests."""
        for address, title, size in file.meta.good_pages or _good_pages_in(file):
            self._good[frontier.queue.lane_of(address, True)].restore(address, title, size)

    def save(self) -> None:
        lanes = list(self._good.values())[-_SAVED_LANES:]
        self._file.meta.good_pages = [page for good in lanes for page in good.saved()]

    @property
    def waiting(self) -> str | None:
        """For the progress line."""
        for witness in self._by_lane.values():
            if witness.shut_out and witness.deadline and not witness.gave_up:
                left = max(witness.deadline - monotonic(), 0)
                return f"Waiting up to {left:.0f} s for the site, which {witness.shut_out.words}"
        return None

    def held_in(self, lane: str) -> int:
        witness = self._by_lane.get(lane)
        return len(witness.held) if witness else 0

    def of(self, visit: Visit) -> Witness:
        """For one of the site's URLs."""
        if visit.lane not in self._by_lane:
            self._by_lane[visit.lane] = Witness(
                self._throttles.of(visit),
                self._good[visit.lane],
                self._ask,
                self._config.outage_wait,
                partial(self._give_up, visit.lane),
                lambda lane=visit.lane: self.on_room(lane),  # type: ignore[misc]
                self._is_reading,
            )
        return self._by_lane[visit.lane]

    async def stands(self, visit: Visit, body: bytes) -> bool:
        """Whether the visit's answer is about its URL. Waits until that is known."""
        assert visit.response
        own = self.of(visit) if visit.internal else None
        if own is None and visit.response.status_code is not None:
            return True
        look = look_of(visit.address, visit.response, body)
        is_elsewhere = look.kind is Kind.SILENT and not (own and own.good)
        witness = self._for_the_network() if is_elsewhere else own
        if witness is None:
            return True
        if witness.gave_up or (
            visit.first_started_at < witness.returned_at
            and (visit.earlier or look.kind is not Kind.FILE)
        ):
            return False
        if look.kind is Kind.FILE or visit.anonymous or (is_elsewhere and not witness.good):
            witness.review()
            return True
        if look.kind is Kind.PAGE:
            self._latest = witness
        if is_elsewhere:
            held = Held(visit, look, is_grave=True, counts=False, is_elsewhere=True)
        else:
            held = self._held(visit, look)
        return await self._verdict(witness.hold(held))

    async def was_open(self, page: Visit, since: float, *, is_in_doubt: bool) -> bool:
        """Whether the site let us in all the while that this page was being rendered."""
        witness = self.of(page)
        if is_in_doubt and witness.good and not witness.gave_up:
            await self._verdict(
                witness.hold(Held(page, Look(Kind.FAILED, page.address), True, False))
            )
        if witness.gave_up:
            raise Stopping
        return witness.returned_at < since

    async def _verdict(self, stands: "asyncio.Future[bool]") -> bool:
        if stands.done():
            return stands.result()
        async with self._stopper.interruptible():
            return await stands

    def _is_reading(self) -> bool:
        slot = self._crawler.engine.scraper.slot
        return slot is not None and not slot.is_idle()

    def _for_the_network(self) -> Witness | None:
        candidates = (self._latest, self._by_lane.get(SITE_LANE))
        return next((each for each in candidates if each and each.good), None)

    def _held(self, visit: Visit, look: Look) -> Held:
        needs_login = self._login and (
            look.kind is Kind.REFUSED or look.leads_to_login or look.may_stand_in
        )
        is_grave = (
            needs_login
            or look.kind in (Kind.REFUSED, Kind.FAILED, Kind.SILENT)
            or look.may_stand_in
            or (look.kind is Kind.PAGE and visit.expects_no_page)
        )
        return Held(visit, look, is_grave, visit.is_a_row or is_grave, needs_login)

    async def _ask(self, address: str) -> Testimony:
        if not self._pause.in_flight:
            await self._pause.going.wait()
        visit, body = new_visit(self._frontier, address, Purpose.WITNESS), b""
        try:
            body = (await self._crawler.engine.download_async(visit.request())).body
        except NoResponse:
            pass
        except Skipped:
            return Testimony(Look(Kind.PAGE, address), "", ends_login=False)
        assert visit.response
        look = look_of(address, visit.response, body)
        wants_login = look.leads_to_login or visit.response.status_code == 401
        return Testimony(look, in_words(look, visit.response, body), self._login and wants_login)

    def _give_up(self, lane: str, heard: Testimony, waited: float) -> None:
        advice = _WHAT_TO_DO.get(heard.look.kind, _AFTER_A_BAN)
        if heard.ends_login:
            advice = "The login has ended, or is wrong. Resume with a fresh one."
        elif self._login and heard.look.kind not in (Kind.SILENT, Kind.FAILED):
            advice += " If the login has ended, resume with a fresh one."
        problem = (
            f"The crawl was shut out: {heard.look.address} worked before, and now {heard.words}. "
            + f"It waited {waited:.0f} s (--outage-wait). " * (waited >= 1)
            + f"No finding comes of this. {advice}"
        )
        if lane == SITE_LANE or heard.look.kind is Kind.SILENT:
            self._stopper.stop(problem)
        else:  # The other hosts of a list go on.
            self._stopper.problem = self._stopper.problem or problem


def _good_pages_in(file: CrawlFile) -> list[tuple[str, str, int]]:
    """Of a crawl that saved none. How they looked is not known, which a size of 0 says."""
    sql = (
        "SELECT address, '', 0 FROM urls JOIN content ON content.url_id = id JOIN response"
        " USING (url_id) WHERE internal AND status_code = 200 ORDER BY id LIMIT 20"
    )
    return file.db.execute(sql).fetchall()
