"""An assertion on what was not measured neither holds nor fails."""

import json

import pytest

from tests.serving import page

pytestmark = pytest.mark.in_process
HOLDS = {"name": "titled", "column": "title", "matches": "Home"}


def outcome(crawler, server, assertion, *words):
    assertions = json.dumps([HOLDS, {"name": "own", **assertion}])
    result = crawler.crawl(server, "--custom-assertions", assertions, *words)
    return result.outcome("/", "custom_assertion_failed")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("lab_lcp_ms", "not_measured"),
        ("psi_lcp_ms", "not_measured"),
        ("word_count", "failed"),
        ("crawl_depth", "failed"),
        ("redirect_hops", "passed"),  # It does not apply to a page.
    ],
)
def test_by_column(serve, crawler, column, expected):
    server = serve({"/": page(title="Home")})
    assert outcome(crawler, server, {"column": column, "min": 5000}) == expected


@pytest.mark.parametrize(("least", "expected"), [(7, "passed"), (8, "failed")])
def test_outside_data_is_there_in_time(serve, crawler, least, expected):
    server = serve({"/": page(title="Home")})
    export = crawler.home / "Pages.csv"
    export.write_text(f"Top pages,Clicks,Impressions,CTR,Position\n{server.origin}/,7,70,10%,3\n")
    assertion = {"column": "gsc_clicks", "min": least}
    assert outcome(crawler, server, assertion, "--search-console-file", export) == expected
