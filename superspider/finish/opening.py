"""Open a stored crawl for reading. One that was killed is analysed first."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from superspider.finish.steps import analyse_and_judge, settle
from superspider.results.query.crawl import Crawl
from superspider.store.file import CrawlFile, locate, storage_errors
from superspider.store.locks import is_locked, refuse_if_locked
from superspider.store.status import Status


def open_crawl(
    crawl: str | Path | None = None, *, live: bool = False, at_once: bool = False
) -> Crawl:
    """Open a crawl.db or its folder; by default the newest under `reports/`.

    A crawl that was killed is first analysed as far as it got. It can still be resumed. One that
    is running is refused, unless `live` accepts what it has so far. After a change in the
    dashboard, it waits for the charts and the plan to follow, unless it is wanted `at_once`.
    """
    path = locate(crawl)
    with storage_errors(path):
        file = CrawlFile.open(path)
        if file.meta.status is Status.RUNNING and not (live and is_locked(path)):
            file.close()
            refuse_if_locked(path)
            file = CrawlFile.open_after(path, _analyse_if_killed)
        while not at_once and owes_work(file) and is_locked(path):
            time.sleep(0.05)
        if not at_once and owes_work(file):
            file.close()
            file = CrawlFile.open_after(path, settle)
    return Crawl(file)


@contextmanager
def reading(stored: str | Path | None, *, at_once: bool = False) -> Iterator[Crawl]:
    """The crawl may be running, and damage that a query meets is one clear line."""
    with (
        storage_errors(path := locate(stored)),
        open_crawl(path, live=True, at_once=at_once) as crawl,
    ):
        yield crawl


def owes_work(file: CrawlFile) -> bool:
    """One that was resumed since will be analysed anyway."""
    return bool(file.meta.owed) and file.meta.status is not Status.RUNNING


def _analyse_if_killed(file: CrawlFile) -> None:
    if file.meta.status is Status.RUNNING:  # Unless another reader has just done so.
        analyse_and_judge(file, Status.INTERRUPTED)
