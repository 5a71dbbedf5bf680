"""Which settings are secrets, and which hosts may see them."""

import os
from collections.abc import Iterable
from typing import Any

from ada_url import URL
from w3lib.http import basic_auth_header

from superspider.inputs.config.model import FROM_THE_ENVIRONMENT, Config
from superspider.model.urls.address import host_of, origin_of

VARIABLES = {name: f"SUPERSPIDER_{name.upper()}" for name in ("auth", "cookie", "header", "proxy")}
_HARMLESS_HEADERS = frozenset(
    {"accept", "accept-encoding", "accept-language", "cache-control", "dnt", "pragma", "user-agent"}
)


def from_environment(names: Iterable[str]) -> dict[str, Any]:
    found = {name: value for name in names if (value := os.environ.get(VARIABLES[name]))}
    return {
        name: value.splitlines() if name == "header" else value for name, value in found.items()
    }


def secrets_in(config: Config) -> dict[str, list[str]]:
    """The settings that hold a secret, each with the names of its cookies or headers."""
    found = {
        "cookie": [cookie.partition("=")[0] for cookie in config.cookie],
        "header": [h.partition(":")[0].lower() for h in config.header if _is_secret(h)],
    }
    secrets = {name: parts for name, parts in found.items() if parts}
    if config.auth:
        secrets["auth"] = []
    if config.proxy and (URL(config.proxy).username or URL(config.proxy).password):
        secrets["proxy"] = []
    return secrets


def has_login(config: Config) -> bool:
    return bool(secrets_in(config).keys() - {"proxy"})


def without_secrets(config: Config) -> dict[str, Any]:
    """The settings as they may be stored."""
    left_out = {"credentials_from_env", "redis", "scrapyd", *secrets_in(config)}
    stored = config.model_dump(mode="json", exclude=left_out)
    stored = without_programs(stored) | {"page_speed": config.page_speed and FROM_THE_ENVIRONMENT}
    stored["overwrite"] = False  # It was said of the files that were there then.
    return {**stored, "header": [header for header in config.header if not _is_secret(header)]}


def without_programs(stored: dict[str, Any]) -> dict[str, Any]:
    """A crawl file from elsewhere must not choose a program that we run, nor our workers."""
    validator = stored.get("amp_validator") and os.devnull
    return {**stored, "chromium": None, "amp_validator": validator, "redis": None, "scrapyd": []}


class Credentials:
    """The headers for a request: the harmless ones for any host, the secret ones for a few."""

    def __init__(self, config: Config, origins: Iterable[str]) -> None:
        pairs = [
            (h, h.partition(":")[0].title(), h.partition(":")[2].strip()) for h in config.header
        ]
        self.harmless = {name: value for h, name, value in pairs if not _is_secret(h)}
        self.secret = {name: value for h, name, value in pairs if _is_secret(h)}
        if config.auth:
            user, _, password = config.auth.partition(":")
            self.secret["Authorization"] = basic_auth_header(user, password, "utf-8").decode()
        cookies = [*config.cookie, *self.secret.pop("Cookie", "").split(";")]
        self.cookies = dict(cookie.strip().partition("=")[::2] for cookie in cookies if cookie)
        self.origins = frozenset(origins if has_login(config) else ())

    def go_to(self, address: str) -> bool:
        """Credentials follow a host from http up to https, never down."""
        return origin_of(address) in self.origins or f"http://{host_of(address)}" in self.origins


def _is_secret(header: str) -> bool:
    return header.partition(":")[0].lower() not in _HARMLESS_HEADERS
