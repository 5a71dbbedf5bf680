import pytest

from tests.serving import page


@pytest.mark.in_process
def test_a_title_that_is_too_long_and_too_wide_counts_once(crawler, serve):
    def opportunities(*words):
        with crawler.crawl(serve({"/": page(title="W" * 70)}), *words).open() as crawl:
            summary = crawl.summary()
        return summary.totals["opportunity"], {row["code"] for row in summary.findings}

    total, codes = opportunities()
    assert {"title_too_long", "title_too_wide"} <= codes
    assert opportunities("--disable", "title_too_wide")[0] == total
    assert opportunities("--disable", "title_too_wide,title_too_long")[0] == total - 1
