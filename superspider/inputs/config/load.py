"""Merge a config file with what the user gave directly, and refuse what is wrong."""

import json
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.text import read_text, text_of
from superspider.model.errors import InputError, unknown

_NAMES = {alias: name for name, option in OPTIONS.items() for alias in (name, *option.aliases)}
_SHORTCUTS = {
    "all": "save_all_reports create_sitemap create_images_sitemap create_hreflang_sitemap carbon"
    " accessibility",
    "screenshots_full_page": "screenshots_full_page screenshots",
    "xlsx": "consolidate_spreadsheets",
}
IMPLIED_BY_SHORTCUTS = frozenset(" ".join(_SHORTCUTS.values()).split())


def flag(name: str) -> str:
    """The option that users are told to type for a setting."""
    aliases = OPTIONS[name].aliases
    return "--" + (aliases[0] if aliases else name).replace("_", "-")


def merge(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings under their own names. Those given directly win over the `config` file's."""
    direct = dict(given)
    file = direct.pop("config", None)
    stored = _named(_parsed(path := Path(file).expanduser(), read_text(path))) if file else {}
    return layered(_expanded(stored), _expanded(_named(direct)))


def layered(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """The later settings win, except that mutes add up."""
    settings = {**under, **over}
    if "mute" in under and "mute" in over:
        mutes = (mute for given in (under, over) for mute in validate({"mute": given["mute"]}).mute)
        by_place = {(mute.code, mute.pattern): mute for mute in mutes}
        settings["mute"] = [mute.model_dump() for mute in by_place.values()]
    return settings


def _expanded(settings: dict[str, Any]) -> dict[str, Any]:
    for shortcut, implied in _SHORTCUTS.items():
        if getattr(validate({shortcut: settings.pop(shortcut, False)}), shortcut):
            settings = {**dict.fromkeys(implied.split(), True), **settings}
    return settings


def validate(settings: Mapping[str, Any]) -> Config:
    for name, value in settings.items():
        if isinstance(value, bool) and Config.model_fields[name].annotation is not bool:
            raise InputError(f"Bad value for {flag(name)}: it is not an on/off setting.")
    try:
        config = Config.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ")
        setting, *within = fault["loc"]
        place = "".join(f", entry {p + 1}" if isinstance(p, int) else f", {p}" for p in within)
        raise InputError(f"Bad value for {flag(str(setting))}{place}: {message}.") from None
    if config.proxy and config.resolve:
        raise InputError("--resolve has no effect with --proxy: the proxy looks hosts up itself.")
    return config


def _named(settings: Mapping[str, Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for key, value in settings.items():
        name = _NAMES.get(key.replace("-", "_"))
        if name is None and key.rstrip("s") in ("plugin", "set"):
            raise InputError(
                f"{key} loads code, so no config file, profile or request can give it."
                f" Give --{key.rstrip('s')} on the command line."
            )
        if name is None:
            raise unknown("setting", key, _NAMES)
        if name in named and named[name] != value:
            raise InputError(f"The setting {name} is given twice, the second time as {key!r}.")
        if value is not None:
            named[name] = value
    return named


def read_profile(name: str, content: bytes) -> dict[str, Any]:
    """The settings of a config file that was uploaded."""
    try:
        text = text_of(content)
    except InputError as error:
        raise InputError(f"Cannot use {name}: {error}.") from None
    return _expanded(_named(_parsed(Path(name), text)))


def _parsed(path: Path, text: str) -> dict[str, Any]:
    kind = "TOML"
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            kind = "JSON"
        settings = (
            json.loads(text, object_pairs_hook=_once) if kind == "JSON" else tomllib.loads(text)
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {kind}: {error}.") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold an object of settings.")
    return settings


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"{key!r} is given twice")
    return dict(pairs)
