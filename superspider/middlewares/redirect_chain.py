"""Carry cookies along a redirect chain, as a browser does.

Redirects are not followed here: each hop is stored as a URL of its own and queued like any other.
A chain's cookies wait with it in the queue. A login's cookies last for the whole crawl instead,
and stay in memory.
"""

import json
import urllib.request
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from superspider.crawling.items import visit_of
from superspider.crawling.session import Component

_MAX_CHAIN_COOKIES = 50


class RedirectChainMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._login_jar = _jar()

    def process_request(self, request: Request) -> None:
        visit, credentials = visit_of(request), self.session.credentials
        if credentials.go_to(visit.address):
            # A cookie that the server has renewed replaces the one that the user gave.
            cookies = {**credentials.cookies, **_cookies_for(self._login_jar, visit.address)}
        elif visit.cookies:
            jar = _jar()
            for address, line in json.loads(visit.cookies):
                _accept(jar, address, line)
            cookies = _cookies_for(jar, visit.address)
        else:
            return
        if cookies:
            visit.headers["Cookie"] = "; ".join(
                f"{name}={value}" for name, value in cookies.items()
            )

    def process_response(self, request: Request, response: Response) -> Response:
        visit = visit_of(request)
        lines = [line for line in visit.set_cookies if line.isprintable()]
        if self.session.credentials.go_to(visit.address):
            for line in lines:
                _accept(self._login_jar, visit.address, line)
        elif lines:
            chain = json.loads(visit.cookies or "[]") + [[visit.address, line] for line in lines]
            visit.cookies = json.dumps(chain[-_MAX_CHAIN_COOKIES:])
        return response


def _jar() -> CookieJar:
    policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
    return CookieJar(policy)


def _accept(jar: CookieJar, address: str, line: str) -> None:
    headers = Message()
    headers["Set-Cookie"] = line
    response: Any = SimpleNamespace(info=lambda: headers)
    jar.extract_cookies(response, urllib.request.Request(address))


def _cookies_for(jar: CookieJar, address: str) -> dict[str, str]:
    request = urllib.request.Request(address)
    jar.add_cookie_header(request)
    pairs = (pair.partition("=") for pair in request.get_header("Cookie", "").split("; ") if pair)
    return {name: value for name, _, value in reversed(list(pairs))}
