"""In an incremental crawl, ask whether a URL has changed before asking for its body."""

from scrapy import Request
from scrapy.http import Response

from superspider.crawler.component import Component
from superspider.crawler.incremental import DECIDING_HEADERS, PreviousCrawl, confirmed
from superspider.crawler.items import Purpose, visit_of
from superspider.crawler.spot_check import SpotCheck
from superspider.inputs.config.model import Config


class ConditionalMiddleware(Component):
    def __init__(self, config: Config, previous: PreviousCrawl | None) -> None:
        self._spot_check = SpotCheck(is_trusting=config.trust_304)
        self._previous = previous

    async def process_request(self, request: Request) -> None:
        visit, previous = visit_of(request), self._previous
        if previous and visit.purpose is Purpose.URL and visit.may_ask:
            visit.stored = previous.find(visit.address)
            if stored := visit.stored:
                asked = previous.conditions(stored, internal=visit.internal, wanted=visit.wanted)
                if asked and await self._spot_check.allows_condition(visit, stored):
                    visit.headers |= asked

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._spot_check.check(visit_of(request), None)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit, previous = visit_of(request), self._previous
        self._spot_check.check(visit, response.body)
        stored, answer = visit.stored, visit.response
        asked = not visit.headers.keys().isdisjoint(("If-None-Match", "If-Modified-Since"))
        if not (previous and stored and answer and asked and response.status == 304):
            return response
        visit.response = confirmed(stored.response, answer)
        # A 304 need not repeat a header, so its silence cannot show that a noindex still stands.
        in_doubt = any(stored.response.header(n) and not answer.header(n) for n in DECIDING_HEADERS)
        if not in_doubt and stored.has_bytes:
            return response.replace(status=200, body=previous.body(stored))
        if not in_doubt and previous.matches(stored, visit.response, None, visit.wanted):
            visit.unchanged = True
            return response.replace(status=200)
        visit.may_ask = False
        return request
