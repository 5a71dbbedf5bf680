"""The functions that site rules and reports may call in SQL."""

import json
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from sqlite3 import Connection
from typing import Any, TypeVar
from urllib.parse import unquote

from superspider.model.facts.codes import LANGUAGES, REGIONS, languages_differ
from superspider.model.facts.crawl import turned_away
from superspider.model.facts.text import shingles, similarity, unpack
from superspider.model.not_found import says_not_found
from superspider.model.robots.parser import RobotsTxt
from superspider.model.urls import address as addresses
from superspider.model.urls.address import (
    TRACKING_PARAMETERS,
    is_absolute,
    origin_of,
    parameters_of,
    path_of,
    target_of,
)
from superspider.model.urls.hosts import is_local, registrable_domain
from superspider.model.urls.sections import is_kept_out_on_purpose
from superspider.model.urls.series import only_sorts, series_of
from superspider.model.urls.shape import pattern_of

F = TypeVar("F", bound=Callable[..., Any])
_HOME = re.compile(r"/(?:(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE)
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)(?=\?|$)")
_TRACKING = re.compile(
    f"[?&]({'|'.join(TRACKING_PARAMETERS)})=".replace("*", r"\w+"), re.IGNORECASE
)
_W3C_DATE = re.compile(
    r"\d{4}(?:-\d\d(?:-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?)?)?"
)
_FUNCTIONS: list[Callable[..., Any]] = [
    addresses.host_of,
    origin_of,
    path_of,
    pattern_of,
    registrable_domain,
    is_absolute,
    is_kept_out_on_purpose,
    languages_differ,
    only_sorts,
    says_not_found,
    turned_away,
]


def install(db: Connection) -> None:
    for function in _FUNCTIONS:
        db.create_function(function.__name__, -1, function, deterministic=True)


def _for_sql(function: F) -> F:
    _FUNCTIONS.append(function)
    return function


@_for_sql
def host_of(address: str | None) -> str | None:
    return address and addresses.host_of(address)


@_for_sql
def is_home(address: str | None) -> bool:
    return address is not None and _HOME.fullmatch(target_of(address)) is not None


@_for_sql
def has_home_path(address: str) -> bool:
    return _HOME.fullmatch(path_of(address)) is not None


@_for_sql
def is_local_address(address: str) -> bool:
    return is_local(addresses.host_of(address))


@_for_sql
def plain_spelling(address: str | None) -> str | None:
    """Without letter case or a trailing slash."""
    if address is None:
        return None
    path, mark, query = address.lower().partition("?")
    return path.rstrip("/") + mark + query


@_for_sql
def plainest_spelling(address: str) -> str:
    """Also without an index file, and with its parameters in order."""
    path = _INDEX_FILE.sub("", address.lower()).partition("?")[0].rstrip("/")
    return f"{path}?{'&'.join(sorted(parameters_of(address.lower())))}"


@_for_sql
def same_page(address: str | None, other: str | None) -> bool:
    """Whether they differ only in an index file, as / and /index.html do."""
    return (
        address is not None
        and other is not None
        and _INDEX_FILE.sub("/", address) == _INDEX_FILE.sub("/", other)
    )


@_for_sql
def tracking_parameter(address: str) -> str | None:
    found = _TRACKING.search(address)
    return found[1] if found else None


@_for_sql
def has_page_number(address: str) -> bool:
    return series_of(address) is not None


@_for_sql
def filter_count(address: str) -> int:
    return sum(
        not _TRACKING.match(f"?{piece}") for piece in parameters_of(series_of(address) or address)
    )


@_for_sql
def distinct_values(listed: str) -> int:
    """Filters recombine a few values. Products that have an id each do not."""
    return len({piece for address in listed.split() for piece in parameters_of(address)})


@_for_sql
def varies_by_accept(vary: str | None) -> bool:
    """Such a server gives browsers a modern format, which we did not ask for."""
    return "accept" in (vary or "").lower().replace(",", " ").split()


@_for_sql
def casefold(text: str | None) -> str | None:
    return text and text.casefold()


@_for_sql
def capitalised(text: str | None) -> str | None:
    return text and text[0].upper() + text[1:]


@_for_sql
def hreflang_fault(code: str) -> str | None:
    """A code is a language, perhaps a script, and perhaps a country."""
    language, *rest = code.split("-")
    if code == "x-default":
        return None
    if language not in LANGUAGES:
        return "language"
    if rest and len(rest[0]) == 4 and rest[0].isalpha():
        del rest[0]
    return "region" if rest and (rest[1:] or rest[0] not in REGIONS) else None


@_for_sql
def omitted_members(own: str, theirs: str) -> str:
    return f"[{','.join(set(theirs.split(',')).difference(own.split(',')))}]"


@_for_sql
def absent_ids(wanted: str, present: str) -> str:
    ids = set(json.loads(present))
    return json.dumps(
        [name for name in json.loads(wanted) if ids.isdisjoint((name, unquote(name)))]
    )


@_for_sql
def is_past_w3c_date(written: str, now: str) -> bool:
    """A day's grace covers every time zone."""
    if not _W3C_DATE.fullmatch(written):
        return False
    whole = written if "T" in written else f"{(written + '-01-01')[:10]}T00:00Z"
    try:
        return datetime.fromisoformat(whole) <= datetime.fromisoformat(now) + timedelta(days=1)
    except (ValueError, OverflowError):
        return False


@_for_sql
def names_sitemap(robots_txt: bytes, origin: str) -> bool:
    return any(line.startswith(f"{origin}/") for line in _sitemap_lines(robots_txt))


@_for_sql
def folder_of(address: str) -> str:
    first, slash, _ = path_of(address)[1:].partition("/")
    return f"{origin_of(address)}/{first + slash if slash else ''}"


@_for_sql
def parameter_pairs(address: str) -> str:
    return json.dumps([piece.partition("=")[::2] for piece in parameters_of(address)])


@_for_sql
def cookie_attributes(line: str) -> str:
    """The same for every response that sets the cookie."""
    return re.sub(r"(?i)(;\s*expires=)[^;]*", r"\1…", line)


@_for_sql
def percent_alike(packed: bytes | None, other: bytes | None) -> int | None:
    return int(100 * similarity(_shingles(packed), _shingles(other))) if packed and other else None


@lru_cache(maxsize=4)
def _sitemap_lines(robots_txt: bytes) -> list[str]:
    return RobotsTxt(robots_txt).sitemaps


@lru_cache(maxsize=2)
def _shingles(packed: bytes) -> set[int]:
    return shingles(unpack(packed))
