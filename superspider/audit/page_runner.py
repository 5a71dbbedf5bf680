"""Judge one URL by the rules that need only its own facts."""

from collections.abc import Callable, Container
from operator import itemgetter
from typing import Any, NamedTuple

from superspider.audit.analysis.indexability import add_indexability
from superspider.audit.profile import Profile, profile_of
from superspider.audit.rule_settings import Choices
from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Fetch, RobotsAccess, Url
from superspider.model.facts.page import Title
from superspider.model.facts.registry import EXTRACTORS, Facts, NotMeasured
from superspider.rules.registry import RULES, Hit, Outcome, PageRule, PageTest


class Judgement(NamedTuple):
    profile: Profile
    hits: dict[str, list[Hit]]
    undecided: dict[str, tuple[Outcome, str]]


def add_access(facts: Facts, access: RobotsAccess | None) -> None:
    if access:
        facts.add(access)
    else:
        facts.lack((RobotsAccess,), "its robots.txt was not read")


class PageRunner:
    def __init__(self, config: Config, only: Container[str] = RULES) -> None:
        self._config = config
        choices = Choices(config)
        self._on = [
            rule
            for code, rule in RULES.items()
            if isinstance(rule, PageRule) and code in only and not choices.why_off(rule)
        ]
        self._rules: dict[Profile, list[tuple[str, PageTest, Callable[[Any], Any], bool]]] = {}

    def judge_fetched(
        self, facts: Facts, url: Url, response: Fetch, access: RobotsAccess | None
    ) -> Judgement:
        """First adds what is known of the URL beside its body."""
        facts.add(url, response)
        add_access(facts, access)
        return self.judge(facts)

    def judge(self, facts: Facts) -> Judgement:
        """Also adds the URL's indexability to its facts."""
        add_indexability(facts)
        if EXTRACTORS and Title in facts.gaps:
            facts.lack(tuple(EXTRACTORS), facts.gaps[Title])
        return self.run(facts, profile_of(facts, staging=self._config.staging))

    def needs(self, profile: Profile) -> set[type]:
        """The facts that the rules read on such a URL."""
        due = (rule for rule in self._on if profile.why_not_run(rule) is None)
        return {kind for rule in due for kind in rule.parameters}

    def run(self, facts: Facts, profile: Profile) -> Judgement:
        if (rules := self._rules.get(profile)) is None:
            rules = self._rules[profile] = [
                (rule.code, rule.test, itemgetter(*rule.parameters), len(rule.parameters) == 1)
                for rule in self._on
                if profile.why_not_run(rule) is None
            ]
        judgement, known = Judgement(profile, {}, {}), {**facts.by_type, Config: self._config}
        for code, test, needs, takes_one in rules:
            try:
                if hits := [*(test(needs(known)) if takes_one else test(*needs(known)))]:
                    judgement.hits[code] = hits
            except NotMeasured as gap:
                judgement.undecided[code] = Outcome.NOT_MEASURED, str(gap)
            except Exception as error:  # noqa: BLE001
                judgement.undecided[code] = Outcome.ERROR, f"{type(error).__name__}: {error}"
        return judgement
