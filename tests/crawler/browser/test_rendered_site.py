"""One crawl in real Chromium, with every module that uses it."""

import pytest

from tests.crawler.browser.site import FAILING, ROUTES


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module(ROUTES)


@pytest.fixture(scope="module")
def site(module_crawler, server):
    modules = ("--render", "--render-mobile", "--accessibility", "--carbon", "--store-html")
    return module_crawler.crawl(server, "--no-external", *modules)


@pytest.mark.parametrize("code", FAILING)
def test_a_rule_fires_on_its_pages_and_no_others(site, code):
    failing = {path for path, row in site.rows.items() if code in row["issues"]}
    assert failing == set(FAILING[code].split())
    assert site.outcome("/plain", code) == "passed"


def test_a_single_page_app_is_judged_and_crawled_as_rendered(site):
    app = site["/app"]
    assert (app["title"], app["rendered_h1"], app["raw_title"]) == ("The app", "Käse", None)
    assert app["raw_word_count"] == 0 < 250 <= app["rendered_word_count"] == app["word_count"]
    assert (site["/deep"]["crawl_depth"], site["/deep"]["inlinks"]) == (2, 1)
    assert not {"title_missing", "h1_missing"} & set(app["issues"])


def test_what_a_script_mends_is_a_javascript_finding_and_no_other(site):
    mended = site["/mended"]
    assert mended["indexability"] == "indexable"
    assert [code for code in mended["issues"] if code.startswith(("h1_", "canonical", "thin"))] == [
        "h1_only_after_render",
        "canonical_changed_by_javascript",
    ]
    assert site.outcome("/mended", "low_word_count") == "passed"


def test_a_script_redirect_keeps_its_status_and_is_followed(site):
    leaves = site["/leaves"]
    assert (leaves["status_code"], leaves["redirect_type"]) == (200, "javascript")
    assert leaves["final_url"] == site["/landing"]["address"]
    assert leaves["indexability_reason"] == "redirect"


def test_noindex_stands_from_either_side(site):
    assert site["/unblocked"]["indexability_reason"] == "noindex"
    assert site["/blocked"]["indexability_reason"] == "noindex"


def test_the_browser_is_given_the_page_and_asks_for_a_file_once(site, server):
    # Once plainly and once as a phone; a file also as a URL of the crawl.
    assert (server.requested["/plain"], server.requested["/app.js"]) == (2, 3)
    assert server.requested["/private/a.js"] == 0


def test_console_and_requests_are_kept(site):
    noisy = site["/noisy"]
    assert [noisy[f"console_{level}s"] for level in ("error", "warning", "info")] == [1, 1, 1]
    assert "ReferenceError: missing is not defined" in [
        row["message"] for row in site.report("console_messages")
    ]
    requests = {
        row["resource"].removeprefix(site.origin): (row["type"], row["status_code"])
        for row in site.report("render_requests")
        if row["address"].endswith(("/needs", "/app"))
    }
    assert requests == {
        "/app.js": ("script", 200),
        "/data": ("xhr", 200),
        "/gone.js": ("script", 404),
        "/private/a.js": ("script", None),
    }


def test_the_policy_is_enforced_and_judged(site):
    assert site["/policed"]["title"] == "A page"
    assert site["/policed"]["csp_weaknesses"] == ["plug-ins are not restricted"]


def test_carbon_weighs_what_was_loaded(site):
    pictures = site["/pictures"]
    files = sum(len(ROUTES[path].body) for path in ("/big.png", "/paper.png"))
    assert pictures["page_weight_bytes"] == pictures["transfer_bytes"] + files


def test_vitals(site):
    plain, shifts = site["/plain"], site["/shifts"]
    assert plain["lab_cls"] == 0 < shifts["lab_cls"]
    assert plain["lab_lcp_ms"] >= plain["lab_fcp_ms"] >= plain["lab_ttfb_ms"] >= 0
    assert plain["lab_inp_ms"] is not None
    assert plain["response_ms"] < 500 <= plain["render_ms"]


def test_axe_names_itself_the_element_and_the_criterion(site):
    found = {
        (row["rule"], row["impact"], row["wcag"], row["selector"])
        for row in site.report("accessibility")
        if row["address"].endswith("/unusable")
    }
    assert ("image-alt", "critical", "1.1.1", "img") in found
    assert ("color-contrast", "serious", "1.4.3", "body > p") in found
    assert site["/policed"]["accessibility_engine"].startswith("axe-core 4.")
    assert site.outcome("/unusable", "accessibility_color_contrast") == "failed"
    assert site.outcome("/plain", "accessibility_color_contrast") == "passed"


def test_an_audit_of_the_stored_crawl_equals_the_live_one(site, crawler):
    folder = crawler.new_folder()
    again = crawler.run("audit", "--load-crawl", site.folder, "--output", folder, folder=folder)
    assert again.report("issues_all") == site.report("issues_all")
    assert again.report("coverage") == site.report("coverage")
