"""What Chromium loads, we load."""

import ssl

import pytest
import trustme

from superspider.crawler.download.tls import tls_context
from tests.serving import Server, page

pytestmark = pytest.mark.in_process
BODY = page(title="Read").body
OK, LENGTH = "HTTP/1.1 200 OK", f"Content-Length: {len(BODY)}"
HEADS = [
    f"\r\n\r\n{OK}\r\n{LENGTH}",
    f"xx{OK}\r\n{LENGTH}",
    f"http/1.1  200\r\n{LENGTH}",
    f"HTTP/2 200\r\n{LENGTH}",
    f"HTTP/1.1 200OK\r\n{LENGTH}",
    f"HTTP/1.1\r\n{LENGTH}",
    f"{OK}\r\n{LENGTH}, {len(BODY)}",
    f"{OK}\r\nContent-Length: -1",
    f"{OK}\r\nContent-Length: many",
    f"{OK}\r\nTransfer-Encoding: identity\r\n{LENGTH}",
    OK + "\r\nX-A: 1" * 2000,
]


def test_untidy_heads(crawler, serve):
    def raw(head):
        message = f"{head}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{BODY}".encode()
        return lambda handler: handler.wfile.write(message) and None

    routes = {f"/{n}": raw(head) for n, head in enumerate(HEADS)}
    site = crawler.crawl(serve({"/": page(*routes), **routes}))
    assert {path: site[path]["title"] for path in routes} == dict.fromkeys(routes, "Read")


def secured(certificate, ciphers="DEFAULT", *, whole_chain=True):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(ciphers)
    if not whole_chain:
        pem = certificate.private_key_pem.bytes() + certificate.cert_chain_pems[0].bytes()
        certificate.private_key_and_cert_chain_pem = trustme.Blob(pem)
    certificate.configure_cert(context)
    server = Server({"/": page(title="Read")})
    server.socket = context.wrap_socket(server.socket, server_side=True)
    return server


@pytest.fixture
def authority(tmp_path, monkeypatch):
    root = trustme.CA()
    root.cert_pem.write_to_path(tmp_path / "root.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return root


@pytest.mark.parametrize("ciphers", ["AES128-GCM-SHA256", "AES128-SHA", "ECDHE-RSA-AES256-SHA"])
def test_older_ciphers(crawler, authority, ciphers):
    with secured(
        authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA), ciphers
    ) as server:
        assert crawler.crawl(server, target=server.origin.replace("http", "https")).code == 0


def test_a_missing_intermediate_is_named(crawler, authority):
    with secured(authority.create_child_ca().issue_cert("127.0.0.1"), whole_chain=False) as server:
        result = crawler.crawl(server, target=server.origin.replace("http", "https"))
    assert (result.code, "intermediate" in result.err, "SSL_CERT_FILE" in result.err) == (
        3,
        True,
        True,
    )


def test_a_private_authority_is_not_held_to_pythons_strict_rules():
    assert not tls_context(verifies=True).verify_flags & ssl.VERIFY_X509_STRICT
