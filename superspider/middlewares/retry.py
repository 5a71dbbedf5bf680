"""Try again after a failure that may pass, and wait as long as the server asks."""

from dataclasses import replace
from time import monotonic

import scrapy.http
from scrapy import Request

from superspider.crawler.download.throttle import MAX_OUTSIDE_WAIT, MAX_WAIT
from superspider.crawler.items import NoResponse, Purpose, Visit, visit_of
from superspider.crawler.session import Component
from superspider.model.facts.crawl import Cut, Failure, Fetch
from superspider.model.retry_after import retry_after

SITE_RETRIES = 2
OUTSIDE_RETRIES = 1


class RetryMiddleware(Component):
    def process_response(
        self, request: Request, response: scrapy.http.Response
    ) -> Request | scrapy.http.Response:
        return (
            request
            if "known" not in response.flags and self._again(visit_of(request))
            else response
        )

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_ours = isinstance(exception, NoResponse) and exception.attempted
        return request if is_ours and self._again(visit_of(request)) else None

    def _again(self, visit: Visit) -> bool:
        response = visit.response
        assert response is not None
        if visit.purpose in (Purpose.BROWSER, Purpose.LEASED):
            return False
        worth_it = _may_pass(response)
        if response.status_code in (429, 503) and (wait := _retry_after(response)) is not None:
            longest = MAX_WAIT if visit.internal else MAX_OUTSIDE_WAIT
            worth_it = self.session.pace(visit).asked_to_wait(wait, longest)
        if worth_it and len(visit.earlier) < (
            SITE_RETRIES
            if visit.internal and visit.purpose is not Purpose.PROBE
            else OUTSIDE_RETRIES
        ):
            visit.earlier.append(response)
            pause = 1.0 if response.status_code == 429 else 0.25
            visit.not_before = monotonic() + pause * len(visit.earlier)
            return True
        if visit.earlier:
            visit.response = replace(
                response,
                attempts=len(visit.earlier) + 1,
                first_status=visit.earlier[0].outcome,
                recovered=not _failed(response)
                and (response.status_code or 0) < 400
                and any(map(_failed, visit.earlier)),
            )
        return False


def _failed(response: Fetch) -> bool:
    status = response.status_code
    return status is None or 500 <= status < 600 or response.cut is Cut.BROKEN_OFF


def _may_pass(response: Fetch) -> bool:
    if response.failure is Failure.TLS:
        return "certificate" not in response.status
    return _failed(response) or response.status_code in (408, 429)


def _retry_after(response: Fetch) -> float | None:
    return retry_after(response.header("retry-after"), response.header("date"))
