"""One site before and after a release."""

import json
from xml.etree import ElementTree

import pytest

import superspider
from superspider.workflows.export import export
from tests.rules.sites.site import NOINDEX, essay
from tests.serving import Reply, page, text

pytestmark = pytest.mark.in_process
PRICE = json.dumps([{"name": "price", "expression": ".price"}])
LINKS = "/mended /breaks /unlinked-from /twin-a /twin-b /hides /shrinks /moves /dead /closed/a /price /short /relinked"


def before():
    return {
        "/": page(*LINKS.split(), "/dropped", title="Home"),
        "/robots.txt": text("User-agent: *\nDisallow: /private"),
        "/mended": page("/", title=None),
        "/breaks": page("/", title="Breaks"),
        "/unlinked-from": page("/nowhere", "/private", title="Links"),
        "/relinked": page("/missing-1", title="Relinked"),
        "/twin-a": page("/", title="Twin"),
        "/twin-b": page("/", title="Twin"),
        "/hides": page("/", title=None),
        "/shrinks": page("/", title="Shrinks", body=f"<p>{essay(1, 100)}<p>{essay(2, 200)}"),
        "/moves": page("/", title="Old title"),
        "/closed/a": page("/", title="Closed"),
        "/price": page("/", title="Price", body="<p class=price>5"),
        "/short": page("/", title="A title of 26 characters.."),
        "/dropped": page("/", title=None),
    }


def after():
    return {
        **before(),
        "/": page(*LINKS.split(), "/added", title="Home"),
        "/robots.txt": text("User-agent: *\nDisallow: /private\nDisallow: /closed/"),
        "/mended": page("/", title="Mended"),
        "/breaks": page("/", title=None),
        "/unlinked-from": page("/private", title="Links"),
        "/relinked": page("/missing-2", title="Relinked"),
        "/twin-b": page("/", title="Other"),
        "/hides": page("/", title=None, head=NOINDEX),
        "/shrinks": page("/", title="Shrinks", body=f"<p>{essay(1, 100)}"),
        "/moves": page("/", title="New title"),
        "/dead": page("/", title="Alive"),
        "/price": page("/", title="Price", body="<p class=price>6"),
        "/added": page("/", title="Added"),
    }


@pytest.fixture(scope="module")
def release(serve_module, module_crawler):
    server = serve_module(before())
    old = module_crawler.crawl(server, "--custom-extractors", PRICE)
    server.routes = after()
    words = ("--custom-extractors", PRICE, "--baseline", old.folder, "--fail-on", "error")
    return server, old, module_crawler.crawl(server, *words)


def compared(crawler, old, new, *words):
    result = crawler.run("compare", old.folder, new.folder, "--json", *words)
    assert result.code == 0, result.err
    return json.loads(result.out.replace(new.origin, ""))


def pairs(rows):
    return {(row["code"], row["address"]) for row in rows}


def test_each_outcome(release, crawler):
    found = compared(crawler, *release[1:])
    assert pairs(found["resolved"]) >= {
        ("title_missing", "/mended"),
        ("title_duplicate", "/twin-a"),
        ("internal_client_error", "/dead"),
        ("link_to_broken_page", "/"),
        ("internal_client_error", "/nowhere"),
        ("link_to_broken_page", "/unlinked-from"),  # Its other link still cannot be checked.
    }
    errors = [row for row in found["introduced"] if row["severity"] == "error"]
    assert pairs(errors) == {
        ("title_missing", "/breaks"),
        ("internal_client_error", "/missing-2"),
        ("page_became_non_indexable", "/hides"),
        ("page_became_non_indexable", "/closed/a"),
    }
    assert ("link_to_broken_page", "/relinked") in pairs(found["changed"])
    assert pairs(found["not_rechecked"]) >= {("title_missing", "/hides"), ("title_missing", "/dropped"), ("h1_missing", "/closed/a")}  # fmt: skip
    assert not {"/hides", "/dropped", "/closed/a"} & {row["address"] for row in found["resolved"]}
    assert found["setup"] == []


def test_urls_fields_links_and_text(release, crawler):
    _, old, new = release
    found = compared(crawler, old, new)
    assert [row["address"] for row in found["urls_added"]] == ["/added", "/missing-2"]
    assert [row["address"] for row in found["urls_gone"]] == ["/dropped", "/missing-1", "/nowhere"]
    assert [row["address"] for row in found["urls_not_rechecked"]] == ["/closed/a"]
    assert {"address": "/moves", "field": "title", "before": "Old title", "after": "New title"} in found["fields_changed"]  # fmt: skip
    assert [(row["address"], row["target"]) for row in found["links_added"]] == [("/", "/added"), ("/relinked", "/missing-2")]  # fmt: skip
    assert {row["target"] for row in found["links_removed"]} == {
        "/dropped",
        "/nowhere",
        "/missing-1",
    }
    diff = crawler.run("compare", old.folder, new.folder, "--diff", "/price").out.splitlines()
    assert [line for line in diff if line[0] in "+-"] == ["-5 link", "+6 link"]


BASELINE_CASES = {
    "page_became_non_indexable": ("/hides", "/moves"),
    "page_no_longer_linked": ("/dropped", "/moves"),
    "page_seo_fields_changed": ("/moves", "/short"),
    "page_text_shrank": ("/shrinks", "/moves"),
    "robots_txt_changed": ("/closed/a", "/moves"),
    "custom_extraction_changed": ("/price", "/moves"),
}


@pytest.mark.parametrize("code", BASELINE_CASES)
def test_the_baseline_rules(release, code):
    server, old, new = release
    with new.open() as crawl:
        outcomes = [crawl.outcomes(server.origin + path)[code] for path in BASELINE_CASES[code]]
    assert outcomes == ["failed", "passed"]
    [without] = [row for row in old.report("coverage") if row["code"] == code]
    assert without["passed"] == 0


def test_a_later_crawl_does_not_resolve_an_event(release, crawler):
    server, _, new = release
    third = crawler.crawl(server, "--custom-extractors", PRICE, "--baseline", new.folder, "--fail-on", "opportunity")  # fmt: skip
    assert third.code == 0
    assert not any(compared(crawler, new, third)["counts"].values())


def test_the_gate_counts_new_findings(release, crawler):
    _, old, new = release
    assert (new.code, "The gate failed: 4 new findings" in new.out) == (1, True)
    cases = ElementTree.parse(new.folder / "junit.xml").findall(".//testcase[failure]")
    assert {case.get("name") for case in cases} == {
        "title_missing",
        "internal_client_error",
        "page_became_non_indexable",
    }
    assert f"`{new.origin}/breaks`" in (new.folder / "summary.md").read_text(encoding="utf-8")
    export(new.folder, {"save_report": ["audit_html"]})
    assert "What changed since" in (new.folder / "audit.html").read_text(encoding="utf-8")
    codes = [
        crawler.run("compare", a.folder, new.folder, "--fail-on", "error").code for a in (old, new)
    ]
    assert codes == [1, 0]


@pytest.mark.parametrize("words", [("--max-urls", 2), ("--exclude", "twin-b|mended|unlinked")])
def test_a_smaller_crawl_resolves_nothing_that_it_did_not_fetch(release, crawler, words):
    server, old, _ = release
    smaller = crawler.crawl(server, *words)
    found = compared(crawler, old, smaller)
    assert {row["address"] for row in found["resolved"]} <= set(smaller.fetched)
    assert pairs(found["not_rechecked"]) >= {("internal_client_error", "/nowhere"), ("title_duplicate", "/twin-a")}  # fmt: skip
    assert found["urls_gone"] == []
    assert "scope" in {each["kind"] for each in found["setup"]}


def test_an_outage_resolves_nothing_and_never_passes(serve, crawler):
    server = serve({"/": page("/hub", "/gone"), "/hub": page("/behind", title=None)})
    old = crawler.crawl(server)
    server.routes.update({"/hub": Reply(status=500), "/gone": Reply(status=500)})
    found = compared(crawler, old, crawler.crawl(server))
    assert [row for row in found["resolved"] if row["address"] != "/"] == found["urls_gone"] == []
    server.routes = lambda _: Reply(status=503)
    down = crawler.crawl(server, "--baseline", old.folder, "--fail-on", "error")
    assert (
        down.code == crawler.run("compare", old.folder, down.folder, "--fail-on", "error").code == 3
    )
    assert ElementTree.parse(down.folder / "junit.xml").find(".//error") is not None


def test_a_threshold_is_no_change_of_the_site(release, crawler):
    server, old, _ = release
    found = compared(crawler, old, crawler.crawl(server, "--title-min-chars", 20, "--enable", "hreflang_missing"))  # fmt: skip
    assert ("title_too_short", "/short") in pairs(found["by_settings"]) - pairs(found["resolved"])
    assert ("title_missing", "/mended") in pairs(found["resolved"])
    assert {"kind": "judging", "name": "title_min_chars", "before": 30, "after": 20} in found[
        "setup"
    ]


def test_another_host_needs_a_mapping(release, serve, crawler):
    server, old, _ = release
    production = serve(before(), host="127.0.0.2")
    refused = crawler.crawl(production, "--baseline", old.folder)
    assert (refused.code, "--map-host" in refused.err, production.seen) == (2, True, [])
    new = crawler.crawl(production, "--custom-extractors", PRICE)
    assert "--map-host" in crawler.run("compare", old.folder, new.folder).err
    hosts = "=".join(each.origin.removeprefix("http://") for each in (server, production))
    assert not any(compared(crawler, old, new, "--map-host", hosts)["counts"].values())


def test_the_last_crawl_is_found_and_is_not_overwritten(serve, crawler):
    server = serve({"/": page(title=None)})
    words = (server.origin, "--baseline", "last", "--fail-on", "error")
    first = crawler.run(*words, "--output", "reports/first")
    assert (first.code, "no earlier crawl" in first.out) == (1, True)
    assert crawler.run(*words).code == 0
    again = crawler.run(server.origin, "--baseline", "reports/first", "--output", "reports/first", "--overwrite")  # fmt: skip
    assert (again.code, (crawler.home / "reports/first/crawl.db").exists()) == (2, True)


def test_recheck(release):
    server, old, _ = release
    stored = (old.folder / "crawl.db").read_bytes()
    found = superspider.recheck(["/mended", "/twin-a", "/breaks", "/relinked", "/unlinked-from"], old.folder)  # fmt: skip
    found = json.loads(json.dumps(found).replace(server.origin, ""))
    assert pairs(found["gone"]) >= {("title_missing", "/mended"), ("link_to_broken_page", "/unlinked-from")}  # fmt: skip
    assert pairs(found["remain"]) >= {
        ("h1_missing", "/mended"),
        ("link_to_broken_page", "/relinked"),
    }
    assert ("title_duplicate", "/twin-a") in pairs(found["undecided"])
    assert ("title_missing", "/breaks") in pairs(found["new"])
    assert (old.folder / "crawl.db").read_bytes() == stored


def test_recheck_as_a_check(release, crawler):
    def code(*words):
        return crawler.run("recheck", *words, "--load-crawl", release[1].folder, "--fail-on", "warning").code  # fmt: skip

    assert [code("/mended", "--rule", "title_missing"), code("/mended"), code("/never")] == [
        0,
        1,
        2,
    ]


def test_a_robots_draft(serve, crawler):
    routes = {"/": page("/hub", "/both", "/shut"), "/hub": page("/behind", "/both"), "/behind": page(), "/both": page()}  # fmt: skip
    server = serve({**routes, "/robots.txt": text("User-agent: *\nDisallow: /shut")})
    stored, requests = crawler.crawl(server), len(server.seen)
    (crawler.home / "draft.txt").write_text("User-agent: Googlebot\nDisallow: /hub\n")
    result = crawler.run("robots", "draft.txt", "--load-crawl", stored.folder, "--json")
    found = json.loads(result.out.replace(server.origin, ""))
    lists = [
        [row["address"] for row in found[kind]] for kind in ("blocked", "cut_off", "unblocked")
    ]
    assert lists == [["/hub"], ["/behind"], ["/shut"]]
    assert (found["blocked"][0]["line_number"], len(server.seen)) == (2, requests)


@pytest.mark.parametrize("prefix", ["/", "/docs/"])
def test_a_folder_stands_in_for_its_site(serve, crawler, prefix):
    live = serve({})
    base = live.origin + prefix
    (dist := crawler.home / "dist" / "a").mkdir(parents=True)
    (dist.parent / "index.html").write_text(f"<title>Home</title><a href={base}a>a</a><a href=/other>b</a>")  # fmt: skip
    (dist / "index.html").write_text(f"<title>A</title><link rel=canonical href={base}a/>")
    words = (
        "./dist",
        "--base-url",
        base,
        "--format",
        "json",
        "--baseline",
        "last",
        "--fail-on",
        "error",
    )
    first = crawler.run(*words, "--output", "one", folder=crawler.home / "one", origin=live.origin)
    assert first[f"{prefix}a/"]["indexability"] == "indexable"
    assert first["/other"]["status_code"] == (404 if prefix == "/" else None)
    assert first.outcome(prefix, "text_response_uncompressed") == "not_measured"
    assert crawler.run(*words, "--output", "two").code == 0
    (dist / "index.html").unlink()
    assert (crawler.run(*words, "--output", "three").code, live.seen) == (1, [])
