"""Whether a crawl saw the whole site."""

from typing import NamedTuple

from superspider.model.facts.skip import LIMITS, Skip
from superspider.store.file import CrawlFile
from superspider.store.status import Mode, Status

NEEDS_SITE_CRAWL = "it needs a crawl of the whole site"
_UNREAD = """
    SELECT count(*), total(skip IN ('excluded', 'variant', 'nofollow')), min(address)
    FROM urls JOIN graph ON graph.url_id = id LEFT JOIN outlinks ON outlinks.url_id = id
    LEFT JOIN response ON response.url_id = id
    WHERE internal AND inlinks AND coalesce(skip, '') NOT IN ('robots_blocked', 'images_off') AND (
        links_dropped OR status_code >= 500
        OR profile_id IN (SELECT profile_id FROM gaps WHERE fact = 'outlinks'))
"""
CUT_SHORT = (Status.INTERRUPTED, Status.STOPPED)


def why_partial(file: CrawlFile, status: Status) -> str | None:
    """Why a missing link proves nothing: it might be on a page that we did not read."""
    if file.meta.mode != Mode.SITE:
        return NEEDS_SITE_CRAWL
    if status in CUT_SHORT:
        return "the crawl was stopped early"
    if status is Status.FAILED:
        return "the crawl reached no page"
    skips = _skips(file)
    if skips & LIMITS or file.scalar("SELECT 1 FROM outlinks WHERE links_dropped"):
        return "the crawl hit a limit"
    if Skip.ROBOTS_UNREACHABLE in skips:
        return "the robots.txt of part of the site could not be read"
    if skips & {Skip.EXCLUDED, Skip.NOT_INCLUDED, Skip.SLOW_PATTERN, Skip.ROBOTS_US}:
        return "part of the site was left out of the crawl"
    unread = file.scalar(
        "SELECT 1 FROM urls JOIN gaps USING (profile_id) JOIN graph ON url_id = id"
        " WHERE fact = 'outlinks' AND internal AND state = 'done' AND inlinks"
    )
    return "the links of some pages could not be read" if unread else None


class Absence(NamedTuple):
    """What a rule may say of a link that the crawl did not find."""

    why_unknown: str | None = None
    """Too much is unread to say anything."""
    caveat: str | None = None
    """A sentence on the little that is unread, for the finding's evidence."""


def absence_in(file: CrawlFile, status: Status) -> Absence:
    reason = why_partial(file, status)
    if reason and (file.meta.mode != Mode.SITE or status is not Status.FINISHED):
        return Absence(reason)
    unread, by_choice, example = file.db.execute(_UNREAD).fetchone()
    read = file.scalar("SELECT count(*) FROM outlinks WHERE NOT links_dropped")
    if reason and (_is_capped(file) or unread - by_choice > max(1, read / 10)):
        return Absence(reason)
    if not unread:
        return Absence()
    pages = f"{unread:,} pages, such as {example}," if unread > 1 else example
    return Absence(caveat=f"The links of {pages} were not read, and may lead here.")


def why_incomplete(file: CrawlFile) -> str | None:
    """Why the crawl has fewer pages than it was asked to find, and so fewer findings too."""
    if file.meta.status is not Status.FINISHED:
        return "the crawl did not run to its end"
    if _is_capped(file):
        return "the crawl hit a limit"
    is_barred = Skip.ROBOTS_UNREACHABLE in _skips(file) or file.scalar(
        "SELECT 1 FROM delivery CROSS JOIN response USING (url_id) CROSS JOIN urls ON id = url_id"
        " WHERE (bot_challenge NOT NULL OR status_code = 429) AND internal"
    )
    return "the crawler was turned away from some pages" if is_barred else None


def _is_capped(file: CrawlFile) -> bool:
    """By a limit that leaves out real pages."""
    return bool(_skips(file) & (LIMITS - {Skip.TRAP, Skip.MAX_REDIRECTS, Skip.MAX_URL_LENGTH}))


def _skips(file: CrawlFile) -> set[str]:
    return {skip for (skip,) in file.db.execute("SELECT DISTINCT skip FROM urls WHERE internal")}
