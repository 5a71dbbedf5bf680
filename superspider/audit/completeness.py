"""Whether a crawl saw the whole site."""

from superspider.model.facts.skip import LIMITS, Skip
from superspider.store.file import CrawlFile
from superspider.store.status import Mode, Status

NEEDS_SITE_CRAWL = "it needs a crawl of the whole site"
CUT_SHORT = (Status.INTERRUPTED, Status.STOPPED)


def why_partial(file: CrawlFile, status: Status) -> str | None:
    """Why a missing link proves nothing: it might be on a page that we did not read."""
    if file.meta.mode != Mode.SITE:
        return NEEDS_SITE_CRAWL
    if status in CUT_SHORT:
        return "the crawl was stopped early"
    if status is Status.FAILED:
        return "the crawl reached no page"
    skips = {skip for (skip,) in file.db.execute("SELECT DISTINCT skip FROM urls WHERE internal")}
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


def why_incomplete(file: CrawlFile) -> str | None:
    """Why the crawl has fewer pages than it was asked to find, and so fewer findings too."""
    if file.meta.status is not Status.FINISHED:
        return "the crawl did not run to its end"
    skips = {skip for (skip,) in file.db.execute("SELECT DISTINCT skip FROM urls WHERE internal")}
    if skips & (LIMITS - {Skip.TRAP, Skip.MAX_REDIRECTS, Skip.MAX_URL_LENGTH}):
        return "the crawl hit a limit"
    is_barred = Skip.ROBOTS_UNREACHABLE in skips or file.scalar(
        "SELECT 1 FROM delivery CROSS JOIN response USING (url_id) CROSS JOIN urls ON id = url_id"
        " WHERE (bot_challenge NOT NULL OR status_code = 429) AND internal"
    )
    return "the crawler was turned away from some pages" if is_barred else None
