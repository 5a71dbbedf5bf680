"""Answers that take a pass over every URL. The analysis stores them, so that opening is quick."""

import json
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, TypeVar

from superspider.store.file import CrawlFile
from superspider.store.status import Status

T = TypeVar("T")
_CACHED: dict[str, Callable[[CrawlFile], Any]] = {}


def cached_for_the_whole(compute: Callable[[CrawlFile], T]) -> Callable[[CrawlFile], T]:
    """For a function that returns bytes, or what JSON holds. A running crawl is asked anew."""
    _CACHED[compute.__name__] = compute

    @wraps(compute)
    def recall(file: CrawlFile) -> Any:
        stored = file.scalar("SELECT value FROM digests WHERE name = ?", compute.__name__)
        if stored is None or file.meta.status == Status.RUNNING:
            return compute(file)
        return stored if isinstance(stored, bytes) else json.loads(stored)

    return recall


def cached_in_file(compute: Callable[[CrawlFile], T]) -> Callable[[CrawlFile], T]:
    """The same, for a function that counts only what is `within` the part that is looked at."""
    of_the_whole = cached_for_the_whole(compute)

    @wraps(compute)
    def recall(file: CrawlFile) -> Any:
        if file.view is None:
            return of_the_whole(file)
        if compute not in file.view.answers:
            file.view.answers[compute] = compute(file)
        return copy(file.view.answers[compute])

    return recall


def fill_cache(file: CrawlFile, *only: Callable[[CrawlFile], object]) -> None:
    names = [function.__name__ for function in only] or list(_CACHED)
    sql = "DELETE FROM digests WHERE ? OR name IN (SELECT value FROM json_each(?))"
    file.db.execute(sql, (not only, json.dumps(names)))
    for name in names:
        value = _CACHED[name](file)
        stored = value if isinstance(value, bytes) else json.dumps(value)
        file.db.execute("INSERT INTO digests VALUES (?, ?)", (name, stored))
