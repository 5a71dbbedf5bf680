"""The way to declare a rule that takes a provider's data."""

from typing import Unpack

from superspider.inputs.config.model import Config
from superspider.rules.registry import AboutSiteRule, Severity, Tab, from_provider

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

    if also_unmeasured:
        about["unmeasured"] = also_unmeasured
    about = {**from_provider(provider, "outside", about), "requires": requires}
    tab.site_rule(code, filter, severity, sql=sql, **about)


def collected(provider: str) -> str:
    return f"SELECT url_id FROM outside WHERE {provider}_state = 'collected'"


def list_gap(provider: str, name: str) -> str:
    """Why one of a provider's site-wide lists is incomplete, for every URL in scope."""
    return f"""
        SELECT * FROM (SELECT url_id, json_extract(value, '$.{name}[1]') AS why FROM scope, meta
                       WHERE key = '{provider}_gaps') WHERE why NOT NULL
    """
