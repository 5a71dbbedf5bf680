"""The first pass: is this schema.org? The vocabulary makes no property mandatory."""

import re
from collections.abc import Iterator
from datetime import date
from difflib import get_close_matches
from functools import lru_cache

from superspider.extract.schema.items import Item, short
from superspider.extract.schema.terms import lineage, terms
from superspider.model.facts.codes import CURRENCIES
from superspider.model.facts.markup import Problem

_DATE = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)"
    r"(?:[T ](?:[01]\d|2[0-4]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?)?)?)?"
)
_DURATION = re.compile(r"P(?=.)(?:[\d.]+[YMWD])*(?:T(?:[\d.]+[HMS])+)?")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)")
_NUMERIC = frozenset({"price", "lowPrice", "highPrice"})
_COUNTS = ("ratingCount", "reviewCount")
# Where Google reports an object of another type. It lets the other properties pass.
_OBJECT_TYPES = {
    "aggregateRating": ("AggregateRating",),
    "address": ("PostalAddress",),
    "author": ("Person", "Organization"),
    "brand": ("Brand", "Organization"),
    "hiringOrganization": ("Organization", "Person"),
    "offers": ("Offer", "Demand"),
    "review": ("Review",),
    "reviewRating": ("Rating",),
}
_CURRENCY = frozenset({"priceCurrency", "currency", "salaryCurrency"})
_READ_BY_GOOGLE = frozenset(
    """
    datePublished dateModified dateCreated uploadDate datePosted startDate endDate validFrom
    validThrough priceValidUntil expires previousStartDate duration totalTime cookTime prepTime
    price lowPrice highPrice offerCount ratingCount reviewCount answerCount merchantReturnDays
    priceCurrency currency salaryCurrency availability itemCondition eventStatus eventAttendanceMode
    dayOfWeek returnPolicyCategory returnFees returnMethod bookFormat url image logo thumbnailUrl
    contentUrl embedUrl sameAs
    """.split()
)
"""A value of the wrong form elsewhere changes no search result."""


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
    vocabulary = terms()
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
            if fault := _fault_in(name, value):
                yield item.problem("invalid_value", name, fault)


def _fault_in(name: str, value: object) -> str | None:
    if isinstance(value, Item):
        kinds, ranges = kinds_of(value), _OBJECT_TYPES.get(name)
        is_wrong = ranges and kinds and kinds.isdisjoint((*ranges, "Role"))
        return f"{name} is a {value.name}, not {' or '.join(ranges or ())}" if is_wrong else None
    text = " ".join(str(value).split())
    if name in _COUNTS and (count := as_number(text)) is not None and count <= 0:
        return f"{name} is {text}, and must be positive"
    if name == "ratingValue" and re.fullmatch(r"\d+,\d+", text):
        return f"{name} “{text}” has a comma for its decimal point"
    is_read = isinstance(value, str) and text and name in _READ_BY_GOOGLE
    form = wrong_form(name, text) if is_read else None
    return form and f"{name} “{text[:80]}” is not {form}"


def wrong_form(name: str, value: str) -> str | None:
    """The form that a text should have had, if it has another."""
    vocabulary = terms()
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
    nearest = get_close_matches(name[:60], terms()[table], n=1, cutoff=0.8)
    return f"; did you mean {nearest[0]}?" if nearest else ""
