"""The close-spider phase: analysis, site rules, then reports. Every step can be run again."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from superspider.analysis.chains import find_chains
from superspider.analysis.families import find_families
from superspider.analysis.graph import measure_graph
from superspider.analysis.listing import mark_listed
from superspider.audit.record import Recorder
from superspider.audit.site_runner import SiteRunner
from superspider.audit.unfetched import judge_unfetched
from superspider.config.model import Config
from superspider.facts.skip import LIMITS, Skip
from superspider.query.crawl import Crawl
from superspider.reports.export import chosen_reports, write_report
from superspider.store.file import CrawlFile, locate, storage_errors
from superspider.store.plan import Mode, Status

Announce = Callable[[str], None]


def finish(
    file: CrawlFile, config: Config, status: Status, problem: str | None, announce: Announce
) -> None:
    conclude(file, status, problem, announce)
    announce("Writing reports")
    names = chosen_reports(config, with_defaults=True)
    if file.scalar("SELECT 1 FROM rejected_lines") and "rejected_lines" not in names:
        names.append("rejected_lines")
    # What an earlier run wrote is written again, so that no stale report is left beside the new.
    wanted = [f"{name}.{config.export_format}" for name in names]
    reports = list(dict.fromkeys([*file.get("reports", []), *wanted]))
    for report in reports:
        name, _, format = report.partition(".")
        write_report(Crawl(file), name, file.path.parent, format)
    file.set(reports=reports)
    file.commit()


def conclude(
    file: CrawlFile, status: Status, problem: str | None = None, announce: Announce = lambda _: None
) -> None:
    db, mode = file.db, file.get("mode")
    recorder = Recorder(file)
    announce("Analysing links")
    judge_unfetched(
        file, recorder, Skip.MAX_URLS if status is Status.FINISHED else Skip.NOT_REACHED
    )
    find_chains(db)
    start_id = file.scalar("SELECT id FROM urls WHERE listed = 0") if mode == Mode.SITE else None
    measure_graph(db, start_id)
    looked = file.scalar("SELECT 1 FROM sitemaps WHERE status_code NOT NULL") is not None
    file.set(sitemaps_complete=mark_listed(db, looked=looked))
    find_families(db)
    announce("Running site rules")
    SiteRunner(file, recorder, _why_partial(file, status)).run()
    if status is Status.FINISHED and (problem := _why_nothing_was_crawled(file)):
        status = Status.FAILED
    file.set(
        status=status, problem=problem, finished_at=datetime.now(UTC).isoformat("T", "seconds")
    )
    file.commit()


def open_crawl(crawl: str | Path | None = None) -> Crawl:
    """Open a crawl.db or its folder; by default the newest under `reports/`.

    A crawl that was killed is first analysed as far as it got. It can still be resumed.
    """
    path = locate(crawl)
    with storage_errors(path):
        file = CrawlFile.open(path)
        if file.get("status") == Status.RUNNING:
            file.close()
            file = CrawlFile.open(path, write=True)
            try:
                conclude(file, Status.INTERRUPTED)
            finally:
                file.close()
            file = CrawlFile.open(path)
    return Crawl(file)


def _why_partial(file: CrawlFile, status: Status) -> str | None:
    """Why a missing link proves nothing: it might be on a page that we did not read."""
    if file.get("mode") != Mode.SITE:
        return "it needs a crawl of the whole site"
    if status is not Status.FINISHED:
        return "the crawl was stopped early"
    skips = {skip for (skip,) in file.db.execute("SELECT DISTINCT skip FROM urls WHERE internal")}
    if skips & LIMITS or file.scalar("SELECT 1 FROM outlinks WHERE links_dropped"):
        return "the crawl hit a limit"
    if skips & {Skip.EXCLUDED, Skip.NOT_INCLUDED, Skip.ROBOTS_US}:
        return "part of the site was left out of the crawl"
    unread = file.scalar(
        "SELECT 1 FROM urls JOIN gaps USING (profile_id) JOIN graph ON url_id = id"
        " WHERE fact = 'outlinks' AND internal AND state = 'done' AND inlinks"
    )
    return "the links of some pages could not be read" if unread else None


def _why_nothing_was_crawled(file: CrawlFile) -> str | None:
    db, mode = file.db, file.get("mode")
    if target := file.get("left_domain"):
        return f"The start URL redirects to another domain. Crawl that instead: {target}"
    # In a list an error is a result. A site that gives only errors was not crawled.
    good = "status_code < 300 AND bot_challenge IS NULL" if mode == Mode.SITE else "status_code"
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
        (file.get("landing_id"),),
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
