"""Templates, components and variants, and what the crawl and the plan make of them."""

import pytest

import superspider
from superspider.results.query.selection import Selection
from tests.rules.sites.site import NOINDEX
from tests.serving import Reply, page, urlset

pytestmark = pytest.mark.in_process
MENU = "<nav class='primary open'><a href=/>Home</a> <a href=/shop/0>Shop</a> <a href=/gone>Offers</a></nav>"  # fmt: skip
RETURNS = "<p>Returns are free for thirty days"


def shop():
    def ware(n):
        return page(body=f"{MENU}<main><div class=ware><div class=price>Ware {n} costs much</div>{RETURNS}</div></main>")  # fmt: skip

    def post(n):
        return page(body=f"{MENU}<main><article class=post><h1>Post {n}</h1></article></main>")

    pages = {f"/shop/{n}": ware(n) for n in range(6)} | {f"/blog/{n}": post(n) for n in range(5)}
    return {"/": page(*pages, body=f"{MENU}<section class=hero><h1>Hello</h1></section>"), **pages}


def test_templates_components_and_their_tickets(crawler, serve):
    site = crawler.crawl(serve(shop()))
    sizes = {row["template"]: row["pages"] for row in site.report("templates")}
    assert sizes == {"/shop/*": 6, "/blog/*": 5, "/": 1}
    [menu] = site.report("components")
    assert list(menu.values())[:5] == ["main menu", "nav.primary", 12, 3, 1]
    assert [site["/shop/1"][key] for key in ("word_count", "unique_word_count")] == [10, 4]
    with site.open() as crawl:
        titles = [item["title"] for item in superspider.Plan(crawl).items()]
        assert len(crawl.table(Selection("internal", segment="template:/blog/*")).ids()) == 5
    assert titles[0] == "The main menu (nav.primary) links to /gone, which returns 404"
    assert "H1 is missing: 6 pages of the template “/shop/*”" in titles
    assert site.out.splitlines()[3].startswith(f"{len(titles)} things to fix")


def copies(answer, count=100, **more):
    paths = [f"/item?view={n}" for n in range(count)]
    return {"/": page(*paths), **{path: answer(n) for n, path in enumerate(paths)}, **more}


def fetched_copies(site):
    return sum("?view=" in path for path in site.fetched)


def test_a_family_that_cannot_rank_is_sampled(crawler, serve):
    listed = {"/sitemap.xml": urlset("/item?view=77")}
    server = serve(copies(lambda _: page(head=NOINDEX), **listed))
    site = crawler.crawl(server)
    assert (fetched_copies(site), site.skip("/item?view=50")) == (13, "variant")
    assert site["/item?view=77"]["status_code"] == 200
    [family] = site.report("url_variants")
    assert (family["urls"], family["fetched"]) == (99, 12)
    assert fetched_copies(crawler.crawl(server, "--max-urls-per-pattern", 0)) == 100


@pytest.mark.parametrize(
    "answer",
    [
        lambda n: page(title=f"Item {n}", head=NOINDEX * (n != 7)),
        lambda n: page(f"/new/{n}", head=NOINDEX),
        lambda n: Reply("Gone", 404),
    ],
    ids=["one can rank", "they lead to new pages", "they are broken"],
)
def test_a_family_in_any_doubt_is_fetched_whole(crawler, serve, answer):
    new = {f"/new/{n}": page(title=f"New {n}") for n in range(100)}
    assert fetched_copies(crawler.crawl(serve(copies(answer, **new)))) == 100


def test_the_pages_of_a_series_are_never_sampled(crawler, serve):
    paths = [f"/tag?page={n}" for n in range(2, 40)]
    site = crawler.crawl(serve({"/": page(*paths), **dict.fromkeys(paths, page(head=NOINDEX))}))
    assert set(paths) <= set(site.fetched)


def test_nofollow_rewrite_and_internal_host(crawler, serve):
    cdn = serve({"/doc": page(title="On the CDN")}, host="127.0.0.2")
    links = "<a rel=nofollow href=/shy>x</a><a rel=nofollow href=/both>x</a>"
    server = serve({"/": page("/amp/a", f"{cdn.origin}/doc", body=links), "/a": page("/both"), "/both": page()})  # fmt: skip
    options = ("--skip-nofollow", "--rewrite", r"/amp/(.*) /\1", "--internal-host", cdn.origin[7:])
    site = crawler.crawl(server, *options)
    assert (site.skip("/shy"), site["/both"]["status_code"]) == ("nofollow", 200)
    assert ("/amp/a" in site.rows, site[f"{cdn.origin}/doc"]["title"]) == (False, "On the CDN")


@pytest.mark.parametrize("options", [(), ("--exclude", "/silent")])
def test_one_unread_page_is_a_caveat_on_an_orphan(crawler, serve, options):
    routes = {"/": page("/silent"), "/silent": lambda _: None, "/lone": page()}
    site = crawler.crawl(serve(routes | {"/sitemap.xml": urlset("/lone")}), *options)
    [orphan] = [row for row in site.report("issues_all") if row["code"] == "sitemap_orphan_page"]
    assert f"{site.origin}/silent were not read" in orphan["detail"]


def test_another_way_of_finding_the_text_is_no_change_to_the_site(crawler, serve):
    server = serve({"/": page(body=f"<p class=long>{'tea ' * 300}</p><p>Short")})
    before = crawler.crawl(server)
    after = crawler.crawl(server, "--content-exclude", ".long", "--baseline", before.folder)
    with superspider.compare_crawls(before.folder, after.folder) as comparison:
        assert [comparison.counts[kind] for kind in ("text_changed", "introduced")] == [0, 0]
        assert "no_main_content" in [row["code"] for row in comparison.rows("by_settings")]
