"""Serve a folder, or the shop, with nginx on loopback."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socket import create_connection

from benchmarks import shop
from tests.running import free_port, wait_until

_CONFIG = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; sendfile on; keepalive_requests 100000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    default_type text/html;
    types {{ text/css css; text/javascript js; image/png png; image/svg+xml svg; text/plain txt py;
        application/xml xml; application/octet-stream gz inv; }}
    server {{ listen 127.0.0.1:{port}; root "{root}"; }}
}}
"""


def _listens(port: int) -> bool:
    with suppress(OSError), create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def nginx(folder: Path | None = None) -> Iterator[str]:
    """Yields its origin."""
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as scratch:
        root = folder or Path(scratch, "shop")
        for number in () if folder else range(shop.PAGES):
            file = root / (shop.path(number)[1:] or "index.html")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(shop.page(number, origin))
        (config := Path(scratch, "nginx.conf")).write_text(_CONFIG.format(port=port, root=root))
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen(
            [program, "-p", scratch, "-c", config, "-e", "stderr"], stderr=subprocess.DEVNULL
        ) as server:
            try:
                wait_until(lambda: _listens(port))
                yield origin
            finally:
                server.terminate()
