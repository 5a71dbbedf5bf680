"""Two crawls of which one saw more than the other. That alone changes nothing on the site."""

import json

import pytest

from tests.many_hosts import crawl_web
from tests.results.test_compare import compared, pairs
from tests.rules.sites.site import canonical, essay
from tests.serving import Reply, page, redirect, text, urlset

pytestmark = pytest.mark.in_process
SMALL = ("--max-page-bytes", 1500)


def large(*links, **options):
    return page(*links, body=f"<p>{essay(1)}", **options)


def english_version_of(german):
    tags = (
        f"<link rel=alternate hreflang=en href=/en><link rel=alternate hreflang=de href={german}>"
    )
    return page("/", head=tags)


def assert_unchanged(crawler, one, other):
    for old, new in ((one, other), (other, one)):
        found = compared(crawler, old, new)
        assert (pairs(found["introduced"]), pairs(found["resolved"])) == (set(), set())


def test_what_the_earlier_crawl_did_not_fetch_is_not_introduced(serve, crawler):
    """A page with such a target can still bring in a fault of its own."""
    site = {
        "/": page("/same", "/adds", "/hit", "/other-link", "/hop", "/en"),
        "/same": page("/skip/gone", body="<img src=/skip/gone.png alt=x>"),
        "/adds": page("/skip/gone"),
        "/hit": page("/skip/gone", "/breaks"),
        "/other-link": page("/skip/fine"),
        "/en": english_version_of("/skip/de"),
        "/hop": Reply(status=301, headers=[("Location", "/skip/hop")]),
        "/skip/hop": Reply(status=301, headers=[("Location", "/skip/end")]),
        "/skip/fine": page("/"),
        "/breaks": page("/"),
    }
    server = serve(site)
    old = crawler.crawl(server, "--exclude", "/skip/")
    server.routes = site | {
        "/adds": page("/skip/gone", "/typo"),
        "/other-link": page("/skip/fine", "/skip/gone"),
        "/breaks": Reply(status=404),
    }
    found = compared(crawler, old, crawler.crawl(server))
    assert pairs(found["newly_measured"]) >= {
        ("link_to_broken_page", "/same"),
        ("image_broken", "/same"),
        ("hreflang_target_broken", "/en"),
        ("redirect_to_error", "/hop"),
        ("redirect_chain", "/hop"),
    }
    assert pairs(row for row in found["introduced"] if row["severity"] == "error") >= {
        ("link_to_broken_page", "/adds"),
        ("link_to_broken_page", "/hit"),
        ("link_to_broken_page", "/other-link"),
    }
    assert not {"/same", "/en", "/hop"} & {row["address"] for row in found["introduced"]}


def test_what_an_omitted_probe_left_open_is_not_introduced(serve, crawler):
    server = serve({"/": page()})
    old = crawler.crawl(server, "--exclude", "llms")
    found = compared(crawler, old, crawler.crawl(server))
    assert (found["introduced"], pairs(found["newly_measured"])) == (
        [],
        {("llms_txt_missing", "/")},
    )


def test_an_assertion_that_could_not_be_checked_hides_no_other(serve, crawler):
    assertions = [
        {"name": "titled", "column": "title", "matches": "Home"},
        {"name": "fast", "column": "lab_lcp_ms", "max": 2500},
    ]
    words = ("--custom-assertions", json.dumps(assertions))
    server = serve({"/": page(title="Home")})
    old = crawler.crawl(server, *words)
    assert old.outcome("/", "custom_assertion_failed") == "not_measured"
    server.routes = {"/": page(title="Other")}
    found = compared(crawler, old, crawler.crawl(server, *words))
    assert ("custom_assertion_failed", "/") in pairs(found["introduced"])


def test_a_target_that_was_fetched_but_not_read(serve, crawler):
    server = serve(
        {
            "/": page("/copy", "/en", "/jumps", "/original", "/de"),
            "/copy": page("/", head=canonical("/original")),
            "/original": large("/"),
            "/en": english_version_of("/de"),
            "/de": large("/"),
            "/jumps": page("/de#nowhere"),
        }
    )
    old, new = crawler.crawl(server, *SMALL), crawler.crawl(server)
    assert_unchanged(crawler, old, new)
    found = compared(crawler, old, new)
    assert pairs(found["newly_measured"]) >= {
        ("canonical_target_dissimilar", "/copy"),
        ("hreflang_missing_return_link", "/en"),
        ("broken_fragment_link", "/jumps"),
    }
    assert ("response_truncated", "/de") in pairs(found["by_settings"])


def test_an_unread_target_that_breaks_is_news(serve, crawler):
    site = {"/": page("/large", "/skip/a"), "/large": large("/")}
    server = serve(site)
    old = crawler.crawl(server, *SMALL, "--exclude", "/skip/")
    server.routes = site | {"/large": Reply("<p>Gone", status=404)}
    new = crawler.crawl(server, "--exclude", "/skip/")
    assert ("link_to_broken_page", "/") in pairs(compared(crawler, old, new)["introduced"])


def test_a_duplicate_is_not_resolved_while_its_twin_is_unread(serve, crawler):
    site = {"/": page("/a", "/b", title="Home"), "/a": page("/"), "/b": large("/")}
    server = serve(site)
    found = compared(crawler, crawler.crawl(server), crawler.crawl(server, *SMALL))
    assert ("title_duplicate", "/a") in pairs(found["not_rechecked"])


def test_links_that_one_crawl_left_out_make_no_orphan(serve, crawler):
    site = {
        "/": page("/skip/hub", "/a", "/b"),
        "/skip/hub": page("/listed"),
        "/listed": page("/"),
        "/a": page("/", "/b"),
        "/b": page("/", "/a"),
        "/sitemap.xml": urlset("/listed", "/a"),
    }
    server = serve(site)
    whole, part = crawler.crawl(server), crawler.crawl(server, "--exclude", "/skip/")
    assert_unchanged(crawler, whole, part)
    assert ("sitemap_orphan_page", "/listed") in pairs(
        compared(crawler, whole, part)["by_settings"]
    )
    server.routes = site | {"/": page("/skip/hub", "/b"), "/b": page("/")}
    found = compared(crawler, part, crawler.crawl(server, "--exclude", "/skip/"))
    assert ("sitemap_orphan_page", "/a") in pairs(found["introduced"])


def test_a_shortcut_that_one_crawl_left_out_makes_no_page_deep(serve, crawler):
    steps = {f"/{step}": page(f"/{step + 1}") for step in range(1, 7)}
    server = serve({"/": page("/1", "/skip/hub"), "/skip/hub": page(*steps), **steps, "/7": page()})
    whole, part = crawler.crawl(server), crawler.crawl(server, "--exclude", "/skip/")
    assert_unchanged(crawler, whole, part)
    assert ("page_too_deep", "/6") in pairs(compared(crawler, whole, part)["by_settings"])


def test_a_broken_target_that_was_left_out_is_not_mended(serve, crawler):
    server = serve(
        {
            "/": page("/one"),
            "/one": redirect("/two"),
            "/two": redirect("/skip/gone"),
            "/llms.txt": text("# Site\n- [Gone](/skip/lost)"),
        }
    )
    whole = crawler.crawl(server)
    for left_out in ("/skip/", "/skip/|llms"):
        part = crawler.crawl(server, "--exclude", left_out)
        assert_unchanged(crawler, whole, part)
        assert pairs(compared(crawler, whole, part)["not_rechecked"]) >= {
            ("llms_txt_broken_link", "/"),
            ("redirect_to_error", "/one"),
        }


def test_an_unfetched_link_in_llms_txt_hides_no_other(serve, crawler):
    def crawl(*paths):
        listed = "".join(f"\n- [Page]({path})" for path in paths)
        server.routes = {"/": page(), "/llms.txt": text(f"# Site{listed}")}
        return crawler.crawl(server, "--exclude", "/skip/")

    server = serve({})
    sound, broken = crawl("/skip/a"), crawl("/skip/a", "/typo")
    assert ("llms_txt_broken_link", "/") in pairs(compared(crawler, sound, broken)["introduced"])
    assert ("llms_txt_broken_link", "/") in pairs(compared(crawler, broken, sound)["resolved"])


def test_a_host_keeps_its_findings_when_another_url_carries_them(crawler):
    def crawl(first, second, www_robots=None):
        links = (f"https://www.example.com/{path}" for path in (first, second))
        routes = {"/": page(*links), "/robots.txt": text("User-agent: *")}
        routes["https://www.example.com/robots.txt"] = www_robots
        routes |= {f"https://www.example.com/{path}": page() for path in "ab"}
        return crawl_web(crawler, routes, "--crawl-all-subdomains", reports=False)

    def fates(old, new):
        found = compared(crawler, old, new)
        changes = ("introduced", "resolved", "not_rechecked", "newly_measured")
        return [c for c in changes for row in found[c] if row["code"] == "robots_txt_missing"]

    old = crawl("a", "b")
    assert fates(old, crawl("b", "a")) == []
    mended = crawl("b", "a", www_robots=text("User-agent: *"))
    assert (fates(old, mended), fates(mended, old)) == (["resolved"], ["introduced"])


def test_no_rule_passes_on_a_target_that_it_did_not_read(serve, crawler):
    site = {
        "/": page("/en", "/astray"),
        "/en": english_version_of("/skip/de"),
        "/astray": page("/", head=canonical("/skip/other")),
        "/sitemap.xml": urlset("/astray"),
    }
    crawl = crawler.crawl(serve(site), "--exclude", "/skip/")
    assert crawl.outcome("/en", "hreflang_target_unlinked") == "not_measured"
    assert crawl.outcome("/astray", "important_page_not_indexable") == "not_measured"


@pytest.mark.parametrize("failure", [500, 403])
def test_a_page_that_fails_makes_no_orphan_of_what_it_links(serve, crawler, failure):
    """A page that really lost its link at the same time is still one."""
    behind = {"/leaf", "/below", "/shared", "/twice", "/en"}
    others = [f"/other{number}" for number in range(12)]
    site = {path: page("/") for path in (*behind, *others, "/dropped")} | {
        "/": page("/hub", "/dropped", "/en", "/twice", *others),
        "/hub": page("/leaf", "/hop", "/unlisted"),
        "/leaf": page("/below"),
        "/hop": redirect("/shared"),
        "/unlisted": page("/twice"),
        "/en": english_version_of("/leaf"),
        "/sitemap.xml": urlset("/leaf", "/below", "/shared", "/dropped"),
    }
    server = serve(site)
    sound = crawler.crawl(server)
    server.routes = site | {
        "/hub": Reply(status=failure),
        "/": page("/hub", "/en", "/twice", *others),
    }
    spoilt = crawler.crawl(server)

    def on_those(found, change):
        return {(code, path) for code, path in pairs(found[change]) if path in behind}

    found = compared(crawler, sound, spoilt)
    assert on_those(found, "introduced") == on_those(found, "resolved") == set()
    assert on_those(found, "not_rechecked") >= {
        ("sitemap_orphan_page", "/leaf"),
        ("page_has_single_inlink", "/leaf"),
        ("page_has_single_inlink", "/twice"),
        ("hreflang_target_unlinked", "/en"),
    }
    assert ("sitemap_orphan_page", "/dropped") in pairs(found["introduced"])
    found = compared(crawler, spoilt, sound)
    assert on_those(found, "introduced") == set()
    assert ("page_has_single_inlink", "/leaf") in on_those(found, "newly_measured")


def test_a_fault_neither_goes_nor_comes_because_its_target_or_its_probe_fails(serve, crawler):
    site = {
        "/": page("/hop", "/copy"),
        "/hop": redirect("/hidden"),
        "/copy": page("/", head=canonical("/hidden")),
        "/hidden": page("/", head="<meta name=robots content=noindex>"),
    }
    server = serve(site)
    sound = crawler.crawl(server)
    server.routes = site | {"/hidden": Reply(status=500), "/llms.txt": Reply(status=500)}
    spoilt = crawler.crawl(server)
    hidden = {("redirect_to_non_indexable", "/hop"), ("llms_txt_missing", "/")}
    found = compared(crawler, sound, spoilt)
    assert (pairs(found["resolved"]), hidden - pairs(found["not_rechecked"])) == (set(), set())
    assert ("redirect_to_error", "/hop") in pairs(found["introduced"])
    found = compared(crawler, spoilt, sound)
    assert (pairs(found["introduced"]), hidden - pairs(found["newly_measured"])) == (set(), set())


def test_another_sample_of_the_variants_is_no_change(serve, crawler):
    """A new page counts as new if anything but a variant links to it."""
    replies = [f"/reply?to={number}" for number in range(30)]
    hidden = "<meta name=robots content=noindex>"
    site = {reply: page(f"/Gone{number}", head=hidden) for number, reply in enumerate(replies)}
    server = serve(site | {"/": page(*replies)})
    old = crawler.crawl(server)
    server.routes = site | {"/": page(*reversed(replies))}
    new = crawler.crawl(server)
    assert {"/Gone0", "/Gone29"} <= set(old.fetched) ^ set(new.fetched)
    assert_unchanged(crawler, old, new)
    found = compared(crawler, old, new)
    assert found["urls_added"] == found["urls_gone"] == []
    server.routes = site | {"/": page(*reversed(replies), "/Gone29")}
    found = compared(crawler, old, crawler.crawl(server))
    assert ("internal_client_error", "/Gone29") in pairs(found["introduced"])
    assert ("internal_client_error", "/Gone28") in pairs(found["newly_measured"])
