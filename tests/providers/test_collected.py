"""One crawl with every provider, through the real clients."""

import sys
import zipfile

import pytest

import superspider
from superspider.workflows.export import export
from tests.providers.fakes import KEYS, Services, error
from tests.providers.site import CASES

VALIDATOR = f"""#!{sys.executable}
import json, sys
errors = [{{"severity": "ERROR", "line": 1, "message": "Bad tag"}}] * ("bad" in sys.stdin.read())
print(json.dumps({{"-": {{"errors": errors}}}}))
"""


@pytest.fixture(scope="module")
def site(module_crawler, server):
    (validator := module_crawler.home / "validator").write_text(VALIDATOR)
    validator.chmod(0o755)
    with Services(server.origin) as services:
        services.fault = lambda _, request, key: (
            "/unsure" in str(request.get("url")) and error(400, f"Bad request from {key}")
        )
        yield module_crawler.crawl(
            server,
            *("--page-speed", KEYS["PAGESPEED_API_KEY"], "--search-console", server.origin),
            *("--inspect-urls", 50, "--ga4", "properties/123", "--jev", "--embeddings", "openai"),
            *("--llm", "openai", "--llm-prompt", "Is it tea?", "--amp-validator", validator),
            *("--all", "--store-html"),
            env=services.environment,
        )


@pytest.mark.parametrize("code", CASES)
def test_a_rule_fires_on_its_urls_and_no_others(site, code):
    assert {path for path, row in site.rows.items() if code in row["issues"]} == set(
        CASES[code].split()
    )
    assert site.outcome("/amp-ok" if code.startswith("amp") else "/good", code) == "passed"


def test_pagespeed_under_the_old_and_the_new_ids(site):
    keys = "psi_performance psi_seo psi_lcp_ms psi_cls psi_dom_size field_cls field_scope".split()
    assert [site["/slow"][key] for key in keys] == [57, None, 1234, 0.012, 321, 0.05, "page"]
    assert [site["/dull"][key] for key in keys] == [57, None, 1234, 0.012, 321, 0.05, "origin"]
    savings = {row["audit"]: row["saves_ms"] for row in site.report("pagespeed_opportunities")}
    assert savings == {
        "render-blocking-insight": 450,
        "render-blocking-resources": 300,
        "brand-new": None,
    }
    assert {"pagespeed_other", "pagespeed_render_blocking_resources"} <= set(
        site["/dull"]["issues"]
    )
    assert site.outcome("/dull", "pagespeed_render_blocking_insight") == "not_applicable"
    assert site.outcome("/dull", "core_web_vitals_need_work") == "not_measured"


def test_traffic_is_paged_joined_and_finds_orphans(site):
    keys = "gsc_clicks gsc_impressions gsc_ctr gsc_position ga_sessions ga_bounce_rate ga_landings"
    # The row of /good#part adds its clicks. Its impressions are the page's own, seen again.
    assert [site["/good"][key] for key in keys.split()] == [100, 600, 0.1667, 2, 100, 0.3, 100]
    assert (site["/quiet"]["gsc_state"], site["/quiet"]["gsc_clicks"]) == ("collected", None)
    assert (site["/orphan"]["status_code"], site["/orphan"]["inlinks"]) == (200, 0)
    assert site["/orphan"]["psi_state"] == "collected"


def test_jev_raises_retracts_or_changes_nothing(site, plain):
    def content(crawl, path):
        return {"soft_404", "low_word_count", "no_main_content"} & set(crawl[path]["issues"])

    both = {"soft_404", "low_word_count"}
    assert (content(plain, "/sorry"), content(site, "/sorry")) == (set(), {"soft_404"})
    assert (content(plain, "/about-404"), content(site, "/about-404")) == (both, set())
    assert content(site, "/unsure") == both
    assert content(site, "/menu") == {"no_main_content"}
    assert site["/unsure"]["jev_undecided"] == [
        "soft_404",
        "unsatisfying",
        "search_intent",
        "page_kind",
    ]
    keys = ("jev_soft_404", "search_intent", "jev_model")
    assert [site["/unsure"][key] for key in keys] == [0.5, None, "jev-1.7.0"]
    assert site["/good"]["search_intent"] == "informational"
    details = [f["detail"] for f in site.report("issues_all") if f["address"].endswith("/sorry")]
    assert "Inferred: Jev puts the chance at 97%." in details


def test_a_crawl_without_the_providers_resolves_none_of_their_findings(site, plain):
    with superspider.compare_crawls(site.folder, plain.folder) as comparison:
        codes = {
            row["code"] for kind in ("resolved", "introduced") for row in comparison.rows(kind)
        }
    assert not codes & {
        *CASES,
        "internal_client_error",
        "soft_404",
        "no_main_content",
        "low_word_count",
    }


def test_model_columns_and_suggested_links(site):
    slow = site["/slow"]
    assert (slow["ai_intent"], slow["ai_answer"]) == ("informational", "=Yes, said [key]")
    assert slow["ai_alt_texts"] == [f"{site.origin}/kettle.png: A kettle"]
    suggested = {(row["source"], row["target"]) for row in site.report("link_suggestions")}
    assert len(suggested) > 10
    assert not [
        pair for pair in suggested if pair[1] == site["/"]["address"] and "amp" not in pair[0]
    ]


def test_every_url_has_a_state(site, plain):
    states = {path: site[path]["psi_state"] for path in ("/", "/unsure", "/kettle.png")}
    assert list(states.values()) == ["collected", "failed", "not_applicable"]
    assert site["/unsure"]["psi_error"] == "it answered 400: Bad request from [key]"
    assert {row[key] for row in plain.rows.values() for key in row if key.endswith("_state")} == {
        "off"
    }


def test_an_audit_calls_nothing_and_changes_nothing(site, crawler):
    folder = crawler.new_folder()
    again = crawler.run("audit", "--load-crawl", site.folder, "--output", folder, folder=folder)
    assert [again.report(n) == site.report(n) for n in ("urls", "issues_all", "coverage")] == [
        True
    ] * 3


def test_no_file_and_no_message_holds_a_key(site, crawler):
    crawler.run("export", "--load-crawl", site.folder, "--xlsx", "--save-all-reports")
    contents = [(site.out + site.err).encode()]
    for path in site.folder.iterdir():
        contents.append(path.read_bytes())
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                contents += map(book.read, book.namelist())
    assert len(contents) > 150
    assert all(key.startswith("planted") for key in KEYS.values())
    assert not [content for content in contents if b"planted" in content]


def test_clicks_raise_a_pages_importance(site, plain):
    def importance(crawl):
        export(crawl.folder, {"save_report": ["plan_json"]})
        items = crawl.report("plan")["items"]
        return next(i["factors"]["importance"] for i in items if i["urls"][0].endswith(".png"))

    assert importance(site) > importance(plain)
