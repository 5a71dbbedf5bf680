"""Made-up sites on loopback."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: list = field(default_factory=list)


@dataclass
class Seen:
    target: str
    headers: dict
    at: float


def page(*links, title="A page", head="", body="<p>Text", **reply):
    anchors = " ".join(f'<a href="{link}">link</a>' for link in links)
    title = "" if title is None else f"<title>{title}</title>"
    return Reply(f"<!doctype html><html><head>{title}{head}</head><body>{body} {anchors}", **reply)


def redirect(location, status=301, headers=()):
    return Reply(status=status, headers=[("Location", location), *headers])


def text(body, **reply):
    return Reply(body, type="text/plain", **reply)


def urlset(*paths):
    entries = "".join(f"<url><loc>{{origin}}{path}</loc></url>" for path in paths)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return Reply(f'<urlset xmlns="{namespace}">{entries}</urlset>', type="application/xml")


def in_turn(*replies):
    """Answer with each in turn, then always with the last."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class Server(ThreadingHTTPServer):
    """`routes` is a dict or a function of the target. A route is a Reply, or a function of the
    handler that returns one, or that writes to the socket itself and returns None."""

    request_queue_size = 128

    def __init__(self, routes, host="127.0.0.1", port=0, tls=None, handler=None):
        super().__init__((host, port), handler or Handler)
        self.routes = routes
        self.seen = []
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # The crawler hangs up on bodies that it does not need.

    @property
    def requested(self):
        return Counter(seen.target for seen in list(self.seen))

    def headers_of(self, target):
        return [seen.headers for seen in self.seen if seen.target == target][-1]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def target(self):
        return self.requestline.split(" ")[1]

    def do_GET(self):
        target = self.target()
        self.server.seen.append(Seen(target, dict(self.headers), time.monotonic()))
        routes = self.server.routes
        reply = (routes if callable(routes) else routes.get)(target) or Reply("Gone", 404)
        if callable(reply):
            reply = reply(self)
        if reply is None:
            self.close_connection = True
            return
        body = reply.body
        if isinstance(body, str):
            body = body.replace("{origin}", self.server.origin).encode()
        self.send_response_only(reply.status)
        for name, value in [
            *([("Content-Type", reply.type)] if reply.type else []),
            *reply.headers,
        ]:
            self.send_header(name, value.replace("{origin}", self.server.origin))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
