"""The dashboard and the client report, in Chromium."""

import csv
import threading
import time
from urllib.parse import quote

from playwright.sync_api import expect

from tests.running import wait_until
from tests.serving import page as html
from tests.serving import text
from tests.web.looking import assert_sound, visit
from tests.web.serving import MARKUP, SITE, dashboard

PANELS = (
    "summary measurements inlinks outlinks resources headers content structured_data rendering duplicates"
    " text source"
)


def figure(page, name):
    return page.locator(".figures div", has_text=name).locator("dd")


def test_start_pause_resume_and_stop(page, crawler, serve):
    release = threading.Event()

    def site(target):
        if target == "/3":
            release.wait(60)
        return html(*(f"/{n}" for n in range(1, 2000)) if target == "/" else (), title=target)

    server = serve(site)
    with dashboard(crawler) as board:
        page.goto(board.address)
        page.get_by_label("Start URL").fill(server.origin)
        page.get_by_label("Find a setting").fill("rate")
        page.get_by_label("Rate", exact=True).fill("fast")
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#problem-rate")).to_contain_text("valid number")
        assert "400" in page.faults.pop()
        assert_sound(page)
        page.get_by_label("Rate", exact=True).fill("20")
        page.get_by_role("button", name="Start").click()

        wait_until(lambda: server.requested["/9"])
        expect(page.locator("#outlook")).to_contain_text("or more left, limited by")
        page.get_by_role("button", name="Pace").click()
        page.get_by_label("Requests a second").fill("quick")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("alert")).to_contain_text("or auto")
        assert "400" in page.faults.pop()
        page.get_by_label("Requests a second").fill("4")
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#outlook")).to_contain_text("limited by the rate of 4 a second")
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#status")).to_have_text("Pausing")
        release.set()
        expect(page.locator("#status")).to_have_text("Paused")
        requests = len(server.seen)
        page.get_by_role("link", name="Page Titles").click()
        expect(page.get_by_role("link", name="/3", exact=True)).to_be_visible()
        assert_sound(page)
        time.sleep(0.5)
        assert len(server.seen) == requests
        assert int(figure(page, "queued").inner_text().replace(",", "")) > 1000

        page.get_by_role("button", name="Resume").click()
        wait_until(lambda: len(server.seen) > requests + 5)
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#status")).to_have_text("Stopped")
        page.get_by_role("link", name="Overview").click()
        expect(page.get_by_text("The crawl was stopped early, so")).to_be_visible()
        crawled = figure(page, "crawled").inner_text()
        expect(page.get_by_text(f"{crawled} URLs fetched")).to_be_visible()
        assert max(times for path, times in server.requested.items() if path != "/") == 1

        page.get_by_role("button", name="Resume").click()
        expect(figure(page, "crawled")).not_to_have_text(crawled)
        page.close()


def test_a_pasted_list(page, crawler, serve):
    server = serve({"/a": html(), "/b": html()})
    with dashboard(crawler) as board:
        page.goto(board.link("/new"))
        page.get_by_role("radio", name="List").check()
        page.get_by_label("URLs, one a line").fill(f"{server.origin}/b\n\n {server.origin}/a")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("2 URLs fetched")).to_be_visible()
        expect(page.locator("#status")).to_have_text("Finished")
        page.close()


def test_a_tab_a_filter_a_url_and_back(page, board):
    page.goto(board.address)
    page.get_by_role("link", name="Page Titles").click()
    page.get_by_role("link", name="Title is missing").click()
    expect(page.locator("#total")).to_have_text("1 URL")
    expect(page.get_by_role("region", name="About this rule")).to_contain_text("Add a <title>")
    page.get_by_role("link", name="/untitled").click()
    expect(page.get_by_role("heading", name="Title is missing")).to_be_visible()
    page.get_by_role("link", name="Inlinks").click()
    expect(page.get_by_role("row").last).to_contain_text("link")
    page.go_back()
    page.go_back()
    expect(page.locator("#total")).to_have_text("1 URL")
    page.go_back()
    expect(page.locator("#total")).to_have_text("257 URLs")


def test_a_bar_leads_to_its_rows(page, board):
    visit(page, board, "")
    page.get_by_role("link", name="3xx redirect").click()
    expect(page.locator("tbody td:first-child")).to_have_text(["/old", "/older"])


def test_the_keyboard_reaches_the_last_row_and_back_returns_to_it(page, board):
    visit(page, board, "/tabs/internal?segment=Shop")
    page.get_by_role("grid").focus()
    page.keyboard.press("End")
    page.keyboard.press("ArrowUp")
    expect(page.locator("tr.active")).to_contain_text("/shop/248")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"{board.site}/shop/248")
    page.go_back()
    expect(page.locator("tr.active")).to_contain_text("/shop/248")
    expect(page.get_by_role("grid")).to_be_focused()
    page.locator(".grid").evaluate("grid => grid.scrollTop = 30 * 121")
    expect(page.locator("tbody td").first).to_have_text("/shop/120")


def test_search_sort_columns_and_the_export_of_that_view(page, board):
    visit(page, board, "/tabs/page_titles")
    page.keyboard.press("/")
    page.keyboard.type("item 01")
    expect(page.locator("#total")).to_have_text("10 URLs")
    page.get_by_role("button", name="Columns").click()
    page.get_by_label("Word Count", exact=True).check()
    assert_sound(page)
    page.get_by_role("button", name="Apply").click()
    heading = page.get_by_role("columnheader", name="Word Count")
    for order in ("ascending", "descending"):
        heading.get_by_role("button").first.click()
        expect(heading).to_have_attribute("aria-sort", order)
    page.reload()
    expect(page.locator("tbody td").first).to_have_text("/shop/19")
    page.get_by_role("button", name="Export ▾").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Export this view as CSV").click()
    with saved.value.path().open(encoding="utf-8-sig") as file:
        assert [row["Word Count"] for row in csv.DictReader(file)] == [str(n) for n in range(19, 9, -1)]  # fmt: skip

    first = page.get_by_role("columnheader").first
    before = first.bounding_box()
    page.mouse.move(edge := before["x"] + before["width"] - 3, y := before["y"] + 10)
    page.mouse.down()
    page.mouse.move(edge + 90, y)
    page.mouse.up()
    assert first.bounding_box()["width"] == before["width"] + 90


def test_a_finding_leads_to_its_line_in_the_source(page, board):
    visit(page, board, f"/url?url={quote(board.site)}/marked")
    finding = page.locator("article", has_text="Canonical is not a usable URL")
    finding.get_by_role("link", name="line 2").click()
    expect(page.locator(".marked")).to_have_text('<link rel="canonical" href="javascript:alert(4)<img src=x>">')  # fmt: skip


def test_markup_stays_text_in_every_panel(page, board):
    visit(page, board, "/tabs/page_titles?search=onerror")
    expect(page.get_by_role("gridcell", name=MARKUP).first).to_be_visible()
    page.get_by_role("link", name="/marked").click()
    expect(page.locator(".serp")).to_contain_text("<img src=x")
    for panel in PANELS.split():
        page.locator(f"#panel-{panel}").click()
        expect(page.locator(f"#panel-{panel}")).to_have_attribute("aria-current", "true")
        assert_sound(page)


def test_every_view(page, board):
    def assert_sound_in_both_themes():
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            assert_sound(page)

    for path in ("", "/plan", "/findings", "/coverage", "/templates", "/folders", "/graph", "/reports", "/tabs/pagespeed", "/tabs/canonicals?filter=invalid_url"):  # fmt: skip
        visit(page, board, path)
        expect(page.locator("main h1")).not_to_have_text("This cannot be shown")
        assert_sound_in_both_themes()
    page.get_by_role("link", name="Crawls", exact=True).click()
    expect(page.get_by_role("link", name="<i>Teas")).to_be_visible()
    assert_sound_in_both_themes()
    page.get_by_label("Filter crawls").fill("coffee")
    expect(page.get_by_text("No crawl matches")).to_be_visible()


def test_the_pictures_drill_down(page, board):
    visit(page, board, "/folders")
    page.get_by_role("link", name="copy/").click()
    page.get_by_role("link", name="a: 1 indexable").click()
    expect(page.locator("h1")).to_have_text(f"{board.site}/copy/a")
    visit(page, board, "/graph")
    page.get_by_role("button", name="/shop/ 1", exact=True).click()
    page.get_by_role("link", name="Put it in the centre").click()
    expect(page.locator(".dots circle")).to_have_count(251)


def test_an_address_that_leads_nowhere_says_what_to_do(page, board):
    page.goto(board.link("/crawls/nothing"))
    expect(page.get_by_text("There is no such crawl")).to_be_visible()
    assert "404" in page.faults.pop()
    page.get_by_role("link", name="All crawls").click()
    expect(page.locator("h1")).to_have_text("Crawls")


def test_the_client_report(page, board):
    visit(page, board, "/client-report")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download HTML").click()
    written = board.folder / "audit.html"
    assert saved.value.path().read_bytes() == written.read_bytes()
    page.goto(written.as_uri())
    expect(page.locator("h1")).to_have_text("<i>Teas")
    expect(page.locator("main")).to_contain_text("javascript:alert(4)<img src=x>")
    expect(page.locator("#coverage")).to_contain_text("content that scripts add")
    expect(page.locator("header")).to_have_css("border-bottom-width", "3px")
    assert_sound(page)
    assert str(board.folder) not in page.content()


def test_a_rendered_page_shows_its_pictures_and_what_scripts_changed(page, crawler, serve):
    code = "console.error('<img src=x>'); document.body.append('Added')"
    server = serve({"/": html(body=f"<p>Sent</p><script>{code}</script>")})
    crawler.run(server.origin, "--screenshots", "--render-wait", 0)
    with dashboard(crawler) as board:
        page.goto(board.link(f"{board.newest}/url?panel=rendering&url={server.origin}/"))
        expect(page.locator("ins")).to_have_text("+Added")
        expect(page.get_by_role("cell", name="<img src=x>")).to_be_visible()
        expect(page.get_by_alt_text("on a mobile screen")).to_have_js_property("naturalWidth", 375)
        assert_sound(page)
        page.close()


def test_ask_and_the_site_report(page, board, serve):
    visit(page, board, "/analysis")
    expect(page.locator(".pairs")).to_contain_text("Strategystatic")
    page.get_by_role("link", name="Ask", exact=True).click()
    page.get_by_label("Question").fill("Where is the needle?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    assert_sound(page)
    rules = text("User-agent: *\nAllow: /$\nDisallow: /")
    page.get_by_role("link", name="Site report").click()
    page.get_by_label("Site", exact=True).fill(
        serve({"/": SITE["/marked"], "/robots.txt": rules}).origin
    )
    page.keyboard.press("Enter")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download as HTML").click()
    assert_sound(page)
    page.reload()
    expect(page.get_by_role("button", name="Download as HTML")).to_be_visible()
    saved.value.save_as(kept := board.folder / "site-report.html")
    page.goto(kept.as_uri())
    expect(page.locator("pre").nth(1)).to_contain_text("onerror")
    assert_sound(page)


def test_a_watch_and_its_changes(page, crawler, serve):
    server = serve({"/": html("/a", title=None, body="<p>Before<p>"), "/a": html()})
    with dashboard(crawler) as board:
        page.goto(board.link("/watches"))
        page.get_by_role("button", name="Add a watch").click()
        page.get_by_label("Site", exact=True).fill(server.origin)
        page.get_by_role("button", name="Add", exact=True).click()
        page.get_by_role("button", name="Run now").click()
        expect(page.get_by_text("Watching began")).to_be_visible()
        server.routes["/"] = html("/a", title="Mended", body=f"<p>{MARKUP.replace('<', '&lt;')}<p>")
        page.get_by_role("button", name="Run now").click()
        page.get_by_text("Findings resolved").click()
        expect(page.get_by_role("button", name="Run now")).to_be_visible()  # Drawn anew.
        assert_sound(page)
        page.get_by_role("link", name="Open that crawl").click()
        page.get_by_role("link", name="Findings resolved").click()
        page.get_by_role("link", name="Title is missing").click()
        expect(page.get_by_role("row").last).to_contain_text("the rule ran and passed")
        expect(page.locator(".runs").first.get_by_role("link")).to_have_count(2)
        page.get_by_role("link", name="Texts changed").click()
        expect(page.get_by_text("the rule ran and passed")).to_have_count(0)
        page.get_by_role("link", name="/", exact=True).click()
        expect(page.locator("ins")).to_have_text(f"+{MARKUP}")
        assert_sound(page)
        with page.expect_download() as saved:
            page.get_by_role("button", name="Client report with these changes").click()
        assert "What changed since" in saved.value.path().read_text(encoding="utf-8")
        page.close()


def test_the_plan_leads_from_a_cause_to_its_urls(page, board):
    visit(page, board, "")
    page.get_by_role("link", name="Viewport is missing").click()
    expect(page.locator(".ticket")).to_contain_text('<meta name="viewport"')
    page.get_by_role("link", name="List all 257 URLs").click()
    expect(page.locator("#total")).to_have_text("257 URLs")


def test_a_zero_that_covers_only_some_urls_is_not_among_the_clean(page, crawler, serve):
    server = serve({"/": html("/next"), "/next": html(title=None)})
    assert crawler.run(server.origin, "--max-urls", "1").code == 0
    with dashboard(crawler) as running:
        page.goto(running.link(f"{running.newest}/tabs/page_titles"))
        group = page.locator("#filter-missing").locator("xpath=preceding-sibling::h2[1]")
        expect(group).to_have_text("Partly measured", ignore_case=True)
