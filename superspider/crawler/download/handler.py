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
from functools import cached_property, lru_cache
from time import monotonic
from typing import Any

import aiohttp
import certifi
import scrapy.http
from yarl import URL

from superspider.crawler.cluster.protocol import SharedPace, Workers
from superspider.crawler.component import Component
from superspider.crawler.download.aiohttp_internals import (
    MAX_HEAD_BYTES,
    LenientConnector,
    never_retry,
)
from superspider.crawler.download.body import BodyReader
from superspider.crawler.download.private_addresses import PrivateAddress, PrivateAddressResolver
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.items import NoResponse, Purpose, Skipped, Visit, visit_of
from superspider.crawler.pausing import Pause
from superspider.crawler.stopping import Stopper
from superspider.inputs.config.credentials import Credentials
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import NO_SUCH_HOST, Cut, Failure, Fetch
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import origin_of, target_of
from superspider.store.file import CrawlFile

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_COOKIE_VALUE = re.compile(r"^([^=;]*=)?[^;]*")


class _Answer(aiohttp.ClientResponse):
    peer: str | None = None
    secured: dict[str, Any]

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        # By the time a short response is handed over, its connection is back in the pool.
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.peer = peer[0]
        tls = connection.transport and connection.transport.get_extra_info("ssl_object")
        self.secured = (
            {"tls_version": tls.version(), **_certificate(tls.getpeercert(True))} if tls else {}
        )
        return await super().start(connection)


class DownloadHandler(Component):
    lazy = True

    def __init__(
        self,
        file: CrawlFile,
        config: Config,
        stopper: Stopper,
        pause: Pause,
        throttles: Throttles,
        credentials: Credentials,
        workers: Workers | None,
        shared_pace: SharedPace | None,
        resolver: PrivateAddressResolver,
    ) -> None:
        self._config = config
        self._stopper = stopper
        self._pause = pause
        self._throttles = throttles
        self._credentials = credentials
        self._workers = workers
        self._shared_pace = shared_pace
        self._resolver = resolver
        # Lookups run on this pool. With few threads, dead domains would time out the live ones.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(128))
        _allow_many_sockets()
        self._hosted = file.meta.hosted
        self._client = aiohttp.ClientSession(
            connector=LenientConnector(resolver=resolver, limit=0, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            response_class=_Answer,
            max_line_size=MAX_HEAD_BYTES,
            max_field_size=MAX_HEAD_BYTES,
            max_headers=500,
        )
        never_retry(self._client)  # Every attempt is to be paced and counted.

    async def download_request(self, request: scrapy.Request) -> scrapy.http.Response:
        visit = visit_of(request)
        throttle = self._throttles.of(visit)
        async with self._stopper.interruptible():
            if visit.not_before:
                await asyncio.sleep(visit.not_before - monotonic())
            async with throttle:
                with self._pause.flying():
                    body = await self._here_or_on_a_worker(visit)
        response = visit.response
        assert response
        if response.status_code is None:
            raise NoResponse
        throttle.answered(response.status_code, (response.first_byte_ms or 0) / 1000)
        return scrapy.http.Response(request.url, response.status_code, body=body, request=request)

    async def close(self) -> None:
        await self._client.close()

    async def _here_or_on_a_worker(self, visit: Visit) -> bytes:
        if self._workers and visit.purpose is Purpose.URL:
            return await self._workers.fetch(visit)
        if self._shared_pace and visit.purpose is not Purpose.BROWSER:
            await self._shared_pace.take_turn(visit)
        visit.response, body = await self._fetch(visit)
        return body

    async def _fetch(self, visit: Visit) -> tuple[Fetch, bytes]:
        fetched_at = datetime.now(UTC).isoformat("T", "seconds")
        dialled = self._dialled(visit)
        scheme, _, host, target = dialled.split("/", 3)
        # Built from parts, since parsing would drop a bare "?".
        url = URL.build(scheme=scheme[:-1], authority=host, path=f"/{target}", encoded=True)
        reader, seconds = None, self._config.timeout
        if visit.purpose is Purpose.BROWSER:  # One silent resource must not use up the page's time.
            seconds = min(seconds, self._config.render_timeout / 3)
        started = monotonic()
        try:
            async with asyncio.timeout(seconds):
                if dialled == visit.address:  # Else it is our own server of a folder.
                    await self._resolver.check(host)
                async with self._client.request(
                    visit.method,
                    url,
                    data=visit.body,
                    headers=visit.headers,
                    allow_redirects=False,
                    proxy=self._config.proxy,
                    ssl=self._tls if scheme == "https:" else True,
                ) as answer:
                    first_byte = monotonic()
                    reader = BodyReader(visit, answer, self._config)
                    await reader.read()
        except PrivateAddress:
            raise Skipped(Skip.PRIVATE) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if reader is None:
                failure, cause = _explain(error, seconds)
                return Fetch(None, cause, failure, fetched_at=fetched_at), b""
            reader.cut = Cut.TOO_SLOW if isinstance(error, TimeoutError) else Cut.BROKEN_OFF
        ended = monotonic()
        body = reader.body()
        headers = self._headers(answer, visit)
        first: dict[str, Any] = dict(reversed(headers))
        return Fetch(
            status_code=answer.status,
            status=_text((answer.reason or "").encode(errors="surrogateescape")),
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
            headers=headers,
            **(answer.secured if isinstance(answer, _Answer) and scheme == "https:" else {}),
        ), body.content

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
                value = _COOKIE_VALUE.sub(r"\1…", value, count=1)
            elif name.title() in self._credentials.secret:
                value = "…"
            headers.append((name, value))
        return tuple(headers)

    @cached_property
    def _tls(self) -> ssl.SSLContext | bool:
        if self._config.insecure:
            return False
        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())  # Python on macOS sees no system store.
        return context


def _allow_many_sockets() -> None:
    """Each host keeps an idle connection for a while, and running out would look like its fault."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (10_240, 65_536):
            with suppress(ValueError, OSError):
                most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


@lru_cache(maxsize=256)
def _certificate(der: bytes) -> dict[str, str]:
    from cryptography import x509

    try:
        certificate = x509.load_der_x509_certificate(der)
        return {
            "certificate_issuer": certificate.issuer.rfc4514_string(),
            "certificate_starts": certificate.not_valid_before_utc.isoformat(),
            "certificate_expires": certificate.not_valid_after_utc.isoformat(),
        }
    except (ValueError, TypeError, x509.InvalidVersion):  # OpenSSL accepts more than this does.
        return {}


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
            fault = getattr(error.certificate_error, "verify_message", "invalid")
            return Failure.TLS, f"The TLS certificate was refused: {fault.rstrip('.')}"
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
