"""Work on a stored crawl: fetch again, mute, extract, and crawl again."""

import json
import re
import tomllib

import pytest

import superspider
from superspider.inputs.config.load import validate
from superspider.results.export.client_words import for_client
from superspider.rules.registry import RULES
from tests.running import untimed
from tests.serving import page, redirect

pytestmark = pytest.mark.in_process
STEADY = ("--disable", "slow_server_response")


def site():
    return {
        "/": page("/a", "/b", "/c", title="Home"),
        "/a": page("/", "/gone", "/mended", title=None),
        "/b": page("/", title=None, body="<b class=price>9</b> sold out"),
        "/c": page("/", title="Tea | Shop"),
    }


def test_fetching_again_gives_the_rows_of_a_new_crawl(crawler, serve):
    server = serve(site())
    stored = crawler.crawl(server, *STEADY, "--store-html")
    server.routes |= {"/a": page("/", "/mended", "/new", title="Found"), "/new": page("/"), "/mended": redirect("/c")}  # fmt: skip
    server.seen.clear()
    found = superspider.recheck("/a", stored.folder, update=True)
    assert {"title_missing", "link_to_broken_page"} <= {row["code"] for row in found["gone"]}
    assert {"/", "/b"}.isdisjoint(server.requested)

    def rows(result):
        found = sorted(untimed(result.report("urls")), key=lambda row: row["address"])
        return [row | {"found_on": None} for row in found]

    assert rows(stored) == rows(crawler.crawl(server, *STEADY, "--store-html"))
    assert "Found" in (stored.folder / "urls.csv").read_text(encoding="utf-8-sig")


def test_a_site_that_is_down_changes_nothing(crawler, serve):
    server = serve(site())
    stored = crawler.crawl(server)
    before = stored.report("urls")
    server.__exit__()
    done = crawler.run("recheck", "/a", "--update", "--load-crawl", stored.folder)
    assert (done.code, stored.report("urls")) == (3, before)


def test_mutes_add_up_are_lifted_and_carry_over(crawler, serve, monkeypatch):
    server = serve(site())
    crawler.run(server.origin, "--title-max-chars", 5, "--user-agent", "Googlebot")

    def muted(folder=None):
        with superspider.open_crawl(folder) as crawl:
            return [(row["pattern"], row["findings"]) for row in crawl.report("mutes")]

    monkeypatch.chdir(crawler.home)
    for path in ("/a$", "/b$"):
        crawler.run("audit", "--mute", f"title_missing {path} On purpose")
    assert muted() == [("/a$", 1), ("/b$", 1)]
    assert "no mute" in crawler.run("audit", "--unmute", "title_missing /c").err
    crawler.run("audit", "--unmute", "title_missing /a$")

    settings = tomllib.loads(crawler.run("config").out)
    assert (sorted(settings), validate(settings).title_max_chars) == (["mute", "title_max_chars", "user_agent"], 5)  # fmt: skip
    server.routes["/c"] = page("/", title=None)
    assert "Since the baseline" in crawler.run("again").out
    assert muted() == [("/b$", 1)]
    assert "compatible; Googlebot/2.1" in server.headers_of("/c")["User-Agent"]

    watch = superspider.create_watch(server.origin)
    superspider.run_watch(watch)
    crawler.run("audit", "--mute", "title_missing /c$ Later")
    superspider.run_watch(watch)
    assert muted(watch.folder / watch.runs()[0]["folder"]) == [("/b$", 1), ("/c$", 1)]


def test_a_list_is_crawled_again_without_its_file(crawler, serve):
    server = serve(site())
    (listed := crawler.home / "urls.txt").write_text(f"{server.origin}/c\n{server.origin}/b,{server.origin}/a\n{server.origin}/\n")  # fmt: skip
    crawler.run("list", listed, "--cookie", "id=secret")
    listed.unlink()
    assert "--cookie, which is never stored" in crawler.run("again").err
    crawler.run("again", "--cookie", "id=secret")
    rows = json.loads(crawler.run("query", "--format", "json").out)
    assert [row["address"].removeprefix(server.origin) for row in rows] == ["/c", "/b", "/a", "/"]
    assert server.requested["/a"] == 2


def test_extractors_run_on_stored_pages_as_in_a_crawl(crawler, serve):
    server = serve(site())
    custom = (
        *("--custom-extractors", '{"name": "Price", "expression": ".price", "required": true}'),
        *("--custom-searches", '{"name": "Sold", "pattern": "sold out"}'),
    )
    live, kept = crawler.crawl(server, *custom), crawler.crawl(server, "--store-html")
    crawler.run("audit", "--load-crawl", kept.folder, *custom)
    keys = ("Price", "Sold", "issues")
    assert [[kept[p][k] for k in keys] for p in site()] == [
        [live[p][k] for k in keys] for p in site()
    ]
    other = ("--custom-extractors", '{"name": "H", "expression": "h1"}')
    assert "--store-html" in crawler.run("audit", "--load-crawl", live.folder, *other).err


def test_link_suggestions_join_content_pages_and_give_the_words(crawler, serve):
    def post(heading, sentence, *links):
        filler = " ".join(f"{heading[:3]}{n}" for n in range(60))
        return page(*links, title=heading, body=f"<h1>{heading}</h1><p>{sentence} {filler}.</p>")

    says = "Before you start, read how we store green tea in summer."
    routes = {
        "/brewing": post("Brewing at home", says),
        "/linked": post("Teapots compared", f"First: {says}", "/storing"),
        "/tag/tea": post("Tagged", f"Archive: {says}"),
        "/storing": post("How to store green tea", "Keep the leaves cold, dark and dry."),
    }
    result = crawler.crawl(serve({"/": page(*routes), **routes}))
    [row] = result.report("link_suggestions")
    assert (row["source"][-8:], row["target"][-8:]) == ("/brewing", "/storing")
    assert (row["words"], row["sentence"]) == ("store green tea", says)


def test_no_rule_tells_a_client_of_an_option_or_is_left_with_nothing_to_say():
    for rule in RULES.values():
        texts = [rule.title, for_client(rule.why), for_client(rule.fix)]
        assert all(texts), rule.code
        assert not re.search(r"(?<!\S)--[a-z]|\|", " ".join(texts)), rule.code


def test_before_the_analysis_a_site_wide_finding_stays_and_is_undecided(crawler, serve):
    server = serve(site())
    stored = crawler.crawl(server, *STEADY)
    server.routes["/a"] = page("/", title="Found")
    found = superspider.recheck("/a", stored.folder, update=True, leaves_the_rest=True)
    codes = {kind: {row["code"] for row in rows} for kind, rows in found.items()}
    assert "title_missing" in codes["gone"]
    assert "link_to_broken_page" in codes["undecided"]
    for at_once in (True, False):
        with superspider.open_crawl(stored.folder, at_once=at_once) as crawl:
            assert ("link_to_broken_page" in {row["code"] for row in crawl.findings()}) == at_once
