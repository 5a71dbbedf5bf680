"""A small HTTP server on loopback, for the length of one crawl."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import copyfileobj
from typing import Any

from superspider.model.errors import SuperSpiderError


@dataclass(frozen=True)
class Reply:
    body: bytes | Path = b""
    status: int = 200
    content_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)


Site = Callable[[str, str], Reply]
"""From the server's origin and a request's target to the reply."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The crawler hangs up on bodies that it does not need."""


@contextmanager
def serving(site: Site, port: int = 0) -> Iterator[int]:
    """Yields the port."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            host = self.headers.get("Host", "")
            # Any other Host is a web page that reaches us by DNS rebinding.
            ours = host in (f"{name}:{server.server_port}" for name in ("127.0.0.1", "localhost"))
            reply = site(f"http://{host}", self.path) if ours else Reply(status=421)
            body = reply.body
            self.send_response_only(reply.status)
            self.send_header("Content-Type", reply.content_type)
            self.send_header(
                "Content-Length", str(len(body) if isinstance(body, bytes) else body.stat().st_size)
            )
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            if isinstance(body, bytes):
                self.wfile.write(body)
            else:
                with body.open("rb") as file:
                    copyfileobj(file, self.wfile)

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

    try:
        server = _Server(("127.0.0.1", port), Handler)
    except OSError as error:
        raise SuperSpiderError(f"Cannot serve the site on port {port}: {error.strerror}.") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
