"""The Accessibility tab: a rule for each of axe-core's. Some also run without a browser."""

import tomllib
from importlib.resources import files
from typing import Any

from superspider.inputs.config.model import Config
from superspider.model.facts.browser import HTML_ENGINE, Accessibility
from superspider.rules.registry import OPPORTUNITY, WARNING, Scope, Tab
from superspider.rules.repair import Harm

LEFT_TO_A_PERSON = "axe-core leaves it to a person"
TAB = Tab(
    "accessibility",
    "Accessibility",
    Scope.PAGE,
    "accessibility_violations accessibility_engine",
    usual={"harm": Harm.SLIGHT},
)
_FAMILIES = tomllib.loads(files(__package__).joinpath("axe_rules.toml").read_text("utf-8"))[
    "family"
]
AXE_IDS = tuple(rule["id"] for family in _FAMILIES for rule in family["rules"])
WITHOUT_A_BROWSER = [r["id"] for family in _FAMILIES for r in family["rules"] if r.get("in_html")]


def _rule(where: str, about: dict[str, Any]) -> None:
    name = about["id"]

    def requires(config: Config) -> str | None:
        if not config.accessibility:
            return "it needs --accessibility"
        return None if config.renders or name in WITHOUT_A_BROWSER else "it needs --render"

    TAB.site_rule(
        f"accessibility_{name.replace('-', '_')}",
        name.replace("-", "_"),
        OPPORTUNITY if about.get("best_practice") else WARNING,
        needs=(Accessibility,),
        requires=requires,
        title=about["title"],
        why=about["why"],
        fix=about["fix"],
        folds_into=tuple(about.get("folds_into", ())),
        says="{selector} ({rule_id}, {impact}, {reference})",
        sql=f"""
            SELECT url_id, selector, rule AS rule_id, impact, line,
                   iif(wcag = '', 'best practice', 'WCAG ' || wcag) AS reference
            FROM violations JOIN scope USING (url_id) WHERE {where}
        """,
        unmeasured=f"""
            SELECT url_id, iif(accessibility_engine = '{HTML_ENGINE}', 'it takes a browser',
                               '{LEFT_TO_A_PERSON}')
            FROM scope JOIN accessibility USING (url_id) WHERE instr(undecided, '"{name}"')
            OR accessibility_engine = '{HTML_ENGINE}' AND {name not in WITHOUT_A_BROWSER}
        """,
    )


for _family in _FAMILIES:
    for _about in _family["rules"]:
        _rule(f"rule = '{_about['id']}'", _family | _about)
_rule(
    f"rule NOT IN {AXE_IDS}",
    {
        "id": "other",
        "title": "Another rule of axe-core is broken",
        "why": "Some people cannot use that part of the page.",
        "fix": "Look the rule up in axe-core's documentation.",
    },
)
