"""The close-spider phase: analysis, site rules, then reports. Every step can be run again."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from superspider.analysis.carbon import weigh_pages
from superspider.analysis.chains import find_chains
from superspider.analysis.custom import check_custom
from superspider.analysis.duplicates import find_duplicates
from superspider.analysis.endings import find_endings, spread_notes
from superspider.analysis.families import find_families
from superspider.analysis.graph import measure_graph
from superspider.analysis.hreflang import merge_hreflang
from superspider.analysis.listing import mark_listed
from superspider.analysis.paging import find_paging
from superspider.analysis.spelling import check_spelling
from superspider.analysis.units import find_units
from superspider.audit.failure import why_nothing_was_crawled
from superspider.audit.record import Recorder
from superspider.audit.site_runner import NEEDS_SITE_CRAWL, SiteRunner
from superspider.audit.unfetched import judge_unfetched
from superspider.config.model import OPTIONS, Config, Group
from superspider.facts.skip import LIMITS, Skip
from superspider.query.crawl import Crawl
from superspider.query.digest import store_digests
from superspider.reports.export import Export
from superspider.rules.registry import Scope
from superspider.store.file import CrawlFile, is_locked, locate, storage_errors
from superspider.store.plan import Mode, Status

Announce = Callable[[str], None]
_CUT_SHORT = (Status.INTERRUPTED, Status.STOPPED)


def finish(
    file: CrawlFile, config: Config, status: Status, problem: str | None, announce: Announce
) -> None:
    conclude(file, status, problem, announce)
    announce("Writing reports")
    write_reports(file, config)


def write_reports(file: CrawlFile, config: Config) -> None:
    """What an earlier run wrote is written again, so that no stale report is left."""
    asked = {name: getattr(config, name) for name, o in OPTIONS.items() if o.group is Group.EXPORT}
    if file.scalar("SELECT 1 FROM rejected_lines"):
        asked["save_report"] = (*config.save_report, "rejected_lines")
    requests = [*(r for r in file.get("exports", []) if r != json.loads(json.dumps(asked))), asked]
    written: list[Path] = []
    for request in requests:
        written += Export(config.model_copy(update=request), with_defaults=True).write(
            Crawl(file), file.path.parent
        )
    file.set(exports=requests, reports=list(dict.fromkeys(path.name for path in written)))
    file.commit()


def conclude(
    file: CrawlFile, status: Status, problem: str | None = None, announce: Announce = lambda _: None
) -> None:
    db, config = file.db, file.config
    recorder = Recorder(file)
    announce("Analysing links")
    judge_unfetched(file, recorder, Skip.NOT_REACHED if status in _CUT_SHORT else Skip.MAX_URLS)
    find_chains(db)
    find_endings(db)
    whole_site = file.get("mode") == Mode.SITE
    measure_graph(db, file.scalar("SELECT id FROM urls WHERE listed = 0") if whole_site else None)
    looked = file.scalar("SELECT 1 FROM sitemaps WHERE status_code NOT NULL") is not None
    file.set(sitemaps_complete=mark_listed(db, looked=looked))
    for step in (spread_notes, merge_hreflang, find_paging, find_families):
        step(db)
    announce("Comparing pages")
    find_duplicates(
        db, recorder.profile_ids(Scope.INDEXABLE_PAGE), config.near_duplicates_threshold
    )
    check_spelling(db, config)
    weigh_pages(db, config)
    check_custom(file)
    find_units(file)
    announce("Running site rules")
    SiteRunner(file, recorder, _why_partial(file, status)).run()
    if status not in _CUT_SHORT and (problem := why_nothing_was_crawled(file)):
        status = Status.FAILED
    file.set(status=status, problem=problem, analysed_at=datetime.now(UTC).isoformat())
    store_digests(file)
    file.commit()


def open_crawl(crawl: str | Path | None = None, *, live: bool = False) -> Crawl:
    """Open a crawl.db or its folder; by default the newest under `reports/`.

    A crawl that was killed is first analysed as far as it got. It can still be resumed. One that
    is running is refused, unless `live` accepts what it has so far.
    """
    path = locate(crawl)
    with storage_errors(path):
        file = CrawlFile.open(path)
        if file.get("status") == Status.RUNNING and not (live and is_locked(path)):
            file.close()
            file = CrawlFile.open(path, write=True)
            try:
                conclude(file, Status.INTERRUPTED)
            finally:
                file.close()
            file = CrawlFile.open(path)
    return Crawl(file)


@contextmanager
def reading(path: Path) -> Iterator[Crawl]:
    """For a server: the crawl may be running, and damage that a query meets is one clear line."""
    with storage_errors(path), open_crawl(path, live=True) as crawl:
        yield crawl


def _why_partial(file: CrawlFile, status: Status) -> str | None:
    """Why a missing link proves nothing: it might be on a page that we did not read."""
    if file.get("mode") != Mode.SITE:
        return NEEDS_SITE_CRAWL
    if status in _CUT_SHORT:
        return "the crawl was stopped early"
    skips = {skip for (skip,) in file.db.execute("SELECT DISTINCT skip FROM urls WHERE internal")}
    if skips & LIMITS or file.scalar("SELECT 1 FROM outlinks WHERE links_dropped"):
        return "the crawl hit a limit"
    if skips & {Skip.EXCLUDED, Skip.NOT_INCLUDED, Skip.SLOW_PATTERN, Skip.ROBOTS_US}:
        return "part of the site was left out of the crawl"
    unread = file.scalar(
        "SELECT 1 FROM urls JOIN gaps USING (profile_id) JOIN graph ON url_id = id"
        " WHERE fact = 'outlinks' AND internal AND state = 'done' AND inlinks"
    )
    return "the links of some pages could not be read" if unread else None
