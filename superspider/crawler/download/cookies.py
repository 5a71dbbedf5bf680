"""Carry cookies along a redirect chain, as a browser does.

A chain's cookies wait with it in the queue. With a login, cookies last for the whole crawl instead,
and stay in memory.
"""

import json
import urllib.request
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any

from superspider.crawler.items import Visit
from superspider.inputs.config.credentials import Credentials, has_login
from superspider.inputs.config.model import Config

_MAX_CHAIN_COOKIES = 50


class Cookies:
    def __init__(self, config: Config, credentials: Credentials) -> None:
        self._credentials = credentials
        self._login = has_login(config)
        # Two jars, so that a session cookie for the whole domain stays with its own host.
        self._jars = {True: _jar(), False: _jar()}

    def to_send(self, visit: Visit, address: str) -> dict[str, str]:
        """`address` is the request's, which a middleware may have changed."""
        if visit.anonymous or not (self._login or visit.cookies):
            return {}
        if self._login:
            own = self._credentials.go_to(address)
            # A cookie that the server has renewed replaces the one that the user gave.
            given = self._credentials.cookies if own else {}
            return {**given, **_cookies_for(self._jars[own], address)}
        jar = _jar()
        for set_by, line in json.loads(visit.cookies or "[]"):
            _accept(jar, set_by, line)
        return _cookies_for(jar, address)

    def keep(self, visit: Visit, address: str) -> None:
        """Those that the visit's response has set."""
        lines = [line for line in visit.set_cookies if line.isprintable() and not visit.anonymous]
        if self._login:
            for line in lines:
                _accept(self._jars[self._credentials.go_to(address)], address, line)
        elif lines:
            chain = json.loads(visit.cookies or "[]") + [[address, line] for line in lines]
            visit.cookies = json.dumps(chain[-_MAX_CHAIN_COOKIES:])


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
