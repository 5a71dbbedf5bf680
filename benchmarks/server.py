"""Serve the shop from memory on loopback, cheaply enough to leave the CPU to the crawlers."""

import asyncio
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import shop

_ETAG = 'ETag: "unchanging"\r\n'
_UNCHANGED = f"HTTP/1.1 304 Not Modified\r\n{_ETAG}\r\n".encode()
COUNTER = "/.bytes"
"""Answers with the bytes moved in both directions since it was last asked."""


def _response(status: str, body: bytes) -> bytes:
    head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\n{_ETAG}"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


@contextmanager
def serving(pages: int = shop.PAGES) -> Iterator[str]:
    """Run it in a process of its own, and yield its origin."""
    command = [sys.executable, "-m", "benchmarks.server", str(pages)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


async def main(count: int = shop.PAGES) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    responses = {
        path.encode(): _response("200 OK", body) for path, body in shop.pages(origin, count)
    }
    missing = _response("404 Not Found", b"")

    moved = 0

    def answer(request: bytes) -> bytes:
        nonlocal moved
        target = request.split(b" ", 2)[1]
        if target == COUNTER.encode():
            reply, moved = _response("200 OK", b"%d" % moved), 0
            return reply
        reply = _UNCHANGED if b"If-None-Match" in request else responses.get(target, missing)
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
    asyncio.run(main(*map(int, sys.argv[1:])))
