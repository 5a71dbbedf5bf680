"""Dates that are well formed, and still cannot be right."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from superspider.extract.schema.items import Item
from superspider.extract.schema.vocabulary import as_date
from superspider.model.facts.markup import Problem

EXPIRING = {"priceValidUntil": "Offer", "validThrough": "JobPosting"}
_PERIODS = (("startDate", "endDate"), ("datePosted", "validThrough"), ("validFrom", "validThrough"))
_SHOWN_WITH_A_TIME = ("datePublished", "dateModified", "uploadDate", "startDate", "endDate")
_TIME_WITH_NO_ZONE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.,]+")
_GRACE = timedelta(days=1)
"""Between two dates that may be in different time zones."""


def impossible(item: Item, kinds: frozenset[str], today: date | None) -> Iterator[Problem]:
    for name, kind in EXPIRING.items():
        if today and kind in kinds and (until := _day(item, name)) and until < today:
            yield item.problem("expired", name, f"{name} was {until}")
    for first, last in _PERIODS:
        if fault := _out_of_order(item, first, last):
            yield item.problem("invalid_value", last, fault)


def doubtful(item: Item) -> Iterator[Problem]:
    """Google takes these dates, but may show another day than was meant."""
    if fault := _out_of_order(item, "datePublished", "dateModified"):
        yield item.problem("date_order", "dateModified", fault)
    for name in _SHOWN_WITH_A_TIME if item.role in (None, "mainEntity") else ():
        for value in item.properties.get(name, ())[:1]:
            if _TIME_WITH_NO_ZONE.fullmatch(text := str(value).strip()):
                yield item.problem("no_time_zone", name, f"{name} “{text}” has no time zone")


def _day(item: Item, name: str) -> date | None:
    """None for a bare year or month too."""
    values = item.properties.get(name)
    return as_date(values[0]) if values and len(str(values[0]).strip()) >= 10 else None


def _out_of_order(item: Item, first: str, last: str) -> str | None:
    start, end = _day(item, first), _day(item, last)
    is_wrong = start and end and start - end > _GRACE
    return f"{last}, {end}, is before {first}, {start}" if is_wrong else None
