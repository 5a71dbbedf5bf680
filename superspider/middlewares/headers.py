"""The request's headers. Every hop is a request of its own, so credentials never travel on."""

from scrapy import Request

from superspider.crawler.component import Component
from superspider.crawler.download.decompress import ACCEPTED
from superspider.crawler.items import phone_agent, visit_of
from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.model import Config


class HeadersMiddleware(Component):
    def __init__(self, config: Config, credentials: Credentials) -> None:
        self._credentials = credentials
        self._for_any_host = {
            "User-Agent": config.user_agent,
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Encoding": ACCEPTED,
            **credentials.harmless,
        }

    def process_request(self, request: Request) -> None:
        visit, credentials = visit_of(request), self._credentials
        secret = (
            credentials.secret if credentials.go_to(visit.address) and not visit.anonymous else {}
        )
        visit.headers = {**self._for_any_host, **visit.extra_headers, **secret}
        if visit.as_phone:
            visit.headers["User-Agent"] = phone_agent(visit.headers["User-Agent"])
