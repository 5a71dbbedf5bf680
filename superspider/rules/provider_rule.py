"""The way to declare a rule that takes a provider's data."""

from typing import Unpack

from superspider.inputs.config.model import Config
from superspider.rules.registry import AboutSiteRule, Severity, Tab

_SWITCHES = {
    "psi": ("page_speed",),
    "gsc": ("search_console", "search_console_file"),
    "inspection": ("inspect_urls",),
    "ga": ("ga4",),
    "jev": ("jev",),
    "llm": ("llm",),
    "embedding": ("embeddings",),
    "amp": ("amp_validator",),
}


def provider_rule(
    tab: Tab,
    provider: str,
    code: str,
    filter: str,
    severity: Severity,
    sql: str,
    also_unmeasured: str | None = None,
    **about: Unpack[AboutSiteRule],
) -> None:
    """Where the provider did not collect, the rule is not measured."""
    switches = _SWITCHES[provider]

    def requires(config: Config) -> str | None:
        option = switches[0].replace("_", "-")
        return None if any(getattr(config, name) for name in switches) else f"it needs --{option}"

    gaps = f"""
        SELECT url_id, {provider}_error FROM scope JOIN outside USING (url_id)
        WHERE {provider}_state NOT IN ('collected', 'not_applicable')
    """
    if also_unmeasured:
        gaps += (
            f" UNION ALL SELECT * FROM ({also_unmeasured}) WHERE url_id IN ({collected(provider)})"
        )
    due = f"SELECT url_id FROM outside WHERE {provider}_state <> 'not_applicable'"
    if narrower := about.get("only"):
        due += f" AND ({provider}_state <> 'collected' OR url_id IN ({narrower}))"
    about.update({"requires": requires, "unmeasured": gaps, "only": due, "is_outside": True})
    tab.site_rule(code, filter, severity, sql=sql, **about)


def collected(provider: str) -> str:
    return f"SELECT url_id FROM outside WHERE {provider}_state = 'collected'"


def list_gap(provider: str, name: str) -> str:
    """Why one of a provider's site-wide lists is incomplete, for every URL in scope."""
    return f"""
        SELECT * FROM (SELECT url_id, json_extract(value, '$.{name}[1]') AS why FROM scope, meta
                       WHERE key = '{provider}_gaps') WHERE why NOT NULL
    """
