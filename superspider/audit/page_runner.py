"""Judge one URL by the rules that need only its own facts."""

from typing import NamedTuple

from superspider.analysis.indexability import add_indexability
from superspider.audit.choices import Choices
from superspider.audit.profile import Profile, profile_of
from superspider.config.model import Config
from superspider.facts.registry import Facts
from superspider.rules.registry import RULES, Hit, PageRule


class Judgement(NamedTuple):
    profile: Profile
    hits: dict[str, list[Hit]]
    errors: dict[str, str]


class PageRunner:
    def __init__(self, config: Config) -> None:
        self._config = config
        choices = Choices(config)
        self._on = [r for r in RULES.values() if isinstance(r, PageRule) and not choices.why_off(r)]
        self._rules: dict[Profile, list[PageRule]] = {}

    def judge(self, facts: Facts) -> Judgement:
        """Also adds the URL's indexability to its facts."""
        add_indexability(facts)
        profile = profile_of(facts, staging=self._config.staging)
        if profile not in self._rules:
            self._rules[profile] = [rule for rule in self._on if profile.excuse(rule) is None]
        judgement = Judgement(profile, {}, {})
        argument = {**facts.by_type, Config: self._config}.__getitem__
        for rule in self._rules[profile]:
            try:
                if hits := list(rule.test(*map(argument, rule.parameters))):
                    judgement.hits[rule.code] = hits
            except Exception as error:  # noqa: BLE001
                judgement.errors[rule.code] = f"{type(error).__name__}: {error}"
        return judgement
