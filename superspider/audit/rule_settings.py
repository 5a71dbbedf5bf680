"""What the user has chosen for each rule: whether it runs, how severe it is, where it is muted."""

from superspider.inputs.config.custom import Mute
from superspider.inputs.config.model import Config
from superspider.inputs.config.patterns import matches
from superspider.model.errors import unknown
from superspider.rules.registry import RULES, Rule, Severity


class Choices:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._severities = {
            code: Severity(s) for code, s in (item.split("=") for item in config.severity)
        }
        self.muted_codes = {mute.code for mute in config.mute}
        for code in (*config.enable, *config.disable, *self._severities, *self.muted_codes):
            if code not in RULES:
                raise unknown("rule", code, RULES)

    def why_off(self, rule: Rule) -> str | None:
        if rule.code in self._config.disable:
            return "it is switched off"
        if rule.off_by_default and rule.code not in self._config.enable:
            return "it is off by default"
        return rule.requires(self._config) if rule.requires else None

    def severity(self, rule: Rule) -> Severity:
        quiet = self._config.staging and rule.quiet_on_staging
        return self._severities.get(rule.code, Severity.INFO if quiet else rule.severity)

    def mutes_of(self, code: str) -> list[Mute]:
        return [mute for mute in self._config.mute if mute.code == code]

    def why_muted(self, code: str, address: str) -> str | None:
        return next((m.reason for m in self.mutes_of(code) if matches(m.pattern, address)), None)
