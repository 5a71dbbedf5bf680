"""From what was fetched to Scrapy's response, and back once a middleware has changed that."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from http.client import responses as phrases

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from superspider.crawler.download.masks import Masks
from superspider.crawler.items import Visit
from superspider.extract.mime import kind_of
from superspider.inputs.config.credentials import Credentials
from superspider.model.facts.crawl import Cut, Fetch

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_COOKIE_VALUE = re.compile(r"^([^=;]*=)?[^;]*")
_BINARY = ("image", "pdf", "font", "media")
_class_for = lru_cache(100)(responsetypes.from_content_type)


def scrapy_response(
    request: Request, visit: Visit, body: bytes, flags: list[str] | None = None
) -> Response:
    fetch = visit.response
    assert fetch
    assert fetch.status_code is not None
    kind = HtmlResponse if fetch.kind == "html" else _class_for(fetch.content_type or "")
    protocol = fetch.http_version and f"HTTP/{fetch.http_version}"
    response: Response = kind(
        request.url, fetch.status_code, body=body, flags=flags, request=request, protocol=protocol
    )
    # Straight into the dict: Scrapy would compare each name with all the others.
    headers, cookies = response.headers, iter(visit.set_cookies)
    for name, value in fetch.headers:
        line = next(cookies, value) if name == "set-cookie" else value
        dict.setdefault(headers, name.title().encode("latin-1"), []).append(line.encode())
    return response


def snapshot(response: Response) -> object:
    """Equal for two responses that an audit cannot tell apart."""
    return response.status, response.body, [(n, *v) for n, v in dict.items(response.headers)]


def header_text(raw: bytes) -> str:
    """UTF-8, with any other byte percent-encoded, as a browser treats a Location."""
    text = raw.decode(errors="surrogateescape")
    return text if text.isascii() else _NOT_UTF8.sub(lambda b: f"%{ord(b[0]) - 0xDC00:02X}", text)


class Redactor:
    """Makes a response fit to be stored: a session cookie or an echoed key is a credential."""

    def __init__(self, credentials: Credentials, masks: Masks) -> None:
        self._credentials, self._masks = credentials, masks

    def headers(
        self, raw: Iterable[tuple[bytes, bytes]], visit: Visit
    ) -> tuple[tuple[str, str], ...]:
        """Also sets the visit's `set_cookies`, which keep their values."""
        headers = []
        visit.set_cookies = []
        for raw_name, raw_value in raw:
            name, value = raw_name.decode("latin-1").lower(), header_text(raw_value).strip()
            if name == "set-cookie":
                visit.set_cookies.append(value)
                if self._credentials.go_to(visit.address):
                    self._masks.note_cookie(value)
                value = _COOKIE_VALUE.sub(r"\1…", value, count=1)
            elif name.title() in self._credentials.secret:
                value = "…"
            headers.append((name, value))
        if self._masks:
            return tuple((name, self._masks.hide_text(value)) for name, value in headers)
        return tuple(headers)

    def reason(self, phrase: str | None) -> str:
        return header_text(self._masks.hide((phrase or "").encode(errors="surrogateescape")))

    def body(self, content: bytes, kind: str) -> bytes:
        return self._masks.hide(content) if self._masks and kind not in _BINARY else content

    def take_over(self, visit: Visit, response: Response) -> Response:
        """Make a response that a middleware changed, or made, the one that is audited."""
        pairs = ((name, line) for name, lines in dict.items(response.headers) for line in lines)
        headers = self.headers(pairs, visit)
        first = dict(reversed(headers))
        kind = kind_of(first.get("content-type"), response.body[:1024])
        if kind == "unknown" and isinstance(response, HtmlResponse):
            kind = "html"
        body = self.body(response.body, kind)
        now = datetime.now(UTC).isoformat("T", "seconds")
        # What was measured on the wire still stands, if there was a wire.
        fetch = (visit.delivered and visit.response) or Fetch(None, "", fetched_at=now)
        assert isinstance(fetch, Fetch)
        if fetch.status_code != response.status:
            fetch = replace(fetch, status=phrases.get(response.status, ""))
        if fetch.read_bytes != len(body):
            size, cut, length = len(body), None, first.get("content-length", "")
            is_plain = not visit.delivered and "content-encoding" not in first
            if is_plain and length.isdecimal() and len(length) < 19 and int(length) > size:
                # From a cache, which has only as much as we read.
                is_read = visit.wanted and kind in ("html", "pdf", "css")
                size, cut = int(length), Cut.TOO_LARGE if is_read else Cut.NOT_NEEDED
            fetch = replace(fetch, read_bytes=len(body), size_bytes=size, cut=cut)
        visit.extracted, visit.response = (
            None,
            replace(
                fetch,
                status_code=response.status,
                content_type=first.get("content-type"),
                content_encoding=first.get("content-encoding"),
                kind=kind,
                headers=headers,
            ),
        )
        return response.replace(body=body)
