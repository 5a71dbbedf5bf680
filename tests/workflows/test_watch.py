import json
import threading
from itertools import islice
from xml.etree import ElementTree

import pytest

import superspider
from tests.rules.sites.site import NOINDEX
from tests.running import wait_until
from tests.serving import Handler, Reply, page, redirect, text

ATOM = "{http://www.w3.org/2005/Atom}"


class Hook(Handler):
    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.routes["status"]
        if status == 200:
            self.server.seen.append(event)
        self.send_response_only(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


def site():
    pages = {f"/{n}": page("/", title=f"Page {n}") for n in range(6)}
    return {"/": page("/hub", title="Home"), "/hub": page(*pages, title="Hub"), **pages}


def kinds(events):
    return [event["type"] for event in events]


def test_changes_and_one_outage(serve, tmp_path):
    server = serve(site())
    watch = superspider.create_watch(server.origin, root=tmp_path)
    assert kinds(superspider.run_watch(watch)) == ["started"]
    assert superspider.run_watch(watch) == []

    server.routes["/hub"] = Reply(status=500)
    assert kinds(superspider.run_watch(watch)) == ["outage"]
    server.routes = lambda _: Reply(status=503)
    assert superspider.run_watch(watch) == []

    server.routes = {
        **site(),
        "/": page("/hub", "/new", title="Home"),
        "/new": page(title="New"),
        "/robots.txt": text("User-agent: *\nDisallow: /tmp"),
        "/0": Reply(status=404),
        "/1": page("/", title="Page 1", head=NOINDEX),
        "/2": page("/", title="&lt;b>Two\x1b", body="Other words"),
    }
    events = superspider.run_watch(watch)
    items = {e["type"]: [item.replace(server.origin, "") for item in e["items"]] for e in events}
    assert kinds(events)[0] == "recovered"
    assert (items["pages_added"], items["pages_removed"]) == (["/new"], ["/0  gives 404"])
    assert items["indexability_changed"] == ["/1  indexable → noindex"]
    assert items["robots_changed"] == ["+User-agent: *", "+Disallow: /tmp"]
    assert {"text_changed", "fields_changed", "findings_introduced"} < set(items)

    entries = ElementTree.parse(watch.folder / "feed.atom").findall(f"{ATOM}entry")
    assert len(entries) == len(json.loads((watch.folder / "feed.json").read_bytes())["items"]) == len(events) + 2  # fmt: skip
    assert any("&lt;b&gt;Two" in entry.findtext(f"{ATOM}content") for entry in entries)
    assert len(list(watch.folder.glob("*/crawl.db"))) == 5


def test_the_commands_and_a_webhook_that_fails(serve, crawler):
    server, hook = serve(site()), serve({"status": 500}, handler=Hook)
    words = (
        "--name",
        "shop",
        "--every",
        "6 hours",
        "--webhook",
        f"{hook.origin}/secret",
        "--keep",
        1,
    )
    assert crawler.run("watch", "add", server.origin, *words).code == 0
    assert crawler.run("watch", "add", server.origin, *words).code == 2
    assert "webhook of shop failed" in crawler.run("watch", "run", "--due").err
    server.routes["/0"] = Reply(status=410)
    hook.routes["status"] = 200
    assert "Pages removed: 1" in crawler.run("watch", "run", "shop").out
    feed = json.loads(crawler.run("watch", "feed", "shop", "--json").out)
    assert [event["id"] for event in hook.seen] == [item["id"] for item in reversed(feed["items"])]

    requests = len(server.seen)
    assert (crawler.run("watch", "run", "--due").out, len(server.seen)) == ("", requests)
    listed = crawler.run("watch", "list", "--json").out
    assert (json.loads(listed)[0]["every"], "secret" in listed) == (21_600, False)
    assert crawler.run("watch", "remove", "shop").code == 0
    assert [path.parent.name[-2:] for path in crawler.home.glob("reports/watches/shop/*/crawl.db")] == ["_2"]  # fmt: skip


def test_two_runs_never_overlap(serve, tmp_path):
    release = threading.Event()
    server = serve({"/": lambda _: release.wait(60) and page()})
    watch = superspider.create_watch(server.origin, root=tmp_path)
    first = threading.Thread(target=superspider.run_watch, args=(watch,))
    first.start()
    wait_until(lambda: server.requested["/"])
    with pytest.raises(superspider.SuperSpiderError, match="running already"):
        superspider.run_watch(watch)
    release.set()
    first.join()
    assert server.requested["/"] == 1


def test_a_stream_keeps_the_schedule(serve, tmp_path):
    server = serve({"/": page(title="Same", body="One")})
    stream = superspider.stream_watch(
        superspider.create_watch(server.origin, every=1, root=tmp_path)
    )
    assert kinds(islice(stream, 1)) == ["started"]
    server.routes["/"] = page(title="Same", body="Two")
    assert kinds(islice(stream, 1)) == ["text_changed"]


@pytest.mark.parametrize(
    "options",
    [{"auth": "a:b"}, {"name": "../x"}, {"every": "soon"}, {"every": 0}, {"keep": 0}, {"output": "x"}, {"webhook": "file:///x"}],
)  # fmt: skip
def test_a_bad_watch_is_refused(tmp_path, options):
    with pytest.raises(superspider.InputError):
        superspider.create_watch("127.0.0.1:1", root=tmp_path, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_watch_answers_to_the_site_that_it_was_added_with(serve, tmp_path):
    origin = serve(site()).origin
    watch = superspider.create_watch(origin, root=tmp_path)
    superspider.run_watch(f"{origin}/", root=tmp_path)
    assert len(watch.runs()) == 1
    for other in (f"{origin}/blog/", f"../{tmp_path.name}/{watch.name}"):
        with pytest.raises(superspider.InputError):
            superspider.run_watch(other, root=tmp_path)


def told(events, address):
    return [e["type"] for e in events if any(f"{address} " in f"{item} " for item in e["items"])]


def test_a_change_behind_a_bad_run_is_told(serve, tmp_path):
    wide = {f"/w{n}": page(title=f"Wide {n}") for n in range(10)}
    server = serve(site() | wide | {"/": page("/hub", *wide)})
    watch = superspider.create_watch(server.origin, root=tmp_path)
    superspider.run_watch(watch)
    hub, server.routes["/hub"] = server.routes["/hub"], Reply("", 403)
    assert told(superspider.run_watch(watch), f"{server.origin}/3") == []
    server.routes |= {"/hub": hub, "/3": page("/", title="Page 3", head=NOINDEX)}
    assert "indexability_changed" in told(superspider.run_watch(watch), f"{server.origin}/3")


def test_a_lasting_change_becomes_the_new_normal(serve, tmp_path):
    server = serve(site())
    watch = superspider.create_watch(server.origin, root=tmp_path)
    superspider.run_watch(watch)
    server.routes["/hub"] = Reply("", 403)
    first, second, third = (superspider.run_watch(watch) for _ in range(3))
    assert (first[0]["type"], second[0]["type"], third) == ("outage", "new_normal", [])


def test_a_header_that_304s_hide_is_told(serve, tmp_path):
    hidden = []

    def tagged(handler):
        if handler.headers["If-None-Match"]:
            return Reply(status=304)
        added = [("X-Robots-Tag", "noindex")] * (handler.path in hidden)
        return page("/", title=handler.path, headers=[("ETag", '"1"'), *added])

    server = serve(site() | {f"/{n}": tagged for n in range(6)})
    watch = superspider.create_watch(server.origin, root=tmp_path)
    superspider.run_watch(watch)
    hidden.append("/4")
    assert "indexability_changed" in told(superspider.run_watch(watch), f"{server.origin}/4")


def test_a_moved_page_is_neither_added_nor_removed(serve, tmp_path):
    server = serve({"/": page("/a", title="Home"), "/a": page("/", title=None)})
    watch = superspider.create_watch(server.origin, root=tmp_path)
    superspider.run_watch(watch)
    server.routes = {"/": page("/b", title="Home"), "/b": page("/", title=None), "/a": redirect("/b")}  # fmt: skip
    [event] = superspider.run_watch(watch)
    assert (event["type"], event["items"]) == ("pages_moved", [f"{server.origin}/a  → {server.origin}/b"])  # fmt: skip
