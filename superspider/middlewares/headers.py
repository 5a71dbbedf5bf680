"""The headers that any host may see. The handler adds the secret ones."""

from scrapy import Request

from superspider.crawler.component import Component
from superspider.crawler.download.decompress import ACCEPTED
from superspider.crawler.items import phone_agent, visit_of
from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.model import Config


class HeadersMiddleware(Component):
    def __init__(self, config: Config, credentials: Credentials) -> None:
        usual = {
            "User-Agent": config.user_agent,
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Encoding": ACCEPTED,
            **credentials.harmless,
        }
        phone = {**usual, "User-Agent": phone_agent(usual["User-Agent"])}
        self._by_device = [
            [(name.encode(), value.encode()) for name, value in headers.items()]
            for headers in (usual, phone)
        ]

    def process_request(self, request: Request) -> None:
        for name, value in self._by_device[visit_of(request).as_phone]:
            request.headers.setdefault(name, value)
