"""The rules that compare URLs, on one real crawl."""

from collections import Counter

import pytest

from superspider.rules.registry import RULES, UNITS
from tests.serving import Reply, in_turn, page, redirect, text

pytestmark = pytest.mark.in_process

ESSAY = "<p>" + " ".join(f"word{number}" for number in range(60))
AWAY = "http://127.0.0.2:9/away"


def names(target, body=ESSAY, head=""):
    return page(head=f"<link rel=canonical href='{target}'>{head}", body=body, title=target)


def same(name, head=""):
    return page(
        title=name, head=f"<meta name=description content='{name}'>{head}", body=f"<h1>{name}</h1>"
    )


def versions(**paths):
    return "".join(
        f"<link rel=alternate hreflang={c.replace('_', '-')} href={p}>" for c, p in paths.items()
    )


LINKED = {
    "/essay": names("/essay"),
    "/twin-1": same("Straße"),
    "/twin-2": same("STRASSE"),
    "/alone": same("Alone"),
    "/alone-hidden": same("Alone", "<meta name=robots content=noindex>"),
    "/blog": same("Blog"),
    "/blog/page/2/": same("Blog"),
    "/blog?page=3": same("Blog"),
    "/first": same("Saga", "<link rel=next href=/second>"),
    "/second": same("Saga", "<link rel=prev href=/first>"),
    "/us": same("Hello", versions(en_US="/us", en_GB="/gb")),
    "/gb": same("Hello", versions(en_US="/us", en_GB="/gb")),
    "/en": same("Untranslated", versions(en="/en", de="/de")),
    "/de": same("Untranslated", versions(en="/en", de="/de")),
    "/blank": Reply(" \n"),
    "/nothing": Reply(status=204, type=None),
    "/flaky": in_turn(Reply(status=502), page(title="Flaky")),
    "/private/page": page(),
    "/assets": page(
        title="Assets", body="<script src=/private/a.js></script><img src=/old.png><img src=/a.png>"
    ),
    "/one": redirect("/essay"),
    "/two": redirect("/one"),
    "/Essay/": redirect("/essay"),
    "/ping": redirect("/pong"),
    "/to-gone": redirect("/gone"),
    "/to-hidden": redirect("/alone-hidden"),
    "/to-away": redirect(AWAY),
    "/long/0": redirect("/long/1"),
    **{f"/home-{number}": redirect("/") for number in range(10)},
    "/copy": names("/essay", ESSAY + " and more"),
    "/unlike": names("/essay", "<p>Something else entirely"),
    "/c-gone": names("/gone"),
    "/c-moved": names("/one"),
    "/c-hidden": names("/alone-hidden"),
    "/c-private": names("/private/page"),
    "/c-copy": names("/copy"),
    "/c-a": names("/c-b"),
    "/c-b": names("/c-a"),
    "/c-back": names("/back"),
    "/c-home": names("/"),
    "/c-away": names(AWAY),
    "/c-unlinked": names("/unlinked"),
}
ROUTES = {
    **LINKED,
    "/": page(*LINKED, title="Home page"),
    "/robots.txt": text("User-agent: *\nDisallow: /private"),
    "/old.png": redirect("/a.png"),
    "/a.png": Reply("png", type="image/png"),
    "/pong": redirect("/ping"),
    "/back": redirect("/c-back"),
    "/unlinked": names("/unlinked"),
    **{f"/long/{number}": redirect(f"/long/{number + 1}") for number in range(1, 15)},
}
_DUPLICATES = {
    "failed": "/twin-1 /twin-2 /en /de",
    "passed": "/alone /blog /blog/page/2/ /blog?page=3 /first /second /us /gb",
    "not_applicable": "/alone-hidden /private/page",
}
CASES = {
    "title_duplicate": _DUPLICATES,
    "meta_description_duplicate": _DUPLICATES,
    "h1_duplicate": _DUPLICATES,
    "internal_intermittent_failure": {"failed": "/flaky", "passed": "/essay"},
    "internal_empty_response": {"failed": "/blank /nothing", "passed": "/essay /one /a.png"},
    "internal_blocked_by_robots": {"failed": "/private/page", "passed": "/essay /private/a.js"},
    "internal_resource_blocked": {"failed": "/private/a.js", "passed": "/a.png /private/page"},
    "redirect_chain": {"failed": "/two /long/0", "passed": "/one /ping", "not_measured": "/to-away"},
    "redirect_chain_too_long": {"failed": "/long/0", "passed": "/two", "not_measured": "/long/5"},
    "redirect_loop": {"failed": "/ping /pong", "passed": "/two"},
    "redirect_to_error": {"failed": "/to-gone", "passed": "/two /ping", "not_measured": "/to-away"},
    "redirect_to_non_indexable": {"failed": "/to-hidden", "passed": "/two /to-gone /ping", "not_measured": "/to-away"},
    "mass_redirect_to_home": {"failed": "/home-0 /home-9", "passed": "/one"},
    "redirect_only_normalises_url": {"failed": "/Essay/", "passed": "/one"},
    "resource_redirected": {"failed": "/old.png", "passed": "/one /a.png"},
    "canonical_target_broken": {"failed": "/c-gone", "passed": "/copy /essay", "not_measured": "/c-away /c-private"},
    "canonical_target_redirects": {"failed": "/c-moved", "passed": "/copy", "not_measured": "/c-away"},
    "canonical_target_noindex": {"failed": "/c-hidden", "passed": "/copy", "not_measured": "/c-away"},
    "canonical_target_blocked": {"failed": "/c-private", "passed": "/copy", "not_measured": "/c-away"},
    "canonical_chain": {"failed": "/c-copy", "passed": "/copy /c-a", "not_measured": "/c-away"},
    "canonical_loop": {"failed": "/c-a /c-b /c-back", "passed": "/c-copy /essay", "not_measured": "/c-away"},
    "canonical_to_home_page": {"failed": "/c-home", "passed": "/unlike"},
    "canonical_target_dissimilar": {"failed": "/unlike", "passed": "/copy", "not_measured": "/c-away"},
    "canonical_target_unlinked": {"failed": "/unlinked", "passed": "/essay /"},
}  # fmt: skip


@pytest.fixture(scope="module")
def limited(serve_module, module_crawler):
    return module_crawler.crawl(serve_module(ROUTES), "--no-external")


@pytest.fixture(scope="module")
def complete(serve_module, module_crawler):
    return module_crawler.crawl(serve_module(ROUTES), "--no-external", "--max-redirects", 20)


@pytest.mark.parametrize("code", CASES)
def test_outcomes(code, limited, complete):
    result = complete if getattr(RULES[code], "needs_whole_site", False) else limited
    expected = {path: outcome for outcome, paths in CASES[code].items() for path in paths.split()}
    assert {path: result.outcome(path, code) for path in expected} == expected


def test_an_absent_link_is_not_claimed_after_a_limit(crawler, serve):
    limited = crawler.crawl(
        serve(ROUTES), "--no-external", "--max-query-params", 0, "--max-depth", 2
    )
    assert limited.outcome("/unlinked", "canonical_target_unlinked") == "not_measured"
    assert "rules not run: the crawl hit a limit" in limited.out


def test_coverage_counts_every_url_once_for_every_rule(limited):
    with limited.open() as crawl:
        outcomes = [crawl.outcomes(row["address"]) for row in limited.rows.values()]
    coverage = {row.pop("code"): row for row in limited.report("coverage")}
    assert list(coverage) == list(RULES)
    for code, row in coverage.items():
        assert row.pop("reason") or not row["not_measured"]
        if RULES[code].scope in UNITS:
            continue
        assert +Counter(row) == Counter(outcome[code] for outcome in outcomes)
        assert not row["error"]


def test_a_finding_carries_its_evidence(limited):
    findings = {(row["code"], row["address"]): row for row in limited.report("issues_all")}
    row = findings["title_duplicate", f"{limited.origin}/twin-1"]
    assert row["detail"] == f"2 pages have the title “Straße”, among them {limited.origin}/twin-2"
    assert (row["severity"], row["tab"], row["filter"]) == ("warning", "page_titles", "duplicate")
    assert "the canonical target was not fetched" in " ".join(limited["/c-away"]["not_measured"])
