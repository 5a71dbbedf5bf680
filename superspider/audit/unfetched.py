"""Give every URL that was not fetched its reason, and its place in the reports."""

from superspider.audit.page_runner import PageRunner, add_access
from superspider.audit.profile import Profile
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
    runner, site_files = PageRunner(file.config), SiteFiles(file)
    alike: dict[tuple[object, ...], tuple[Facts, Profile, list[tables.Row]]] = {}
    last = 0
    while rows := db.execute(
        "SELECT id, address, internal, skip, profile_id, revisit FROM urls"
        " WHERE id > ? AND skip NOT NULL ORDER BY id LIMIT ?",
        (last, _BATCH),
    ).fetchall():
        # One that was to be fetched again keeps the redirect that it first answered with.
        tables.forget(db, *(row[0] for row in rows if row[4] and not row[5]))
        alike.clear()
        for last, address, internal, skip, _, revisit in rows:
            if revisit:
                continue
            robots = site_files.robots(origin_of(address))
            url, verdict = Url(address, bool(internal)), access(robots, address) if robots else None
            if (key := (internal, skip, verdict)) not in alike:
                facts = _facts(url, Skip(skip), verdict)
                alike[key] = facts, runner.judge(facts).profile, tables.rows_of(facts)
            facts, profile, stored = alike[key]
            facts.add(url)
            recorder.judgement(last, runner.run(facts, profile))
            tables.save_rows(db, last, stored)


def _facts(url: Url, skip: Skip, verdict: RobotsAccess | None) -> Facts:
    facts = Facts(url)
    facts.lack((Fetch, *FROM_ANY_RESPONSE, *FROM_A_BODY), f"not fetched, as {skip.text}")
    add_access(facts, verdict)
    return facts
