"""Whether Google may index a URL."""

from collections.abc import Iterator

from superspider.model.facts.crawl import (
    Cut,
    Fetch,
    Indexing,
    NotIndexable,
    Redirect,
    RobotsAccess,
    Url,
)
from superspider.model.facts.page import Canonical, Directives
from superspider.model.facts.registry import Facts


def obstacles(facts: Facts) -> Iterator[NotIndexable]:
    """Every reason that applies, the weightiest first."""
    if response := facts.get(Fetch):
        status = response.status_code
        if status is None:
            yield NotIndexable.NO_RESPONSE
        elif 400 <= status < 500:
            yield NotIndexable.CLIENT_ERROR
        elif status >= 500:
            yield NotIndexable.SERVER_ERROR
        elif status >= 300:
            yield NotIndexable.REDIRECT
    if (access := facts.get(RobotsAccess)) and not access.googlebot_allowed:
        yield NotIndexable.ROBOTS_BLOCKED
    if (redirect := facts.get(Redirect)) and redirect.redirect_url:
        by_script = redirect.redirect_type == "javascript"
        yield NotIndexable.REDIRECT if by_script else NotIndexable.META_REFRESH
    if (directives := facts.get(Directives)) and directives.noindex:
        yield NotIndexable.NOINDEX
    if (canonical := facts.get(Canonical)) and canonical.effective not in (
        None,
        facts[Url].address,
    ):
        yield NotIndexable.CANONICALISED


def add_indexability(facts: Facts) -> None:
    """One obstacle settles it. To find none, everything must have been looked at."""
    if reason := next(obstacles(facts), None):
        facts.add(Indexing("non_indexable", reason))
    elif doubt := _doubt(facts):
        facts.lack((Indexing,), doubt)
    else:
        facts.add(Indexing("indexable", None))


def _doubt(facts: Facts) -> str | None:
    response = facts.get(Fetch)
    if response is None:
        return facts.gaps[Fetch]
    if response.status_code == 204:
        return "it answers 204, with nothing to index"
    # Google reads 2 MB of a page, so nothing past that can matter.
    read_enough = response.cut is Cut.TOO_LARGE and (response.read_bytes or 0) >= 2 * 1024 * 1024
    unread = None if read_enough and Directives in facts.by_type else facts.gaps.get(Directives)
    return unread or facts.gaps.get(RobotsAccess)
