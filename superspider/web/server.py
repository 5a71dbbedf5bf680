"""Listen, open the browser, and stop the dashboard's crawls on the way out."""

import errno
import os
import signal
import socket
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn

from superspider.inputs.config.credentials import VARIABLES
from superspider.model.errors import InputError
from superspider.web.access import AccessCheck, is_this_machine
from superspider.web.app import make_app
from superspider.web.crawl_registry import CrawlRegistry
from superspider.web.token import choose_token, opened_in_browser


def listen(host: str, port: int, *, or_any: bool = False) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError("--port must be from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            cause = str(error.strerror).partition(" (while")[0]
            raise InputError(f"Cannot listen on {host} at port {port}: {cause}.") from None
        if or_any:
            return listen(host, 0)
        raise InputError(
            f"Port {port} is in use, perhaps by another dashboard. Choose another with --port."
        ) from None


def serve(listener: socket.socket, crawl: Path | None, *, open_browser: bool) -> None:
    """Runs until Ctrl-C, or the SIGTERM of a service manager. Either lets its late work finish."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Connections inherit it. Else each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host, port = listener.getsockname()[:2]
    name = f"[{host}]" if ":" in host else host
    token = choose_token(is_on_loopback=is_this_machine(host))
    for variable in VARIABLES.values():  # No request may draw on the owner's logins.
        os.environ.pop(variable, None)
    everywhere = host in ("0.0.0.0", "::")
    here = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, name)
    rest = f":{port}/?token={quote(token, safe='')}"
    registry = CrawlRegistry(Path("reports"), crawl)
    config = uvicorn.Config(
        make_app(registry, AccessCheck(token, port, is_on_loopback=is_this_machine(host))),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    print(f"The dashboard is at http://{here}{rest}")
    if everywhere:
        print(f"From another machine: http://{socket.gethostname()}{rest}")
    print("Ctrl-C closes it.", flush=True)
    opened = opened_in_browser(f"http://{here}{rest}") if open_browser else nullcontext()
    with suppress(KeyboardInterrupt), opened:
        uvicorn.Server(config).run([listener])
    if jobs := registry.running():
        print("Stopping the crawls that it runs. They can be resumed.", file=sys.stderr)
    for job in jobs:
        job.stop()
    for job in jobs:
        job.wait()
