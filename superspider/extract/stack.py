"""What a page is built with, and the data that it embeds for its scripts."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from superspider.extract.dom import Page
from superspider.model.facts.survey import Stack, Technology

_SELF_DECLARED = ("generator", "header")
_DOUBT = 0.2
"""That each other sign leaves."""
_STATE = re.compile(r"\b(?:window|self)\.(__\w{1,40})(?:\s*=|\.push\()")


@cache
def fingerprints() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads(files(__package__).joinpath("technologies.toml").read_text("utf-8"))


def read(page: Page) -> Stack:
    scripts = list(page.elements("script"))
    loaded = (e.attr("src") or e.attr("href") for e in page.select("script[src],link[href]"))
    texts = {
        "generator": [meta.attr("content") or "" for meta in page.metas("generator")],
        "header": [f"{name}: {value}" for name, value in page.response.headers],
        "cookie": page.response.header_values("set-cookie"),
        "url": list(filter(None, loaded)),
        "code": [script.text for script in scripts],
    }
    payloads = [name for code in texts["code"] for name in _STATE.findall(code)]
    for script in scripts:
        if (kind := (script.attr("type") or "").lower()).endswith("json"):
            payloads.append("JSON-LD" if "ld+" in kind else (script.attr("id") or kind)[:100])
    return Stack(tuple(_technologies(page, texts)), tuple(dict.fromkeys(payloads))[:50])


def _technologies(page: Page, texts: dict[str, list[str]]) -> Iterator[Technology]:
    for category, technologies in fingerprints().items():
        for name, signs in technologies.items():
            doubt, version = 1.0, None
            for sign, pattern in signs.items():
                if sign == "element":
                    doubt *= _DOUBT if page.select_one(pattern) else 1
                    continue
                search = re.compile(pattern, 0 if sign == "code" else re.IGNORECASE).search
                if found := list(filter(None, map(search, texts[sign]))):
                    doubt *= 0 if sign in _SELF_DECLARED else _DOUBT
                    version = version or next((m[1] for m in found if m.lastindex), None)
            if doubt < 1:
                yield Technology(name, category, version, round(1 - doubt, 2))
