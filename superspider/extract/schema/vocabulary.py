"""The first pass: is this schema.org? The vocabulary makes no property mandatory."""

import json
import re
from collections.abc import Iterator
from datetime import date
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from superspider.extract.schema.items import Item, short
from superspider.model.facts.codes import CURRENCIES
from superspider.model.facts.markup import Problem

_DATE = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)"
    r"(?:[T ](?:[01]\d|2[0-4]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?)?)?)?"
)
_DURATION = re.compile(r"P(?=.)(?:[\d.]+[YMWD])*(?:T(?:[\d.]+[HMS])+)?")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)")
_NUMERIC = frozenset({"price", "lowPrice", "highPrice"})
_CURRENCY = frozenset({"priceCurrency", "currency", "salaryCurrency"})


@cache
def _vocabulary() -> dict[str, Any]:
    data: dict[str, Any] = json.loads(files(__package__).joinpath("vocabulary.json").read_bytes())
    return data


@lru_cache(maxsize=4096)
def lineage(name: str) -> frozenset[str]:
    """The type and all its ancestors; empty if there is no such type."""
    parents = _vocabulary()["parents"].get(name)
    return frozenset() if parents is None else frozenset({name}).union(*map(lineage, parents))


def kinds_of(item: Item) -> frozenset[str]:
    return frozenset().union(*map(lineage, item.types))


def as_date(value: object) -> date | None:
    found = _DATE.fullmatch(value.strip()) if isinstance(value, str) else None
    try:
        return date(*(int(part or 1) for part in found.groups())) if found else None
    except ValueError:
        return None


def as_number(value: object) -> float | None:
    text = str(value).strip()
    is_number = isinstance(value, float) or (len(text) < 30 and _NUMBER.fullmatch(text))
    return float(text) if is_number else None


def check(item: Item) -> Iterator[Problem]:
    if not item.in_schema_org:
        return
    vocabulary = _vocabulary()
    superseded = vocabulary["superseded"]
    own_types = [name for name in item.types if ":" not in name]
    for name in own_types:
        if not lineage(name):
            yield item.problem(
                "unknown_type", "", f"There is no type {name}{_hint(name, 'parents')}"
            )
        elif name in superseded:
            yield item.problem("superseded", "", f"{name} is superseded by {superseded[name]}")
    # With a type that we do not know, any known property may be right. A Role takes its parent's.
    kinds = kinds_of(item)
    typed = own_types == item.types and kinds and all(map(lineage, own_types))
    for name, values in item.properties.items():
        if ":" in name or name.endswith(("-input", "-output")) or name in ("id", "type"):
            continue
        domains, _ = vocabulary["properties"].get(name, (None, ()))
        if domains is None:
            yield item.problem(
                "unknown_property", name, f"There is no property {name}{_hint(name, 'properties')}"
            )
        elif typed and kinds.isdisjoint(domains) and not ("Role" in kinds and name == item.role):
            yield item.problem("unknown_property", name, f"{item.name} has no property {name}")
        elif name in superseded:
            yield item.problem("superseded", name, f"{name} is superseded by {superseded[name]}")
        for value in values:
            if isinstance(value, str) and value.strip() and (form := wrong_form(name, value)):
                yield item.problem("invalid_value", name, f"{name} “{value[:80]}” is not {form}")


def wrong_form(name: str, value: str) -> str | None:
    """The form that a text should have had, if it has another."""
    vocabulary = _vocabulary()
    ranges = set(vocabulary["properties"].get(name, ((), ()))[1])
    value = value.strip()
    if name in _CURRENCY:
        return None if value in CURRENCIES or value in ("BTC", "ETH") else "an ISO 4217 code"
    if name in _NUMERIC or (ranges and ranges <= {"Number", "Integer", "Float"}):
        return None if as_number(value) is not None else "a plain number"
    if not ranges or "Text" in ranges:
        return None
    if ranges <= {"Date", "DateTime"}:
        return None if as_date(value) else "an ISO 8601 date"
    if ranges <= {"Duration", "QuantitativeValue"} and "Duration" in ranges:
        return None if _DURATION.fullmatch(value) else "an ISO 8601 duration"
    if ranges <= {"URL", "ImageObject"}:
        is_url = not re.search(r"\s", value) or re.match(r"(?:https?:)?/", value)
        return None if is_url else "a URL"
    if ranges <= vocabulary["members"].keys():
        known = any(short(value) in vocabulary["members"][kind] for kind in ranges)
        return None if known or ":" in short(value) else f"a value of {min(ranges)}"
    return None


@lru_cache(maxsize=1024)
def _hint(name: str, table: str) -> str:
    nearest = get_close_matches(name[:60], _vocabulary()[table], n=1, cutoff=0.8)
    return f"; did you mean {nearest[0]}?" if nearest else ""
