"""Serve a generated site on loopback, cheaply enough to leave the CPU to the crawlers."""

import asyncio
import gzip
import pkgutil
import resource
import socket
import ssl
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import trustme

from benchmarks import shapes, shop

_ETAG = 'ETag: "unchanging"\r\n'
_UNCHANGED = f"HTTP/1.1 304 Not Modified\r\n{_ETAG}\r\n".encode()
_TYPES = {
    "svg": "image/svg+xml",
    "js": "text/javascript",
    "css": "text/css",
    "xml": "application/xml",
    "txt": "text/plain",
}
LATENCY = 0.1
COUNTER = "/.bytes"
"""Answers with the bytes moved in both directions since it was last asked."""


def _response(path: str, body: bytes | None, packs: bool = False) -> bytes:
    kind = _TYPES.get(path.rpartition(".")[2], "text/html; charset=utf-8")
    head = f"HTTP/1.1 {'404 Not Found' if body is None else '200 OK'}\r\nContent-Type: {kind}\r\n"
    if packs:
        head, body = f"{head}Content-Encoding: gzip\r\n", gzip.compress(body or b"", 1)
    return f"{head}{_ETAG}Content-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b"")


@contextmanager
def serving(
    pages: int = shop.PAGES, site: str = "shop:site", authority: str = "", port: int = 0
) -> Iterator[str]:
    """Run it in a process of its own, and yield its origin.

    `site` names a function of the origin and the size, which gives a function from path to body.
    Given a path for its authority's certificate, it is a distant server: TLS, gzip and latency.
    """
    command = [sys.executable, "-m", "benchmarks.server", site, str(pages), authority, str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _tls(authority_path: str) -> ssl.SSLContext:
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(authority_path)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


async def main(site: str, count: str, authority: str, wanted_port: str) -> None:
    listeners = [socket.create_server(("127.0.0.1", int(wanted_port)))]
    port, loop = listeners[0].getsockname()[1], asyncio.get_running_loop()
    if site.endswith("outside_hosts"):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2
        )
        listeners += [socket.create_server((host, port)) for host in shapes.hosts(0, int(count))]
    origin = f"http{'s' * bool(authority)}://127.0.0.1:{port}"
    body_of = pkgutil.resolve_name(f"benchmarks.{site}")(origin, int(count))
    moved = 0

    def answer(request: bytes) -> bytes:
        nonlocal moved
        target = request.split(b" ", 2)[1].decode()
        if target == COUNTER:
            reply, moved = _response(target, b"%d" % moved), 0
            return reply
        if b"If-None-Match" in request:
            reply = _UNCHANGED
        else:
            reply = _response(target, body_of(target), packs=bool(authority))
        moved += len(request) + len(reply)
        return reply

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.received = transport, b""
            self.is_silent = transport.get_extra_info("sockname")[0].endswith(("0", "5"))

        def data_received(self, data):
            *requests, self.received = (self.received + data).split(b"\r\n\r\n")
            for request in () if self.is_silent else requests:
                if authority:
                    loop.call_at(loop.time() + LATENCY, self.transport.write, answer(request))
                else:
                    self.transport.write(answer(request))

    for listener in listeners:
        await loop.create_server(
            Connection, sock=listener, ssl=_tls(authority) if authority else None
        )
    print(origin, flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
