"""Read settings that another version stored."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from superspider.inputs.config.credentials import without_programs
from superspider.inputs.config.model import Config
from superspider.rules.registry import RULES


def usable_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Without the settings, values and rules that this version does not know."""
    settings = dict(stored)
    try:
        Config.model_validate(settings)
    except ValidationError as error:
        for fault in error.errors():
            settings.pop(str(fault["loc"][0]), None)
    for name in settings.keys() & {"enable", "disable", "severity"}:
        settings[name] = [each for each in settings[name] if each.partition("=")[0] in RULES]
    if "mute" in settings:
        settings["mute"] = [mute for mute in settings["mute"] if mute["code"] in RULES]
    return settings


def stored_config(stored: Mapping[str, Any]) -> Config:
    return Config.model_validate(without_programs(usable_settings(stored)))
