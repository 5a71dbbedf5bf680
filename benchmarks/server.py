"""Serve a generated site on loopback, cheaply enough to leave the CPU to the crawlers."""

import asyncio
import pkgutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import shop

_ETAG = 'ETag: "unchanging"\r\n'
_UNCHANGED = f"HTTP/1.1 304 Not Modified\r\n{_ETAG}\r\n".encode()
_TYPES = {"js": "text/javascript", "css": "text/css", "xml": "application/xml", "txt": "text/plain"}
COUNTER = "/.bytes"
"""Answers with the bytes moved in both directions since it was last asked."""


def _response(path: str, body: bytes | None) -> bytes:
    kind = _TYPES.get(path.rpartition(".")[2], "text/html; charset=utf-8")
    head = f"HTTP/1.1 {'404 Not Found' if body is None else '200 OK'}\r\nContent-Type: {kind}\r\n"
    return f"{head}{_ETAG}Content-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b"")


@contextmanager
def serving(pages: int = shop.PAGES, site: str = "shop:site") -> Iterator[str]:
    """Run it in a process of its own, and yield its origin.

    `site` names a function of the origin and the size, which gives a function from path to body.
    """
    command = [sys.executable, "-m", "benchmarks.server", site, str(pages)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


async def main(site: str, count: str) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    body_of = pkgutil.resolve_name(f"benchmarks.{site}")(origin, int(count))
    moved = 0

    def answer(request: bytes) -> bytes:
        nonlocal moved
        target = request.split(b" ", 2)[1].decode()
        if target == COUNTER:
            reply, moved = _response(target, b"%d" % moved), 0
            return reply
        reply = _UNCHANGED if b"If-None-Match" in request else _response(target, body_of(target))
        moved += len(request) + len(reply)
        return reply

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.received = transport, b""

        def data_received(self, data):
            *requests, self.received = (self.received + data).split(b"\r\n\r\n")
            for request in requests:
                self.transport.write(answer(request))

    server = await asyncio.get_running_loop().create_server(Connection, sock=listener)
    print(origin, flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
