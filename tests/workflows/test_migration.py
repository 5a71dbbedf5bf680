"""Pages are paired across a move, and each gets one verdict."""

import csv
import io
import json
import ssl

import pytest
import trustme

from superspider.inputs.files.redirect_map import read_map
from tests.rules.sites.site import NOINDEX, essay
from tests.serving import Server, page, redirect, urlset

pytestmark = pytest.mark.in_process
NAMES = "alder birch cedar damson elder fir gorse hazel ivy juniper".split()
HARMS = {
    "alder": ("changed", ["title"]),
    "birch": ("changed", ["text"]),
    "cedar": ("lost", []),
    "damson": ("unrelated", []),
    "elder": ("lost", []),
}
ARTICLE = '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "Thing"}</script>'


def post(name, *links, **changes):
    """Each has old faults: no description, an image with no alt text, and a broken link."""
    body = f"<h1>{name}</h1><img src=/dot.png>{essay(NAMES.index(name))}"
    return page("/", "/gone", *links, **{"title": f"On the {name}", "body": body, **changes})


def site(folder, **instead):
    posts = {f"/{folder}/{name}": instead.get(name) or post(name) for name in NAMES}
    return {"/": page(*posts, title="Trees"), **posts}


def redirects(to=""):
    return {f"/old/{name}": redirect(f"{to}/new/{name}") for name in NAMES}


def compared(crawler, old, new, *words):
    return json.loads(crawler.run("compare", old.folder, new.folder, "--json", *words).out)


def verdicts(result):
    rows = result.report("migration")
    return {r["old_url"].rpartition("/")[2]: (r["verdict"], r["lost"]) for r in rows if r["verdict"] != "intact"}  # fmt: skip


def introduced(result):
    rows = (row for row in result.report("changes") if row["change"] == "introduced")
    return {(row["code"], row["address"].removeprefix(result.origin)) for row in rows}


@pytest.fixture(scope="module")
def before(serve_module, module_crawler):
    server = serve_module(site("old"))
    return server, module_crawler.crawl(server)


@pytest.fixture(scope="module")
def harmed(before, module_crawler):
    server, old = before
    server.routes = site(
        "new",
        alder=post("alder", title=None),
        birch=post("birch", body="<h1>birch</h1><img src=/dot.png><p>Soon."),
        cedar=post("cedar", head=NOINDEX),
    )
    server.routes |= redirects() | {"/old/damson": redirect("/")}
    del server.routes["/old/elder"]
    return module_crawler.crawl(server, "--baseline", old.folder, "--text-shrank-min-words", 50)


def test_five_harms_give_exactly_five_verdicts(harmed):
    assert verdicts(harmed) == HARMS
    assert [row["verdict"] for row in harmed.report("migration")][5:] == ["intact"] * 6
    assert "arrived intact: 6 of 11 pages" in harmed.out


def test_no_old_fault_is_new_and_the_events_are_on_the_new_address(harmed):
    found = introduced(harmed)
    assert {address.rpartition("/")[2] for _, address in found} == set(HARMS)
    assert {(code, address) for code, address in found if code.startswith("page_")} == {
        ("page_seo_fields_changed", "/new/alder"),
        ("page_text_shrank", "/new/birch"),
        ("page_seo_fields_changed", "/new/cedar"),
        ("page_became_non_indexable", "/new/cedar"),
        ("page_became_non_indexable", "/old/damson"),
        ("page_became_non_indexable", "/old/elder"),
    }
    assert harmed.outcome("/new/fir", "link_to_broken_page") == "failed"
    assert "link_to_broken_page" not in {code for code, _ in found}


def test_compare_and_the_column_tell_where_each_page_went(before, harmed, module_crawler):
    origin = harmed.origin
    changes = compared(module_crawler, before[1], harmed)
    assert changes["moved"] == [
        {"old": f"{origin}/old/{name}", "new": f"{origin}/new/{name}", "via": "text" if name in ("damson", "elder") else "redirect"}
        for name in NAMES
    ]  # fmt: skip
    assert not changes["urls_added"] + changes["urls_gone"] + changes["links_added"]
    assert [harmed[path]["moved_from"] for path in ("/new/fir", "/")] == [f"{origin}/old/fir", None]
    module_crawler.run("export", "--load-crawl", harmed.folder, "--save-report", "audit_html")
    assert "Did every page survive the move?" in (harmed.folder / "audit.html").read_text("utf-8")


def test_subtler_losses_and_what_still_names_old_addresses(crawler, serve):
    described = '<meta name="description" content="A tree."><link rel=alternate hreflang=de href=/>'
    server = serve(site("old", alder=post("alder", head=described + ARTICLE)))
    old = crawler.crawl(server)
    routes = site(
        "new", hazel=post("hazel", "/old/ivy", head="<link rel=canonical href=/new/hazel>")
    )
    del routes["/new/elder"]
    routes["/"] = page(*(path for path in routes if "damson" not in path), title="Trees")
    server.routes = routes | redirects() | {
        "/old/birch": redirect("/new/birch", 302),
        "/old/cedar": redirect("/1"), "/1": redirect("/2"), "/2": redirect("/new/cedar"),
        "/old/elder": redirect("/new/ivy"),
        "/sitemap.xml": urlset("/old/juniper"),
    }  # fmt: skip
    result = crawler.crawl(server, "--baseline", old.folder)
    assert verdicts(result) == {
        "alder": ("changed", ["description", "structured_data", "hreflang"]),
        "birch": ("changed", ["redirect"]),
        "cedar": ("changed", ["redirect"]),
        "damson": ("changed", ["inlinks"]),
        "elder": ("unrelated", []),
    }
    stale = [(r["kind"], r["old_url"], r["new_url"]) for r in result.report("stale_references")]
    assert stale == [
        (kind, f"{server.origin}/old/{name}", f"{server.origin}/new/{name}")
        for kind, name in (("link", "ivy"), ("sitemap", "juniper"))
    ]


def test_pages_that_share_a_target_are_merged(crawler, serve):
    server = serve(site("old"))
    old = crawler.crawl(server)
    kept = {path: reply for path, reply in site("old").items() if path[5:] not in ("fir", "ivy")}
    hub = {"/": page(*kept, "/old/", title="Trees"), "/old/": page(title="All trees")}
    server.routes = kept | hub | dict.fromkeys(("/old/fir", "/old/ivy"), redirect("/old/"))
    result = crawler.crawl(server, "--baseline", old.folder)
    assert verdicts(result) == dict.fromkeys(("fir", "ivy"), ("merged", []))


def test_a_change_of_host_needs_no_option(crawler, serve):
    former, present = serve(site("old")), serve(site("new"))
    old = crawler.crawl(former)
    refused = crawler.run(present.origin, "--baseline", old.folder)
    assert (refused.code, "different sites" in refused.err) == (2, True)
    former.routes = {"/": redirect(f"{present.origin}/"), **redirects(present.origin)}
    del former.routes["/old/fir"]
    # As a program, which alone asks the old host where it now leads.
    result = crawler.crawl(present, "--baseline", old.folder, "--no-external", command="crawl")
    assert verdicts(result) == {"fir": ("lost", [])}
    assert introduced(result) == {("page_became_non_indexable", "/old/fir")}


def test_staging_with_a_map_alone_or_with_a_draft(before, crawler, serve):
    old = before[1]
    staging = serve(site("new", alder=post("alder", title="Untitled")))
    (crawler.home / "_redirects").write_text("# Launch\n/old/*\t /new/:splat  301\n")
    asked = len(before[0].seen)
    result = crawler.crawl(staging, "--baseline", old.folder, "--map", "_redirects")
    assert verdicts(result) == {"alder": ("changed", ["title"])}
    assert not [seen for seen in before[0].seen[asked:] if seen.target.startswith("/old")]
    plain = crawler.crawl(staging)
    assert crawler.run("compare", old.folder, plain.folder).code == 2
    changes = compared(crawler, old, plain, "--map", "_redirects")
    assert {row["via"] for row in changes["moved"]} == {"map"}
    assert {row["address"] for row in changes["introduced"]} <= {f"{staging.origin}/new/alder"}

    words = ("--map-host", f"{old.origin}={staging.origin}")
    shares = compared(crawler, old, plain, *words)["migration"]["verdicts"]
    assert [shares[name]["pages"] for name in ("intact", "not_measured")] == [1, 9]
    draft = crawler.run(
        "compare", old.folder, plain.folder, *words, "--format", "redirect_draft"
    ).out
    assert {row["Confidence"] for row in csv.DictReader(io.StringIO(draft))} == {"95"}
    assert sorted((row.old, row.new) for row in read_map(draft.encode())) == [
        (f"{old.origin}/old/{name}", f"{staging.origin}/new/{name}") for name in NAMES
    ]


def test_patterns_are_tested_on_the_baseline_and_never_fetched(before, crawler):
    server, old = before
    chain = {"/old/fir": redirect("/1"), "/1": redirect("/2"), "/2": redirect("/3"), "/3": redirect("/new/fir")}  # fmt: skip
    server.routes = site("new") | redirects() | chain
    (crawler.home / "map.csv").write_text("From;To\n/old/*;/new/:splat\n^/tag/(.*)$;/topic/$1\n")
    result = crawler.crawl(server, "--baseline", old.folder, command="redirects", target="map.csv")
    rows = [(r["line"], r["kind"], r["verdict"], r["hops"]) for r in result.report("redirect_map")]
    assert sorted(set(rows), key=str) == [
        (2, "match", "ok", 1),
        (2, "match", "too_many_hops", 4),
        (2, "pattern", "too_many_hops", None),
        (3, "pattern", "not_measured", None),
    ]
    assert not [seen for seen in server.seen if set(seen.target) & set("*:$")]
    written = (result.folder / "_redirects").read_text("utf-8").splitlines()[1:]
    assert written == ["/old/* /new/:splat 301", "/tag/* /topic/:splat 301"]


def test_a_planned_target_that_staging_lacks_or_does_not_link(before, crawler, serve):
    routes = site("new")
    routes["/"] = page(*(path for path in routes if path[5:] not in ("fir", "ivy")), title="Trees")
    del routes["/new/fir"]
    (crawler.home / "map.txt").write_text("/old/* /new/*")
    result = crawler.crawl(serve(routes), "--baseline", before[1].folder, "--map", "map.txt")
    assert verdicts(result) == {"fir": ("lost", []), "ivy": ("changed", ["inlinks"])}
    assert "Its planned target gives 404." in {row["detail"] for row in result.report("migration")}


def test_links_that_still_pass_through_the_redirects_are_no_loss(before, crawler):
    server, old = before
    server.routes = site("new") | redirects() | {"/": site("old")["/"]}
    result = crawler.crawl(server, "--baseline", old.folder)
    assert verdicts(result) == {}
    assert len(result.report("stale_references")) == len(NAMES)
    assert {code for code, _ in introduced(result)} == {"link_to_redirect", "inlinks_only_through_redirects"}  # fmt: skip


def test_old_addresses_that_still_answer_200(before, crawler):
    server, old = before
    routes = site("new") | {"/old/fir": post("fir")}
    routes |= {path: reply for path, reply in redirects().items() if path[5:] not in ("fir", "ivy")}
    server.routes = lambda target: routes.get(target, routes["/"])
    result = crawler.crawl(server, "--baseline", old.folder)
    assert verdicts(result) == {"fir": ("changed", ["redirect"]), "ivy": ("lost", [])}


def test_one_page_that_leaves_for_another_host_does_not_move_the_site(before, crawler, serve):
    server, old = before
    shop = serve({"/fir": post("fir")}, host="127.0.0.2")
    server.routes = site("old") | {"/old/fir": redirect(f"{shop.origin}/fir")}
    words = ("--internal-host", shop.origin.removeprefix("http://"))
    changes = compared(crawler, old, crawler.crawl(server, *words))
    assert (changes["host_map"], [row["new"] for row in changes["moved"]]) == ({}, [f"{shop.origin}/fir"])  # fmt: skip


def test_clicks_weigh_the_pages_and_audit_takes_a_map(crawler, serve):
    server = serve(site("old"))
    rows = (f"{server.origin}/old/{name},{n},900,1%,3" for name, n in (("fir", 10), ("ivy", 30), ("alder", 60)))  # fmt: skip
    (crawler.home / "Pages.csv").write_text(
        "\n".join(["Top pages,Clicks,Impressions,CTR,Position", *rows])
    )
    old = crawler.crawl(server, "--search-console-file", "Pages.csv")
    server.routes = site("new", fir=post("fir", title="F"), ivy=post("ivy", title="I"))
    new = crawler.crawl(server)
    (crawler.home / "map.txt").write_text("/old/* /new/*")
    words = ("audit", "--load-crawl", new.folder, "--baseline", old.folder, "--map", "map.txt")
    result = crawler.run(*words, folder=new.folder, origin=server.origin)
    assert "60% of the earlier clicks arrived intact" in result.out
    assert [row["clicks"] for row in result.report("migration")[:3]] == [30, 10, 60]


def test_a_change_of_scheme_needs_no_option(crawler, serve, tmp_path):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").configure_cert(tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))  # fmt: skip
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    with Server(site("old")) as plain:
        old = crawler.crawl(plain)
    secure = serve(site("old"), port=plain.server_port, tls=tls)
    changes = compared(crawler, old, crawler.crawl(secure, env={"SSL_CERT_FILE": str(trusted)}))
    assert changes["host_map"] == {plain.origin: secure.origin}
    assert (len(changes["moved"]), changes["urls_added"], changes["urls_gone"]) == (11, [], [])
    assert "link_to_broken_page" not in {row["code"] for row in changes["introduced"]}
