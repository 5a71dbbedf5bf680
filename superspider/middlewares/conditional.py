"""In an incremental crawl, ask whether a URL has changed before asking for its body."""

from scrapy import Request
from scrapy.http import Response

from superspider.crawler.incremental import DECIDING_HEADERS, confirmed
from superspider.crawler.items import Purpose, visit_of
from superspider.crawler.session import Component


class ConditionalMiddleware(Component):
    def process_request(self, request: Request) -> None:
        visit, earlier = visit_of(request), self.session.earlier
        if earlier and visit.purpose is Purpose.URL and visit.may_ask:
            visit.stored = earlier.find(visit.address)
            if visit.stored:
                visit.headers |= earlier.conditions(
                    visit.stored, internal=visit.internal, wanted=visit.wanted
                )

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit, earlier = visit_of(request), self.session.earlier
        stored, answer = visit.stored, visit.response
        asked = not visit.headers.keys().isdisjoint(("If-None-Match", "If-Modified-Since"))
        if not (earlier and stored and answer and asked and response.status == 304):
            return response
        visit.response = confirmed(stored.response, answer)
        # A 304 need not repeat a header, so its silence cannot show that a noindex still stands.
        in_doubt = any(stored.response.header(n) and not answer.header(n) for n in DECIDING_HEADERS)
        if not in_doubt and stored.has_bytes:
            return response.replace(status=200, body=earlier.body(stored))
        if not in_doubt and earlier.matches(stored, visit.response, None, visit.wanted):
            visit.unchanged = True
            return response.replace(status=200)
        visit.may_ask = False
        return request
