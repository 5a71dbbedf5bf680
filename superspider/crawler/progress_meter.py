"""Work out a running crawl's figures, and what it is doing."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from superspider.crawler.cluster.protocol import Workers
from superspider.crawler.download.throttle import Throttles
from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.page_writer import PageWriter
from superspider.crawler.pausing import Pause
from superspider.crawler.progress import Progress
from superspider.crawler.stopping import Stopper
from superspider.crawler.witness.witnesses import Witnesses
from superspider.results.export.writers import printable


class ProgressMeter:
    def __init__(
        self,
        on_progress: Callable[[Progress], None],
        seconds_before: float,
        writer: PageWriter,
        frontier: Frontier,
        throttles: Throttles,
        stopper: Stopper,
        pause: Pause,
        witnesses: Witnesses,
        workers: Workers | None,
    ) -> None:
        """`seconds_before` is what the earlier runs of a resumed crawl took."""
        self._on_progress = on_progress
        self._writer, self._frontier, self._throttles = writer, frontier, throttles
        self._stopper, self._pause, self._workers = stopper, pause, workers
        self._witnesses = witnesses
        self._started = monotonic() - seconds_before
        self._samples = deque([(monotonic(), writer.crawled)], maxlen=20)

    def report(self, activity: str | None = None) -> None:
        self._samples.append((monotonic(), self._writer.crawled))
        self._on_progress(self.read(activity))

    def read(self, activity: str | None = None) -> Progress:
        now, queue, writer = monotonic(), self._frontier.queue, self._writer
        then, crawled_then = self._samples[0]
        return Progress(
            crawled=writer.crawled,
            queued=queue.waiting(queue.site) + queue.waiting(queue.outside),
            failed=writer.failed,
            rate=(writer.crawled - crawled_then) / max(now - then, 0.001),
            seconds=now - self._started - self._pause.seconds,
            activity=activity or self._activity(now),
            notice=writer.notice,
            copies=writer.copies,
        )

    def _activity(self, now: float) -> str:
        site = self._throttles.of_the_site
        if self._stopper.stopping:
            return "Stopping"
        if not self._pause.going.is_set():
            return "Pausing" if self._pause.in_flight else "Paused"
        if self._workers and self._workers.trouble:
            return self._workers.trouble
        if waiting := self._witnesses.waiting:
            return printable(waiting)
        if site and site.paused_until > now:
            return f"Waiting {site.paused_until - now:.0f} s, as the server asked"
        doing = "Reading sitemaps" if self._frontier.sitemaps.current else "Crawling"
        return (
            f"{doing} (Crawl-delay {site.crawl_delay:g} s)" if site and site.crawl_delay else doing
        )
