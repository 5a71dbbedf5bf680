"""Where the browser's requests go, and what they carry."""

import json
from base64 import b64encode

import pytest

from tests.crawler.browser.site import article, js, script
from tests.many_hosts import crawl_web
from tests.serving import Reply, page, redirect

LOGIN = ("--auth", "me:hunter2", "--cookie", "id=crumb", "--header", "X-Token: tok3n")
SECRETS = (b64encode(b"me:hunter2").decode(), "crumb", "tok3n")


def reaching(other):
    """A site that tries every way to the other host."""
    socket = other.replace("http", "ws")
    markup = f"""
        <img src={other}/image><img src=/bounce><script src={other}/script></script>
        <link rel=stylesheet href={other}/style><link rel=prefetch href={other}/prefetch>
        <link rel=preconnect href={other}><iframe src={other}/frame></iframe>
        <iframe sandbox=allow-scripts srcdoc="<img src={other}/boxed>"></iframe>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["{other}/speculation"]}}]}}</script>
    """ + script(f"""
        fetch('{other}/fetch', {{mode: 'no-cors', credentials: 'include'}}); fetch('/bounce');
        fetch('/own'); new WebSocket('{socket}/socket'); open('{other}/popup');
        new Worker('/worker.js'); new SharedWorker('/worker.js');
        navigator.serviceWorker?.register('/worker.js');
    """)
    return {
        "/": article(markup + "<a href=/leaves>On</a>"),
        "/leaves": article(script(f"location = '{other}/landing'")),
        "/bounce": redirect(f"{other}/bounced", 302),
        "/own": Reply("{}", type="application/json"),
        "/worker.js": js(f"fetch('{other}/worker', {{mode: 'no-cors'}})"),
    }


@pytest.mark.parametrize("host", ["127.0.0.2", "127.0.0.1"])
def test_no_external_holds_for_every_request(crawler, serve, host):
    other = serve({}, host=host)
    server = serve(reaching(other.origin))
    site = crawler.crawl(server, "--render", "--no-external")
    assert site["/"]["rendered_h1"]
    assert {"/own", "/bounce", "/worker.js"} <= set(server.requested)
    assert other.seen == []


@pytest.mark.parametrize("host", ["127.0.0.2", "127.0.0.1"])
def test_a_login_goes_to_the_site_alone(crawler, serve, host):
    other = serve({}, host=host)
    server = serve(reaching(other.origin))
    crawler.crawl(server, "--render", *LOGIN)
    assert all(secret in str(server.headers_of("/own")) for secret in SECRETS)
    assert {"/fetch", "/bounced", "/frame", "/script"} <= set(other.requested)
    assert [secret for secret in SECRETS if secret in str(other.seen)] == []


def test_the_proxy_is_used_and_beacons_and_private_addresses_are_not(crawler, serve):
    private = serve({})
    asked = []
    markup = f"<img src={private.origin}/a><img src=/bounce><script src=/app.js></script>"
    routes = {
        "/": article(markup),
        "/bounce": redirect(f"{private.origin}/b"),
        "/app.js": js(
            "navigator.sendBeacon('/counted'); new Image().src = '/matomo.php?idsite=1';"
            "fetch('/g/collect?v=2'); fetch('/cart', {method: 'DELETE'}); document.title = 'Ran'"
        ),
        "*": lambda handler: asked.append(handler.target()) or Reply("Gone", 404),
    }
    site = crawl_web(crawler, routes, "--render")
    assert site["/"]["title"] == "Ran"
    withheld = [row["resource"] for row in site.report("render_requests") if row["withheld"]]
    assert len(withheld) == 6
    assert private.seen == []
    assert not set(asked) & set(withheld)


def test_a_host_override_reaches_the_browser(crawler, serve):
    server = serve(
        {"/": page(body="<script src=/a.js></script>"), "/a.js": js("document.title='Ran'")}
    )
    target = f"http://shop.example:{server.server_port}"
    options = ("--render", "--no-external", "--resolve", "shop.example:127.0.0.1")
    assert crawler.crawl(server, *options, target=target)[f"{target}/"]["title"] == "Ran"


def test_a_saved_storage_state_logs_in(crawler, serve, tmp_path):
    def members(handler):
        show = script("document.title = 'Token of ' + localStorage.token.length")
        return page("/2", body=show) if handler.headers["Cookie"] == "id=crumb" else Reply("", 403)

    server = serve({"/": members, "/2": members})
    cookies = [("127.0.0.1", "id", "crumb"), ("bank.example", "other", "secret")]
    state = {
        "cookies": [dict(zip(("domain", "name", "value"), each, strict=True)) for each in cookies],
        "origins": [
            {"origin": server.origin, "localStorage": [{"name": "token", "value": "tok3n"}]}
        ],
    }
    (saved := tmp_path / "state.json").write_text(json.dumps(state))
    site = crawler.crawl(server, "--render", "--render-tabs", 1, "--storage-state", saved)
    assert [site[path]["title"] for path in ("/", "/2")] == ["Token of 5"] * 2
    written = b"".join(path.read_bytes() for path in site.folder.iterdir())
    assert [secret for secret in (b"crumb", b"tok3n") if secret in written] == []
    saved.write_text('{"cookies": 3}')
    refused = crawler.crawl(server, "--render", "--storage-state", saved)
    assert (refused.code, "is not a storage state" in refused.err) == (2, True)
