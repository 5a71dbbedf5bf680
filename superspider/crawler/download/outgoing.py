"""What is sent for a Scrapy request.

The crawl's login and cookies are added here, after every middleware and by the address that is
really asked for. So no middleware can log them, or take them along to another host.
"""

from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from scrapy import Request

from superspider.crawler.download.cookies import Cookies
from superspider.crawler.download.masks import Masks
from superspider.crawler.items import Purpose, Visit
from superspider.inputs.config import values
from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.model import Config
from superspider.model.urls.address import absolute, target_of


class Outgoing(NamedTuple):
    method: str
    target: str
    headers: list[tuple[str, str]]
    body: bytes | None
    proxy: str | None
    proxy_headers: dict[str, str] | None


def address_of(request: Request, visit: Visit) -> str:
    """Raises ValueError if a middleware has put something else than an address there."""
    address = visit.address if request.url == visit.address else absolute(request.url)
    if address is None:
        raise ValueError(f"{request.url} is not an http or https URL")
    return address


class Sender:
    def __init__(
        self, config: Config, credentials: Credentials, cookies: Cookies, masks: Masks
    ) -> None:
        self._proxy = config.proxy
        self._credentials, self._cookies, self._masks = credentials, cookies, masks

    def outgoing(self, request: Request, visit: Visit, address: str) -> Outgoing:
        """Raises ValueError for a proxy that we cannot use, so that nothing goes direct instead."""
        given = {
            name.decode("latin-1").title(): [line.decode(errors="replace") for line in lines]
            for name, lines in dict.items(request.headers)
        }
        proxy = request.meta.get("proxy", self._proxy)
        if proxy and proxy is not self._proxy:
            try:
                proxy = values.proxy(proxy)
            except ValueError as error:
                raise ValueError(f'meta["proxy"] cannot be used: {error}') from None
        # aiohttp hands this to the proxy alone, as Proxy-Authorization.
        proxy_login = given.pop("Proxy-Authorization", None)
        proxy_headers = {"Authorization": proxy_login[-1]} if proxy and proxy_login else None

        is_trusted = self._credentials.go_to(address) and not visit.anonymous
        for name, value in self._credentials.secret.items() if is_trusted else ():
            # A middleware's header wins over the login. That of a page's script does not.
            if name not in given or visit.purpose is Purpose.BROWSER:
                given[name] = [value]
        own = request.cookies.items() if isinstance(request.cookies, dict) else ()
        if cookies := self._cookies.to_send(visit, address) | {str(n): str(v) for n, v in own}:
            pairs = (f"{name}={value}" for name, value in cookies.items())
            given["Cookie"] = ["; ".join([*given.get("Cookie", ()), *pairs])]

        headers = [(name, line) for name, lines in given.items() for line in lines]
        target, body, masks = target_of(address), request.body, self._masks
        if masks and is_trusted:
            target, body = quote(masks.reveal_text(target), safe=punctuation), masks.reveal(body)
            headers = [(name, masks.reveal_text(line)) for name, line in headers]
        return Outgoing(request.method, target, headers, body or None, proxy or None, proxy_headers)
