"""The two sides of the user's own middlewares, which lie between ours and the handler."""

import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from superspider.crawler.component import Component
from superspider.crawler.download.responses import Redactor, snapshot
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import (
    NoResponse,
    Purpose,
    Skipped,
    Stopping,
    new_visit,
    visit_of,
)
from superspider.crawler.own_components import own_components
from superspider.crawler.stats import Stats
from superspider.crawler.stopping import Stopper
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import absolute

_log = logging.getLogger("superspider")


class OwnRequestsMiddleware(Component):
    """The outermost. It takes in the user's own requests, and answers their exceptions."""

    def __init__(self, crawler: Crawler, frontier: Frontier, stopper: Stopper) -> None:
        if not own_components(crawler.settings):
            raise NotConfigured
        self._frontier, self._stopper = frontier, stopper

    def process_request(self, request: Request) -> None:
        if "visit" not in request.meta:
            # What is no web address has no handler, and fails there.
            address = absolute(request.url) or "http://invalid/"
            visit = new_visit(self._frontier, address, Purpose.OWN)
            request.meta.update(visit=visit, internal=visit.internal)
        visit_of(request).delivered = None

    def process_exception(self, request: Request, exception: Exception) -> None:
        is_ours = isinstance(exception, Skipped | NoResponse | Stopping)
        if is_ours or visit_of(request).purpose is Purpose.OWN:
            return
        if isinstance(exception, IgnoreRequest):
            raise Skipped(Skip.BY_MIDDLEWARE)
        # To go on would send requests unsigned, or store a fault of ours as the site's.
        if not self._stopper.stopping:
            _log.error("A middleware failed on %s", request.url, exc_info=exception)
        self._stopper.stop(f"A middleware of yours failed: {type(exception).__name__}.")
        raise Stopping


class OwnResponsesMiddleware(Component):
    """The last of ours. What the user's middlewares made of a response is what we audit."""

    def __init__(self, crawler: Crawler, redactor: Redactor, stats: Stats) -> None:
        if not own_components(crawler.settings):
            raise NotConfigured
        self._redactor, self._stats = redactor, stats

    def process_response(self, request: Request, response: Response) -> Response:
        visit = visit_of(request)
        if "known" in response.flags or visit.delivered == snapshot(response):
            return response
        self._stats.count("responses/changed_by_middleware")
        return self._redactor.take_over(visit, response)
