"""A real scrapyd on loopback."""

import subprocess
import sysconfig
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.running import free_port, wait_until


class Scrapyd:
    def __init__(self):
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"

    def ask(self, path, **fields):
        form = urlencode(fields, doseq=True).encode() or None
        with build_opener(ProxyHandler({})).open(f"{self.origin}/{path}", form) as reply:
            return reply.read().decode()

    def is_up(self):
        with suppress(OSError):
            return self.ask("daemonstatus.json")


@contextmanager
def running_scrapyd(home, env):
    node = Scrapyd()
    (home / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {node.port}\npoll_interval = 0.2\n")
    program = Path(sysconfig.get_path("scripts"), "scrapyd")
    with subprocess.Popen([program], cwd=home, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(node.is_up)
            yield node
        finally:
            server.terminate()
