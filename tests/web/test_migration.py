"""The Migration page and the upload of maps, in Chromium."""

from playwright.sync_api import expect

from tests.web.looking import assert_sound
from tests.web.serving import dashboard
from tests.workflows.test_migration import post, redirects, site


def test_verdicts_a_map_and_a_draft(crawler, serve, browser):
    server = serve(site("old"))
    crawler.run(server.origin)
    server.routes = site("new", alder=post("alder", title="<b>Alder</b>")) | redirects()
    del server.routes["/old/fir"]
    crawler.run(server.origin, "--baseline", "last")
    upload = {"name": "map.csv", "mimeType": "text/csv"}
    with dashboard(crawler) as board, browser.new_context() as context:
        page = context.new_page()
        page.goto(board.address)
        page.get_by_role("link", name="Migration").click()
        expect(page.get_by_text("9 of 11 indexable pages")).to_be_visible()
        expect(page.locator("tbody tr", has_text="/old/alder")).to_contain_text("“<b>Alder</b>”")
        assert_sound(page)
        page.get_by_role("link", name="Lost").click()
        expect(page.locator("tbody tr")).to_contain_text(["Inferred from its text"])

        page.get_by_role("button", name="Pair by a map").click()
        page.set_input_files("dialog input", {**upload, "buffer": b"/old/*,/new/$2"})
        page.get_by_role("button", name="Use this map").click()
        expect(page.locator("dialog")).to_contain_text("the pattern on line 1 cannot be understood")
        page.set_input_files("dialog input", {**upload, "buffer": b"/old/*,/new/$1"})
        page.get_by_role("button", name="Use this map").click()
        expect(page.locator("tbody tr")).to_contain_text(["By the map"])
        with page.expect_download() as draft:
            page.get_by_role("button", name="Draft a redirect map").click()
        assert f"/old/fir,{server.origin}/new/fir,100" in draft.value.path().read_text("utf-8")

        page.goto(f"{board.origin}/new")
        page.get_by_role("radio", name="Redirect map").check()
        rows = f"{server.origin}/old/fir,{server.origin}/new/fir".encode()
        page.get_by_label("Or a file").set_input_files({**upload, "buffer": rows})
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("/old/fir returns 404").first).to_be_visible(timeout=30_000)
