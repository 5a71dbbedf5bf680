"""The rules that judged a crawl, kept in its file.

With them a finding can still be shown once its rule has changed or is gone, and a rule that came
later is known not to have run.
"""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from superspider.rules.registry import RULES, TABS, Rule, Scope, Severity
from superspider.store.tables import to_json

_OF_EVERY_RULE = ("tab", "title", "scope", "needs")
_OF_A_RULE_THAT_FIRED = ("filter", "severity", "why", "fix", "says")


def todays_versions() -> dict[str, int]:
    return {code: rule.version for code, rule in RULES.items()}


def record_rules(db: sqlite3.Connection, versions: Mapping[str, int]) -> None:
    def about(code: str) -> str:
        fired = has_findings and db.execute(has_fired, (code,)).fetchone()
        keys = (*_OF_EVERY_RULE, *(_OF_A_RULE_THAT_FIRED if fired else ()))
        return to_json({key: getattr(RULES[code], key) for key in keys if code in RULES})

    has_fired = "SELECT 1 FROM findings WHERE code = ?"
    has_findings = db.execute("SELECT 1 FROM findings").fetchone()
    db.execute("DELETE FROM rules")
    rows = [(code, version, about(code)) for code, version in versions.items()]
    db.executemany("INSERT INTO rules VALUES (?, ?, ?)", rows)


def recorded_versions(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT code, version FROM rules ORDER BY rowid"))


def rules_for(db: sqlite3.Connection, versions: Mapping[str, int]) -> dict[str, Rule]:
    """Today's rules, then those that only the file has. One that has changed is as it was."""
    rules = dict(RULES)
    for code, version in versions.items():
        if code not in RULES or RULES[code].version != version:
            (about,) = db.execute("SELECT about FROM rules WHERE code = ?", (code,)).fetchone()
            rules[code] = _as_recorded(code, version, json.loads(about))
    return rules


def _as_recorded(code: str, version: int, about: dict[str, Any]) -> Rule:
    tab = about.get("tab")
    scope = about.get("scope")
    rule = RULES.get(code) or Rule(
        code=code,
        tab=tab if tab in TABS else "custom",
        filter=about.get("filter", code) if tab in TABS else code,
        severity=Severity(about.get("severity", Severity.INFO)),
        scope=Scope.ANY,
        title=about.get("title", code.replace("_", " ").capitalize()),
        why=about.get("why", "It comes from a rule that this version does not have."),
        fix=about.get("fix", "See the evidence."),
        says="",
    )
    return replace(
        rule,
        version=version,
        scope=Scope(scope) if scope and scope in list(Scope) else rule.scope,
        needs=tuple(about.get("needs", ())),
        says=about.get("says", ""),
    )
