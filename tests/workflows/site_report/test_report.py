"""Each sub-score and its evidence, with and without a browser."""

import json
from datetime import date

import pytest

import superspider
from superspider.model.robots.bots import BOTS
from superspider.model.robots.parser import RobotsTxt
from tests.running import required_browser
from tests.serving import Reply, text
from tests.workflows.site_report import sites

FETCH = {"rate": 0, "no_external": True}
NO_BROWSER = (None, "Not measured: it was not rendered.")
NO_STYLES = (None, "Not measured: it takes a browser to apply stylesheets.")


@pytest.fixture(params=[True, False], ids=["browser", "no browser"])
def browser(request):
    return bool(request.param and required_browser())


def report_on(server, browser=False, path="/", **options):
    render = {"render": browser, "render_wait": 0}
    options = {"fetch_config": FETCH, "render_config": render, **options}
    return superspider.build_site_report(server.origin + path, **options)


def parts(report):
    return {part.key: (part.score, part.evidence) for part in report.score.subscores}


def by_path(report):
    return {"/" + page.url.split("/", 3)[3]: page for page in report.pages}


def test_a_static_site(serve, browser):
    server = serve(sites.sound())
    report = report_on(server, browser, "/start", pages=3, today=date(2027, 3, 2))
    assert list(by_path(report)) == ["/", "/blog/1", "/shop/1", "/about"]
    readable = (25, "The plain fetch has 100% of the browser's text; pages compared: 4.")
    assert parts(report) == {
        "readable_without_js": readable if browser else NO_BROWSER,
        "robots_ai_bots": (20, "Bots blocked: 0 of 24."),
        "no_walls": (15, "Pages with a wall: 0 of 4."),
        "sitemap": (10, "A sitemap was found. Sampled pages in it: 4 of 4."),
        "structured_data": (10, "Pages with markup: 4 of 4. Titles, descriptions, lang and OpenGraph: 16 of 16."),
        "no_hidden_content": (10, "Pages with hidden content: 0 of 4.") if browser else NO_STYLES,
        "llms_txt": (5, "llms.txt was found. Its links: 2."),
        "dead_links": (5, "Dead links: 0 of 7 tried."),
    }  # fmt: skip
    assert (report.score.total, report.score.measured_weight) == (100, 100 if browser else 65)
    assert (report.root, report.measured["browser"]) == (f"{server.origin}/", browser)
    assert [(f.kind, f.detail) for f in report.findings] == [
        ("llms_txt_dead_link", f"{server.origin}/old gives 404."),
        ("security_txt", "It expired on 2027-03-01."),
    ]
    assert report.stack == [
        {"name": "WordPress", "category": "cms", "version": "6.8", "confidence": 1}
    ]
    signals = {group: [s.name for s in found] for group, found in report.signals.items()}
    assert (signals["ai"], signals["agents"]) == (["llms.txt"], ["agent card"])
    assert signals["discovery"] == ["robots.txt", "sitemap", "feed"]
    assert (report.pages[0].consent_words, report.llms_txt.sections) == (7, ["Read"])
    assert {seen.headers["User-Agent"] for seen in server.seen} == {report.measured["user_agent"]}
    assert report.suggested_robots_txt.endswith(f"/cart\n\nSitemap: {server.origin}/sitemap.xml\n")
    assert (
        f"## Blog\n\n- [Tea \\<b\\>]({server.origin}/blog/1): All \\[about"
        in report.suggested_llms_txt
    )
    assert report.suggested_security_txt == (
        "Contact: mailto:a@example.com\nExpires: 2027-08-29T00:00:00Z\n"
    )


def test_a_script_only_site(serve, browser):
    report = report_on(serve(sites.script_only()), browser)
    readable = (0, "The plain fetch has 0% of the browser's text; pages compared: 2.")
    assert parts(report)["readable_without_js"] == (readable if browser else NO_BROWSER)
    assert parts(report)["sitemap"] == (0, "No sitemap was found.")
    assert parts(report)["structured_data"][0] == 2
    assert parts(report)["dead_links"][0] == (5 if browser else None)
    assert (report.findings[0].kind, report.findings[0].severity) == ("needs_javascript", "high")
    root = report.pages[0]
    assert (root.strategy, root.static_words) == ("rendered", 0)
    assert root.rendered_words == root.union_words == (102 if browser else None)
    assert all(part.recommendation for part in report.score.subscores if part.score == 0)


def test_a_site_with_walls(serve, browser):
    report = report_on(serve(sites.walled()), browser)
    assert {path: page.wall for path, page in by_path(report).items()} == {
        "/": None,
        "/members": "login",
        "/story": "paywall",
        "/agree": "consent",
        "/guarded": "bot check",
        "/gone": None,
    }
    assert parts(report)["no_walls"] == (3, "Pages with a wall: 4 of 5 (login).")
    assert parts(report)["robots_ai_bots"] == (
        18.3,
        "Bots blocked: 2 of 24 (OAI-SearchBot, GPTBot).",
    )
    assert parts(report)["sitemap"] == (8, "A sitemap was found. Sampled pages in it: 2 of 4.")
    assert parts(report)["dead_links"] == (3.8, "Dead links: 1 of 4 tried.")
    before, after = (
        RobotsTxt(t.encode()) for t in (report.robots.text, report.suggested_robots_txt)
    )
    assert all(before.rules_of(bot.name) == after.rules_of(bot.name) for bot in BOTS)
    assert "/members" not in report.suggested_llms_txt
    assert "Contact: FILL_IN" in report.suggested_security_txt


def test_a_site_that_answers_every_path_has_no_files(serve, browser):
    report = report_on(serve(sites.catch_all), browser)
    assert parts(report)["llms_txt"] == (0, "There is no llms.txt.")
    assert parts(report)["sitemap"] == (0, "No sitemap was found.")
    assert (report.robots.found, report.llms_full_txt.found) == (False, False)
    assert report.signals["trust"] == report.signals["agents"] == report.signals["ai"] == []


def test_nor_has_one_that_answers_every_path_with_the_same_text(serve):
    report = report_on(serve(lambda path: sites.document() if path == "/" else text("Hello")))
    assert (report.llms_txt.found, report.signals["trust"]) == (False, [])


def test_hidden_links_and_text(serve, browser):
    report = report_on(serve(sites.hiding()), browser)
    pages, hosts = by_path(report), [f"spam{n}.example" for n in range(3)]
    assert (pages["/inline"].hidden_links, pages["/inline"].hidden_hosts) == (3, hosts)
    hidden = [f.page.rpartition("/")[2] for f in report.findings if f.kind.startswith("hidden")]
    assert hidden == (["", "inline", "pale"] if browser else ["inline"])
    evidence = f"Pages with hidden content: 3 of 4 (hidden links lead to {', '.join(hosts)})."
    assert parts(report)["no_hidden_content"] == ((2.5, evidence) if browser else NO_STYLES)
    if browser:
        assert (pages["/"].offscreen_links, pages["/"].hidden_words) == (3, {"offscreen": 6})
        assert pages["/pale"].hidden_words == {"display_none": 5, "same_colour": 25}
        assert pages["/clean"].hidden_words == {"interface": 500}


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({"/": lambda _: None}, "gave no response"),
        ({"/": sites.document(), "/robots.txt": text("User-agent: *\nDisallow: /")}, "robots.txt"),
        ({"/": sites.document("/a", main=sites.LOGIN)}, "behind a login wall"),
        ({"/": Reply("<title>Just a moment...</title>", 403)}, "bot challenge"),
    ],
)
def test_a_root_that_cannot_be_read_gives_no_score(serve, routes, cause):
    server = serve(routes)
    report = report_on(server)
    assert (report.score, cause in report.refusal) == (None, True)
    assert not {"/a", "/llms.txt"} & set(server.requested)


def test_what_fails_is_not_measured(serve):
    broken = dict.fromkeys(("/llms.txt", "/sitemap.xml"), Reply("", 500))
    report = report_on(serve({"/": sites.document(), **broken}))
    assert [parts(report)[key][0] for key in ("llms_txt", "sitemap")] == [None, None]
    assert (report.score.total, report.score.measured_weight) == (100, 45)


def test_the_command_waits_a_second_between_requests(serve, crawler):
    server = serve(
        {"/robots.txt": text("User-agent: *\nAllow: /$\nDisallow: /"), "/": sites.document()}
    )
    result = crawler.run("report", server.origin, "--no-render", "--json", "--html", "r.html")
    first, second = server.seen
    assert second.at - first.at > 0.9
    assert json.loads(result.out)["llms_txt"]["found"] is None
    page = (crawler.home / "r.html").read_text(encoding="utf-8")
    assert ("<b>" in page.partition("Suggested llms.txt")[2], "Tea \\&lt;b" in page) == (
        False,
        True,
    )
    assert crawler.run("report", server.origin, "--pages", 11).code == 2
