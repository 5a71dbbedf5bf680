"""Create, run and remove watches."""

import logging
import re
import shutil
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from superspider.crawler.start.baseline import last_crawl
from superspider.crawler.start.checks import check
from superspider.finish.baseline import compare_files
from superspider.finish.opening import open_crawl
from superspider.inputs.config.credentials import secrets_in
from superspider.inputs.config.load import flag, layered, merge, validate
from superspider.inputs.config.model import FROM_THE_ENVIRONMENT, OPTIONS
from superspider.inputs.config.option import Group
from superspider.model import own_code
from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.urls.address import typed
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.store.status import Mode
from superspider.workflows.subprocess_job import Job
from superspider.workflows.watch.events import change_events, event, failing_pages, is_outage
from superspider.workflows.watch.memory import Recall, sound_states
from superspider.workflows.watch.publish import deliver, write_feeds
from superspider.workflows.watch.store import ROOT, AlreadyRunning, Watch, name_for, names_in

log = logging.getLogger("superspider.watch")
Root = str | Path
SETTINGS = tuple(
    name
    for name, option in OPTIONS.items()
    if option.group not in (Group.CHANGE, Group.CLUSTER)
    and name not in ("output", "overwrite", "save_crawl", "base_url")
)
_VERDICTS = [n for n, o in OPTIONS.items() if o.group in (Group.RULES, Group.THRESHOLDS)]
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_EARLY = 0.02
"""A share of the interval. Cron's hourly call comes a moment before the hour is over."""
_LOOK_AGAIN = 60


def create_watch(
    url: str,
    *,
    name: str | None = None,
    every: str | int = "1d",
    webhook: str | None = None,
    keep: int | None = None,
    root: Root = ROOT,
    **settings: Any,
) -> Watch:
    """Store a watch of a site. `every` is seconds, or a span such as 6h. Nothing is fetched yet."""
    start, hook = typed(url), typed(webhook) if webhook else None
    if start is None or (webhook and (hook is None or "://" not in webhook)):
        raise InputError("A watch's site and its webhook must be http or https URLs.")
    settings = merge(settings)
    if audited := last_crawl(Mode.SITE, start[0], None):
        with open_crawl(audited) as crawl:
            settings = layered(_verdicts_of(crawl, "mute"), settings)
    for setting in settings.keys() - SETTINGS:
        raise InputError(f"A watch sets {flag(setting)} itself.")
    config = check(validate(settings))
    if config.page_speed not in (None, FROM_THE_ENVIRONMENT):
        raise InputError("A watch stores no key. Set PAGESPEED_API_KEY, and pass --page-speed env.")
    if secrets_in(config) or start[1] or (hook and hook[1]):
        raise InputError(
            "A watch stores its settings, and credentials are never stored."
            " Add --credentials-from-env, and set them where the watch runs."
        )
    if keep is not None and keep < 1:
        raise InputError("--keep must be 1 or more.")
    stored = config.model_dump(mode="json", include=set(settings))
    stored.update({name: str(value.resolve()) for name, value in config if isinstance(value, Path)})
    name = name or name_for(start[0])
    plan = {"every": _seconds(every), "webhook": hook and hook[0], "keep": keep, "settings": stored}
    watch = Watch.create(Path(root), name, url=start[0], **plan)
    write_feeds(watch)
    return watch


def _verdicts_of(crawl: Crawl, *names: str) -> dict[str, Any]:
    return crawl.config.model_dump(mode="json", include=set(names), exclude_defaults=True)


def run_watch(
    watch: str | Watch, *, root: Root = ROOT, on_job: Callable[[Job], None] = lambda _: None
) -> list[Row]:
    """Crawl now, and return the new events. Raises AlreadyRunning rather than overlap a run.

    `on_job` is given the crawl as it starts, to follow it or to stop it.
    """
    watch = _opened(watch, root)
    with watch.alone():
        return _run(watch, on_job)


def stream_watch(*watches: str | Watch, root: Root = ROOT) -> Iterator[Row]:
    """Run these watches, or all, whenever they are due, and yield their events. It never ends."""
    for watch in watches:
        _opened(watch, root)
    while True:
        waits: list[float] = [_LOOK_AGAIN]
        try:
            yield from run_due(*watches, root=root)
            waits += (_wait(_opened(each, root)) for each in watches or names_in(Path(root)))
        except SuperSpiderError as error:
            log.warning("%s", error)
        time.sleep(max(min(waits), 1))


def run_due(*watches: str | Watch, root: Root = ROOT) -> Iterator[Row]:
    """One watch that cannot run does not keep the others from it. Its error is raised last."""
    failure = None
    for each in watches or names_in(Path(root)):
        try:
            watch = _opened(each, root)
            with watch.alone():
                is_due = _wait(watch) <= 0
                events = _run(watch) if is_due else []
                if not is_due:
                    _deliver(watch)
        except AlreadyRunning:
            continue
        except SuperSpiderError as error:
            failure = error
        else:
            yield from events
    if failure:
        raise failure


def remove_watch(name: str, *, with_crawls: bool = False, root: Root = ROOT) -> None:
    watch = _opened(name, root)
    with watch.alone():
        for run in watch.runs() if with_crawls else ():
            shutil.rmtree(watch.folder / run["folder"], ignore_errors=True)
        watch.forget()


def _opened(watch: str | Watch, root: Root) -> Watch:
    return watch if isinstance(watch, Watch) else Watch.open(Path(root), watch)


def _wait(watch: Watch) -> float:
    return (watch.due_at() - datetime.now(UTC)).total_seconds() - min(_EARLY * watch.every, 60)


def _seconds(every: str | int) -> int:
    spans = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
    written = str(every).strip().lower()
    span = re.fullmatch(
        r"(\d{1,7}) ?([smhdw])?(?:ec|in|our|ay|eek)?(?:ond|ute)?s?", spans.get(written, written)
    )
    seconds = int(span[1]) * _UNITS[span[2] or "s"] if span else 0
    if not 0 < seconds <= 366 * _UNITS["d"]:
        raise InputError("Write --every as a span of up to a year, such as 30m, 6h, 1d or 2w.")
    return seconds


def _run(watch: Watch, on_job: Callable[[Job], None] = lambda _: None) -> list[Row]:
    started, runs = datetime.now(UTC), watch.runs()
    sound = (watch.folder / run["folder"] / "crawl.db" for run in runs if not run["is_outage"])
    earlier = next(filter(Path.exists, sound), None)
    folder = watch.folder / f"{started:%Y-%m-%d_%H-%M-%S}_{len(runs) + 1}"
    reuse = {"baseline": earlier, "incremental": True} if earlier else {}
    # A 304 cannot show a new X-Robots-Tag, and a watch is there to notice one on any page.
    settings = {**watch.settings, **reuse, "trust_304": False, "output": folder, "overwrite": True}
    if earlier:  # The user may have muted a finding there, or lifted a mute.
        with open_crawl(earlier) as crawl:
            own_code.need((), crawl.file.meta.middlewares)
            kept = {name: value for name, value in settings.items() if name not in _VERDICTS}
            settings = kept | _verdicts_of(crawl, *_VERDICTS)
    with Job("crawl", [watch.url], settings) as job:
        on_job(job)
        path = job.begun()
        job.wait()
    with open_crawl(path) as crawl:
        if not crawl.ran_to_end and not crawl.summary().problem:
            raise SuperSpiderError(job.problem or "The crawl was interrupted.")
        outage, failing, events = _what_happened(watch, crawl, earlier)
        states = [] if outage else list(sound_states(crawl))
    was_outage = bool(runs) and runs[0]["is_outage"]
    if outage:
        events = [] if was_outage else [event("outage", f"Outage: {outage}")]
    elif failing:
        lasting = "The same pages still fail, so later runs are compared with this one"
        events.insert(0, event("new_normal", lasting))
    elif was_outage:
        events.insert(0, event("recovered", "The site can be crawled again"))
    about = {"watch": watch.name, "url": watch.url, "at": started.isoformat(), "crawl": folder.name}
    events = [{"id": str(uuid4()), **each, **about} for each in events]
    watch.record(
        started.isoformat(), folder.name, events, is_outage=outage is not None, failing=failing
    )
    watch.remember(folder.name, states)
    write_feeds(watch)
    _deliver(watch)
    _prune(watch)
    return events


def _what_happened(
    watch: Watch, crawl: Crawl, earlier: Path | None
) -> tuple[str | None, str | None, list[Row]]:
    """Why this is an outage; a hash of the failing pages, if much of the site is; the events."""
    summary = crawl.summary()
    if summary.problem:
        return summary.problem, None, []
    if earlier is None:
        return None, None, [event("started", f"Watching began, with {summary.pages:,} pages")]
    with compare_files(earlier, crawl.path) as comparison, open_crawl(earlier) as old:
        failing = failing_pages(comparison) if is_outage(comparison) else None
        if failing and failing != watch.runs()[0]["failing"]:
            count = comparison.about["pages_failing"]
            return f"Pages that worked and now fail: {count:,}", failing, []
        if not watch.remembers(run := earlier.parent.name):
            watch.remember(run, sound_states(old))
        unread = watch.pages_last_read_before(run)
        now = {a: state for a, state in sound_states(crawl) if a in unread} if unread else {}
        return None, failing, change_events(comparison, old, crawl, Recall(unread, now))


def _deliver(watch: Watch) -> None:
    if problem := deliver(watch):
        log.warning(
            "The webhook of %s failed: %s. Its events wait for the next run.", watch.name, problem
        )


def _prune(watch: Watch) -> None:
    """The newest sound crawl stays whatever its age: the next run is compared with it."""
    runs = watch.runs()
    needed = next((run for run in runs if not run["is_outage"]), None)
    for run in runs[watch.keep :] if watch.keep else ():
        if run is not needed:
            shutil.rmtree(watch.folder / run["folder"], ignore_errors=True)
