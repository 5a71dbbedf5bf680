"""The single values of a crawl, each with its type. The `meta` table holds them as JSON."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, Generic, TypeVar

from superspider.store.status import Mode, Owed, Status

T = TypeVar("T")
Gaps = Mapping[str, tuple[str, str | None]]
"""By the name of a provider's list that is not whole: its state, and the reason."""


class Value(Generic[T]):
    """Read from the file each time, so that a reader follows a running crawl."""

    def __init__(self, default: T, revive: Callable[[Any], T] = lambda stored: stored) -> None:
        self._default, self._revive = default, revive

    def __set_name__(self, _: type, name: str) -> None:
        self._key = name

    def __get__(self, meta: "Meta", _: type) -> T:
        row = meta.db.execute("SELECT value FROM meta WHERE key = ?", (self._key,)).fetchone()
        return self._revive(json.loads(row[0])) if row else deepcopy(self._default)

    def __set__(self, meta: "Meta", value: T) -> None:
        meta.db.execute("REPLACE INTO meta VALUES (?, ?)", (self._key, json.dumps(value)))


class Meta:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    # What made the file.
    version = Value("")
    fact_versions = Value[dict[str, int]]({})
    fact_columns = Value[dict[str, list[str]]]({})
    """The columns of each table of facts."""

    # What was asked for.
    mode = Value(Mode.SITE, Mode)
    target = Value("")
    config = Value[dict[str, Any]]({})
    """As it was written, perhaps by another version. `CrawlFile.config` is the usable form."""
    secrets = Value[dict[str, list[str]]]({})
    """The settings that held a secret, each with the names of its cookies or headers."""
    credential_origins = Value[list[str]]([])
    mask_salt = Value("")
    """Part of what stands in for a credential that the site echoes, so that none can forge that."""
    robots_substitute = Value[str | None](None)
    hosted = Value[dict[str, Any] | None](None)
    """For a site that we serve ourselves: its `label`, `folder`, `prefix` and `port`."""
    survey = Value[dict[str, int] | None](None)
    """For a site report: the `pages` to sample, and the `sitemap_limit`."""
    earlier = Value[str | None](None)
    """The crawl file whose facts an incremental crawl may reuse."""
    middlewares = Value[list[str]]([])
    """The names of the user's downloader middlewares. They are compared, and never loaded."""
    plugins = Value[dict[str, Any]]({})
    """By name, what each plugin declared. `CrawlFile.declared` is the usable form."""
    lacks_baseline = Value(False)
    duplicate_lines = Value(0)
    guessed_encoding = Value[str | None](None)

    # How far it got.
    status = Value(Status.RUNNING, Status)
    problem = Value[str | None](None)
    started_at = Value("")
    figures = Value[dict[str, Any]]({})
    """The fields of its last `Progress`."""

    # The frontier's place.
    start_id = Value[int | None](None)
    landing_id = Value(0)
    """Where the start URL's redirects end. 0, which is no URL's id, until they have."""
    left_domain = Value[str | None](None)
    followed = Value(0)
    late_turns = Value[list[int]]([])
    entries_taken = Value(0)
    per_depth = Value[list[tuple[int | None, int]]]([])
    queue = Value[list[dict[str, int]]]([{}, {}])
    """The counts of external URLs, then of the site's."""

    distrusted_scripts = Value[list[str]]([])
    """For --render-auto: the hashes of the sets of scripts that changed a page's directives."""
    good_pages = Value[list[tuple[str, str, int]]]([])
    """The address, title and size of pages that worked, for a resumed crawl's witness."""

    # What the providers brought.
    providers = Value[list[str]]([])
    is_enriching = Value(False)
    """`enrich` has begun to fetch the URLs that only a provider knows."""
    provider_labels = Value[dict[str, str]]({})
    gsc_gaps = Value[Gaps]({})
    ga_gaps = Value[Gaps]({})
    ga_caveat = Value[str | None](None)
    unlinked_in_logs = Value[list[str]]([])
    """The addresses that only the server logs name, once the user has asked to fetch them."""

    # What the analysis found, and wrote.
    analysed_at = Value[str | None](None)
    owed = Value(Owed.NOTHING, Owed)
    sitemaps_complete = Value(False)
    same_scope = Value[bool | None](None)
    """As its baseline."""
    same_text_method = Value(True)
    """As its baseline."""
    rules_not_run = Value[dict[str, tuple[str, str]]]({})
    """By code: the outcome, and the reason."""
    comparison = Value[dict[str, Any] | None](None)
    exports = Value[list[dict[str, Any]]]([])
    """The export settings of each run, so that the next writes those reports again."""
    reports = Value[list[str]]([])
    kept_files = Value[dict[str, str]]({})
    """The user's files that a report did not replace, each with the name that the report got."""

    @property
    def had_login(self) -> bool:
        return bool(self.secrets.keys() - {"proxy"})
