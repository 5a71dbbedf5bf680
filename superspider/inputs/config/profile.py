"""A crawl's settings, as they can be kept and used for another crawl."""

from collections.abc import Mapping
from typing import Any

from superspider.inputs.config.credentials import without_secrets
from superspider.inputs.config.model import Config

_OF_ONE_CRAWL = frozenset(
    "output overwrite quiet baseline map_host report_summary report_tickets amp_validator".split()
)


def profile_of(config: Config) -> dict[str, Any]:
    """Those that differ from the defaults, without secrets and what belongs to one crawl alone."""
    usual = Config().model_dump(mode="json")
    settings = without_secrets(config)
    if settings["user_agent"].startswith("SuperSpider/") and " " not in settings["user_agent"]:
        del settings["user_agent"]  # The default of the version that made the crawl.
    return {
        name: _without_nulls(value)
        for name, value in settings.items()
        if value not in (usual[name], None) and name not in _OF_ONE_CRAWL
    }


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: each for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def as_toml(settings: Mapping[str, Any]) -> str:
    import tomli_w

    return tomli_w.dumps(dict(settings))
