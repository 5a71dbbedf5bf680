"""Write a large crawl's report files after the dashboard has shown a change, not before."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from superspider.model.errors import SuperSpiderError
from superspider.workflows.export import rewrite_reports

PATIENCE = 0.5
"""Seconds that an answer waits for them. A small crawl's are done by then."""


class _Superseded(Exception):
    pass


class LateReports:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._are_stale = False
        self._turn, self._give_way = threading.Lock(), threading.Event()
        self._writer: threading.Thread | None = None

    @contextmanager
    def paused(self, *, outdating: bool) -> Iterator[None]:
        """Around a change to the crawl file, which has one writer at a time."""
        with self._turn:
            self.drop()
            try:
                yield
                self._are_stale |= outdating
            finally:
                if self._are_stale:
                    # No daemon, so that a dashboard that is closed first finishes them.
                    self._writer = threading.Thread(target=self._write, daemon=False)
                    self._writer.start()
                    self._writer.join(PATIENCE)

    def drop(self) -> None:
        if self._writer:
            self._give_way.set()
            self._writer.join()
            self._give_way.clear()

    def _write(self) -> None:
        try:
            with suppress(_Superseded):
                rewrite_reports(self._path, self._check)
                self._are_stale = False
        except SuperSpiderError as error:
            logging.getLogger("superspider").error("The reports are out of date. %s", error)

    def _check(self, _: str) -> None:
        if self._give_way.is_set():
            raise _Superseded
