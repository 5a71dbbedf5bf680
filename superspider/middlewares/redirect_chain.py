"""Carry cookies along a redirect chain, as a browser does.

Redirects are not followed here: each hop is stored as a URL of its own and queued like any other.
A chain's cookies wait with it in the queue. With a login, cookies last for the whole crawl instead,
and stay in memory.
"""

import json
import urllib.request
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any

from scrapy import Request
from scrapy.http import Response

from superspider.crawler.component import Component
from superspider.crawler.items import Purpose, visit_of
from superspider.inputs.config.credentials import Credentials, has_login
from superspider.inputs.config.model import Config
from superspider.model.urls.address import resolve

_MAX_CHAIN_COOKIES = 50


class RedirectChainMiddleware(Component):
    def __init__(self, config: Config, credentials: Credentials) -> None:
        self._credentials = credentials
        self._login = has_login(config)
        # Two jars, so that a session cookie for the whole domain stays with its own host.
        self._jars = {True: _jar(), False: _jar()}

    def process_request(self, request: Request) -> None:
        visit, credentials = visit_of(request), self._credentials
        if visit.anonymous:
            return
        if self._login:
            own = credentials.go_to(visit.address)
            # A cookie that the server has renewed replaces the one that the user gave.
            cookies = {
                **(credentials.cookies if own else {}),
                **_cookies_for(self._jars[own], visit.address),
            }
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

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = visit_of(request)
        lines = [line for line in visit.set_cookies if line.isprintable() and not visit.anonymous]
        if self._login:
            for line in lines:
                _accept(self._jars[self._credentials.go_to(visit.address)], visit.address, line)
        elif lines:
            chain = json.loads(visit.cookies or "[]") + [[visit.address, line] for line in lines]
            visit.cookies = json.dumps(chain[-_MAX_CHAIN_COOKIES:])
        if visit.purpose is Purpose.SITEMAP and lines and not visit.earlier and visit.response:
            location = visit.response.header("location")
            if location and resolve(visit.address, location) == visit.address:
                visit.earlier.append(visit.response)
                return request  # A sitemap has no row to queue again.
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
