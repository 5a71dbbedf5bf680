"""The PageSpeed tab: a rule for each of Lighthouse's audits, under its old and its new ids."""

import tomllib
from importlib.resources import files

from superspider.rules.provider_rule import provider_rule
from superspider.rules.registry import OPPORTUNITY, Scope, Tab

TAB = Tab(
    "pagespeed",
    "PageSpeed",
    Scope.INDEXABLE_PAGE,
    "psi_performance psi_lcp_ms psi_cls psi_tbt_ms field_lcp_ms field_inp_ms field_cls psi_state"
    " psi_error",
)
_GROUPS = tomllib.loads(files(__package__).joinpath("lighthouse_audits.toml").read_text("utf-8"))[
    "group"
]
_EACH = "page_speed, json_each(audits) AS audit"
_ID = "json_extract(audit.value, '$[0]')"


def _rule(name: str, where: str, title: str, fix: str) -> None:
    provider_rule(
        TAB,
        "psi",
        f"pagespeed_{name.replace('-', '_')}",
        name.replace("-", "_"),
        OPPORTUNITY,
        f"""
        SELECT url_id, {_ID} AS audit, json_extract(audit.value, '$[1]') AS text,
            CAST(round(100 * json_extract(audit.value, '$[2]')) AS INT) AS percent,
            json_extract(audit.value, '$[3]') AS answer
        FROM scope JOIN page_speed USING (url_id), json_each(audits) AS audit
        WHERE {where} AND json_extract(audit.value, '$[2]') < 0.9
        """,
        only=f"SELECT url_id FROM {_EACH} WHERE {where}",
        title=title,
        why="Lighthouse scores it under 90 of 100.",
        fix=fix,
        says="{text} ({audit}) scores {percent}. {answer}",
    )


for _group in _GROUPS:
    for _id in _group["ids"]:
        _rule(_id, f"{_ID} = '{_id}'", f"{_group['title']} ({_id})", _group["fix"])
_rule(
    "other",
    f"{_ID} NOT IN {tuple(id for group in _GROUPS for id in group['ids'])}",
    "Another of Lighthouse's audits fails",
    "Open the page in PageSpeed Insights for the details.",
)
