"""Take up a stored crawl again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.start.baseline import with_baseline_for
from superspider.crawler.start.checks import check
from superspider.crawler.start.target import Run, substitute_robots
from superspider.inputs.config import credentials
from superspider.inputs.config.browser_files import with_saved_cookies
from superspider.inputs.config.load import flag, merge, validate
from superspider.inputs.config.model import OPTIONS, Config, settings_that
from superspider.inputs.config.option import Effect, Group
from superspider.model import own_code
from superspider.model.errors import InputError
from superspider.model.urls.hosts import name_of
from superspider.rules.registry import RULES, SiteRule
from superspider.store.file import CrawlFile, locate, meta_of, storage_errors
from superspider.store.status import Status
from superspider.store.verdicts import forget_verdicts

# What was stored under one value of these cannot be continued under another.
_FIXED = {
    *settings_that(Effect.REACH, Effect.EXTRACTION),
    *(n for n in settings_that(Effect.JUDGING) if OPTIONS[n].group is not Group.MODULES),
    *("base_url", "credential_host", "store_html"),
} - {"max_urls", "robots_file"}


def reopen_crawl(crawl: str | Path | None, given: Mapping[str, Any]) -> Run:
    path = locate(crawl)
    with storage_errors(path):
        file = CrawlFile.open(path, write=True)
        try:
            own_code.need(file.meta.plugins, file.meta.middlewares)
            config = _continued_config(file, merge(given))
            file.adopt_plugins()
            file.meta.middlewares = own_code.middlewares()
            if file.meta.status in (Status.INTERRUPTED, Status.STOPPED, Status.FAILED):
                frontier = Frontier(file, config)
                frontier.retry_failures()
                frontier.save()
            file.meta.status = Status.RUNNING
            file.save_config(config)
            file.db.execute("UPDATE urls SET skip = NULL WHERE state IN ('seen', 'queued')")
            file.db.execute(
                "UPDATE urls SET skip = 'variant' WHERE state = 'deferred'"
                " AND id IN (SELECT url_id FROM family_members WHERE part = 'waiting')"
            )
            file.db.execute("DELETE FROM urls WHERE state = 'file'")
            forget_verdicts(file.db, [c for c, rule in RULES.items() if isinstance(rule, SiteRule)])
            file.commit()
        except BaseException:
            file.close()
            raise
    return Run(file, config)


def hosted_by(crawl: str | Path | None) -> dict[str, Any] | None:
    with meta_of(locate(crawl)) as meta:
        return meta.hosted


def _continued_config(file: CrawlFile, given: dict[str, Any]) -> Config:
    needed = file.meta.secrets
    stored = file.config.model_dump(mode="json")
    given = {**credentials.from_environment(needed), **given}
    names = (name_of(host) for (host,) in file.db.execute("SELECT host FROM hosts"))
    config = validate(with_saved_cookies({**stored, **given}, names))
    if "header" in given:
        named = {header.partition(":")[0].lower() for header in config.header}
        kept = [h for h in stored["header"] if h.partition(":")[0].lower() not in named]
        config = config.model_copy(update={"header": (*kept, *config.header)})
    if "baseline" in given:
        config = with_baseline_for(file.path, config)
    config = check(config, given)

    for name in sorted(_FIXED):
        if getattr(config, name) != getattr(file.config, name):
            raise InputError(
                f"{flag(name)} contradicts the stored crawl, where it is {stored[name]!r}. "
                "Leave it out, or start a new crawl."
            )
    if "robots_file" in given and substitute_robots(config) != file.meta.robots_substitute:
        raise InputError("--robots-file differs from the one in the stored crawl.")
    if (
        "output" in given
        and config.output
        and config.output.resolve() != file.path.parent.resolve()
    ):
        raise InputError(f"A crawl resumes in its own folder, {file.path.parent}.")

    present = credentials.secrets_in(config)
    for name, parts in needed.items():
        if name not in present or set(parts) - set(present[name]):
            which = f" ({', '.join(parts)})" if parts else ""
            raise InputError(
                f"This crawl used {flag(name)}{which}, which is never stored. "
                f"Give it again, or set {credentials.VARIABLES[name]}."
            )
    if credentials.has_login(config) and not needed.keys() - {"proxy"}:
        raise InputError("This crawl began without a login. Start a new crawl to use one.")
    return config
