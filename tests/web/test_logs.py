"""The Logs view, in Chromium."""

from playwright.sync_api import expect

from tests.logs.site import LOG, ROUTES
from tests.web.looking import assert_sound
from tests.web.serving import dashboard


def test_from_an_upload_to_the_rows_behind_each_figure(browser, serve, crawler):
    crawler.run(serve(ROUTES).origin)
    with dashboard(crawler) as board, browser.new_context() as context:
        page = context.new_page()
        page.goto(board.address)
        page.get_by_role("link", name="Logs", exact=True).click()
        page.get_by_role("button", name="Add logs…").click()
        files = page.get_by_label("Log files")
        files.set_input_files({"name": "a.log", "mimeType": "text/plain", "buffer": b"<b>no</b>"})
        page.get_by_role("button", name="Add these logs").click()
        expect(page.get_by_role("alert")).to_contain_text("It starts with: '<b>no</b>'")
        files.set_input_files({"name": "a.log", "mimeType": "text/plain", "buffer": LOG.encode()})
        page.get_by_role("button", name="Add these logs").click()
        expect(page.get_by_role("heading", name="Added 17 hits by bots")).to_be_visible()
        page.get_by_role("button", name="Close").click()
        expect(page.get_by_role("heading", name="Hits by day")).to_be_visible()
        assert_sound(page)

        page.get_by_role("link", name="2026-03-02: Worked 1, 5xx 1").click()
        expect(page.get_by_role("row")).to_have_text(["URLStatusHits", "/b5031", "/forgotten2001"])
        page.go_back()
        page.get_by_role("link", name="Errors").click()
        expect(page.get_by_role("cell", name="script%3Ealert(1)")).to_be_visible()
        page.go_back()
        page.get_by_role("row", name="Linked In a sitemap Not fetched").get_by_role("link").click()
        expect(page.locator("#total")).to_have_text("1 URL")
        expect(page.get_by_role("gridcell", name="/never", exact=True)).to_be_visible()
        page.go_back()
        page.get_by_role("button", name="Crawl them").click()
        expect(
            page.get_by_role("row", name="Not linked Not in a sitemap Fetched by Google 1")
        ).to_be_visible()
