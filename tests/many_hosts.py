"""A made-up web of many hosts, with HTTPS, behind a proxy on loopback."""

import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

import trustme

from tests.serving import Handler, Server

SITE = "https://example.com"
_HOSTS = ("example.com", "*.example.com", "example.org", "*.example.org")


def absolute(path):
    return SITE + path if path.startswith("/") else path


class _Proxy(Handler):
    def do_CONNECT(self):
        self.send_response_only(200)
        self.end_headers()
        self.request = self.server.context.wrap_socket(self.request, server_side=True)
        self.setup()
        self.close_connection = False

    def target(self):
        target = super().target()
        return f"https://{self.headers['Host']}{target}" if target.startswith("/") else target


def crawl_web(crawler, routes, *words, start="/", certificate_days=80, reports=True):
    """A route is a path of SITE or a whole address. The route "*" answers for all the rest."""
    authority, now = trustme.CA(), datetime.now(UTC)
    authority.cert_pem.write_to_path(trusted := crawler.home / "ca.pem")
    ends = now + timedelta(certificate_days)
    certificate = authority.issue_cert(*_HOSTS, not_before=ends - timedelta(90), not_after=ends)
    known = {absolute(path): reply for path, reply in routes.items()}
    with Server(lambda address: known.get(address, known.get("*")), handler=_Proxy) as proxy:
        proxy.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(proxy.context)
        folder = crawler.new_folder()
        return crawler.run(
            *(absolute(start), "--proxy", proxy.origin, "--rate", 0, "--output", folder),
            *("--format", "json", *["--save-all-reports"] * reports, *words),
            env={
                "SSL_CERT_FILE": str(trusted),
                "PYTHONPATH": str(Path(__file__).with_name("no_dns")),
            },
            folder=folder,
            origin=SITE,
        )
