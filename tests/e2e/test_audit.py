"""Tuning the audit, the user's own columns, and every way to export."""

import json
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook

from superspider.results.query.catalogue import REPORTS
from superspider.results.query.tabs import views_of
from superspider.rules.registry import TABS
from tests.files import pdf, png
from tests.serving import Reply, page, redirect

VERSIONS = "".join(
    f"<link rel=alternate hreflang={code} href={{origin}}{path}>"
    for code, path in {"en": "/shop/a", "de": "/shop/b", "fr": "/hidden"}.items()
)
ROUTES = {
    "/": page("/shop/a", "/shop/b", "/hidden", "/copy", "/old", "/gone", "/menu.pdf", title=None),
    "/shop/a": page(title=None, head=VERSIONS, body="<b class=p>1</b><b class=p>2</b> SKU-7"),
    "/shop/b": page(title="=SUM(1)\x1b[2J", head=VERSIONS, body="<img src=/a.png alt=Pot>"),
    "/hidden": page(head="<meta name=robots content=noindex>", body="<img src=/a.png>"),
    "/copy": page(head="<link rel=canonical href=/>"),
    "/old": redirect("/"),
    "/a.png": Reply(png(30, 20), type="image/png"),
    "/menu.pdf": Reply(pdf("Our menu"), type="application/pdf"),
}
SETTINGS = {
    "segments": [{"name": "Shop", "pattern": "/shop/"}],
    "custom_extractors": [
        {"name": "prices", "expression": "b.p"},
        {"name": "source", "kind": "xpath", "expression": "//img/@src"},
        {"name": "sku", "kind": "regex", "expression": r"SKU-(\d+)"},
    ],
    "custom_searches": [{"name": "bold", "pattern": "<b "}],
}


@pytest.fixture(scope="module")
def site(serve_module):
    return serve_module(ROUTES)


@pytest.fixture(scope="module")
def result(site, module_crawler):
    (settings := module_crawler.home / "settings.json").write_text(json.dumps(SETTINGS))
    return module_crawler.crawl(site, "--all", "--config", settings)


@pytest.fixture
def again(result, crawler):
    def run(command, *words):
        folder = crawler.new_folder()
        stored = ("--load-crawl", result.folder, "--output", folder)
        return crawler.run(command, *stored, *words, folder=folder, origin=result.origin)

    return run


def test_the_users_own_columns(result):
    row = result["/shop/a"]
    assert [row[key] for key in ("segments", "prices", "sku", "bold")] == [
        ["Shop"],
        ["1", "2"],
        ["7"],
        2,
    ]
    assert (result["/shop/b"]["source"], result["/"]["segments"]) == (["/a.png"], [])


def test_files_tell_about_themselves(result):
    assert (result["/a.png"]["image_width"], result["/menu.pdf"]["pdf_title"]) == (30, "Our menu")


def test_audit_takes_new_choices_and_makes_no_request(site, result, again):
    before = len(site.seen)
    choices = ("--mute", "title_missing /shop/ Set by the till", "--severity", "h1_missing=info")
    judged = again("audit", *choices, "--title-min-chars", 2, "--disable", "canonical_missing")
    assert len(site.seen) == before
    assert "title_missing" in result["/shop/a"]["issues"]
    assert ["title_missing" in judged[path]["issues"] for path in ("/", "/shop/a")] == [True, False]
    assert [row["reason"] for row in judged.report("muted_findings")] == ["Set by the till"]
    severities = {row["code"]: row["severity"] for row in judged.report("issues_all")}
    assert severities["h1_missing"] == "info"
    assert severities.keys().isdisjoint({"title_too_short", "canonical_missing"})
    assert judged.outcome("/", "canonical_missing") == "not_measured"
    assert result.outcome("/shop/a", "title_missing") == "failed"


def test_generated_sitemaps_hold_indexable_urls_only(result):
    def found(name, path, attribute=None):
        elements = ElementTree.parse(result.folder / name).iterfind(path)
        return {e.get(attribute, e.text).removeprefix(result.origin) for e in elements}

    assert found("sitemap.xml", "*/{*}loc") - {"/menu.pdf"} == {"/", "/shop/a", "/shop/b"}
    assert found("sitemap_images.xml", ".//{*}loc") == {"/shop/b", "/a.png"}
    assert found("sitemap_hreflang.xml", "*/{*}link", "href") == {"/shop/a", "/shop/b"}


def test_a_filter_and_a_custom_summary(again):
    tabs = ("--export-tabs", "Page Titles:Missing,internal:pdf")
    done = again("export", *tabs, "--export-custom-summary", "title,sku", "--format", "json")
    assert [r["address"] for r in done.report("internal_pdf")] == [f"{done.origin}/menu.pdf"]
    assert [r["detail"] for r in done.report("page_titles_missing")] == ["The title is absent."] * 2
    assert list(done.report("custom_summary")[0]) == ["address", "title", "sku"]


def test_one_workbook_holds_every_report(again):
    book = load_workbook(again("export", "--save-all-reports", "--xlsx").folder / "audit.xlsx")
    assert len(book.sheetnames) == len(REPORTS)
    cells = [cell for row in book["urls"] for cell in row if str(cell.value).startswith("=SUM")]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=SUM(1) [2J", "s")]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (("--save-report", "redirect_chain"), "redirect_chains"),
        (("--export-tabs", "page_title:missing"), "page_titles"),
        (("--export-tabs", "h1:mising"), "missing"),
        (("--export-custom-summary", "word_cont"), "word_count"),
        (("--disable", "title_mising"), "title_missing"),
        (("--custom-extractors", '[{"name": "a", "expression": "p["}]'), "not valid CSS"),
        (("--custom-extractors", '[{"name": "title", "expression": "p"}]'), "another name"),
        (("--word-list", "absent.txt"), "absent.txt"),
    ],
)
def test_a_wrong_name_is_refused_before_the_crawl(serve, crawler, words, advice):
    done = crawler.crawl(server := serve(ROUTES), *words)
    assert (done.code, server.seen, done.folder.exists()) == (2, [], False)
    assert advice in done.err


def test_the_demo_shows_every_tab_that_needs_no_browser_key_or_log(crawler):
    done = crawler.run("demo", "--output", folder := crawler.new_folder(), folder=folder)
    with done.open() as crawl:
        shown = {finding["tab"] for finding in crawl.findings()}
        for tab in TABS.values():
            rows = {f: list(crawl.tab(tab.id, f)) for f in views_of(tab, crawl.config)}
            assert all(len(found) <= len(rows["all"]) for found in rows.values())
    assert set(TABS) - shown == {"accessibility", "pagespeed", "search_console", "logs"}
    assert "page_titles" in crawler.run("tabs").out
