"""The download handler.

Scrapy's own handlers drop the status along with a body that is too large, too slow or corrupt,
and offer no way to vet an address between looking it up and dialling it.
"""

import asyncio
import os
import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from time import monotonic
from typing import Any

import aiohttp
import scrapy.http
from scrapy.crawler import Crawler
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
from superspider.crawler.download.cookies import Cookies
from superspider.crawler.download.outgoing import Outgoing, Sender, address_of
from superspider.crawler.download.private_addresses import PrivateAddress, PrivateAddressResolver
from superspider.crawler.download.responses import Redactor, scrapy_response, snapshot
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.download.tls import certificate_facts, tls_context, why_refused
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.items import UNPACED, NoResponse, Purpose, Skipped, Visit, visit_of
from superspider.crawler.own_components import own_components
from superspider.crawler.pausing import Pause
from superspider.crawler.stopping import Stopper
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import NO_SUCH_HOST, Cut, Failure, Fetch
from superspider.model.facts.skip import NOT_IN_FOLDER_STATUS, Skip
from superspider.model.urls.address import origin_of
from superspider.store.file import CrawlFile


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
        crawler: Crawler,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        pause: Pause,
        throttles: Throttles,
        backlog: Backlog,
        frontier: Frontier,
        cookies: Cookies,
        sender: Sender,
        redactor: Redactor,
        workers: Workers | None,
        shared_pace: SharedPace | None,
        resolver: PrivateAddressResolver,
    ) -> None:
        self._config = config
        self._stopper = stopper
        self._pause = pause
        self._throttles = throttles
        self._backlog = backlog
        self._is_internal = frontier.addresses.is_internal
        self._cookies = cookies
        self._sender = sender
        self._redactor = redactor
        self._workers = workers
        self._shared_pace = shared_pace
        self._resolver = resolver
        # Lookups run on this pool. With few threads, dead domains would time out the live ones.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(128))
        _allow_many_sockets()
        self._is_watched = bool(own_components(crawler.settings))
        self._hosted = file.meta.hosted
        self._clients: dict[tuple[bool, bool], aiohttp.ClientSession] = {}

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
                visit.is_flying = True
                try:
                    with self._pause.flying():
                        body = await self._here_or_on_a_worker(request, visit)
                finally:
                    visit.is_flying = False
        response = visit.response
        assert response
        throttle.learn_from(visit)
        if response.status_code is None:
            raise NoResponse
        request.meta["download_latency"] = (response.first_byte_ms or 0) / 1000
        answer = scrapy_response(request, visit, body)
        if self._is_watched:
            visit.delivered = snapshot(answer)
        return answer

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def _here_or_on_a_worker(self, request: scrapy.Request, visit: Visit) -> bytes:
        address = address_of(request, visit)
        is_elsewhere = address != visit.address or visit.purpose is Purpose.OWN
        if is_elsewhere and self._config.no_external and not self._is_internal(address):
            raise Skipped(Skip.EXTERNAL)
        visit.set_cookies = []
        if self._workers and visit.purpose in (Purpose.URL, Purpose.WITNESS):
            body = await self._workers.fetch(request)
        else:
            if self._shared_pace and visit.purpose not in UNPACED:
                await self._shared_pace.take_turn(visit)
            sent = self._sender.outgoing(request, visit, address)
            try:
                visit.response, body = await self._fetch(visit, address, sent, is_pooled=True)
            except _DeadConnection:
                visit.response, body = await self._fetch(visit, address, sent, is_pooled=False)
        if visit.set_cookies:
            self._cookies.keep(visit, address)
        return body

    async def _fetch(
        self, visit: Visit, address: str, sent: Outgoing, *, is_pooled: bool
    ) -> tuple[Fetch, bytes]:
        fetched_at = datetime.now(UTC).isoformat("T", "seconds")
        folder_server = self._folder_server(visit, address)
        scheme, _, host = (folder_server or address).split("/", 3)[:3]
        proxy = None if folder_server else sent.proxy
        # Built from parts, since parsing would drop a bare "?".
        url = URL.build(scheme=scheme[:-1], authority=host, path=sent.target, encoded=True)
        reader, seconds = None, self._config.timeout
        if visit.purpose is Purpose.BROWSER:  # One silent resource must not use up the page's time.
            seconds = min(seconds, self._config.render_timeout / 3)
        started = monotonic()
        try:
            async with asyncio.timeout(seconds) as limit:
                if not folder_server:
                    await self._resolver.check(host, is_proxied=bool(proxy))
                async with self._client(bool(proxy), is_pooled).request(
                    sent.method,
                    url,
                    data=sent.body,
                    headers=sent.headers,
                    allow_redirects=False,
                    proxy=proxy,
                    proxy_headers=sent.proxy_headers if proxy else None,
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
        if folder_server and answer.status == NOT_IN_FOLDER_STATUS:
            raise Skipped(Skip.NOT_IN_FOLDER)
        ended = monotonic()
        body = reader.body()
        received = self._redactor.headers(answer.raw_headers, visit)
        content = self._redactor.body(body.content, body.kind)
        first: dict[str, Any] = dict(reversed(received))
        return Fetch(
            status_code=answer.status,
            status=self._redactor.reason(answer.reason),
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
            read_bytes=len(content),
            cut=body.cut,
            headers=received,
            **(answer.secured if isinstance(answer, _Answer) and scheme == "https:" else {}),
        ), content

    def _client(self, is_proxied: bool, is_pooled: bool) -> aiohttp.ClientSession:
        """A proxy is the user's own choice, so it may be at a private address."""
        if (is_proxied, is_pooled) not in self._clients:
            connector = LenientConnector(
                resolver=aiohttp.ThreadedResolver() if is_proxied else self._resolver,
                limit=0,
                ttl_dns_cache=300,
                force_close=not is_pooled,
            )
            self._clients[is_proxied, is_pooled] = _new_client(connector)
        return self._clients[is_proxied, is_pooled]

    async def _make_room(self, visit: Visit, limit: asyncio.Timeout, size: int) -> None:
        """For a large body. The wait is ours, so it does not count against the request's time."""
        if visit.ticket and visit.purpose is not Purpose.LEASED:
            clock = asyncio.get_running_loop().time
            left = (limit.when() or 0) - clock()
            limit.reschedule(None)
            await self._backlog.reserve(visit, size)
            limit.reschedule(clock() + left)

    def _folder_server(self, visit: Visit, address: str) -> str | None:
        """Our own server of a folder stands in for its site, which is never contacted."""
        base = self._config.base_url
        if not (base and self._hosted and visit.internal):
            return None
        if not address.startswith(base) and address != f"{origin_of(base)}/robots.txt":
            raise Skipped(Skip.NOT_IN_FOLDER)
        return f"http://127.0.0.1:{self._hosted['port']}"

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(verifies=not self._config.insecure)


def _new_client(connector: LenientConnector) -> aiohttp.ClientSession:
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
