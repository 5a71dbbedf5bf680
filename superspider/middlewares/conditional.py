"""In an incremental crawl, ask whether a URL has changed before asking for its body."""

from scrapy import Request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from superspider.crawler.component import Component
from superspider.crawler.incremental import DECIDING_HEADERS, PreviousCrawl, confirmed
from superspider.crawler.items import Purpose, visit_of
from superspider.crawler.spot_check import SpotCheck
from superspider.crawler.stats import Stats
from superspider.inputs.config.model import Config


class ConditionalMiddleware(Component):
    def __init__(self, config: Config, previous: PreviousCrawl | None, stats: Stats) -> None:
        if previous is None:
            raise NotConfigured
        self._stats = stats
        self._spot_check = SpotCheck(is_trusting=config.trust_304)
        self._previous = previous

    async def process_request(self, request: Request) -> None:
        visit, previous = visit_of(request), self._previous
        for name in visit.conditions:  # Those of an earlier attempt.
            request.headers.pop(name, None)
        visit.conditions = ()
        if visit.purpose is Purpose.URL and visit.may_ask:
            visit.stored = previous.find(visit.address)
            if stored := visit.stored:
                asked = previous.conditions(stored, internal=visit.internal, wanted=visit.wanted)
                if asked and await self._spot_check.allows_condition(visit, stored):
                    request.headers.update(asked)
                    visit.conditions = tuple(asked)

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._spot_check.check(visit_of(request), None)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit, previous = visit_of(request), self._previous
        self._spot_check.check(visit, response.body)
        stored, answer = visit.stored, visit.response
        if not (stored and answer and visit.conditions and response.status == 304):
            return response
        self._stats.count("incremental/not_modified")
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
