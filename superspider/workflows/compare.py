"""Compare two stored crawls, or a stored crawl with the site as it is now."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from superspider.crawler.start.target import NamedHosts
from superspider.finish.baseline import compare_files, page_diff
from superspider.finish.opening import open_crawl
from superspider.inputs.config import credentials
from superspider.inputs.config.load import flag, merge, validate
from superspider.inputs.config.model import OPTIONS, Group
from superspider.inputs.config.values import names
from superspider.model.errors import Exit, InputError, SuperSpiderError, unknown
from superspider.model.robots.file import RobotsFile, RobotsState, read_draft
from superspider.model.urls.address import resolve, typed
from superspider.results.compare.comparison import Comparison
from superspider.results.compare.findings import Change
from superspider.results.compare.robots_draft import what_if
from superspider.results.query.findings import findings_on
from superspider.results.query.urls import Row
from superspider.rules.registry import RULES, SiteRule
from superspider.store.file import CrawlFile, storage_errors
from superspider.workflows.subprocess_job import Job

Stored = str | Path | None
RECHECK_SETTINGS = ("no_external", *(n for n, o in OPTIONS.items() if o.group is Group.REQUESTS))
_NOT_CARRIED_OVER = {"max_urls", "max_depth", "robots_file", "mobile_parity", "include"}


def compare_crawls(
    old: Stored,
    new: Stored,
    map_host: str | Sequence[str] = (),
    announce: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """Raises InputError for crawls of two sites that `map_host` does not pair."""
    with storage_errors(later := _path(new)):
        return compare_files(_path(old), later, names(map_host), announce)


def diff_page(old: Stored, new: Stored, url: str, map_host: Sequence[str] = ()) -> list[str]:
    with open_crawl(new) as later:
        address = address_in(later.origin, url)
    return page_diff(_path(old), later.path, address, names(map_host))


def try_draft(draft: Path, crawl: Stored, agent: str) -> Row:
    robots = RobotsFile("", RobotsState.SUBSTITUTE, body=read_draft(draft))
    with storage_errors(path := _path(crawl)), closing(CrawlFile.open(path)) as file:
        return what_if(file, robots, agent)


def address_in(origin: str | None, url: str) -> str:
    """A path is taken as the site's."""
    address = resolve(f"{origin}/", url) if url.startswith("/") else (typed(url) or [None])[0]
    if address is None:
        raise InputError(f"'{url.rpartition('@')[2]}' is not an http or https URL, or a path.")
    return address


def recheck(
    urls: str | Iterable[str],
    crawl: Stored = None,
    rules: Sequence[str] = (),
    *,
    named_hosts: NamedHosts | None = None,
    **settings: Any,
) -> dict[str, list[Row]]:
    """Fetch the URLs now, and sort their stored findings: `gone`, `remain` or `undecided`.

    `new` has the findings that they did not have. `rules` narrows all four to some codes.
    `named_hosts` takes the place of the crawl's own word on which hosts may be private.
    """
    for code in rules:
        if code not in RULES:
            raise unknown("rule", code, RULES)
    with open_crawl(crawl) as stored:
        written = [urls] if isinstance(urls, str) else urls
        addresses = list(dict.fromkeys(address_in(stored.origin, url) for url in written))
        for address in addresses:
            stored.gaps(address)  # Refuses one that is not in the crawl.
    with closing(CrawlFile.open(stored.path)) as file:
        before = [row for row in findings_on(file, addresses) if row["code"] in (rules or RULES)]
        given = _settings(file, merge(settings))
    if named_hosts is not None:
        given["site"]["named_hosts"] = named_hosts
    given["check_links"] = any(isinstance(RULES[row["code"]], SiteRule) for row in before)
    with TemporaryDirectory() as folder:
        with Job("page", addresses, {**given, "output": folder}) as job:
            now = job.begun()
            job.wait()
        with open_crawl(now) as fresh:
            if not fresh.ran_to_end or not fresh.summary().fetched:
                raise SuperSpiderError(job.problem or "Interrupted.", Exit.FAILED)
            current = {(row["code"], row["address"]): row for row in fresh.findings()}
        with compare_files(stored.path, now) as comparison:
            return _sorted_out(before, current, comparison, set(addresses), rules)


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
    needed = file.meta.secrets
    given = {**credentials.from_environment(needed), **given}
    needed = {
        name: parts
        for name, parts in needed.items()
        if name != "cookie" or not file.config.storage_state
    }
    for name in needed.keys() - credentials.secrets_in(validate(given)).keys():
        raise InputError(
            f"That crawl used {flag(name)}, which is never stored."
            f" Give it again, or set {credentials.VARIABLES[name]}."
        )
    left = (Group.SHORTCUTS, Group.OUTPUT, Group.EXPORT, Group.CHANGE, Group.PROVIDERS)
    kept = {
        name: value
        for name, value in file.config.model_dump(mode="json").items()
        if OPTIONS[name].group not in left and name not in _NOT_CARRIED_OVER
    }
    if kept["word_list"] and not Path(kept["word_list"]).exists():
        kept["word_list"] = None
    kept.update(render=file.config.renders, render_auto=False, screenshots_full_page=False)
    kept["header"] = [*kept["header"], *validate(given).header]
    given.pop("header", None)
    site = {
        "hosted": file.meta.hosted,
        "hosts": [host for (host,) in file.db.execute("SELECT host FROM hosts")],
        "named_hosts": file.db.execute("SELECT * FROM named_hosts").fetchall(),
        "credential_origins": file.meta.credential_origins,
    }
    return {**kept, **given, "site": site}


def _path(crawl: Stored) -> Path:
    with open_crawl(crawl) as opened:
        return opened.path
