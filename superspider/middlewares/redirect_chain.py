"""Record each hop of a redirect chain, and notice chains and loops while the crawl runs.

Redirects are not followed here: each hop is stored as a URL of its own and queued like any other.
"""

from scrapy import Request
from scrapy.http import Response

from superspider.crawler.component import Component
from superspider.crawler.frontier.queue import Ticket
from superspider.crawler.items import Purpose, Visit, visit_of
from superspider.crawler.stats import Stats
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import REDIRECT_CODES
from superspider.model.urls.address import resolve
from superspider.store.file import CrawlFile

_EARLIER_HOPS = """
    WITH RECURSIVE hop (id, left) AS (
        SELECT via, hops FROM urls WHERE id = ?
        UNION ALL SELECT via, left - 1 FROM hop JOIN urls USING (id) WHERE left > 1
    )
    SELECT address, status_code FROM hop JOIN urls USING (id) JOIN response ON url_id = id
    ORDER BY left
"""
_NEXT_HOP = "SELECT redirect_url FROM urls JOIN redirect ON url_id = id WHERE address = ?"


class RedirectChainMiddleware(Component):
    def __init__(self, file: CrawlFile, config: Config, stats: Stats) -> None:
        self._file, self._most_hops, self._stats = file, config.max_redirects, stats

    def process_request(self, request: Request) -> None:
        """Under the keys of `meta` that Scrapy's own middleware uses."""
        visit = visit_of(request)
        if isinstance(visit.ticket, Ticket) and visit.ticket.hops:
            hops = self._file.db.execute(_EARLIER_HOPS, (visit.ticket.id,)).fetchall()
            visit.redirected_from = tuple(address for address, _ in hops)
            request.meta.update(
                redirect_times=len(hops),
                redirect_urls=list(visit.redirected_from),
                redirect_reasons=[c if c in REDIRECT_CODES else "meta refresh" for _, c in hops],
            )

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = visit_of(request)
        if response.status not in REDIRECT_CODES or not visit.response:
            return response
        location = visit.response.header("location")
        if not (target := location and resolve(visit.address, location)):
            return response
        if visit.purpose is Purpose.URL:
            self._count(visit, target)
        came_back = target == visit.address and visit.set_cookies and not visit.earlier
        if visit.purpose is Purpose.SITEMAP and came_back:
            visit.earlier.append(visit.response)
            return request  # With the cookie. A sitemap has no row to queue again.
        return response

    def _count(self, visit: Visit, target: str | None) -> None:
        self._stats.count("redirect/hops")
        onward: list[str] = []
        while target and target not in onward and len(onward) <= self._most_hops:
            if target == visit.address:
                self._stats.count("redirect/loops")
                return
            onward.append(target)
            target = self._file.scalar(_NEXT_HOP, target)
        if len(visit.redirected_from) == 1 or (not visit.redirected_from and len(onward) > 1):
            self._stats.count("redirect/chains")
