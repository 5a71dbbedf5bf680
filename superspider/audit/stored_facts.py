"""Rebuild a URL's facts and gaps from the crawl file, by its profile."""

import sqlite3
from collections.abc import Container
from functools import cache
from typing import Any, NoReturn

from superspider.audit.profile import Profile
from superspider.model.facts.crawl import Url
from superspider.model.facts.registry import FACTS, Facts, NotMeasured, Stage
from superspider.store import tables
from superspider.store.tables import KINDS

_URL = FACTS[Url].table


def stored_facts(
    db: sqlite3.Connection, url_id: int, profile: Profile, leave_out: Container[type]
) -> Facts:
    """Gaps in what the analysis makes are dropped, as the analysis that follows fills them."""
    kinds = (KINDS[name] for name in profile.facts if name in KINDS)
    facts = Facts(*(tables.load(db, kind, url_id) for kind in kinds if kind not in leave_out))
    facts.foreign = tuple(name for name in profile.facts if name not in KINDS and name != _URL)
    for name, reason in profile.gaps:
        table, _, column = name.partition(".")
        kind = KINDS.get(table)
        if is_made_by_analysis(name):
            continue
        if kind and not column:
            facts.lack(() if kind in leave_out else (kind,), reason)
            continue
        facts.named_gaps += ((name, reason),)
        if kind and (fact := facts.get(kind)):
            partial: Any = object.__new__(_lacking(type(fact), column, reason))
            vars(partial).update(vars(fact))
            facts.replace(kind, partial)
    return facts


def is_made_by_analysis(gap: str) -> bool:
    kind = KINDS.get(gap.partition(".")[0])
    return kind is not None and FACTS[kind].stage is Stage.ANALYSIS


@cache
def _lacking(kind: type, column: str, reason: str) -> type:
    """Only a rule that reads this field is not measured. The fact's other rules run as ever."""

    def refuse(_: object) -> NoReturn:
        raise NotMeasured(reason)

    return type(kind.__name__, (kind,), {column: property(refuse)})
