import csv
import gzip
import time

import pytest

from tests.running import free_port
from tests.serving import Reply, in_turn, page, redirect, text, urlset

ODD_TARGETS = [
    "/a//b",
    "/caf%e9",
    "/50%-off",
    "/q?b=1&a",
    "/q?a&b=1",
    "/q?",
    "/Case",
    "/case",
    "/x[1]?y[]=|",
]


def slowly(reply):
    return lambda _: time.sleep(0.4) or reply


def gate(handler):
    if "pass=1" in handler.headers.get("Cookie", ""):
        return page("/behind", title="Through")
    return redirect(handler.path, 302, [("Set-Cookie", "pass=1; Path=/")])


def bounce(handler):
    return (
        page(title="Back") if "b=2" in handler.headers.get("Cookie", "") else redirect("/set", 302)
    )


@pytest.fixture(scope="module")
def outside(serve_module):
    routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /closed"),
        "/page": page("/deeper"),
        "/short": lambda _: redirect(f"{routes['back']}/via-outside"),
    }
    return serve_module(routes, host="127.0.0.2")


@pytest.fixture(scope="module")
def dead():
    return f"http://127.0.0.2:{free_port()}/"


@pytest.fixture(scope="module")
def site(serve_module, outside, dead):
    index = "".join(
        f"<sitemap><loc>{{origin}}{path}</loc></sitemap>"
        for path in ("/index.xml", "/back.xml", "/no.xml", "/pages")
    )
    linked = {
        "/slow": slowly(page("/goal")),
        "/fast": page("/faster", "/faster", "/fast", body="<img src=/big.png>"),
        "/old": redirect("dir/older", 301),
        "/nowhere": Reply(status=302),
        "/self": redirect("/self"),
        "/gate": gate,
        "/bounce": bounce,
        "/carry": redirect("/carried", 302, [("Set-Cookie", "c=3")]),
        "/refresh": page(headers=[("Refresh", "0; url=/refreshed")]),
        "/busy": in_turn(Reply(status=429, headers=[("Retry-After", "1")]), page(title="Busy")),
        "/down": Reply(status=500),
        "/only-google": page(),
        "/not-google": page(),
        "/nobody": page(),
        "/sitemap.xml": urlset("/goal"),
        "/robots.txt": text(
            "User-agent: *\nDisallow: /only-google\nDisallow: /nobody\n"
            "User-agent: Googlebot\nDisallow: /no\nAllow: /nowhere\nSitemap: {origin}/index.xml"
        ),
        **dict.fromkeys(ODD_TARGETS, page()),
    }
    away = [outside.origin + path for path in ("/page", "/closed", "/gone", "/short")]
    server = serve_module(
        {
            **linked,
            "/": page(*linked, *away, dead, "#top"),
            "/faster": page("/goal", body="<a href=/shunned rel=nofollow>x</a>"),
            "/goal": page(),
            "/shunned": page(),
            "/dir/older": redirect("new/", 308),
            "/dir/new/": page("leaf"),
            "/dir/new/leaf": page(),
            "/set": redirect("/bounce", 302, [("Set-Cookie", "b=2")]),
            "/big.png": Reply(bytes(30_000_000), type="image/png"),
            "/index.xml": Reply(f"<sitemapindex>{index}</sitemapindex>", type="text/xml"),
            "/back.xml": redirect("/index.xml"),
            "/pages": lambda h: Reply(
                gzip.compress(f"{h.server.origin}/orphan".encode()), type="application/gzip"
            ),
            **dict.fromkeys(
                ["/orphan", "/behind", "/carried", "/refreshed", "/via-outside"], page()
            ),
        }
    )
    outside.routes["back"] = server.origin
    return server


@pytest.fixture(scope="module")
def result(site, module_crawler):
    result = module_crawler.crawl(site)
    assert result.code == 0
    return result


def pick(row, *keys):
    return tuple(row[key] for key in keys)


def test_a_url_is_fetched_once_apart_from_retries_and_cookie_gates(site, result):
    again = {target: count for target, count in site.requested.items() if count > 1}
    assert [again.pop(path) for path in ("/gate", "/bounce", "/busy", "/down")] == [2, 2, 2, 4]
    assert sum(again.values()) - len(again) <= 5  # Witnesses, which are pages that worked.
    assert {result[path]["status_code"] for path in again} <= {200}
    assert pick(result["/sitemap.xml"], "status_code", "kind") == (200, "xml")


@pytest.mark.parametrize("target", ODD_TARGETS)
def test_the_address_goes_on_the_wire_as_it_is(site, result, target):
    assert (site.requested[target], result[target]["status_code"]) == (1, 200)


def test_depth_is_the_shortest_path_and_a_redirect_is_free(result):
    paths = ("/", "/goal", "/dir/new/", "/dir/new/leaf", "/orphan")
    assert [result[path]["crawl_depth"] for path in paths] == [0, 2, 1, 2, None]


def test_inlinks_and_link_score(result):
    keys = ("inlinks", "unique_inlinks", "link_score")
    assert pick(result["/fast"], *keys) == (1, 1, 100)
    assert pick(result["/faster"], *keys) == (2, 1, 50)
    assert pick(result["/goal"], *keys) == (2, 2, 83.33)
    assert pick(result["/shunned"], *keys, "status_code") == (1, 1, 0, 200)


def test_redirects_keep_every_hop(site, result):
    keys = ("status_code", "redirect_url", "final_url", "redirect_hops", "indexability_reason")
    assert pick(result["/old"], *keys) == (
        301,
        f"{site.origin}/dir/older",
        f"{site.origin}/dir/new/",
        2,
        "redirect",
    )
    assert pick(result["/nowhere"], *keys) == (302, None, None, None, "redirect")
    assert pick(result["/self"], "redirect_loop", "final_url") == (True, None)
    assert pick(result["/refresh"], "status_code", "indexability_reason") == (200, "meta_refresh")
    assert result["/refreshed"]["status_code"] == 200


def test_cookies_last_for_one_redirect_chain(site, result):
    assert pick(result["/gate"], "title", "first_status", "attempts") == ("Through", "302", 2)
    assert result["/bounce"]["title"] == "Back"
    assert not any(
        "redirect_loop" in result[path]["issues"] for path in ("/gate", "/bounce", "/set")
    )
    assert site.headers_of("/carried")["Cookie"] == "c=3"
    assert "Cookie" not in site.headers_of("/behind")


def test_retry_after_is_obeyed(site, result):
    first, second = (seen.at for seen in site.seen if seen.target == "/busy")
    assert second - first >= 1
    assert pick(result["/busy"], "status_code", "title", "first_status") == (200, "Busy", "429")


def test_we_obey_our_group_but_indexability_is_googlebots(site, result):
    keys = ("status_code", "indexability", "indexability_reason", "robots_line")
    assert pick(result["/only-google"], *keys) == (None, None, None, "Disallow: /only-google")
    assert result.skip("/only-google") == "robots_blocked_for_us"
    assert pick(result["/not-google"], *keys) == (
        200,
        "non_indexable",
        "robots_blocked",
        "Disallow: /no",
    )
    assert pick(result["/nobody"], *keys) == (
        None,
        "non_indexable",
        "robots_blocked",
        "Disallow: /no",
    )
    assert not site.requested.keys() & {"/only-google", "/nobody"}


def test_sitemaps_are_read_through_indexes_and_loops(result):
    assert [result[path]["in_sitemap"] for path in ("/orphan", "/goal", "/")] == [True, True, False]
    assert "/index.xml" not in result.rows
    assert "no.xml: it answers 404" in result.out


def test_outside_urls_are_checked_but_not_followed(outside, dead, result):
    assert pick(result[f"{outside.origin}/page"], "status_code", "internal", "title") == (
        200,
        False,
        None,
    )
    assert pick(result[f"{outside.origin}/gone"], "status_code", "issues") == (
        404,
        ["external_client_error"],
    )
    assert pick(result[dead], "failure", "indexability_reason") == ("connection", "no_response")
    assert set(outside.requested) == {"/robots.txt", "/page", "/gone", "/short"}
    assert result["/via-outside"]["status_code"] == 200


def test_a_large_resource_is_measured_from_its_first_bytes(result):
    assert pick(result["/big.png"], "status_code", "size_bytes", "used_by", "not_measured") == (
        200,
        30_000_000,
        1,
        [],
    )
    with result.open() as crawl:
        assert crawl.facts(result["/big.png"]["address"])["response"].read_bytes == 65_536


def test_requests_say_who_we_are_and_little_else(site, result):
    headers = site.headers_of("/goal")
    assert headers["User-Agent"].startswith("SuperSpider/")
    assert set(headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding"}


def test_export_writes_the_same_rows_as_csv(result, module_crawler):
    folder = module_crawler.new_folder()
    words = ("export", "--load-crawl", result.folder, "--output", folder, "--save-report", "urls")
    assert module_crawler.run(*words).code == 0
    with (folder / "urls.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["Address"] for row in csv.DictReader(file)] == [
            r["address"] for r in result.rows.values()
        ]
    assert "exists already" in module_crawler.run(*words).err
