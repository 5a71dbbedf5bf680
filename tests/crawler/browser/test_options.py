import io
import json

import imagesize

from tests.crawler.browser.site import article, into_main, js, script
from tests.running import required
from tests.serving import page


def test_auto_renders_only_the_templates_that_scripts_change(crawler, serve):
    posts = {f"/blog/{n}": article(f"<script src=/menu.js></script>{n}") for n in range(8)}
    wares = {
        f"/shop/{n}": article(
            script(f"document.title = 'Ware {n}'") + into_main("<a href=/>Home</a>")
        )
        for n in range(6)
    }
    server = serve({"/": page(*posts, *wares), **posts, **wares, "/menu.js": js("menu = 1")})
    auto, whole = (
        crawler.crawl(server, how, "--render-wait", 0) for how in ("--render-auto", "--render")
    )
    for key in ("title", "h1", "unique_outlinks", "inlinks"):
        assert {p: row[key] for p, row in auto.rows.items()} == {
            p: row[key] for p, row in whole.rows.items()
        }
    decisions = {
        row["template"].split()[0].partition("/")[2]: tuple(row.values())[2:]
        for row in auto.report("render_templates")
    }
    assert decisions == {
        "": (False, 1, 0, 0),
        "blog/*": (False, 3, 0, 5),
        "shop/*": (True, 6, 6, 0),
    }
    outcomes = [auto.outcome(path, "javascript_errors") for path in posts]
    assert sorted(outcomes) == ["not_measured"] * 5 + ["passed"] * 3


def test_screenshots_have_the_size_of_the_screen_or_of_the_page(crawler, serve):
    server = serve({"/": article("<body style='margin:0;height:3000px'>", h1="", words=0)})

    def sizes(option):
        with crawler.crawl(server, option, "--render-wait", 0).open() as crawl:
            shots = (crawl.screenshot(f"{server.origin}/", each) for each in ("desktop", "mobile"))
            return [imagesize.get(io.BytesIO(shot)) for shot in shots]

    assert sizes("--screenshots") == [(1920, 1080), (375, 812)]
    (wide, tall), (narrow, long) = sizes("--screenshots-full-page")
    assert (wide, narrow, tall >= 3000, long >= 3000) == (1920, 375, True, True)


def test_the_interaction_activates_nothing(crawler, serve):
    cover = "autofocus style='position:fixed;inset:0;width:100%' onclick=\"fetch('/pressed')\""
    server = serve({"/": article(f"<button {cover}>Buy</button>")})
    assert crawler.crawl(server, "--render")["/"]["lab_inp_ms"] is not None
    assert "/pressed" not in server.requested


def test_another_build_of_axe_can_be_named(crawler, serve, tmp_path):
    (build := tmp_path / "axe.js").write_text(
        "axe = {version: '9.9', run: async () => ({incomplete: [], violations:"
        " [{id: 'new-rule', impact: 'minor', tags: ['wcag1412'], nodes: [{target: ['p']}]}]})}"
    )
    options = {"env": {"SUPERSPIDER_AXE_PATH": str(build)}}
    site = crawler.crawl(serve({"/": article()}), "--render", "--accessibility", **options)
    assert site["/"]["accessibility_engine"] == "axe-core 9.9"
    details = [f["detail"] for f in site.report("issues_all") if f["code"] == "accessibility_other"]
    assert details == ["p (new-rule, minor, WCAG 1.4.12)"]


def test_a_slow_axe_is_not_the_pages_fault(crawler, serve, tmp_path):
    (build := tmp_path / "axe.js").write_text("axe = {run: () => new Promise(() => {})}")
    words = ("--render", "--accessibility", "--render-timeout", 5)
    row = crawler.crawl(serve({"/": article()}), *words, env={"SUPERSPIDER_AXE_PATH": str(build)})[
        "/"
    ]
    assert (row["render_error"], row["rendered_h1"], row["render_requests"]) == (
        None,
        "A heading",
        0,
    )
    assert row["accessibility_engine"] == "html checks, without a browser"


def test_an_incremental_crawl_and_a_recheck_render_again(crawler, serve):
    routes = {"/": page(title=None, body="<script src=/a.js></script>"), "/a.js": js("")}
    server = serve(routes)
    before = crawler.crawl(server, "--render", "--render-wait", 0)
    assert "title_missing" in before["/"]["issues"]
    routes["/a.js"] = js("document.title = 'Now'")
    options = ("--render", "--render-wait", 0, "--incremental", "--baseline", before.folder)
    assert crawler.crawl(server, *options)["/"]["title"] == "Now"
    recheck = crawler.run("recheck", server.origin, "--load-crawl", before.folder, "--json")
    assert "title_missing" in str(json.loads(recheck.out)["gone"])


def test_a_browser_can_be_named(crawler, serve):
    whole = required("chromium", "chromium-browser", "google-chrome")
    server = serve({"/": article(script("document.title = `Plugins: ${!!navigator.plugins[0]}`"))})
    site = crawler.crawl(server, "--render", "--render-wait", 0, "--chromium", whole)
    assert site["/"]["title"] == "Plugins: true"
