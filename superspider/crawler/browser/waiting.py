"""The time that a page spent waiting for our pace, which is no part of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Waiting:
    def __init__(self) -> None:
        self._waiters = 0
        self._since = self._total = 0.0

    @property
    def seconds(self) -> float:
        """During which at least one of its requests was waiting."""
        return self._total + (monotonic() - self._since if self._waiters else 0)

    def clock(self) -> float:
        """The page's own time, which stands still while it waits."""
        return monotonic() - self.seconds

    @contextmanager
    def counted(self) -> Iterator[None]:
        if not self._waiters:
            self._since = monotonic()
        self._waiters += 1
        try:
            yield
        finally:
            self._waiters -= 1
            if not self._waiters:
                self._total += monotonic() - self._since
