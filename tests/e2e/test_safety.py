import base64
import csv
import ssl
import threading

import psutil
import pytest
import trustme

from tests.running import wait_until
from tests.serving import Reply, page, redirect

LOGIN = ("--auth", "me:SECRET-1", "--cookie", "session=SECRET-2", "--header", "X-Key: SECRET-3")
BASIC = base64.b64encode(b"me:SECRET-1").decode()


def assert_no_secret(result):
    written = b"".join(path.read_bytes() for path in result.folder.iterdir())
    for secret in (b"SECRET", BASIC.encode()):
        assert secret not in written + result.out.encode() + result.err.encode()


def test_credentials_reach_their_host_alone_and_no_file(serve, crawler):
    others = [serve({"/": page()}, host=host) for host in ("127.0.0.1", "127.0.0.2")]
    renewed = [("Set-Cookie", "session=SECRET-4; HttpOnly"), ("X-Key", "SECRET-3")]
    unsafe = ["/logout", "/posts/1/delete", "/?add-to-cart=1"]
    actions = "<a href=/s1 title=Delete></a><a href=/s2 data-method=post>Go</a><img src=/signout>"
    site = serve(
        {
            "/": page(
                "/out", "/next", "/leave", others[0].origin, *unsafe, body=actions, headers=renewed
            ),
            "/out": redirect(f"{others[1].origin}/", headers=renewed),
            "/leave": redirect("/account/sign-out"),
        }
    )
    result = crawler.crawl(site, *LOGIN, "--header", "Accept-Language: de", "--store-html")
    sent = site.headers_of("/next")
    assert (sent["Authorization"], sent["X-Key"]) == (f"Basic {BASIC}", "SECRET-3")
    assert (site.headers_of("/")["Cookie"], sent["Cookie"]) == (
        "session=SECRET-2",
        "session=SECRET-4",
    )
    for other in others:
        assert other.headers_of("/")["Accept-Language"] == "de"
        assert not any(
            {"Authorization", "Cookie", "X-Key"} & set(seen.headers) for seen in other.seen
        )
    assert {
        result.skip(path) for path in (*unsafe, "/account/sign-out", "/s1", "/s2", "/signout")
    } == {"unsafe_with_login"}
    assert not site.requested.keys() & set(unsafe)
    assert_no_secret(result)


def test_a_login_inside_the_url_is_a_credential_too(serve, crawler):
    site = serve({"/": page()})
    result = crawler.crawl(site, target=site.origin.replace("//", "//me:SECRET-1@"))
    assert site.headers_of("/")["Authorization"] == f"Basic {BASIC}"
    assert_no_secret(result)


def test_resume_needs_the_credentials_again(serve, crawler):
    site = serve({"/": page("/a"), "/a": page()})
    folder = crawler.crawl(site, *LOGIN, "--max-urls", 1).folder
    refused = crawler.resume(site, folder, "--max-urls", 2, *LOGIN[2:])
    assert (refused.code, "/a" in site.requested) == (2, False)
    assert "SUPERSPIDER_AUTH" in refused.err
    result = crawler.resume(
        site, folder, "--max-urls", 2, *LOGIN[2:], env={"SUPERSPIDER_AUTH": LOGIN[1]}
    )
    assert site.headers_of("/a")["Authorization"] == f"Basic {BASIC}"
    assert_no_secret(result)


def test_the_environment_is_read_only_when_asked(serve, crawler):
    site, env = serve({"/": page()}), {"SUPERSPIDER_COOKIE": "a=1"}
    crawler.crawl(site, env=env)
    assert "Cookie" not in site.headers_of("/")
    crawler.crawl(site, "--credentials-from-env", env=env)
    assert site.headers_of("/")["Cookie"] == "a=1"


def test_a_list_of_several_hosts_must_say_who_gets_the_login(serve, crawler):
    one, other = (serve({"/": page()}, host=host) for host in ("127.0.0.1", "127.0.0.2"))
    words = (other.origin, *LOGIN)
    assert "--credential-host" in crawler.crawl(one, *words, command="page").err
    crawler.crawl(one, *words, "--credential-host", one.origin, command="page")
    assert ["Authorization" in site.headers_of("/") for site in (one, other)] == [True, False]


def test_a_proxy_gets_every_request_and_its_password_no_file(serve, crawler):
    proxy = serve({"http://127.0.0.3:1/": page("/a", title="Proxied")})
    address = proxy.origin.replace("//", "//me:SECRET-1@")
    result = crawler.crawl(proxy, "--proxy", address, target="http://127.0.0.3:1/")
    assert result["http://127.0.0.3:1/"]["title"] == "Proxied"
    assert proxy.headers_of("http://127.0.0.3:1/a")["Proxy-Authorization"] == f"Basic {BASIC}"
    assert_no_secret(result)


def test_a_public_site_cannot_send_us_to_a_private_address(serve, crawler):
    private = serve({"/": page()})
    targets = [f"http://{host}:{private.server_port}/" for host in ("127.0.0.1", "localhost")]
    site = serve({"/": page(*targets, "/hop"), "/hop": redirect(f"{targets[0]}hop")})
    start = f"http://public.test:{site.server_port}/"
    result = crawler.crawl(site, "--resolve", "public.test:127.0.0.1", target=start)
    assert {result.skip(target) for target in (*targets, f"{targets[0]}hop")} == {"private_address"}
    assert (result[start]["status_code"], private.seen) == (200, [])


def test_only_http_is_fetched(serve, crawler, tmp_path):
    (tmp_path / "local.html").write_text("<title>Local</title>")
    local = (tmp_path / "local.html").as_uri()
    result = crawler.crawl(serve({"/": page(local, "/hop"), "/hop": redirect(local)}))
    assert list(result.rows) == ["/", "/hop"]
    assert "redirect_location_invalid" in result["/hop"]["issues"]


@pytest.mark.parametrize(
    ("name", "trusted", "words", "status"),
    [
        ("127.0.0.1", True, [], 200),
        ("127.0.0.1", False, [], None),
        ("other.test", True, [], None),
        ("other.test", False, ["--insecure"], 200),
    ],
)
def test_certificates_are_verified(serve, crawler, tmp_path, name, trusted, words, status):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    env = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")} if trusted else {}
    result = crawler.crawl(serve({"/": page()}, tls=context), *words, env=env)
    assert result["/"]["status_code"] == status
    if status is None:
        assert (result.code, result["/"]["failure"]) == (3, "tls")
        assert "certificate" in result.err


def test_nothing_listens_and_nothing_else_is_contacted(serve, crawler):
    release = threading.Event()
    cookie = [("Set-Cookie", "a=1")]
    site = serve(
        {"/": page("/hold", headers=cookie), "/hold": lambda _: release.wait(30) and page()}
    )
    process, _ = crawler.start(site)
    wait_until(lambda: "/hold" in site.requested)
    main = psutil.Process(process.pid)
    sockets = [
        s for member in (main, *main.children(recursive=True)) for s in member.net_connections()
    ]
    release.set()
    process.communicate()
    assert {s.raddr and s.raddr.port for s in sockets} == {site.server_port}


def test_crawled_text_stays_text_in_spreadsheets_and_terminals(serve, crawler):
    site = serve(
        {
            "/": page(title="=cmd|'/c calc'!A0 é", body="<h1>\x1b[2J@x"),
            "/robots.txt": Reply("Sitemap: {origin}/\x1b[2J"),
        }
    )
    result = crawler.crawl(site, "--format", "csv", "--project-name", "\x1b]0;x\x07")
    content = (result.folder / "urls.csv").read_text(encoding="utf-8")
    (row,) = csv.DictReader(content.removeprefix("\ufeff").splitlines())
    assert (content[0], row["Title"]) == ("\ufeff", "'=cmd|'/c calc'!A0 é")
    assert "\x1b" not in content + result.out
