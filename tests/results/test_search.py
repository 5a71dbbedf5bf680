import pytest

from superspider.results.query.selection import Selection
from tests.serving import page

PAGES = {
    "/caf%C3%A9": page(title="Plain"),
    "/title": page(title="ÜBER  uns, 50% off"),
    "/description": page(title="Plain", head='<meta name=description content="Große Auswahl">'),
    "/h1": page(title="Plain", body="<h1>a_b Heading</h1>"),
}


@pytest.fixture(scope="module")
def crawled(serve_module, module_crawler):
    return module_crawler.crawl(serve_module({"/": page(*PAGES), **PAGES}))


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("CAFÉ", ["/caf%C3%A9"]),
        ("über\tUNS", ["/title"]),
        ("0% o", ["/title"]),
        ("große aus", ["/description"]),
        ("A_B head", ["/h1"]),
        ("p_ain", []),
        ("p%n", []),
    ],
)
def test_a_search_ignores_case_and_has_no_wildcards(crawled, words, found):
    with crawled.open() as crawl:
        rows = crawl.table(Selection(search=words)).rows()
        assert [row["address"].removeprefix(crawled.origin) for row in rows] == found
