"""The user's own Scrapy components, beside ours."""

import hmac
import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.extending.examples import SHOP, write_examples
from tests.running import required_browser
from tests.serving import Reply, page, redirect, text, urlset

OWN = """
import json, os
from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse

class Proxy:
    def process_request(self, request):
        request.meta["proxy"] = os.environ["PROXY"]
        request.headers["Proxy-Authorization"] = "Basic b3du"

class Meddle:
    @classmethod
    def from_crawler(cls, crawler):
        (made := cls()).crawler = crawler
        return made

    async def process_request(self, request):
        assert "Authorization" not in request.headers and "Cookie" not in request.headers
        path = request.url.rpartition("/")[2]
        if path == "ignored":
            raise IgnoreRequest
        if path == "made":
            return HtmlResponse(request.url, body=b"<title>Made up</title>")
        if path == "away":
            return request.replace(url=os.environ["OTHER"] + "/elsewhere")
        if path == "post" and request.method == "GET":
            token = await self.crawler.engine.download_async(Request(request.url[:-4] + "token"))
            return request.replace(method="POST", body=token.body, cookies={"own": "1"})
        if path == "fails" and os.environ.get("FAIL"):
            raise KeyError("oops")

    def process_response(self, request, response):
        if response.url.endswith("/changed"):
            response.headers["X-Robots-Tag"] = "noindex"
            title = f"{response.css('title::text').get()} {response.headers['X-Made-By'].decode()}"
            return response.replace(body=f"<title>{title}</title>")
        return response

class Record:
    def process_item(self, item):
        with open("items.jsonl", "a") as file:
            print(json.dumps(ItemAdapter(item).asdict()), file=file)
        if item["address"].endswith("/dropped"):
            raise DropItem("unwanted")
        if item["address"].endswith("/breaks"):
            raise KeyError("oops")
        return item

class NoDatabase:
    def open_spider(self):
        raise ConnectionError("the database is away")
"""


def own(crawler, setting, name):
    (crawler.home / "own.py").write_text(OWN)
    return "--set", f'{setting}={{"own.{name}": 543}}'


def launched(crawler, site, *words, **options):
    """For a crawl that logs the traceback of the user's own error."""
    folder = crawler.new_folder()
    process = crawler.launch(site.origin, "--output", folder, "--format", "json", *words, **options)
    _, log = process.communicate()
    return process.returncode, log, folder


def test_the_examples_sign_requests_and_fill_a_database(serve, crawler):
    write_examples(crawler.home, "signing.py", "warehouse.py")
    other = serve({"/": page()}, host="127.0.0.2")
    site = serve({**SHOP, "/a": page(other.origin), "/sitemap.xml": urlset("/b")})
    done = crawler.crawl(
        site,
        *("--set", 'DOWNLOADER_MIDDLEWARES={"signing.SignRequests": 500}'),
        *("--set", 'ITEM_PIPELINES={"warehouse.SavePages": 300}', "--set", "PAGES_DATABASE=p.db"),
        env={"SIGNING_KEY": "key"},
    )
    assert done.code == 0
    for seen in site.seen:
        signed = hmac.new(b"key", f"GET {site.origin}{seen.target}".encode(), "sha256")
        assert seen.headers["X-Signature"] == signed.hexdigest()
    assert "X-Signature" not in other.headers_of("/")
    with closing(sqlite3.connect(crawler.home / "p.db")) as db:
        assert set(db.execute("SELECT * FROM pages")) == {
            (row["address"], row["status_code"], row["title"]) for row in done.rows.values()
        }


def test_no_request_bypasses_a_middlewares_proxy(serve, crawler):
    required_browser()
    site, other = serve({}), serve({}, host="127.0.0.2")
    script = "<script src=/app.js></script><img src=/a.png>"
    routes = {
        "/": page(
            "/hop", "/flaky", other.origin, other.origin.replace("http", "https"), head=script
        ),
        "/robots.txt": text(f"Sitemap: {site.origin}/map.xml"),
        "/map.xml": urlset(),
        "/hop": redirect("/gone"),
        "/flaky": Reply(status=500),
        "/app.js": Reply("fetch('/data')", type="text/javascript"),
    }
    proxy = serve(lambda target: routes.get(target.removeprefix(site.origin)))
    words = own(crawler, "DOWNLOADER_MIDDLEWARES", "Proxy")
    done = crawler.crawl(
        site,
        *words,
        "--render",
        "--render-wait",
        100,
        env={"PROXY": f"localhost:{proxy.server_port}"},
    )
    assert (done.code, site.seen, other.seen) == (0, [], [])
    asked = {urlsplit(target).path for target in proxy.requested}
    assert asked >= {*routes, "/gone", "/data", "/a.png"}
    assert f"{other.origin}/" in proxy.requested
    assert {seen.headers["Proxy-Authorization"] for seen in proxy.seen} == {"Basic b3du"}
    assert done[other.origin.replace("http", "https") + "/"]["status"] == "The proxy answered 501"

    for command in (("resume",), ("again",), ("recheck", "/", "--load-crawl")):
        refused = crawler.run(*command, done.folder)
        assert (refused.code, "used the middleware own.Proxy" in refused.err) == (2, True)
    code, log, _ = launched(crawler, site, *words, env={"PROXY": "socks5://127.0.0.1:9"})
    assert (code, "only http and https proxies" in log, site.seen) == (3, True, [])


def test_what_a_middleware_does_is_what_is_sent_and_audited(serve, crawler, monkeypatch):
    def post(handler):
        return page(title=handler.rfile.read(int(handler.headers["Content-Length"])).decode())

    monkeypatch.setattr("tests.serving.Handler.do_POST", lambda h: h.do_GET(), raising=False)
    other = serve({"/elsewhere": page(title="Elsewhere")}, host="127.0.0.2")
    site = serve(
        {
            "/": page("/ignored", "/made", "/away", "/post", "/changed"),
            "/token": Reply("the token", type="application/json"),
            "/post": post,
            "/changed": page(title="Tea", headers=[("X-Made-By", "us")]),
        }
    )
    words = (*own(crawler, "DOWNLOADER_MIDDLEWARES", "Meddle"), "--auth", "me:x", "--cookie", "a=1")
    done = crawler.crawl(site, *words, env={"OTHER": other.origin})
    titles = [done[path]["title"] for path in ("/made", "/away", "/post", "/changed")]
    assert titles == ["Made up", "Elsewhere", "the token", "Tea us"]
    assert (done.skip("/ignored"), "/token" in done.rows) == ("ignored_by_middleware", False)
    assert done["/changed"]["indexability_reason"] == "noindex"
    assert site.requested.keys().isdisjoint(["/ignored", "/made", "/away"])
    assert site.headers_of("/post")["Cookie"] == "a=1; own=1"
    assert other.headers_of("/elsewhere").keys().isdisjoint(["Authorization", "Cookie"])

    other.seen.clear()
    kept_in = crawler.crawl(site, *words, "--no-external", env={"OTHER": other.origin})
    assert (kept_in.skip("/away"), other.seen) == ("external", [])


def test_a_middleware_that_fails_stops_a_crawl_that_can_go_on(serve, crawler):
    site = serve({"/": page("/fails"), "/fails": page()})
    words = own(crawler, "DOWNLOADER_MIDDLEWARES", "Meddle")
    code, log, folder = launched(crawler, site, *words, env={"FAIL": "1"})
    assert (code, "A middleware of yours failed: KeyError" in log) == (3, True)
    assert "/fails" not in site.requested
    assert crawler.resume(site, folder, *words)["/fails"]["status_code"] == 200


def test_items_feeds_and_stats(serve, crawler):
    words = " ".join(f"word{n}" for n in range(300))
    site = serve(
        {
            "/": page("/one", "/same", "/near", "/hop", "/loop", "/dropped", "/breaks", "/secret"),
            "/robots.txt": text("User-agent: *\nDisallow: /secret"),
            **dict.fromkeys(("/one", "/same"), page(body=f"<p>{words}")),
            "/near": page(body=f"<p>{words} and more"),
            "/hop": redirect("/hop2"),
            "/hop2": redirect("/end", 302),
            "/loop": redirect("/loop2"),
            "/loop2": redirect("/loop"),
        }
    )
    more = ("--set", "LOG_LEVEL=INFO", "--set", 'FEEDS={"feed.json": {"format": "json"}}')
    code, log, folder = launched(
        crawler, site, *own(crawler, "ITEM_PIPELINES", "Record"), *more, "--concurrency", 1
    )
    lines = (crawler.home / "items.jsonl").read_text().replace(site.origin, "").splitlines()
    items = {item["address"]: item for item in map(json.loads, lines)}
    rows = json.loads((folder / "urls.json").read_bytes())
    assert (code, len(items)) == (0, len(rows) - 1)
    first, *copies = (items[path] for path in items if path in ("/one", "/same", "/near"))
    assert [item["copy_of"] for item in (first, *copies)] == [None, *[first["address"]] * 2]
    assert items["/end"]["redirected_from"] == ["/hop", "/hop2"]
    assert (items["/one"]["word_count"], "h1_missing" in items["/one"]["issues"]) == (300, True)
    feed = json.loads((crawler.home / "feed.json").read_bytes())
    assert {r["address"] for r in rows} - {r["address"] for r in feed} == {f"{site.origin}/dropped"}

    stats = {name: int(value) for name, value in re.findall(r"'([\w/]+)': (\d+)[,}]", log)}
    assert stats["downloader/request_count"] == len(site.seen)
    by_kind = [stats.get(f"superspider/copies/{kind}", 0) for kind in ("exact", "near")]
    assert by_kind == ([0, 2] if first["address"] == "/near" else [1, 1])
    assert stats.items() >= {
        ("downloader/response_status_count/302", 1),
        ("item_scraped_count", len(items) - 2),
        ("robotstxt/forbidden", 1),
        ("superspider/urls/skipped/robots_blocked", 1),
        ("superspider/redirect/hops", 4),
        ("superspider/redirect/chains", 1),
        ("superspider/redirect/loops", 1),
        ("superspider/items/failed_in_own_pipeline", 1),
    }


def test_a_component_that_cannot_start(serve, crawler):
    site = serve({"/": page()})
    code, log, folder = launched(crawler, site, *own(crawler, "ITEM_PIPELINES", "NoDatabase"))
    assert (code, "the database is away" in log.splitlines()[-1]) == (3, True)
    assert crawler.resume(site, folder).code == 0


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("ITEM_PIPELINES", "NAME=VALUE"),
        ("ITEM_PIPELINES=own.Record", "write JSON"),
        ("ITEM_PIPELINE={}", "The nearest is ITEM_PIPELINES"),
        ('ITEM_PIPELINES={"nowhere.A": 1}', "Cannot load nowhere.A"),
        ('ITEM_PIPELINES={"superspider.pipelines.store.StorePipeline": null}', "switched off"),
        ("ITEM_PIPELINES_BASE={}", "cannot be set"),
        ('DOWNLOAD_HANDLERS={"file": "json.JSONDecoder"}', "cannot be set"),
        ("USER_AGENT=me", "Use --user-agent"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_made(crawler, setting, said):
    done = crawler.run("127.0.0.1:9", "--set", setting)
    assert (done.code, said in done.err, list(crawler.home.iterdir())) == (2, True, [])


def test_scrapys_cache_gives_the_same_findings_with_no_request(serve, crawler):
    image = Reply(b"\xff\xd8\xff" + bytes(900_000), type="image/jpeg")
    site = serve(
        {"/": page("/hop", body="<img src=/a.jpg>"), "/a.jpg": image, "/hop": redirect("/")}
    )
    cache = '{"scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900}'
    words = ("--set", f"DOWNLOADER_MIDDLEWARES={cache}", "--set", "HTTPCACHE_ENABLED=1")
    live = crawler.crawl(site, *words)
    site.seen.clear()
    cached = crawler.crawl(site, *words)
    assert (cached.report("issues_all"), site.seen) == (live.report("issues_all"), [])
    assert cached["/a.jpg"]["size_bytes"] == 900_003
