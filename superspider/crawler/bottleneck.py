"""Tell what a running crawl spends its time waiting for."""

from collections import Counter, deque
from time import monotonic, process_time

from superspider.crawler.backlog import Backlog
from superspider.crawler.download.throttle import Throttle, Throttles
from superspider.crawler.frontier.queue import Queue

_BUSY = 0.7
_UNPARSED = 32


class Bottleneck:
    """The most frequent cause in the last few seconds, so that the answer does not flicker."""

    def __init__(self, throttles: Throttles, queue: Queue, backlog: Backlog) -> None:
        self._throttles, self._queue, self._backlog = throttles, queue, backlog
        self._causes: deque[str] = deque(maxlen=12)
        self._clocks = monotonic(), process_time()

    @property
    def cause(self) -> str | None:
        return Counter(self._causes).most_common(1)[0][0] if self._causes else None

    def look(self) -> None:
        (then, used), self._clocks = self._clocks, (monotonic(), process_time())
        is_busy = self._clocks[1] - used > _BUSY * (self._clocks[0] - then)
        self._causes.append("this computer" if is_busy else self._waited_for())

    def _waited_for(self) -> str:
        backlog, queue = self._backlog, self._queue
        held = next((each for each in self._throttles.ours() if each.waits_for), None)
        if backlog.bodies - backlog.awaiting_render > _UNPARSED or backlog.is_full:
            return "this computer"
        if held:
            return _held_by(held)
        if backlog.awaiting_render:
            return "rendering"
        if queue.waiting(queue.outside) and not queue.waiting(queue.site):
            return "links to other sites"
        return "the server's response time"


def _held_by(throttle: Throttle) -> str:
    if throttle.waits_for == "connection" and not throttle.auto:
        return f"the server's response time (--concurrency {throttle.connections})"
    if throttle.crawl_delay and throttle.interval == throttle.crawl_delay:
        return "the Crawl-delay in robots.txt"
    if throttle.interval > throttle.chosen_interval:
        return "the server, which shows strain"
    if throttle.auto:
        is_found = throttle.auto.has_met_strain or throttle.waits_for == "connection"
        return "what the server can take" if is_found else "a rate that is still rising"
    return (
        f"the rate of {1 / throttle.interval:.3g} a second" if throttle.interval else "the server"
    )
