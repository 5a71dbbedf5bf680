"""The types and properties that schema.org defines."""

import json
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any


@cache
def terms() -> dict[str, Any]:
    data: dict[str, Any] = json.loads(files(__package__).joinpath("vocabulary.json").read_bytes())
    return data


@lru_cache(maxsize=4096)
def lineage(name: str) -> frozenset[str]:
    """The type and all its ancestors; empty if there is no such type."""
    parents = terms()["parents"].get(name)
    return frozenset() if parents is None else frozenset({name}).union(*map(lineage, parents))


def in_its_case(name: str) -> str:
    """The type that differs from this name only in its capitals, else the name."""
    return _by_lower_case().get(name.lower(), name)


@cache
def _by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in terms()["parents"]}
