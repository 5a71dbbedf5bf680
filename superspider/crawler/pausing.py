"""Pause a running crawl: what is in flight finishes, and nothing else starts."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Pause:
    def __init__(self, asked: threading.Event) -> None:
        """`asked` is set, from any thread, for as long as the user wants a pause."""
        self.going = asyncio.Event()
        self.going.set()
        self.in_flight = 0
        self.seconds = 0.0
        """Spent paused, which is no part of the crawl's time."""
        self._asked = asked
        self._checked_at = monotonic()

    @contextmanager
    def flying(self) -> Iterator[None]:
        """Around a request or a render."""
        self.in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1

    def check(self) -> None:
        then, self._checked_at = self._checked_at, monotonic()
        if not self.going.is_set() and not self.in_flight:
            self.seconds += self._checked_at - then
        self.going.clear() if self._asked.is_set() else self.going.set()
