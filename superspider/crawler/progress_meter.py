"""Work out a running crawl's figures, and what it is doing."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from superspider.crawler.bottleneck import Bottleneck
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
        bottleneck: Bottleneck,
    ) -> None:
        """`seconds_before` is what the earlier runs of a resumed crawl took."""
        self._on_progress = on_progress
        self._writer, self._frontier, self._throttles = writer, frontier, throttles
        self._stopper, self._pause, self._workers = stopper, pause, workers
        self._witnesses, self._bottleneck = witnesses, bottleneck
        self._started = monotonic() - seconds_before
        self._samples = deque([(monotonic(), writer.crawled)], maxlen=40)

    def report(self, activity: str | None = None) -> None:
        self._samples.append((monotonic(), self._writer.crawled))
        if activity is None and self._pause.going.is_set():
            self._bottleneck.look()
        self._on_progress(self.read(activity))

    def read(self, activity: str | None = None) -> Progress:
        now, queue, writer = monotonic(), self._frontier.queue, self._writer
        then, crawled_then = self._samples[0]
        queued = queue.waiting(queue.site) + queue.waiting(queue.outside)
        rate = (writer.crawled - crawled_then) / max(now - then, 0.001)
        activity = activity or self._activity(now)
        is_going = activity.startswith("Crawling") and queued > 0
        return Progress(
            crawled=writer.crawled,
            queued=queued,
            failed=writer.failed,
            rate=rate,
            seconds=now - self._started - self._pause.seconds,
            activity=activity,
            notice=writer.notice,
            copies=writer.copies,
            seconds_left=max(queued / rate, 1) if is_going and rate else None,
            limited_by=self._bottleneck.cause if is_going else None,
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
