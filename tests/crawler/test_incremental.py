import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from hashlib import sha256

import pytest

from tests.rules.sites.site import essay
from tests.running import untimed
from tests.serving import Reply, page

pytestmark = pytest.mark.in_process

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x07\0\0\0\x05\x08\x02\0\0\0"
CUSTOM = ("--custom-extractors", json.dumps([{"name": "lead", "expression": "p"}]))


class Site:
    """It answers 304 to a matching ETag, with only the headers in `repeats`."""

    def __init__(self, serve):
        self.pages = {
            "/": page("/a", "/b", "/plain", "/gone", title="Home", body="<img src=/i.png>"),
            "/a": page(
                "/", title="A", body=f"<p>{essay(1)}", head="<meta name=referrer content=origin>"
            ),
            "/b": page("/a#top", title="B", body=f"<p>{essay(1)} more"),
            "/plain": page("/", title="No validator"),
            "/i.png": Reply(PNG, type="image/png"),
        }
        self.repeats = ()
        self.answers = []
        self.server = serve(lambda target: target in self.pages and self.answer)

    def answer(self, handler):
        reply = self.pages[handler.target()]
        if handler.target() != "/plain":
            etag = f'"{sha256(str(reply.body).encode()).hexdigest()[:8]}"'
            reply = replace(reply, headers=[*reply.headers, ("ETag", etag)])
            if handler.headers["If-None-Match"] == etag:
                kept = [h for h in reply.headers if h[0] in ("ETag", *self.repeats)]
                reply = Reply(status=304, type=None, headers=kept)
        self.answers.append((handler.target(), reply.status))
        return reply

    def again(self, crawler, *words):
        """An incremental crawl, which must equal a fresh one."""
        self.answers.clear()
        result, answers = crawler.crawl(self.server, "--incremental", *words), sorted(self.answers)
        fresh = crawler.crawl(self.server, *words)
        assert untimed(result.report("urls")) == untimed(fresh.report("urls"))
        for name in ("issues_all", "links", "coverage", "duplicate_clusters"):
            assert result.report(name) == fresh.report(name)
        return result, answers


@pytest.fixture
def site(serve):
    return Site(serve)


def test_only_what_changed_is_parsed(site, crawler):
    crawler.crawl(site.server, *CUSTOM)
    site.pages["/b"] = page("/new", title="Changed")
    result, answers = site.again(crawler, *CUSTOM, "--title-min-chars", 3)
    assert answers == [("/", 200), ("/a", 304), ("/b", 200), ("/i.png", 304), ("/plain", 200)]
    assert "3 pages reused, 1 parsed" in result.out


@pytest.mark.parametrize(("words", "status"), [((), 200), (("--store-html",), 304)])
def test_another_version_forces_a_parse(site, crawler, words, status):
    old = crawler.crawl(site.server, *words)
    with closing(sqlite3.connect(old.folder / "crawl.db")) as db, db:
        db.execute("UPDATE artifacts SET token = 'of an older extractor'")
        db.execute("UPDATE title SET title = 'As that one read it'")
    result, answers = site.again(crawler, *words)
    assert ("/a", status) in answers
    assert "0 pages reused, 4 parsed" in result.out


def test_another_extraction_setting_forces_a_parse(site, crawler):
    crawler.crawl(site.server)
    assert "0 pages reused" in site.again(crawler, *CUSTOM)[0].out


def test_html_that_was_not_kept_is_fetched_for_keeping(site, crawler):
    crawler.crawl(site.server)
    result, _ = site.again(crawler, "--store-html")
    with result.open() as crawl:
        assert b"<title>A" in crawl.source(result["/a"]["address"])


def test_a_header_that_comes_or_goes_is_seen(site, crawler):
    noindex = [("X-Robots-Tag", "noindex")]
    site.pages["/a"].headers = noindex
    crawler.crawl(site.server)
    site.pages["/a"].headers, site.repeats = [], ("X-Robots-Tag",)
    site.pages["/b"].headers = site.pages["/plain"].headers = noindex
    result, _ = site.again(crawler)
    assert [result[path]["noindex"] for path in ("/a", "/b", "/plain")] == [False, True, True]


def test_304s_are_not_believed_once_a_sample_differs(crawler, serve):
    added = []

    def tagged(handler):
        if handler.headers["If-None-Match"]:
            return Reply(status=304)
        return page(title=handler.path, headers=[("ETag", '"1"'), *added])

    paths = [f"/blog/{n}" for n in range(12)]
    server = serve({"/": page(*paths), **dict.fromkeys(paths, tagged)})
    options = ("--incremental", "--baseline", crawler.crawl(server).folder)
    crawler.crawl(server, *options)
    assert sum("If-None-Match" in seen.headers for seen in server.seen) == 11
    added.append(("X-Robots-Tag", "noindex"))
    after = crawler.crawl(server, *options)
    assert {after[path]["indexability_reason"] for path in paths} == {"noindex"}
