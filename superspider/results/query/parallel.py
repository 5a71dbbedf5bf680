"""Spell a long report on several cores: other processes each read and spell some of its parts."""

import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from subprocess import DEVNULL
from threading import Thread
from time import monotonic
from typing import Any, Self

from superspider.model.own_code import PLUGINS
from superspider.model.processes import cores, run_module
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Lines, Row, RowsInParts, Spelling
from superspider.store.file import CrawlFile

_MOST_ASSISTANTS = 3
"""With more, they would wait for the one process that writes the file."""
_SECONDS_ALONE = 0.2
"""A report that is done by then would be done before another process could start."""


class Parallel:
    def __init__(self, crawl: Crawl) -> None:
        self._file = crawl.file
        self._assistants: list[Assistant] = []
        # Another process would have neither the plugins, nor what is not yet committed.
        is_alone = bool(PLUGINS) or crawl.file.db.in_transaction or crawl.analysed_at is None
        self._wanted = 0 if is_alone else min(cores() - 1, _MOST_ASSISTANTS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for assistant in self._assistants:
            assistant.end()

    def spelt(self, report: str, rows: Iterable[Row], spell: Spelling) -> Iterator[Lines]:
        """The same as `spell(rows)`, where `rows` are that report's."""
        if not isinstance(rows, RowsInParts):
            yield from spell(rows)
            return
        started = monotonic()
        for own in rows.parts:
            if not self._assistants and monotonic() - started >= _SECONDS_ALONE:
                self._assistants += (Assistant(self._file) for _ in range(self._wanted))
            ready = [assistant for assistant in self._assistants if assistant.is_ready]
            given = list(zip(ready, rows.parts, strict=False))
            for assistant, part in given:
                assistant.send((report, spell, part))
            yield from spell(rows.part(own))
            for assistant, part in given:
                # What failed there is done here, where any error can reach the user.
                yield from assistant.receive() or spell(rows.part(part))


class Assistant:
    """A process that has the same crawl open, and answers each part with its lines."""

    def __init__(self, file: CrawlFile) -> None:
        self.is_ready = False
        self.process = run_module(__name__, stderr=DEVNULL)
        self.send(file.source)
        self._greeting = Thread(target=self._greet, args=(_state_of(file),), daemon=True)
        self._greeting.start()

    def send(self, order: object) -> None:
        assert self.process.stdin is not None
        with suppress(OSError):
            self.process.stdin.write(pickle.dumps(order))
            self.process.stdin.flush()

    def receive(self) -> Any:
        """None if it has died."""
        assert self.process.stdout is not None
        try:
            return pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            self.is_ready = False
            return None

    def end(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()
            self._greeting.join()

    def _greet(self, state: object) -> None:
        self.is_ready = self.receive() == state


def _state_of(file: CrawlFile) -> object:
    """It differs if the crawl at that path was changed or replaced since we opened it."""
    return file.meta.started_at, file.meta.analysed_at


def _assist() -> None:
    """Until the parent ends it, or dies and so closes the pipes."""

    def answer(message: object) -> None:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    crawl = Crawl(CrawlFile.open(pickle.load(sys.stdin.buffer)))
    answer(_state_of(crawl.file))
    reports: dict[str, Any] = {}
    while True:
        name, spell, part = pickle.load(sys.stdin.buffer)
        if name not in reports:
            reports[name] = crawl.report(name)
        answer(list(spell(reports[name].part(part))))


if __name__ == "__main__":
    _assist()
