"""Fetch some of a stored crawl's URLs again, and say what became of their findings."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from superspider.audit.outcomes import Outcomes
from superspider.crawler.start.target import NamedHosts
from superspider.finish.baseline import compare_files
from superspider.finish.opening import open_crawl
from superspider.inputs.config.load import merge
from superspider.inputs.config.model import OPTIONS
from superspider.inputs.config.option import Group
from superspider.model import own_code
from superspider.model.errors import Exit, SuperSpiderError, unknown
from superspider.results.compare.comparison import Comparison
from superspider.results.compare.findings import Change
from superspider.results.query.findings import findings_on
from superspider.results.query.rows import Row
from superspider.rules.registry import RULES, Outcome, SiteRule
from superspider.store.file import CrawlFile
from superspider.store.status import Mode
from superspider.workflows.again import with_secrets
from superspider.workflows.compare import Stored, address_in
from superspider.workflows.subprocess_job import Job
from superspider.workflows.update import passed_over, take_in, worth_fetching

RECHECK_SETTINGS = ("no_external", *(n for n, o in OPTIONS.items() if o.group is Group.REQUESTS))
_NOT_CARRIED_OVER = {"max_urls", "max_depth", "robots_file", "mobile_parity", "include"}


def recheck(
    urls: str | Iterable[str],
    crawl: Stored = None,
    rules: Sequence[str] = (),
    *,
    update: bool = False,
    leaves_the_rest: bool = False,
    named_hosts: NamedHosts | None = None,
    **settings: Any,
) -> dict[str, list[Row]]:
    """Fetch the URLs now, and sort their stored findings: `gone`, `remain` or `undecided`.

    `new` has the findings that they did not have. `rules` narrows all four to some codes.
    With `update`, the stored crawl takes the new results in, is analysed again, and has its
    reports written again. `leaves_the_rest` leaves those two steps to `catch_up`, and so the
    findings that need the whole site undecided.
    `named_hosts` takes the place of the crawl's own word on which hosts may be private.
    """
    own_code.need((), ())  # The installed plugins have rules too.
    for code in rules:
        if code not in RULES:
            raise unknown("rule", code, RULES)
    with open_crawl(crawl, at_once=update) as stored:
        written = [urls] if isinstance(urls, str) else urls
        addresses = list(dict.fromkeys(address_in(stored.origin, url) for url in written))
        for address in addresses:
            stored.gaps(address)  # Refuses one that is not in the crawl.
    with closing(CrawlFile.open(stored.path)) as file:
        before = [row for row in findings_on(file, addresses) if row["code"] in (rules or RULES)]
        given = _settings(file, merge(settings))
        given["check_links"] = any(isinstance(RULES.get(r["code"]), SiteRule) for r in before)
        fetched = addresses
        if update:
            fetched = worth_fetching(file, addresses)
            given["site"]["passed_over"] = passed_over(file, fetched)
            given |= _as_stored(file)
    if named_hosts is not None:
        given["site"]["named_hosts"] = named_hosts
    with TemporaryDirectory() as folder:
        with Job("page", fetched, {**given, "output": folder}) as job:
            now = job.begun()
            job.wait()
        with open_crawl(now) as fresh:
            if not fresh.ran_to_end or not fresh.summary().fetched:
                raise SuperSpiderError(job.problem or "Interrupted.", Exit.FAILED)
            current = {(row["code"], row["address"]): row for row in fresh.findings()}
        if update:
            take_in(stored.path, now, leaves_the_rest=leaves_the_rest)
            return _after_update(stored.path, before, addresses, rules)
        with compare_files(stored.path, now) as comparison:
            return _sorted_out(before, current, comparison, set(addresses), rules)


def _as_stored(file: CrawlFile) -> dict[str, Any]:
    """So that the new rows have all that the old ones had."""
    config = file.config
    return {
        "check_links": file.meta.mode is Mode.SITE or config.check_links,
        "store_html": config.store_html,
        "include": config.include,
        "screenshots_full_page": config.screenshots_full_page,
    }


def _after_update(
    path: Path, before: list[Row], addresses: list[str], rules: Sequence[str]
) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {"gone": [], "remain": [], "undecided": []}
    with closing(CrawlFile.open(path)) as file:
        now = {(row["code"], row["address"]): row for row in findings_on(file, addresses)}
        outcomes = Outcomes(file)
        for row in before:
            url_id = file.scalar("SELECT id FROM urls WHERE address = ?", row["address"])
            outcome, reason = outcomes.of(url_id, row["code"]) if url_id else (None, None)
            remaining = now.pop((row["code"], row["address"]), None)
            if remaining and file.meta.owed and isinstance(RULES.get(row["code"]), SiteRule):
                found["undecided"].append({**row, "reason": "the site is being analysed again"})
            elif remaining:
                found["remain"].append({**remaining, "reason": None})
            elif outcome in (Outcome.NOT_MEASURED, Outcome.ERROR):
                found["undecided"].append({**row, "reason": reason})
            else:
                found["gone"].append({**row, "reason": None})
    new = [{**row, "reason": None} for row in now.values() if row["code"] in (rules or RULES)]
    return {**found, "new": new}


def _sorted_out(
    before: list[Row],
    current: dict[tuple[str, str], Row],
    comparison: Comparison,
    addresses: set[str],
    rules: Sequence[str],
) -> dict[str, list[Row]]:
    def of(change: Change) -> list[Row]:
        rows = comparison.rows(change)
        return [r for r in rows if r["address"] in addresses and r["code"] in (rules or RULES)]

    found = {"gone": of(Change.RESOLVED), "remain": [], "undecided": of(Change.NOT_RECHECKED)}
    told = {(row["code"], row["address"]) for rows in found.values() for row in rows}
    for row in before:
        if (key := (row["code"], row["address"])) in current:
            found["remain"].append({**row, "detail": current[key]["detail"], "reason": None})
        elif key not in told:
            found["undecided"].append({**row, "reason": "it tells of a change since a baseline"})
    return {**found, "new": of(Change.INTRODUCED)}


def _settings(file: CrawlFile, given: dict[str, Any]) -> dict[str, Any]:
    """Those of the stored crawl that say how to fetch and judge."""
    left = (
        Group.CLIENT,
        Group.SHORTCUTS,
        Group.OUTPUT,
        Group.EXPORT,
        Group.CHANGE,
        Group.PROVIDERS,
    )
    kept = {
        name: value
        for name, value in file.config.model_dump(mode="json").items()
        if OPTIONS[name].group not in left and name not in _NOT_CARRIED_OVER
    }
    if kept["word_list"] and not Path(kept["word_list"]).exists():
        kept["word_list"] = None
    kept.update(render=file.config.renders, render_auto=False, screenshots_full_page=False)
    site = {
        "hosted": file.meta.hosted,
        "hosts": [host for (host,) in file.db.execute("SELECT host FROM hosts")],
        "named_hosts": file.db.execute("SELECT * FROM named_hosts").fetchall(),
        "credential_origins": file.meta.credential_origins,
    }
    return {**with_secrets(file, kept, given), "site": site}
