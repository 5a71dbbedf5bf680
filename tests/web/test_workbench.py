"""Slice, act and report, in Chromium."""

import csv
import json
import re
import threading
import tomllib
from base64 import b64decode

import pytest
from playwright.sync_api import expect

from superspider.rules.registry import RULES
from tests.serving import page as html
from tests.serving import redirect, text, urlset
from tests.web.looking import assert_sound, visit
from tests.web.serving import dashboard

PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")  # fmt: skip


def shop():
    items = {f"/tea/{n}": html("/", "/gone", title=f"Tea {n}", body=f"<b class=price>{n}</b> " + "leaf " * n) for n in range(1, 7)}  # fmt: skip
    return {
        "/": html(*items, "/чай", "/old", "/shut", title=None, body="<img src=/a.png><img src=/b.png>"),
        "/%D1%87%D0%B0%D0%B9": html(title="Чай", body="<p>" + "x " * 9000 + "<i>needle</i>" + " y" * 9000),
        **dict.fromkeys(("/gone", "/a.png", "/b.png"), text("Gone", status=404)),
        "/old": redirect("/shut"),
        "/robots.txt": text("User-agent: *\nDisallow: /shut"),
        **items,
    }  # fmt: skip


@pytest.fixture(scope="module")
def work(serve_module, module_crawler):
    """A dashboard on one crawl, which the tests change in ways that leave each other alone."""
    server = serve_module(shop())
    module_crawler.run(server.origin, "--store-html")
    with dashboard(module_crawler) as board:
        board.crawl, board.server = board.newest, server
        yield board


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def saved(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path()


def saved_rows(page, name):
    with saved(page, name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_column_filter_narrows_every_view_and_is_saved(page, work):
    visit(page, work, "/tabs/internal")
    button(page, "Filter by Word Count").click()
    page.get_by_label("Test").select_option("is under")
    page.get_by_label("Value").fill("6")
    assert_sound(page)
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("2 URLs")
    expect(page.get_by_text("1 left out, as")).to_be_visible()
    button(page, "+ Condition").click()
    page.get_by_label("As SQL").fill("adress LIKE '%/6'")
    button(page, "Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("The nearest is 'address'")
    assert "400" in page.faults.pop()
    page.get_by_label("Value").fill("чай")
    page.get_by_label("Combine").select_option("OR")
    button(page, "Apply").click()
    expect(page.locator("tbody td:first-child")).to_have_text(["/tea/1", "/tea/2", "/чай"])

    button(page, "Views ▾").click()
    button(page, "Save this view…").click()
    page.get_by_label("Name", exact=True).fill("<b>Thin")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("3 URLs fetched")).to_be_visible()
    page.get_by_role("link", name="2xx success").click()
    expect(page.locator("#total")).to_have_text("3 URLs")
    visit(page, work, "/tabs/h1")
    button(page, "Views ▾").click()
    expect(page.get_by_role("link", name="<b>Thin")).to_be_visible()
    assert_sound(page)
    page.get_by_role("link", name="<b>Thin").click()
    expect(page.locator("#total")).to_have_text("3 URLs")
    page.get_by_role("link", name="Remove Word Count < 6").click()
    expect(page.locator(".chip")).to_have_count(0)


def test_the_pane_follows_the_keys_and_keeps_a_draft(page, work):
    visit(page, work, "/tabs/page_titles")
    page.locator("tbody td:nth-child(3)").first.click()
    pane = page.locator("#pane")
    expect(pane).to_contain_text("Title is missing")
    assert_sound(page)
    button(page, "Resources").click()
    expect(pane).to_contain_text("2 resources")
    button(page, "Outlinks").click()
    page.get_by_role("grid").focus()
    page.keyboard.press("ArrowDown")
    expect(pane.locator("tbody td:first-child")).to_have_text(["/", "/gone"])
    button(page, "Snippet").click()
    pane.get_by_label("Title").fill("=" + "W" * 40)
    expect(pane.locator(".problem")).to_have_text("767 of 561 pixels, 41 of 60 characters")
    assert_sound(page)
    [draft] = saved_rows(page, "Export all drafts")
    assert (draft["Title"], draft["New Title"]) == ("Tea 1", "'=" + "W" * 40)


def test_an_export_is_the_view_and_back_restores_it(page, work):
    visit(page, work, "/tabs/internal?search_in=text")
    page.get_by_label("Search", exact=True).fill("needle")
    button(page, "Export ▾").click()
    [row] = saved_rows(page, "Export this view as CSV")
    assert list(row)[:2] == ["Address", "Match"]
    button(page, "Columns").click()
    page.get_by_label("H2", exact=True).check()
    button(page, "Apply").click()
    expect(button(page, "H2")).to_be_visible()
    page.get_by_label("Search", exact=True).focus()
    page.go_back()
    expect(button(page, "H2")).to_have_count(0)
    page.go_back()
    expect(page.get_by_label("Search", exact=True)).to_have_value("")

    visit(page, work, "/coverage")
    expect(page.get_by_text("psi_")).to_have_count(0)
    page.get_by_role("row", name="directive_noindex").get_by_title("List these URLs").click()
    expect(page.locator("tbody td:first-child")).to_have_text(["/shut"])
    button(page, "Export ▾").click()
    assert "not measured" in saved_rows(page, "Export this view as CSV")[0].values()


def test_one_url(page, work):
    visit(page, work, f"/url?url={work.server.origin}/old")
    expect(page.locator(".steps").first).to_contain_text("not requested /shutBecause robots.txt")
    visit(page, work, f"/url?url={work.server.origin}/чай&panel=source&mark=needle")
    expect(page.locator("h1")).to_have_text(f"{work.server.origin}/чай")
    expect(page.locator("mark")).to_be_in_viewport()


def test_sql(page, work):
    visit(page, work, "/sql")
    page.get_by_label("Statement").fill("SELECT title, '<b>' AS b FROM urls WHERE title = 'Чай'")
    button(page, "Run").click()
    expect(page.get_by_role("cell")).to_have_text(["Чай", "<b>"])
    assert_sound(page)
    assert saved_rows(page, "Export the rows as CSV") == [{"title": "Чай", "b": "<b>"}]


def test_the_client_report_is_the_consultants_own(page, work):
    visit(page, work, "/client-report")
    page.get_by_label("Logo").set_input_files(
        {"name": "us.png", "mimeType": "image/png", "buffer": PNG}
    )
    page.get_by_label("Colour").fill("#ffcc00")
    page.get_by_label("Your summary").fill("Good <b>news</b>.\n\nAnd more.")
    first, second = page.locator(".tickets label").all_inner_texts()[1:3]
    page.get_by_role("checkbox").first.click()
    button(page, re.compile("Move up")).nth(1).click()
    assert_sound(page)
    assert saved(page, "Download PDF").read_bytes().startswith(b"%PDF")
    report = saved(page, "Download HTML")
    page.goto(report.rename(report.with_suffix(".html")).as_uri())
    assert_sound(page)
    expect(page.get_by_alt_text("Logo")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("header")).to_have_css("border-bottom-color", "rgb(255, 204, 0)")
    expect(page.locator(".own")).to_have_text(["Good <b>news</b>.", "And more."])
    titles = page.locator("article h3").all_inner_texts()[:2]
    assert [title[3:] for title in titles] == [each.split("\n")[1] for each in (second, first)]
    said = page.locator("body").inner_text()
    assert not re.search(r"\s--[a-z]|\||%D1", said)
    assert RULES.keys().isdisjoint(re.findall(r"\w+", said))
    assert page.locator("#coverage p").inner_text().count(".") in (2, 3)


def test_an_extractor_and_a_segment_are_built_on_the_finished_crawl(page, work):
    visit(page, work, "/settings")
    button(page, "Add extractor").click()
    extractor = page.get_by_role("group", name="Extractor")
    extractor.get_by_label("Name").fill("Price")
    extractor.get_by_role("textbox", name="Expression").fill("b[")
    expect(extractor.get_by_role("status")).to_contain_text("not valid CSS")
    assert "400" in page.faults.pop()
    extractor.get_by_role("textbox", name="Expression").fill(".price")
    expect(extractor.get_by_role("status")).to_contain_text("/tea/1 1")
    button(page, "Add segment").click()
    segment = page.get_by_role("group", name="Segment")
    segment.get_by_label("Name").fill("Long")
    segment.get_by_label("Test").select_option("where")
    segment.get_by_label("Pattern").fill("word_count > 1000")
    expect(segment.get_by_role("status")).to_have_text("1 URL: /чай")
    assert_sound(page)
    button(page, "Apply to this crawl").click()
    expect(page.locator("#toast")).to_contain_text("Applied")
    visit(page, work, "/tabs/custom?filter=price")
    expect(page.locator("#total")).to_have_text("6 URLs")


def test_from_a_ticket_to_next_months_crawl(page, work):
    visit(page, work, "/plan")
    page.get_by_role("link", name="link to /gone").click()
    page.get_by_role("link", name="List all 7 URLs").click()
    expect(page.get_by_role("gridcell", name="Link “link” to /gone, on line 1")).to_have_count(6)
    button(page, "Export ▾").click()
    links = [
        r for r in saved_rows(page, "Export its inlinks as CSV") if r["Target"].endswith("/gone")
    ]
    assert [(r["Anchor"], r["Position"], r["Line"]) for r in links] == [
        ("link", "content", "1")
    ] * 6
    work.server.routes["/gone"] = html(title="Back")
    page.go_back()
    button(page, "Fetch again").click()
    expect(page.locator("#toast")).to_contain_text("Fetched 7 URLs again. Findings: 7 gone")
    expect(page.get_by_role("link", name="link to /gone")).to_have_count(0)

    page.get_by_role("link", name="Title is missing").click()
    expect(page.locator(".ticket h2")).to_contain_text("Title is missing")
    button(page, "Mute…").click()
    page.get_by_label("Reason").fill("A splash page")
    assert_sound(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Title is missing")).to_have_count(0)
    visit(page, work, f"/tabs/page_titles?filter={RULES['title_too_short'].filter}")
    expect(page.get_by_role("region", name="About this rule")).to_be_visible()
    button(page, "Act ▾").click()
    button(page, "Change its severity or threshold…").click()
    page.get_by_label("Title min chars").fill("4")
    page.get_by_label("Severity").select_option("error")
    button(page, "Judge again").click()
    expect(page.locator("#total")).to_have_text("1 URL")
    expect(page.get_by_role("region", name="About this rule")).to_contain_text("Error")

    held = []
    page.route("**/layout*", lambda route: held.append(route), times=1)
    button(page, "Crawl again").click()
    page.wait_for_url(lambda address: work.crawl not in address)
    expect(page.get_by_role("link", name="Changes")).to_have_count(0)  # It led to the old crawl.
    expect(page.locator("#status")).to_have_count(0)
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#status")).to_have_text("Finished")
    page.get_by_role("link", name="Changes").click()
    expect(page.get_by_label("Compared with")).to_have_value(work.crawl.rpartition("/")[2])
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("row", name="Title is missing / A splash page 1")).to_be_visible()
    button(page, re.compile("Lift the mute")).click()
    expect(page.get_by_text("Nothing is muted")).to_be_visible()
    visit(page, work, f"/compare?old={work.newest.rpartition('/')[2]}")
    expect(page.get_by_text("That crawl is the later one")).to_be_visible()


def test_the_form_keeps_profiles_logs_in_and_tells_of_bad_lines(page, work, serve):
    server = serve({"/a": html(body="<h1>Inside</h1>"), "/b": html()})
    page.goto(work.link("/new"))
    profile = "﻿max_depth = 2\r\nuser_agent = 'iphone'\r\nauth = 'me:secret'\r\n".encode()
    page.get_by_label("Settings file").set_input_files({"name": "p.toml", "mimeType": "text/plain", "buffer": profile})  # fmt: skip
    expect(page.locator("#toast")).to_have_text("Imported, without: Basic login.")
    button(page, "Save…").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Shallow")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Profile")).to_have_value("Shallow")
    page.reload()
    page.get_by_label("Profile").select_option("Shallow")
    assert tomllib.loads(saved(page, "Export").read_text())["max_depth"] == 2

    cookies = json.dumps([{"domain": "127.0.0.1", "name": "id", "value": "crumb"}]).encode()
    page.get_by_label("Saved login").set_input_files({"name": "c.json", "mimeType": "text/plain", "buffer": cookies})  # fmt: skip
    page.get_by_role("radio", name="List").check()
    page.get_by_label("URLs, one a line").fill(
        f"{server.origin}/a\nnot an address\n{server.origin}/b"
    )
    page.get_by_label("Find a setting").fill("extractors")
    button(page, "Add extractor").click()
    extractor = page.get_by_role("group", name="Extractor")
    extractor.get_by_label("Name").fill("Heading")
    extractor.get_by_role("textbox", name="Expression").fill("h1")
    expect(extractor.get_by_role("status")).to_contain_text("/a Inside")
    page.get_by_label("Max URLs", exact=True).evaluate("input => input.value = 'all'")
    button(page, "Start").click()
    expect(page.get_by_label("Max URLs", exact=True)).to_be_focused()
    expect(page.get_by_role("alert").filter(has_text="integer")).not_to_contain_text("--")
    assert "400" in page.faults.pop()
    assert_sound(page)
    page.get_by_label("Max URLs", exact=True).fill("")
    button(page, "Start").click()
    expect(page.get_by_text("line 2: not an address")).to_be_visible()
    expect(page.locator("#status")).to_have_text("Finished")
    headers = server.headers_of("/b")
    assert (headers["Cookie"], "iPhone" in headers["User-Agent"]) == ("id=crumb", True)


def test_a_watch_shows_progress_stops_and_leaves_a_trace(page, work, serve):
    going = threading.Event()
    server = serve({"/": html("/slow"), "/slow": lambda _: going.wait(30) and html()})
    work.ask("/watches", "POST", body={"url": server.origin, "name": "tea"})
    assert "charset=utf-8" in work.ask("/watches/tea/feed").headers["Content-Type"]
    page.goto(work.link("/watches"))
    button(page, "Run now").click()
    expect(page.get_by_text("1 crawled")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text("The run was stopped.")).to_be_visible()
    going.set()
    for outcome in ("Watching began", "No change"):
        button(page, "Run now").click()
        expect(page.get_by_text(outcome)).to_be_visible()
    button(page, "Run now").click()
    button(page, "Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No watch yet")).to_be_visible()


def test_a_phone_shows_every_view_without_scrolling_sideways(page, work):
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, work, "")
    for name in ("Action plan", "Findings", "Link suggestions", "Settings", "Page Titles"):
        button(page, "Menu").click()
        page.get_by_role("link", name=name).first.click()
        expect(page.locator("main h1")).to_have_text(name)
        assert page.evaluate("(main = document.querySelector('main')).scrollWidth") == 375
    assert_sound(page)


def test_muting_a_ticket_spares_the_pages_that_only_link_to_it(page, crawler, serve):
    hidden = '<meta name="robots" content="noindex">'
    server = serve({"/": html("/a", "/b"), "/a": html("/b", head=hidden), "/b": html("/a", head=hidden), "/sitemap.xml": urlset("/a", "/b")})  # fmt: skip
    crawler.run(server.origin)
    with dashboard(crawler) as board:
        board.crawl = board.newest
        visit(page, board, "/plan")
        page.get_by_role("link", name="/a is noindexed").click()
        expect(page.locator(".ticket h2")).to_contain_text("/a is noindexed")
        button(page, "Mute…").click()
        page.get_by_label("Reason").fill("On purpose")
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="/a is noindexed")).to_have_count(0)
        expect(page.get_by_role("link", name="/b is noindexed")).to_be_visible()
