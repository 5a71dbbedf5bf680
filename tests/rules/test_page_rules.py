import pytest

from superspider.audit.page_runner import PageRunner
from superspider.config.model import Config
from superspider.extract.response import extract
from superspider.facts.crawl import Cut, RobotsAccess, Url
from superspider.rules.registry import RULES, Outcome, PageRule
from tests.reading import ADDRESS, job
from tests.rules.test_site_rules import CASES as CRAWLED_CASES


def judge(code, fetched, **settings):
    facts = extract(fetched).facts
    facts.add(Url(fetched.address, True), fetched.response, RobotsAccess(True, None, None))
    judgement = PageRunner(Config(**settings)).judge(facts)
    assert not judgement.errors
    if excuse := judgement.profile.excuse(RULES[code]):
        return excuse[0]
    for hit in judgement.hits.get(code, ()):
        assert RULES[code].says.format_map(hit)
    return Outcome.FAILED if code in judgement.hits else Outcome.PASSED


def title(text, rest=""):
    return job(f"<TITLE>\n  {text}\n</title>{rest}")


def description(text, rest=""):
    return job(f"<meta content=' {text} ' name=Description>{rest}")


def canonical(*hrefs, rest="", **options):
    return job("".join(f"<link href='{href}' rel=canonical>" for href in hrefs) + rest, **options)


def moved(status, location="/new"):
    return job("", status, headers=[("Location", location)] if location else [])


CHALLENGE = job("<title>Just a moment...</title>", 403)
HEADER = [("Link", "</a>; rel=canonical")]
# For each rule: a response on which it fires, and one that it passes.
CASES = {
    "internal_client_error": (job("", 410), CHALLENGE),
    "internal_server_error": (job("", 502), job("", 404)),
    "internal_no_response": (job("", None), job("", 500)),
    "internal_rate_limited": (job("", 429), job("", 403)),
    "internal_bot_challenge": (CHALLENGE, job("<title>Forbidden</title>", 403)),
    "internal_permanent_redirect": (moved(308), moved(307)),
    "internal_temporary_redirect": (moved(303), moved(301)),
    "redirect_location_invalid": (moved(302, "http://["), moved(302)),
    "meta_refresh_redirect": (job("<meta http-equiv=REFRESH content='2;/a'>"), job("<meta http-equiv=refresh content=60>")),
    "header_refresh_redirect": (job("x", headers=[("Refresh", "0; url=/a")]), job("x", headers=[("Refresh", "5")])),
    "title_missing": (job("<svg><title>Icon</title></svg>"), title("x")),
    "title_multiple": (title("a", "<title>b</title>"), title("a", "<svg><title>b</title></svg>")),
    "title_outside_head": (job("<head><img><title>a</title></head>"), title("a")),
    "title_too_long": (title("x" * 61), title("x" * 59 + "&amp;")),
    "title_too_short": (title("x" * 29), title("茶" * 15)),
    "title_too_wide": (title("W" * 30), title("i" * 70)),
    "title_too_narrow": (title("i" * 35), title("W" * 11)),
    "title_same_as_h1": (title("Green tea", "<h1>green<br>TEA"), title("Green tea", "<h1>Tea")),
    "title_placeholder": (title("Shop | {{ name }}"), title("Home brewing")),
    "title_repeats_word": (title("Boots, boots, BOOTS"), title("Tea, tea, tea, boots, boots")),
    "meta_description_missing": (description(""), description("x")),
    "meta_description_multiple": (description("a", "<meta name=description>"), description("a", "<meta property=og:description>")),
    "meta_description_outside_head": (job("text<meta name=description content=a>"), description("a")),
    "meta_description_too_long": (description("x" * 156), description("x" * 155)),
    "meta_description_too_short": (description("x" * 69), description("x" * 70)),
    "meta_description_too_wide": (description("W" * 80), description("i" * 200)),
    "meta_description_too_narrow": (description("i" * 100), description("W" * 40)),
    "meta_description_same_as_title": (description("a", "<title>A</title>"), description("a", "<title>b</title>")),
    "meta_description_placeholder": (description("undefined"), description("Undefined behaviour")),
    "h1_missing": (job("<h2>a"), job("<h1></h1>")),
    "h1_empty": (job("<h1>a</h1><h1>&nbsp;<img></h1>"), job("<h1><img alt=Logo></h1>")),
    "h1_multiple": (job("<h1>a<h1>b"), job("<h1>a</h1><template><h1>b")),
    "h1_too_long": (job(f"<h1>a</h1><h1>{'x' * 71}"), job(f"<h1> {'x' * 70} ")),
    "h1_only_image_alt": (job("<h1><a><img alt=Logo>"), job("<h1><img alt=Logo>Tea")),
    "h1_not_first_heading": (job("<h3>a</h3><h1>b"), job("<h1>a</h1><h3>b")),
    "canonical_missing": (job("x"), canonical("")),
    "canonicalised_page": (canonical("/other"), canonical("page#top")),
    "canonical_repeated": (canonical("/a", headers=HEADER), canonical("/a", "/b")),
    "canonical_conflict": (canonical("/a", "/b"), canonical("/a", "../a")),
    "canonical_header_conflict": (canonical("/b", headers=HEADER), canonical("/a", headers=HEADER)),
    "canonical_outside_head": (job("<div></div><link rel=canonical href=/a>"), canonical("/a")),
    "canonical_invalid_url": (canonical("android-app://x"), canonical("/a")),
    "canonical_relative": (canonical("//example.com/a"), canonical(ADDRESS)),
    "canonical_has_fragment": (canonical("/a#"), canonical("/a%23")),
    "canonical_disqualifying_attribute": (job("<link rel=canonical href=/a hreflang=en>"), canonical("/a")),
    "canonical_to_http": (canonical("http://example.com/"), canonical("/a", address="http://example.com/")),
    "canonical_cross_domain": (canonical("https://example.org/"), canonical("https://a.example.com/")),
    "canonical_with_noindex": (canonical("/a", rest="<meta name=robots content=none>"), canonical(ADDRESS, rest="<meta name=robots content=none>")),
}  # fmt: skip


@pytest.mark.parametrize("code", CASES)
def test_rule_fires_and_passes(code):
    assert [judge(code, fetched) for fetched in CASES[code]] == [Outcome.FAILED, Outcome.PASSED]


def test_every_rule_has_a_case_that_fires_and_one_that_passes():
    crawled = {code for code, cases in CRAWLED_CASES.items() if {"failed", "passed"} <= set(cases)}
    assert set(RULES) == set(CASES) | crawled


@pytest.mark.parametrize(
    ("fetched", "outcome"),
    [
        (job("x", 404), Outcome.NOT_APPLICABLE),
        (job("x", type="image/png"), Outcome.NOT_APPLICABLE),
        (job("<meta name=robots content=noindex>"), Outcome.NOT_APPLICABLE),
        (canonical("/other"), Outcome.NOT_APPLICABLE),
        (job("<head><meta", cut=Cut.BROKEN_OFF), Outcome.NOT_MEASURED),
        (job("", cut=Cut.UNDECODABLE), Outcome.NOT_MEASURED),
        (job("", None), Outcome.NOT_MEASURED),
        (job("x", 429), Outcome.NOT_MEASURED),
        (job("<title>Just a moment...</title>"), Outcome.NOT_MEASURED),
    ],
)
def test_what_was_not_read_is_neither_faulty_nor_clean(fetched, outcome):
    assert judge("title_missing", fetched) is outcome


def test_a_threshold_can_be_changed():
    assert judge("title_too_long", title("x" * 61), title_max_chars=61) is Outcome.PASSED


def test_staging_audits_noindexed_pages():
    assert (
        judge("title_missing", job("<meta name=robots content=noindex>"), staging=True)
        is Outcome.FAILED
    )


def test_a_rule_that_throws_is_an_error_and_the_rest_run(monkeypatch):
    rule = RULES["title_missing"]
    monkeypatch.setitem(RULES, rule.code, PageRule(**{**vars(rule), "test": lambda _: 1 / 0}))
    facts = extract(fetched := job("x")).facts
    facts.add(Url(ADDRESS, True), fetched.response)
    judgement = PageRunner(Config()).judge(facts)
    assert judgement.errors == {"title_missing": "ZeroDivisionError: division by zero"}
    assert "h1_missing" in judgement.hits
