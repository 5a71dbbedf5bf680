"""The functions that site rules may call in SQL."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from superspider.facts.text import shingles, similarity, unpack
from superspider.urls.address import path_of, target_of

_HOME = re.compile(r"/(?:(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE)


def is_home(address: str | None) -> bool:
    return address is not None and _HOME.fullmatch(target_of(address)) is not None


def has_home_path(address: str) -> bool:
    return _HOME.fullmatch(path_of(address)) is not None


def plain_spelling(address: str | None) -> str | None:
    """Without letter case or a trailing slash."""
    if address is None:
        return None
    path, mark, query = address.lower().partition("?")
    return path.rstrip("/") + mark + query


def turned_away(status_code: int | None, bot_challenge: str | None, internal: bool) -> bool:
    """Whether an answer is about the crawler rather than the URL, and so proves nothing."""
    refused = not internal and status_code in (401, 403, 407, 999)
    return bot_challenge is not None or status_code == 429 or refused


def casefold(text: str | None) -> str | None:
    return text and text.casefold()


def percent_alike(packed: bytes, other: bytes) -> int:
    return int(100 * similarity(_shingles(packed), _shingles(other)))


@lru_cache(maxsize=2)
def _shingles(packed: bytes) -> set[tuple[str, ...]]:
    return shingles(unpack(packed))


FUNCTIONS: tuple[Callable[..., Any], ...] = (
    casefold,
    has_home_path,
    is_home,
    path_of,
    percent_alike,
    plain_spelling,
    turned_away,
)
