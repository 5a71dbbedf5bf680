import time

import pytest

from tests.serving import Reply, page, redirect, text, urlset

pytestmark = pytest.mark.in_process


def tree(target):
    """Three links a page, four levels down."""
    if target.strip("/abc"):
        return None
    children = [] if target.count("/") > 3 else [f"{target}{name}/" for name in "abc"]
    return page(*children, title=target)


def test_max_urls_takes_the_first_in_breadth_first_order_and_resume_can_raise_it(serve, crawler):
    blocked = text("User-agent: *\nDisallow: /b/")
    site = serve(lambda target: blocked if target == "/robots.txt" else tree(target))
    result = crawler.crawl(site, "--max-urls", 5)
    assert result.fetched == ["/", "/a/", "/c/", "/a/a/", "/a/b/"]
    assert (result.code, result.skip("/a/c/"), result["/a/c/"]["indexability"]) == (
        0,
        "max_urls",
        None,
    )
    assert "the crawl reached --max-urls" in result.out
    assert len(crawler.resume(site, result.folder, "--max-urls", 0).fetched) == 27
    assert site.requested["/a/"] == 1


@pytest.mark.parametrize(
    ("words", "fetched", "skipped", "reason"),
    [
        (["--max-depth", 1], 4, "/a/a/", "max_depth"),
        (["--max-urls-per-depth", 2], 7, "/c/", "max_urls_per_depth"),
        (["--max-folder-depth", 1], 4, "/a/a/", "max_folder_depth"),
        (["--exclude", "/a/,/b/"], 4, "/c/b/", "excluded"),
        (["--include", r"\d/a/", "--exclude", "/c/"], 8, "/b/", "not_included"),
    ],
)
def test_every_url_left_out_keeps_its_reason(serve, crawler, words, fetched, skipped, reason):
    site = serve(tree)
    result = crawler.crawl(site, *words)
    assert (len(result.fetched), result.skip(skipped)) == (fetched, reason)
    assert skipped not in site.requested


def test_limits_on_one_page(serve, crawler):
    routes = {"/": page("/" + "x" * 99, "/?a&b", "/ok?utm_source=x&id=1", "/dropped", body="")}
    limits = ("--max-url-length", 90, "--max-query-params", 1, "--max-links-per-url", 3)
    result = crawler.crawl(serve(routes), *limits, "--strip-param", "utm_*")
    assert [result.skip(path) for path in ("/" + "x" * 99, "/?a&b")] == [
        "max_url_length",
        "max_query_params",
    ]
    assert result.fetched == ["/", "/ok?id=1"]
    assert "--max-links-per-url" in " ".join(result["/"]["not_measured"])
    assert "--max-links-per-url" in result.out


def test_max_depth_counts_a_redirect_as_free_however_late_it_comes(serve, crawler):
    routes = {
        "/": page("/a", "/r1"),
        "/a": page("/b"),
        "/b": page("/c", body="<img src=/i.png>"),
        "/r1": redirect("/r2"),
        "/r2": redirect("/b"),
        "/c": page("/d"),
    }
    result = crawler.crawl(serve(routes), "--max-depth", 2)
    assert (result["/c"]["status_code"], result["/c"]["crawl_depth"]) == (200, 2)
    assert result.skip("/d") == "max_depth"


def test_no_external_contacts_no_other_host_for_any_purpose(serve, crawler):
    other = serve({}, host="127.0.0.2")
    away = other.origin
    routes = {
        "/": page(
            away, "/out", head=f"<link rel=canonical href={away}/c>", body=f"<img src={away}/i>"
        ),
        "/out": redirect(f"{away}/r"),
        "/robots.txt": redirect(f"{away}/robots.txt"),
        "/sitemap.xml": Reply(
            f"<sitemapindex><sitemap><loc>{away}/s</loc></sitemap></sitemapindex>", type="text/xml"
        ),
    }
    result = crawler.crawl(serve(routes), "--no-external")
    assert not other.seen
    assert {result.skip(away + path) for path in ("/", "/c", "/i", "/r")} == {"external"}
    assert result["/"]["in_sitemap"] is None


def by_host(routes):
    return lambda target: (
        lambda handler: routes.get(
            handler.headers["Host"].partition(":")[0] + target, Reply(status=404)
        )
    )


@pytest.mark.parametrize("subdomains", [False, True])
def test_the_start_redirect_joins_its_host_to_the_site(serve, crawler, subdomains):
    routes = {}
    site = serve(by_host(routes))
    bare, shop, blog, www = (
        f"http://{name}site.test:{site.server_port}" for name in ("", "shop.", "blog.", "www.")
    )
    routes |= {
        "site.test/": redirect(f"{shop}/"),
        "shop.site.test/": page(f"{blog}/", f"{www}/"),
        "shop.site.test/sitemap.xml": text(f"{shop}/orphan"),
    }
    overrides = ",".join(f"{name}site.test:127.0.0.1" for name in ("", "shop.", "blog.", "www."))
    words = ["--no-external", "--resolve", overrides, *["--subdomains"] * subdomains]
    result = crawler.crawl(site, *words, target=bare)
    assert [result[f"{origin}/"]["internal"] for origin in (shop, www, blog)] == [
        True,
        True,
        subdomains,
    ]
    assert (result[f"{shop}/"]["crawl_depth"], result[f"{shop}/orphan"]["in_sitemap"]) == (0, True)


def test_a_start_url_behind_a_cookie_gate(serve, crawler):
    gate = redirect("/", 302, [("Set-Cookie", "a=1")])
    routes = {
        "/": lambda h: page("/a") if "Cookie" in h.headers else gate,
        "/sitemap.xml": redirect("/"),
    }
    site = serve(routes)
    result = crawler.crawl(site)
    assert (result.code, result.fetched, site.requested["/"]) == (0, ["/", "/a"], 2)


def test_a_start_url_that_leaves_the_domain_stops_the_crawl(serve, crawler):
    other = serve({}, host="127.0.0.2")
    result = crawler.crawl(
        serve({"/": redirect(f"{other.origin}/new"), "/sitemap.xml": urlset("/a")})
    )
    assert (result.code, result.fetched, other.seen) == (3, ["/"], [])
    assert f"{other.origin}/new" in result.err


@pytest.mark.parametrize("status", [429, 503])
def test_an_unreachable_robots_txt_forbids_everything(serve, crawler, status):
    site = serve({"/robots.txt": Reply(status=status), "/": page()})
    result = crawler.crawl(site)
    assert (result.code, set(site.requested), result.skip("/")) == (
        3,
        {"/robots.txt"},
        "robots_unreachable",
    )


def test_resume_tries_again_after_an_outage(serve, crawler):
    site = serve({"/robots.txt": Reply(status=503), "/": page("/a"), "/sitemap.xml": urlset("/b")})
    failed = crawler.crawl(site)
    assert "it answers 503" in failed.err
    del site.routes["/robots.txt"]
    assert crawler.resume(site, failed.folder).fetched == ["/", "/a", "/b"]


def test_one_cookie_gate_in_front_of_many_pages_and_the_sitemap(serve, crawler):
    cookie = [("Set-Cookie", "in=1; Path=/")]

    def gated(reply, location):
        return lambda h: (
            reply
            if "Cookie" in h.headers
            else redirect(location, 302, cookie * (location == h.path))
        )

    routes = {path: gated(page("/c", title=path), "/gate") for path in ("/a", "/b", "/c")}
    routes |= {"/": page("/a", "/b"), "/gate": redirect("/a", 302, cookie)}
    routes["/sitemap.xml"] = gated(urlset("/orphan"), "/sitemap.xml")
    result = crawler.crawl(serve(routes))
    assert [result[path]["title"] for path in ("/a", "/b", "/c")] == ["/a", "/b", "/c"]
    assert result["/orphan"]["in_sitemap"]


def test_the_body_of_a_missing_robots_txt_is_not_rules(serve, crawler):
    site = serve({"/robots.txt": text("User-agent: *\nDisallow: /", status=403), "/": page()})
    assert crawler.crawl(site)["/"]["indexability"] == "indexable"


@pytest.fixture
def closed_site(serve):
    routes = {"/robots.txt": redirect("/rules"), "/rules": text("User-agent: *\nDisallow: /")}
    return serve({**routes, "/": page("/a", "/b", title=None), "/a": page(), "/b": page()})


def test_a_closed_site_says_why(closed_site, crawler):
    result = crawler.crawl(closed_site)
    assert result.code == 3
    assert "“Disallow: /”" in result.err


@pytest.mark.parametrize(("option", "audited"), [("--ignore-robots", False), ("--staging", True)])
def test_ignoring_robots_txt_changes_fetching_not_indexability(
    closed_site, crawler, option, audited
):
    row = crawler.crawl(closed_site, option)["/"]
    assert (row["status_code"], row["indexability_reason"]) == (200, "robots_blocked")
    assert ("title_missing" in row["issues"]) is audited


def test_a_substitute_robots_txt(closed_site, crawler, tmp_path):
    (tmp_path / "draft.txt").write_text("User-agent: *\nDisallow: /b")
    result = crawler.crawl(closed_site, "--robots-file", "draft.txt")
    assert (result.fetched, result["/b"]["robots_line_number"]) == (["/", "/a"], 2)
    assert "/robots.txt" not in closed_site.requested


@pytest.mark.parametrize(
    ("robots", "words"), [("User-agent: *\nCrawl-delay: 0.2", []), ("", ["--rate", 5])]
)
def test_the_pace_is_kept(serve, crawler, robots, words):
    site = serve({"/robots.txt": text(robots), "/": page("/a", "/b", "/c", "/d")})
    crawler.crawl(site, *words)
    times = [seen.at for seen in site.seen]
    assert times[-1] - times[0] > 0.18 * (len(times) - 1)


def test_no_more_connections_than_asked_for(serve, crawler):
    active, peaks = [], []

    def count(_):
        active.append(1)
        peaks.append(len(active))
        time.sleep(0.1)
        active.pop()
        return page()

    paths = [f"/{number}" for number in range(12)]
    crawler.crawl(serve({"/": page(*paths), **dict.fromkeys(paths, count)}), "--concurrency", 3)
    assert max(peaks) == 3


def test_a_server_that_keeps_asking_for_a_long_pause_stops_the_crawl(serve, crawler):
    paths = [f"/{number}" for number in range(60)]
    busy = Reply(status=429, headers=[("Retry-After", "3600")])
    site = serve({"/": page(*paths), **dict.fromkeys(paths, busy)})
    result = crawler.crawl(site, "--concurrency", 1)
    assert (result.code, result.skip("/59")) == (3, "not_reached")
    assert "superspider resume" in result.out
    site.routes.update(dict.fromkeys(paths, page()))
    assert {row["status_code"] for row in crawler.resume(site, result.folder).rows.values()} == {
        200
    }
