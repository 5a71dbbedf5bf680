"""Serve the shop from memory on loopback, cheaply enough to leave the CPU to the crawlers."""

import asyncio
import socket
import sys

from benchmarks import shop


def _response(status: str, body: bytes) -> bytes:
    head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def main(count: int = shop.PAGES) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    responses = {
        path.encode(): _response("200 OK", body) for path, body in shop.pages(origin, count)
    }
    missing = _response("404 Not Found", b"")

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.received = transport, b""

        def data_received(self, data):
            *requests, self.received = (self.received + data).split(b"\r\n\r\n")
            for request in requests:
                self.transport.write(responses.get(request.split(b" ", 2)[1], missing))

    server = await asyncio.get_running_loop().create_server(Connection, sock=listener)
    print(origin, flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
