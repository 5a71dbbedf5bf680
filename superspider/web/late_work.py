"""Let the dashboard show a change to a large crawl first, and do what follows afterwards."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from superspider.finish.opening import owes_work, reading
from superspider.results.query.stored import describe
from superspider.workflows.subprocess_job import CATCH_UP, Job

LARGE = 3000
"""URLs. Up to here, it is quicker to do everything at once."""


class LateWork:
    """It runs in a process of its own, which leaves this one free to answer."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = threading.Lock()
        self._job: Job | None = None
        self._is_due = False

    @property
    def activity(self) -> str | None:
        job = self._job
        return (job.activity or "Summing up") if job and job.running else None

    def postpone(self) -> bool:
        """Whether the change that is being made should leave the rest to this."""
        is_large: bool = describe(self._path).get("figures", {}).get("crawled", 0) > LARGE
        self._is_due |= is_large
        return is_large

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Around a change to the crawl file, which has one writer at a time."""
        with self._turn:
            self.drop()
            try:
                yield
            finally:
                if self._is_due:
                    self._is_due, self._job = False, Job(CATCH_UP, str(self._path), {})
                    # No daemon, so that a dashboard that is closed lets it finish.
                    threading.Thread(target=_see_out, args=(self._job,), daemon=False).start()

    def drop(self) -> None:
        if self._job and self._job.running:
            self._job.stop()
            self._job.wait()
            self._is_due = True

    def wait_for_sums(self) -> None:
        if self.activity or self._turn.locked():
            with reading(self._path, at_once=True) as crawl:
                while owes_work(crawl.file) and (self.activity or self._turn.locked()):
                    time.sleep(0.05)


def _see_out(job: Job) -> None:
    job.wait()
    if job.problem and not job.stopping:
        logging.getLogger("superspider").error("The reports are out of date. %s", job.problem)
