"""Check what a plugin declares, and what its rules yield, so that a slip costs only that rule."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any

import pydantic_core

from superspider.model.errors import InputError
from superspider.model.facts.registry import FACTS, Stage

NAME = "[a-z][a-z0-9_]*"


def check_name(kind: str, name: str, taken: Mapping[str, Any], plugin: str) -> None:
    """What `taken` holds has a `plugin`. A plugin that is run again may redeclare its own."""
    if not re.fullmatch(NAME, name):
        raise InputError(f"the {kind} {name!r} needs a name of small letters, digits and _")
    if name in taken and getattr(taken[name], "plugin", None) != plugin:
        raise InputError(f"there is a {kind} called {name} already")


def check_needs(code: str, needs: Iterable[type]) -> None:
    """Those of a page rule, which runs as soon as its page has arrived."""
    kinds = list(needs)
    if not kinds or not all(kind in FACTS for kind in kinds):
        raise InputError(f"each parameter of {code} needs a fact as its type, such as Title")
    for kind in kinds:
        if FACTS[kind].stage is not Stage.FETCH:
            raise InputError(
                f"{kind.__name__} is known only when the crawl ends, so {code} must be a site rule"
            )


def checked(test: Callable[..., Any]) -> Callable[..., Iterator[dict[str, Any]]]:
    """Its hits as JSON can hold them. Anything else raises here, and not while it is stored."""

    @wraps(test)
    def run(*facts: object) -> Iterator[dict[str, Any]]:
        try:
            hits = test(*facts) or ()
            for hit in [hits] if isinstance(hits, dict) else hits:
                if not isinstance(hit, dict):
                    raise TypeError(f"it must yield Hit(...), not {type(hit).__name__}")
                yield pydantic_core.from_json(pydantic_core.to_json(hit, inf_nan_mode="null"))
        except SystemExit:
            raise RuntimeError("it called exit()") from None

    return run
