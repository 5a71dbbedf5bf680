"""The download handler.

Scrapy's own handlers drop the status along with a body that is too large, too slow or corrupt,
and offer no way to vet an address between looking it up and dialling it.
"""

import asyncio
import os
import re
import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from string import punctuation
from time import monotonic
from typing import Any
from urllib.parse import quote

import aiohttp
import scrapy.http
from yarl import URL

from superspider.crawler.backlog import Backlog
from superspider.crawler.cluster.protocol import SharedPace, Workers
from superspider.crawler.component import Component
from superspider.crawler.download.aiohttp_internals import (
    MAX_HEAD_BYTES,
    LenientConnector,
    never_retry,
    was_used_before,
)
from superspider.crawler.download.body import BodyReader
from superspider.crawler.download.masks import Masks
from superspider.crawler.download.private_addresses import PrivateAddress, PrivateAddressResolver
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.download.tls import certificate_facts, tls_context, why_refused
from superspider.crawler.items import NoResponse, Purpose, Skipped, Visit, visit_of
from superspider.crawler.pausing import Pause
from superspider.crawler.stopping import Stopper
from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import NO_SUCH_HOST, Cut, Failure, Fetch
from superspider.model.facts.skip import NOT_IN_FOLDER_STATUS, Skip
from superspider.model.urls.address import origin_of, target_of
from superspider.store.file import CrawlFile

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_COOKIE_VALUE = re.compile(r"^([^=;]*=)?[^;]*")


class _DeadConnection(Exception):
    """The server had closed it while it lay in our pool, which is no failure of the URL."""


class _Answer(aiohttp.ClientResponse):
    peer: str | None = None
    secured: dict[str, Any]

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        # By the time a short response is handed over, its connection is back in the pool.
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.peer = peer[0]
        tls = connection.transport and connection.transport.get_extra_info("ssl_object")
        self.secured = (
            {"tls_version": tls.version(), **certificate_facts(tls.getpeercert(True))}
            if tls
            else {}
        )
        is_pooled = was_used_before(connection)
        try:
            return await super().start(connection)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            raise _DeadConnection if is_pooled else error from None


class DownloadHandler(Component):
    lazy = True

    def __init__(
        self,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        pause: Pause,
        throttles: Throttles,
        backlog: Backlog,
        credentials: Credentials,
        masks: Masks,
        workers: Workers | None,
        shared_pace: SharedPace | None,
        resolver: PrivateAddressResolver,
    ) -> None:
        self._config = config
        self._stopper = stopper
        self._pause = pause
        self._throttles = throttles
        self._backlog = backlog
        self._credentials = credentials
        self._masks = masks
        self._workers = workers
        self._shared_pace = shared_pace
        self._resolver = resolver
        # Lookups run on this pool. With few threads, dead domains would time out the live ones.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(128))
        _allow_many_sockets()
        self._hosted = file.meta.hosted
        self._pooled = _client(LenientConnector(resolver=resolver, limit=0, ttl_dns_cache=300))
        self._fresh = _client(LenientConnector(resolver=resolver, limit=0, force_close=True))

    async def download_request(self, request: scrapy.Request) -> scrapy.http.Response:
        visit = visit_of(request)
        throttle = self._throttles.of(visit)
        async with self._stopper.interruptible():
            self._backlog.release(visit)  # Of an earlier attempt.
            if visit.not_before:
                await asyncio.sleep(visit.not_before - monotonic())
            async with throttle.out_of_turn() if visit.purpose is Purpose.WITNESS else throttle:
                visit.started_at = monotonic()
                visit.first_started_at = min(visit.first_started_at, visit.started_at)
                with self._pause.flying():
                    body = await self._here_or_on_a_worker(visit)
        response = visit.response
        assert response
        if response.status_code is None:
            raise NoResponse
        throttle.answered(response.status_code, (response.first_byte_ms or 0) / 1000)
        return scrapy.http.Response(request.url, response.status_code, body=body, request=request)

    async def close(self) -> None:
        await self._pooled.close()
        await self._fresh.close()

    async def _here_or_on_a_worker(self, visit: Visit) -> bytes:
        if self._workers and visit.purpose in (Purpose.URL, Purpose.WITNESS):
            return await self._workers.fetch(visit)
        if self._shared_pace and visit.purpose is not Purpose.BROWSER:
            await self._shared_pace.take_turn(visit)
        try:
            visit.response, body = await self._fetch(visit, self._pooled)
        except _DeadConnection:
            visit.response, body = await self._fetch(visit, self._fresh)
        return body

    async def _fetch(self, visit: Visit, client: aiohttp.ClientSession) -> tuple[Fetch, bytes]:
        fetched_at = datetime.now(UTC).isoformat("T", "seconds")
        dialled = self._dialled(visit)
        scheme, _, host, target = dialled.split("/", 3)
        headers, data = visit.headers, visit.body
        if self._masks and self._credentials.go_to(visit.address) and not visit.anonymous:
            target, data = self._masks.reveal_text(target), data and self._masks.reveal(data)
            target = quote(target, safe=punctuation)
            headers = {name: self._masks.reveal_text(value) for name, value in headers.items()}
        # Built from parts, since parsing would drop a bare "?".
        url = URL.build(scheme=scheme[:-1], authority=host, path=f"/{target}", encoded=True)
        reader, seconds = None, self._config.timeout
        if visit.purpose is Purpose.BROWSER:  # One silent resource must not use up the page's time.
            seconds = min(seconds, self._config.render_timeout / 3)
        started = monotonic()
        try:
            async with asyncio.timeout(seconds) as limit:
                if dialled == visit.address:  # Else it is our own server of a folder.
                    await self._resolver.check(host)
                async with client.request(
                    visit.method,
                    url,
                    data=data,
                    headers=headers,
                    allow_redirects=False,
                    proxy=self._config.proxy,
                    ssl=self._tls if scheme == "https:" else True,
                ) as answer:
                    first_byte = monotonic()
                    reader = BodyReader(visit, answer, self._config)
                    await reader.read(partial(self._make_room, visit, limit))
        except PrivateAddress:
            raise Skipped(Skip.PRIVATE) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if reader is None:
                failure, cause = _explain(error, seconds)
                return Fetch(None, cause, failure, fetched_at=fetched_at), b""
            reader.cut = Cut.TOO_SLOW if isinstance(error, TimeoutError) else Cut.BROKEN_OFF
        if dialled != visit.address and answer.status == NOT_IN_FOLDER_STATUS:
            raise Skipped(Skip.NOT_IN_FOLDER)
        ended = monotonic()
        body = reader.body()
        received = self._headers(answer, visit)
        if self._masks and body.kind not in ("image", "pdf", "font", "media"):
            body = body._replace(content=self._masks.hide(body.content))
        first: dict[str, Any] = dict(reversed(received))
        return Fetch(
            status_code=answer.status,
            status=_text(self._masks.hide((answer.reason or "").encode(errors="surrogateescape"))),
            content_type=first.get("content-type"),
            kind=body.kind,
            size_bytes=body.size,
            transfer_bytes=body.transfer_size,
            content_encoding=first.get("content-encoding"),
            first_byte_ms=round(1000 * (first_byte - started)),
            response_ms=round(1000 * (ended - started)),
            http_version=answer.version and f"{answer.version.major}.{answer.version.minor}",
            ip_address=answer.peer if isinstance(answer, _Answer) else None,
            fetched_at=fetched_at,
            read_bytes=len(body.content),
            cut=body.cut,
            headers=received,
            **(answer.secured if isinstance(answer, _Answer) and scheme == "https:" else {}),
        ), body.content

    async def _make_room(self, visit: Visit, limit: asyncio.Timeout, size: int) -> None:
        """For a large body. The wait is ours, so it does not count against the request's time."""
        if visit.ticket and visit.purpose is not Purpose.LEASED:
            clock = asyncio.get_running_loop().time
            left = (limit.when() or 0) - clock()
            limit.reschedule(None)
            await self._backlog.reserve(visit, size)
            limit.reschedule(clock() + left)

    def _dialled(self, visit: Visit) -> str:
        """The address to fetch. A folder stands in for its site, which is never contacted."""
        base = self._config.base_url
        if not (base and self._hosted and visit.internal):
            return visit.address
        if not visit.address.startswith(base) and visit.address != f"{origin_of(base)}/robots.txt":
            raise Skipped(Skip.NOT_IN_FOLDER)
        return f"http://127.0.0.1:{self._hosted['port']}{target_of(visit.address)}"

    def _headers(self, answer: aiohttp.ClientResponse, visit: Visit) -> tuple[tuple[str, str], ...]:
        """The headers as they may be stored: a session cookie or an echoed key is a credential."""
        headers = []
        visit.set_cookies = []
        for raw_name, raw_value in answer.raw_headers:
            name, value = raw_name.decode("latin-1").lower(), _text(raw_value).strip()
            if name == "set-cookie":
                visit.set_cookies.append(value)
                if self._credentials.go_to(visit.address):
                    self._masks.note_cookie(value)
                value = _COOKIE_VALUE.sub(r"\1…", value, count=1)
            elif name.title() in self._credentials.secret:
                value = "…"
            headers.append((name, value))
        return tuple((name, self._masks.hide_text(value)) for name, value in headers)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(verifies=not self._config.insecure)


def _client(connector: LenientConnector) -> aiohttp.ClientSession:
    client = aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        response_class=_Answer,
        max_line_size=MAX_HEAD_BYTES,
        max_field_size=MAX_HEAD_BYTES,
        max_headers=MAX_HEAD_BYTES,
    )
    never_retry(client)  # Every attempt is to be paced and counted.
    return client


def _allow_many_sockets() -> None:
    """Each host keeps an idle connection for a while, and running out would look like its fault."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (10_240, 65_536):
            with suppress(ValueError, OSError):
                most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def _text(raw: bytes) -> str:
    """UTF-8, with any other byte percent-encoded, as a browser treats a Location."""
    text = raw.decode(errors="surrogateescape")
    return text if text.isascii() else _NOT_UTF8.sub(lambda b: f"%{ord(b[0]) - 0xDC00:02X}", text)


def _explain(error: Exception, timeout: float) -> tuple[Failure, str]:
    """In our own words: aiohttp's messages can hold the proxy's password."""
    match error:
        case TimeoutError():
            return Failure.TIMEOUT, f"No answer within {timeout:g} s"
        case aiohttp.ClientHttpProxyError():
            return Failure.CONNECTION, f"The proxy answered {error.status}"
        case aiohttp.ClientProxyConnectionError():
            return Failure.CONNECTION, "The proxy cannot be reached"
        case aiohttp.ClientConnectorCertificateError():
            return Failure.TLS, why_refused(error.certificate_error)
        case aiohttp.ClientSSLError():
            return Failure.TLS, "The TLS handshake failed"
        case aiohttp.ClientConnectorDNSError():
            if error.os_error.errno == socket.EAI_NONAME:
                return Failure.DNS, f"{NO_SUCH_HOST} {error.host}"
            return Failure.DNS, f"The DNS lookup of {error.host} failed"
        case aiohttp.ClientConnectorError():
            return Failure.CONNECTION, os.strerror(error.errno) if error.errno else "Cannot connect"
        case OSError() | aiohttp.ServerDisconnectedError():
            return Failure.PROTOCOL, "The server closed the connection without an answer"
        case ValueError():
            return Failure.DNS, "The host name is not valid"
    return Failure.PROTOCOL, "The answer is not valid HTTP"
