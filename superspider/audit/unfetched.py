"""Give every URL that was not fetched its reason, and its place in the reports."""

from superspider.audit.page_runner import PageRunner
from superspider.audit.record import Recorder
from superspider.extract.response import FROM_A_BODY, FROM_ANY_RESPONSE
from superspider.model.facts.crawl import Fetch, RobotsAccess, Url
from superspider.model.facts.registry import Facts
from superspider.model.facts.skip import Skip
from superspider.model.urls.address import origin_of
from superspider.store import tables
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles, access
from superspider.store.status import Mode

ROBOTS_NOT_READ = "its robots.txt was not read"
_BATCH = 5000


def judge_unfetched(file: CrawlFile, recorder: Recorder, rest: Skip) -> None:
    """`rest` is the reason for the URLs that were still waiting."""
    db = file.db
    # In a list, what the pages link to was never going to be fetched, so it gets no row.
    db.execute(
        "UPDATE urls SET skip = ?1 WHERE state = 'queued' OR state = 'seen' AND (?2"
        " OR id IN (SELECT url_id FROM sitemap_entries)"
        " OR address IN (SELECT redirect_url FROM redirect))",
        (rest, file.meta.mode == Mode.SITE),
    )
    # A URL that waited for its family's sample is no variant until that sample has shown it.
    db.execute(
        """
        UPDATE urls SET skip = ? WHERE skip = 'variant' AND id IN (
            SELECT url_id FROM family_members WHERE family NOT IN (
                SELECT family FROM family_members JOIN indexing USING (url_id)
                WHERE part <> 'waiting' AND indexability_reason IN ('noindex', 'canonicalised')))
        """,
        (rest,),
    )
    if file.config.no_external:
        sql = "UPDATE urls SET skip = ? WHERE state = 'seen' AND skip NOT NULL AND NOT internal"
        db.execute(sql, (Skip.EXTERNAL,))
    runner = PageRunner(file.config)
    site_files = SiteFiles(file)
    last = 0
    while rows := db.execute(
        "SELECT id, address, internal, skip, profile_id, revisit FROM urls"
        " WHERE id > ? AND skip NOT NULL ORDER BY id LIMIT ?",
        (last, _BATCH),
    ).fetchall():
        for last, address, internal, skip, judged, revisit in rows:
            if revisit:
                continue  # It keeps the redirect that it first answered with.
            if judged:
                tables.forget(db, last)
            facts = Facts(Url(address, bool(internal)))
            lacking = (Fetch, *FROM_ANY_RESPONSE, *FROM_A_BODY)
            facts.lack(lacking, f"not fetched, as {Skip(skip).text}")
            robots = site_files.robots(origin_of(address))
            if verdict := robots and access(robots, address):
                facts.add(verdict)
            else:
                facts.lack((RobotsAccess,), ROBOTS_NOT_READ)
            recorder.judgement(last, runner.judge(facts))
            tables.save(db, last, facts)
