"""Every rule that looks past one response, on real crawls of made-up sites."""

from functools import cache

import pytest

import superspider
from tests.many_hosts import absolute, crawl_web
from tests.rules.sites import SITES

OUTCOMES = ("failed", "passed", "not_measured")


@pytest.fixture(scope="module")
def crawled(module_crawler):
    @cache
    def crawl(name):
        site = SITES[name]
        return crawl_web(module_crawler, site.routes, *site.words, **site.options)

    return crawl


@pytest.fixture(scope="module")
def outcomes(crawled):
    @cache
    def of(name, path):
        with crawled(name).open() as crawl:
            return crawl.outcomes(absolute(path))

    return of


@pytest.mark.parametrize(("name", "code"), [(n, c) for n, s in SITES.items() for c in s.cases])
def test_outcomes(outcomes, name, code):
    cases = zip(OUTCOMES, SITES[name].cases[code], strict=False)
    expected = {path: outcome for outcome, paths in cases for path in paths.split()}
    assert {path: outcomes(name, path)[code] for path in expected} == expected


@pytest.mark.parametrize("name", SITES)
def test_no_rule_fails_to_run(crawled, name):
    result = crawled(name)
    assert "the rule failed" not in result.out
    assert [row for row in result.report("coverage") if row["error"]] == []


@pytest.mark.parametrize("name", SITES)
def test_an_audit_of_the_stored_crawl_equals_the_live_one(crawled, name, crawler):
    live, folder = crawled(name), crawler.new_folder()
    crawler.run("audit", "--load-crawl", live.folder, "--output", folder)
    reports = {path.name: path.read_text(encoding="utf-8") for path in live.folder.glob("*.json")}
    assert len(reports) > 67
    again = {name: (folder / name).read_text(encoding="utf-8") for name in reports}
    # The plan's commands name the crawl's folder.
    again["plan.json"] = again["plan.json"].replace(str(folder), str(live.folder))
    assert [name for name in reports if again[name] != reports[name]] == []


def test_a_faultless_site_raises_no_error_and_no_warning(crawled):
    findings = crawled("faultless").report("issues_all")
    assert findings
    assert [f["code"] for f in findings if f["severity"] in ("error", "warning")] == []


@pytest.mark.parametrize("name", SITES)
def test_fewer_urls_resolve_nothing_and_more_introduce_nothing(crawled, name, module_crawler):
    site, whole = SITES[name], crawled(name)
    half = max(len(whole.fetched) // 2, 1)
    smaller = crawl_web(
        module_crawler, site.routes, *site.words, "--max-urls", half, reports=False, **site.options
    )
    with superspider.compare_crawls(whole.folder, smaller.folder) as comparison:
        assert list(comparison.rows("resolved")) == []
    with superspider.compare_crawls(smaller.folder, whole.folder) as comparison:
        assert comparison.counts["urls_added"] == comparison.counts["urls_gone"] == 0
        assert list(comparison.rows("introduced")) == []
