"""A real nginx or Apache on loopback."""

import socket
import subprocess
from contextlib import contextmanager

from tests.running import required, wait_until


@contextmanager
def running(name, folder, port, site, shared=""):
    """`site` is the configuration of its one site. `shared` goes beside that, in nginx."""
    if name == "nginx":
        temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))  # fmt: skip
        config = f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {temporary} {shared} server {{ listen 127.0.0.1:{port}; {site} }} }}"
        command = [required("nginx"), "-e", "stderr", "-c"]
    else:
        modules = (f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so" for m in ("mpm_event", "authz_core", "rewrite"))  # fmt: skip
        config = "\n".join([*modules, f"Listen 127.0.0.1:{port}", "ServerName localhost", f"ServerRoot {folder}", f"DocumentRoot {folder}", "PidFile pid", "ErrorLog log", "User nobody", "Group nogroup", site])  # fmt: skip
        command = [required("apache2"), "-X", "-f"]
    (folder / "server.conf").write_text(config)
    with subprocess.Popen([*command, folder / "server.conf"]) as process:
        try:
            with socket.socket() as probe:
                wait_until(lambda: process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0)  # fmt: skip
            yield
        finally:
            process.kill()
