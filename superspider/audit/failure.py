"""Say why a crawl that ran to its end reached nothing."""

from superspider.model.facts.skip import Skip
from superspider.store.file import CrawlFile
from superspider.store.status import Mode


def why_nothing_was_crawled(file: CrawlFile) -> str | None:
    db, mode = file.db, file.meta.mode
    if target := file.meta.left_domain:
        return f"The start URL redirects to another domain. Crawl that instead: {target}"
    # In a list an error is a result. A site that gives only errors was not crawled.
    good = "status_code < 300 AND bot_challenge IS NULL" if mode == Mode.SITE else "status_code"
    if file.config.fail_on:  # A gate must not pass on a list that only turned us away.
        good += " AND NOT turned_away(status_code, bot_challenge, 1)"
    if file.scalar(
        "SELECT 1 FROM urls JOIN response ON id = response.url_id JOIN delivery USING (url_id)"
        f" WHERE internal AND {good}"
    ):
        return None
    row = db.execute(
        "SELECT address, skip, status_code, status, bot_challenge, redirect_type, robots_line"
        " FROM urls LEFT JOIN response ON response.url_id = id"
        " LEFT JOIN delivery ON delivery.url_id = id LEFT JOIN redirect ON redirect.url_id = id"
        " LEFT JOIN robots_access ON robots_access.url_id = id"
        " WHERE profile_id ORDER BY id IS NOT ?, id LIMIT 1",
        (file.meta.landing_id,),
    ).fetchone()
    if row is None:
        problem = file.scalar("SELECT problem FROM sitemaps WHERE problem NOT NULL")
        return f"Nothing could be crawled from the sitemap: {problem or 'it lists no pages'}."
    if row[1] == Skip.ROBOTS_UNREACHABLE:
        sql = "SELECT origin, coalesce(problem, 'it answers ' || status_code) FROM robots_files"
        origin, cause = db.execute(f"{sql} WHERE state = 'unreachable'").fetchone()
        return f"Nothing may be crawled while {origin}/robots.txt cannot be read: {cause}."
    return f"Nothing could be crawled. {_what_happened(*row)}"


def _what_happened(
    address: str,
    skip: str | None,
    status_code: int | None,
    status: str | None,
    challenge: str | None,
    redirect_type: str | None,
    robots_line: str | None,
) -> str:
    if skip:
        line = f" (“{robots_line}”)" if robots_line else ""
        hint = " If the site is yours, add --ignore-robots." if skip.startswith("robots") else ""
        return f"{address} was not fetched, as {Skip(skip).text}{line}.{hint}"
    if status_code is None:
        return f"{address} gave no response. {status}."
    if challenge:
        return f"{address} answers with a bot challenge from {challenge}."
    if redirect_type:
        return f"{address} redirects, but the redirects never reach a page."
    hint = " Check --auth, and --credential-host if the host has changed." * (status_code == 401)
    return f"{address} answers {status_code} {status}.{hint}"
