"""Let an answer through only once it is known that we were not shut out when it came."""

from scrapy import Request
from scrapy.http import Response

from superspider.crawler.component import Component
from superspider.crawler.items import NoResponse, Purpose, Stopping, Visit, visit_of
from superspider.crawler.stats import Stats
from superspider.crawler.witness.witnesses import Witnesses

_VETTED = (Purpose.URL, Purpose.SITEMAP, Purpose.ROBOTS, Purpose.PROBE)


class WitnessMiddleware(Component):
    def __init__(self, witnesses: Witnesses, stats: Stats) -> None:
        self._stats = stats
        self._witnesses = witnesses

    def process_request(self, request: Request) -> None:
        visit = visit_of(request)
        if visit.internal and visit.purpose in _VETTED:
            witness = self._witnesses.of(visit)
            if witness.gave_up:
                raise Stopping
            witness.flying.add(visit)
            if visit.earlier:
                witness.note_retry()

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        is_new = "known" not in response.flags
        return response if await self._stands(visit_of(request), response.body, is_new) else request

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_new = isinstance(exception, NoResponse) and exception.attempted
        return None if await self._stands(visit_of(request), b"", is_new) else request

    async def _stands(self, visit: Visit, body: bytes, is_new: bool) -> bool:
        """`is_new` if the server was asked."""
        if visit.purpose not in _VETTED:
            return True
        if visit.internal:
            witness = self._witnesses.of(visit)
            witness.flying.discard(visit)
            if not is_new:
                witness.review()
        if not is_new or await self._witnesses.stands(visit, body):
            return True
        self._stats.count("witness/answers_put_back")
        visit.start_over()
        return False
