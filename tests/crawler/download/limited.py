"""Servers that can answer only so many requests a second."""

import threading
import time

from tests.serving import Reply, page


class Limited:
    def __init__(self, pages):
        self.pages = pages
        self.served = []
        """When each page was asked for, and how long its answer took."""
        self.refused = 0

    def __call__(self, target):
        asked = time.monotonic()
        if not self.serve():
            self.refused += 1
            return Reply("Slow down", 429)
        if target == "/":
            return page(*(f"/{n}" for n in range(self.pages)))
        if not target[1:].isdigit():
            return None
        self.served.append((asked, time.monotonic() - asked))
        return page(title=target, body=f"<p>Page {target}")

    def rate(self, share=1):
        """Over this last share of the pages."""
        times = sorted(asked for asked, _ in self.served)[-int(share * len(self.served)) :]
        return (len(times) - 1) / (times[-1] - times[0])


class Queueing(Limited):
    def __init__(self, pages, workers, seconds):
        super().__init__(pages)
        self.capacity, self.seconds = workers / seconds, seconds
        self._free_at, self._lock = [0.0] * workers, threading.Lock()

    def serve(self):
        with self._lock:
            self._free_at.sort()
            done = self._free_at[0] = max(self._free_at[0], time.monotonic()) + self.seconds
        time.sleep(max(done - time.monotonic(), 0))
        return True


class Refusing(Limited):
    """A token bucket, as nginx's limit_req is."""

    def __init__(self, pages, capacity, burst, seconds):
        super().__init__(pages)
        self.capacity, self.seconds, self._burst = capacity, seconds, burst
        self._tokens, self._at, self._lock = burst, time.monotonic(), threading.Lock()

    def serve(self):
        with self._lock:
            then, self._at = self._at, time.monotonic()
            self._tokens = min(self._tokens + (self._at - then) * self.capacity, self._burst)
            if self._tokens < 1:
                return False
            self._tokens -= 1
        time.sleep(self.seconds)
        return True
