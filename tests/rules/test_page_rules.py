import pytest

from superspider.audit.page_runner import PageRunner
from superspider.extract.response import extract
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Cut, RobotsAccess, Url
from superspider.rules.registry import RULES, Outcome, PageRule
from superspider.rules.thresholds import settings_read_by
from tests.crawler.browser.site import FAILING as RENDERED_CASES
from tests.logs.test_joined import LOG_FINDINGS
from tests.providers.site import CASES as PROVIDER_CASES
from tests.reading import ADDRESS, job
from tests.results.test_compare import BASELINE_CASES
from tests.rules.response_cases import CASES, canonical, title
from tests.rules.sites import SITES
from tests.rules.test_site_rules import CASES as CRAWLED_CASES
from tests.workflows.test_redirects import MAP_CASES


def judge(code, fetched, **settings):
    facts = extract(fetched).facts
    allowed = "/private" not in fetched.address
    access = RobotsAccess(allowed, None, None, allowed_for_us=allowed)
    facts.add(Url(fetched.address, "example.org" not in fetched.address), fetched.response, access)
    judgement = PageRunner(Config(enable=[code], **settings)).judge(facts)
    assert not judgement.undecided
    if excuse := judgement.profile.why_not_run(RULES[code]):
        return excuse[0]
    for hit in judgement.hits.get(code, ()):
        assert RULES[code].says.format_map(hit)
    return Outcome.FAILED if code in judgement.hits else Outcome.PASSED


@pytest.mark.parametrize("code", CASES)
def test_rule_fires_and_passes(code):
    assert [judge(code, fetched) for fetched in CASES[code]] == [Outcome.FAILED, Outcome.PASSED]


def test_every_rule_has_a_case_that_fires_and_one_that_passes():
    crawled = {code for code, cases in CRAWLED_CASES.items() if {"failed", "passed"} <= set(cases)}
    fires, passes = (
        {code for site in SITES.values() for code, paths in site.cases.items() if paths[place]}
        for place in (0, 1)
    )
    crawled |= {*BASELINE_CASES, *MAP_CASES, *RENDERED_CASES, *PROVIDER_CASES}
    crawled |= {code for code, _ in LOG_FINDINGS}
    # Each of these families has one declaration.
    crawled |= {code for code in RULES if code.startswith(("accessibility_", "pagespeed_"))}
    assert set(RULES) - set(CASES) - crawled - (fires & passes) == set()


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
    assert judgement.undecided == {
        "title_missing": ("error", "ZeroDivisionError: division by zero")
    }
    assert "h1_missing" in judgement.hits


def test_every_setting_that_a_rule_reads_is_known_beforehand():
    """`audit` runs a rule again only if one of those has changed."""
    config, read = Config(), set()

    class Watched:
        def __getattr__(self, name):
            read.add(name)
            return getattr(config, name)

    ever = set()
    for code, cases in CASES.items():
        for fetched in cases if Config in RULES[code].parameters else ():
            facts = extract(fetched).facts
            facts.add(Url(fetched.address, True), fetched.response)
            known = {**facts.by_type, Config: Watched()}
            read.clear()
            list(RULES[code].test(*(known[kind] for kind in RULES[code].parameters)))
            assert read <= settings_read_by(RULES[code]), code
            ever |= read
    assert len(ever) > 20
