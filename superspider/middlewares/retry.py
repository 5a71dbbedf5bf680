"""Try again after a failure that may pass, and wait as long as the server asks."""

from dataclasses import replace
from time import monotonic

import scrapy.http
from scrapy import Request

from superspider.crawler.component import Component
from superspider.crawler.download.throttle import MAX_OUTSIDE_WAIT, Throttles
from superspider.crawler.frontier.queue import Ticket
from superspider.crawler.items import UNPACED, NoResponse, Purpose, Visit, visit_of
from superspider.crawler.stats import Stats
from superspider.model.facts.crawl import Cut, Failure, Fetch
from superspider.model.retry import MAX_WAIT, RETRIES, back_off, may_pass, retry_after
from superspider.store import tables
from superspider.store.file import CrawlFile

OUTSIDE_RETRIES = 1


class RetryMiddleware(Component):
    def __init__(self, file: CrawlFile, throttles: Throttles, stats: Stats) -> None:
        self._stats = stats
        self._file = file
        self._throttles = throttles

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
        if visit.purpose in UNPACED:
            return False
        worth_it = _may_pass(response)
        if response.status_code in (429, 503) and (wait := _retry_after(response)) is not None:
            longest = MAX_WAIT if visit.internal else MAX_OUTSIDE_WAIT
            worth_it = self._throttles.of(visit).asked_to_wait(wait, longest)
        if visit.purpose is Purpose.WITNESS:
            return False
        if visit.is_last_try:
            self._join_to_first_tries(visit, response)
            return False
        if worth_it and len(visit.earlier) < (
            RETRIES if visit.internal and visit.purpose is not Purpose.PROBE else OUTSIDE_RETRIES
        ):
            visit.earlier.append(response)
            self._stats.count_as_scrapy("retry/count")
            reason = response.failure or response.outcome
            self._stats.count_as_scrapy(f"retry/reason_count/{reason}")
            visit.not_before = monotonic() + back_off(len(visit.earlier), response.status_code)
            return True
        if worth_it:
            self._stats.count_as_scrapy("retry/max_reached")
        if visit.earlier:
            visit.response = replace(
                response,
                attempts=len(visit.earlier) + 1,
                first_status=visit.earlier[0].outcome,
                recovered=_has_recovered(response, visit.earlier),
            )
        return False

    def _join_to_first_tries(self, visit: Visit, response: Fetch) -> None:
        assert isinstance(visit.ticket, Ticket)
        if before := tables.load(self._file.db, Fetch, visit.ticket.id):
            visit.response = replace(
                response,
                attempts=before.attempts + 1,
                first_status=before.first_status or before.outcome,
                recovered=_has_recovered(response, [before]),
            )


def _has_recovered(response: Fetch, earlier: list[Fetch]) -> bool:
    works = not _failed(response) and (response.status_code or 0) < 400
    return works and any(map(_failed, earlier))


def _failed(response: Fetch) -> bool:
    status = response.status_code
    return status is None or 500 <= status < 600 or response.cut is Cut.BROKEN_OFF


def _may_pass(response: Fetch) -> bool:
    if response.failure is Failure.TLS:
        return "certificate" not in response.status
    return may_pass(response.status_code) or response.cut is Cut.BROKEN_OFF


def _retry_after(response: Fetch) -> float | None:
    return retry_after(response.header("retry-after"), response.header("date"))
