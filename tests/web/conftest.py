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
