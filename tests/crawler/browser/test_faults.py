"""Pages, browsers and crawls that go wrong."""

import os
import signal
import time

import psutil
import pytest

from tests.crawler.browser.site import article, js, script
from tests.running import wait_until
from tests.serving import Reply, page

MISHAPS = {
    "/loops": (script("for (;;);"), "it had not settled after 6 s"),
    "/loops-later": (script("setTimeout(() => { for (;;); }, 50)"), "it had not settled after 6 s"),
    "/asks": (script("confirm('Sure?')"), "it opened a dialog (confirm)"),
    "/saves": (
        "<a download=x href='data:,x'>x</a>" + script("document.links[0].click()"),
        "it started a download",
    ),
}
HARMLESS = {
    "/reloads": script("setTimeout(() => location.reload(), 20)"),
    "/opens": script("open('/popup')"),
    "/clings": script("onbeforeunload = e => e.preventDefault()"),
    "/waits": "<img src=/silent>",
    "/submits": "<form method=post action=/order></form>"
    + script("setTimeout(() => document.forms[0].submit(), 20)"),
    "/tampers": script("JSON.stringify = Array.prototype.map = document.querySelectorAll = null"),
    "/routes": script("history.pushState(0, '', '/elsewhere'); location.hash = 'a'"),
    "/halves": script("document.title = 'Half \\ud800'"),
}
RETITLE = script("document.title = 'Rendered'")


def chromiums(pid):
    family = psutil.Process(pid).children(recursive=True)
    return [process for process in family if "chrom" in process.name()]


def are_gone(processes):
    return not psutil.wait_procs(processes, timeout=0.1)[1] or all(
        process.status() == psutil.STATUS_ZOMBIE for process in processes if process.is_running()
    )


def endless(target):
    number = int(target.strip("/") or 0) if target.strip("/0123456789") == "" else None
    return None if number is None else page(f"/{number + 1}", f"/{number + 2}", body=RETITLE)


def test_a_page_that_misbehaves_costs_only_itself(crawler, serve):
    pages = {path: article(markup) for path, (markup, _) in MISHAPS.items()}
    pages |= {path: article(markup) for path, markup in HARMLESS.items()}
    pages["/loops"] = article(MISHAPS["/loops"][0] + "<a href=/after>On</a>")
    routes = {"/": page(*pages), **pages, "/after": article(RETITLE)}
    server = serve({**routes, "/silent": lambda _: time.sleep(4) or Reply()})
    site = crawler.crawl(server, "--render", "--render-timeout", 6, "--render-tabs", 3)
    errors = {path: row["render_error"] for path, row in site.rows.items() if row["render_error"]}
    assert errors == {path: error for path, (_, error) in MISHAPS.items()}
    for path in MISHAPS:
        assert (site[path]["h1"], site[path]["rendered_h1"]) == ("A heading", None)
        assert site.outcome(path, "javascript_errors") == "not_measured"
    assert [path for path in HARMLESS if site[path]["rendered_h1"] != "A heading"] == []
    assert site["/after"]["title"] == "Rendered"
    assert not {"/popup", "/order"} & set(server.requested)


def test_a_page_meets_nothing_that_another_left(crawler, serve):
    remember = script(
        "document.title = `[${document.cookie}${localStorage.a ?? ''}${sessionStorage.a ?? ''}${name}]`;"
        "document.cookie = 'a=1'; localStorage.a = sessionStorage.a = name = 1"
    )
    server = serve({"/": page("/next", body=remember), "/next": page(body=remember)})
    site = crawler.crawl(server, "--render", "--render-tabs", 1, "--render-wait", 0)
    assert [site[path]["title"] for path in ("/", "/next")] == ["[]", "[]"]


def test_with_no_browser_the_crawl_finishes_and_says_how_to_get_one(crawler, serve, tmp_path):
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    server = serve({"/": article("<img src=/a.png>")})
    site = crawler.crawl(server, "--render", "--accessibility", env=nowhere)
    assert site.code == 0
    assert "playwright install chromium" in " ".join(site.out.split())
    assert (site["/"]["h1"], site["/"]["rendered_h1"]) == ("A heading", None)
    assert "no browser was found" in str(site["/"]["not_measured"])
    assert site.outcome("/", "render_failed") == "not_measured"
    assert site.outcome("/", "accessibility_image_alt") == "failed"
    assert site.outcome("/", "accessibility_aria_roles") == "not_measured"


def test_a_script_that_we_withheld_is_not_the_pages_fault(crawler, serve):
    other = serve({"/lib.js": js("library = 1")}, host="127.0.0.2")
    server = serve(
        {"/": article(f"<script src={other.origin}/lib.js></script>{script('library')}")}
    )
    site = crawler.crawl(server, "--render", "--no-external")
    assert site.outcome("/", "javascript_errors") == "not_measured"
    assert site["/"]["render_requests_withheld"] == 1


@pytest.mark.parametrize("victim", ["renderer", "browser"])
def test_the_crawl_goes_on_after_a_crash(crawler, serve, victim):
    server = serve(endless)
    process, folder = crawler.start(server, "--render", "--max-urls", 14, "--render-timeout", 10)
    wait_until(lambda: "/5" in server.requested)
    for each in chromiums(process.pid):
        words = " ".join(each.cmdline())
        if ("--type=renderer" in words) if victim == "renderer" else ("--type=" not in words):
            each.kill()
    _, err = process.communicate(timeout=100)
    assert (process.returncode, "Traceback" in err) == (0, False), err
    rows = crawler.run("export", "--load-crawl", folder, folder=folder, origin=server.origin)
    assert [rows[path]["title"] for path in rows.fetched] == ["Rendered"] * 14


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_browser_outlives_the_crawl_and_a_resume_renders_the_rest(crawler, serve, ending):
    server = serve(endless)
    process, folder = crawler.start(server, "--render", "--max-urls", 12, "--render-wait", 300)
    wait_until(lambda: "/5" in server.requested)
    started = chromiums(process.pid)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if ending == signal.SIGINT else os.kill)(process.pid, ending)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert started
    wait_until(lambda: are_gone(started), 20)
    site = crawler.resume(server, folder)
    assert [site[path]["title"] for path in site.fetched] == ["Rendered"] * 12
