"""The rules that judged a crawl, kept in its file.

With them a finding can still be shown once its rule has changed or is gone, and a rule that came
later is known not to have run.
"""

import json
import re
import sqlite3
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from superspider.model.errors import InputError
from superspider.rules.registry import RULES, Rule, Scope, Severity, SiteRule
from superspider.rules.repair import Effort, Harm
from superspider.store.tables import to_json

_OF_EVERY_RULE = ("tab", "title", "scope", "needs")
_OF_A_RULE_THAT_FIRED = ("filter", "severity", "why", "fix", "says")


def todays_versions() -> dict[str, int]:
    return {code: rule.version for code, rule in RULES.items()}


def record_rules(
    db: sqlite3.Connection, versions: Mapping[str, int], kept: Sequence[str] = ()
) -> None:
    def about(code: str) -> str:
        if (rule := RULES.get(code)) is None:
            return "{}"
        keys = _OF_EVERY_RULE + _OF_A_RULE_THAT_FIRED * bool(code in fired or rule.plugin)
        record = dict(zip(keys, attrgetter(*keys)(rule), strict=True))
        if rule.plugin:
            record |= {"plugin": rule.plugin, "effort": rule.effort.name, "harm": rule.harm.name}
            record |= {"is_site_rule": isinstance(rule, SiteRule)}
        return to_json(record)

    has_fired = (
        "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM findings WHERE code = value)"
    )
    fired = {code for (code,) in db.execute(has_fired, (json.dumps(list(versions)),))}
    rows = [(code, version, about(code)) for code, version in versions.items()]
    sql = "SELECT * FROM rules WHERE code IN (SELECT value FROM json_each(?)) ORDER BY rowid"
    rows += db.execute(sql, (json.dumps(kept),))
    db.execute("DELETE FROM rules")
    db.executemany("INSERT INTO rules VALUES (?, ?, ?)", rows)


def is_site_rule(db: sqlite3.Connection, code: str) -> bool:
    """For one of a plugin."""
    sql = "SELECT json_extract(about, '$.is_site_rule') FROM rules WHERE code = ?"
    return bool(db.execute(sql, (code,)).fetchone()[0])


def recorded_versions(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT code, version FROM rules ORDER BY rowid"))


def rules_for(
    db: sqlite3.Connection, versions: Mapping[str, int], tabs: Container[str]
) -> dict[str, Rule]:
    """Today's rules, then those that only the file has. One that has changed is as it was."""
    rules = dict(RULES)
    for code, version in versions.items():
        if code not in RULES and not re.fullmatch(r"\w+", code):  # Codes go into SQL.
            raise InputError("The crawl's record of its rules is damaged.")
        if code not in RULES or RULES[code].version != version:
            (about,) = db.execute("SELECT about FROM rules WHERE code = ?", (code,)).fetchone()
            rules[code] = _as_recorded(code, version, json.loads(about), tabs)
    return rules


def _as_recorded(code: str, version: int, about: dict[str, Any], tabs: Container[str]) -> Rule:
    tab = about.get("tab", "")
    scope = about.get("scope")
    rule = RULES.get(code) or Rule(
        code=code,
        tab=tab if tab in tabs else "custom",
        filter=about.get("filter", code) if tab in tabs else code,
        severity=Severity(about.get("severity", Severity.INFO)),
        scope=Scope.ANY,
        title=about.get("title", code.replace("_", " ").capitalize()),
        why=about.get("why", "It comes from a rule that this version does not have."),
        fix=about.get("fix", "See the evidence."),
        says="",
        effort=Effort.__members__.get(about.get("effort", ""), Effort.MARKUP),
        harm=Harm.__members__.get(about.get("harm", ""), Harm.USUAL),
        plugin=about.get("plugin"),
    )
    return replace(
        rule,
        version=version,
        scope=Scope(scope) if scope and scope in list(Scope) else rule.scope,
        needs=tuple(about.get("needs", ())),
        says=about.get("says", ""),
    )
