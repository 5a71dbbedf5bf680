"""Find the fastest pace that leaves a server as quick as it is when idle."""

from math import ceil, inf
from statistics import fmean, median

_ROUND_SECONDS, _ROUND_ANSWERS, _SAMPLE = 0.4, 10, 5
_SLOWER, _JITTER = 1.4, 0.005
"""Answers are strained when their median takes this many times its best, plus these seconds."""
_FIRST_STEPS, _LATER_STEPS, _CREEP = 1.3, 1.1, 1.005
_MARGIN, _FALL = 0.9, 0.8
_SLOWEST = 0.5
_SPARE = 1.25


class AutoPace:
    """It judges the answers in short rounds, and sets `rate` and `connections` after each."""

    def __init__(self, rate: float, most_connections: int, now: float) -> None:
        self.rate = rate
        self.connections = min(2, most_connections)
        self.has_met_strain = False
        self._most_connections = most_connections
        self._ceiling = inf
        """The rate at the last strain. It creeps up, since the server may have had a busy hour."""
        self._best: dict[bool, float] = {}
        """For pages, and for other files, which a server answers much sooner."""
        self._slow_rounds = 0
        self._is_refusing, self._refused_at, self._since_refusal = False, -inf, 0
        self._changed_at = now
        self._begin(now)

    def held_back(self) -> None:
        """A request waited for the rate. Otherwise a higher one would be untried."""
        self._was_held = True

    def refused(self, sent_at: float, now: float) -> None:
        """A 429, an overloaded server's 5xx, or no answer. A run of them is one strain."""
        if sent_at >= self._changed_at and not self._is_refusing:
            # A limit that allows bursts is met only far above it. What passes between two
            # refusals shows where it lies.
            passed = self._since_refusal / max(now - self._refused_at, 0.001) or self.rate
            self._is_refusing, self._refused_at, self._since_refusal = True, now, 0
            self._fall(min(max(passed, self.rate / 2), self.rate), _FALL, now)

    def answered(self, sent_at: float, latency: float, now: float, *, is_page: bool) -> None:
        self._answers += 1
        self._since_refusal += 1
        if sent_at < self._changed_at:  # It says nothing about the new pace.
            return
        self._is_refusing = False
        self._latencies[is_page].append(latency)
        self._seconds.append(now - sent_at)
        is_first = not self._best and len(self._latencies[is_page]) >= _SAMPLE
        if is_first or (
            len(self._seconds) >= _ROUND_ANSWERS and now - self._began >= _ROUND_SECONDS
        ):
            self._judge(now)

    def _judge(self, now: float) -> None:
        medians = {kind: median(s) for kind, s in self._latencies.items() if len(s) >= _SAMPLE}
        best = {kind: min(self._best.get(kind, inf), m) for kind, m in medians.items()}
        if any(m > _SLOWER * best[kind] + _JITTER for kind, m in medians.items()):
            self._slow_rounds += 1
            if self._slow_rounds <= 2:
                reached = min(self.rate, self._answers / max(now - self._began, 0.001))
                self._fall(reached, _FALL if self._slow_rounds == 1 else 0.5, now)
                return
            # Under half the pace was no help, so these pages are slower ones by themselves.
            best, self._ceiling, self.has_met_strain = medians, inf, False
        self._slow_rounds = 0
        self._best |= {kind: min(1.01 * best[kind], m) for kind, m in medians.items()}
        self._ceiling *= _CREEP
        if self._was_held:
            step = _LATER_STEPS if self.has_met_strain else _FIRST_STEPS
            self.rate = max(self.rate, min(step * self.rate, _MARGIN * self._ceiling))
        # Just enough for the rate at the best speed. More would only wait in the server's queue.
        haste = min((best[kind] / m for kind, m in medians.items() if m > _JITTER), default=1)
        needed = _SPARE * self.rate * fmean(self._seconds) * haste
        self.connections = min(ceil(needed), 2 * self.connections, self._most_connections)
        self._begin(now)

    def _fall(self, reached: float, share: float, now: float) -> None:
        rate = max(share * reached, _SLOWEST)
        self.connections = ceil(self.connections * min(rate / self.rate, 1))
        self.rate, self._ceiling = rate, max(reached, _SLOWEST)
        self.has_met_strain, self._changed_at = True, now
        self._begin(now)

    def _begin(self, now: float) -> None:
        self._began, self._answers, self._was_held = now, 0, False
        self._latencies: dict[bool, list[float]] = {True: [], False: []}
        self._seconds: list[float] = []
