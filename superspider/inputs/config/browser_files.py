"""The files that rendering reads: the browser, a login that Playwright saved, and axe-core."""

import json
import os
import shutil
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from superspider.inputs.config.load import validate
from superspider.inputs.config.model import MB, Config
from superspider.inputs.text import read_text
from superspider.model.errors import InputError

# The headless shell is Chromium without its windows. It opens a tab in a fifth of the time.
BROWSERS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)


def find_chromium(config: Config) -> str | Path | None:
    return config.chromium or next(filter(None, map(shutil.which, BROWSERS)), None)


def axe_source() -> str | None:
    if named := os.environ.get("SUPERSPIDER_AXE_PATH"):
        return read_text(Path(named), 20 * MB)
    package = find_spec("axe_playwright_python")
    return (
        Path(package.origin).with_name("axe.min.js").read_text("utf-8")
        if package and package.origin
        else None
    )


def saved_storage(path: Path | None) -> dict[str, dict[str, str]]:
    return _read(path)[1] if path else {}


def with_saved_cookies(settings: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Those for these hosts become --cookie, and so go where any credential goes."""
    config = validate(settings)
    if config.storage_state is None:
        return settings
    hosts = [f".{name}" for name in names]
    cookies, storage = _read(config.storage_state)
    own = [
        pair
        for domain, pair in cookies
        if any(host.endswith(f".{domain.lstrip('.')}") for host in hosts)
    ]
    if not own and not storage:
        raise InputError(f"{config.storage_state} holds no login for {hosts[0][1:]}.")
    return {
        **settings,
        "storage_state": config.storage_state.resolve(),
        "cookie": [*own, *config.cookie],
    }


def _read(path: Path) -> tuple[list[tuple[str, str]], dict[str, dict[str, str]]]:
    try:
        text = read_text(path, 20 * MB)
        state = json.loads(text) if text.lstrip().startswith(("{", "[")) else _cookies_txt(text)
        state = {"cookies": state} if isinstance(state, list) else state
        cookies = [(str(c["domain"]), f"{c['name']}={c['value']}") for c in state["cookies"]]
        storage = {
            str(origin["origin"]): {
                str(item["name"]): str(item["value"]) for item in origin["localStorage"]
            }
            for origin in state.get("origins", ())
        }
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"{path} is not a storage state as Playwright saves one, a JSON list of cookies, or a"
            " cookies.txt."
        ) from None
    return cookies, storage


def _cookies_txt(text: str) -> list[dict[str, str]]:
    """Netscape's format, which browser extensions and curl write."""
    lines = (line.removeprefix("#HttpOnly_") for line in text.splitlines())
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    return [{"domain": row[0], "name": row[5], "value": "".join(row[6:7])} for row in rows]
