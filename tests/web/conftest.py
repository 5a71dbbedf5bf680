import re

import pytest

from tests.web.serving import SEGMENTS, SITE, dashboard


@pytest.fixture(scope="module")
def board(module_crawler, serve_module):
    """A dashboard with one finished crawl, at `board.crawl`, of the site at `board.site`."""
    server = serve_module(SITE)
    options = ("--store-html", "--segments", SEGMENTS, "--format", "json", "--save-report", "audit_html")  # fmt: skip
    assert module_crawler.run(server.origin, "--project-name", "<i>Teas", *options).code == 0
    with dashboard(module_crawler) as running:
        running.crawl, running.site = running.newest, server.origin
        [running.folder] = module_crawler.home.glob("reports/*/*")
        yield running


@pytest.fixture
def page(browser):
    """Any console error, script error, alert or request to another host fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.faults = faults
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        is_near = re.compile(r"file:|(blob:)?http://127\.0\.0\.1:").match
        # The browser can reach no other host, so such a request fails.
        page.on("requestfailed", lambda request: is_near(request.url) or faults.append(request.url))
        yield page
    assert not faults
