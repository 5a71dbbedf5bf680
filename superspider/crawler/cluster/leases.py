"""Jobs that are out. One that is neither in Redis nor with a live worker goes out again."""

import asyncio
import queue
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from threading import Event, Thread
from time import monotonic

from redis import RedisError
from scrapy import Request

from superspider.crawler.cluster.redis_state import BEAT, KINDS, RedisState
from superspider.crawler.cluster.wire import Message

_SILENT_BEATS = 10
"""After which a worker is taken for dead."""
_UNCLAIMED_BEATS = 4


@dataclass
class _Lease:
    kind: str
    request: Request
    result: asyncio.Future[Message]
    unclaimed: int = 0
    is_answered: bool = False


class Leases:
    def __init__(self, state: RedisState, plan: Message) -> None:
        self.workers = 0
        self.refusal: str | None = None
        self.is_connected = True
        self.worked_at = monotonic()
        """When a live worker was last heard of."""
        self._state, self._plan = state, plan
        self._ids = count(1)
        self._out: dict[int, _Lease] = {}
        self._to_send: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._sent: dict[str, deque[int]] = {kind: deque() for kind in KINDS}
        self._heard: dict[str, tuple[int, int]] = {}
        self._ending = Event()
        # Threads, so that the crawl stays announced while its own loop is busy.
        self._threads = [Thread(target=job, daemon=True) for job in (self._send, self._receive)]
        for thread in self._threads:
            thread.start()

    async def run(self, kind: str, request: Request) -> Message:
        id, result = next(self._ids), asyncio.get_running_loop().create_future()
        request.meta["lease"] = id
        self._out[id] = lease = _Lease(kind, request, result)
        self._to_send.put(id)
        try:
            return await lease.result
        finally:
            del self._out[id]

    def close(self) -> None:
        self._ending.set()
        self._threads[0].join()
        with suppress(RedisError):
            self._state.end()

    def _send(self) -> None:
        due = 0.0
        while not self._ending.is_set():
            try:
                if monotonic() >= due:
                    due = monotonic() + BEAT
                    self._supervise()
                if lease := self._out.get(id := self._to_send.get(timeout=BEAT / 5)):
                    self._state.push(lease.kind, lease.request)
                    self._sent[lease.kind].append(id)
            except queue.Empty:
                continue
            except RedisError:
                self.is_connected = False
                self._ending.wait(BEAT)

    def _supervise(self) -> None:
        claimed: set[int] = set()
        for kind, sent in self._sent.items():
            # Each queue is first in, first out, so its length says which jobs are still in it.
            for _ in range(len(sent) - self._state.waiting(kind)):
                sent.popleft()
            claimed.update(sent)
        live, refusals = 0, []
        for name, word in self._state.announce(self._plan).items():
            beat, silence = self._heard.get(name, (None, 0))
            self._heard[name] = (
                word["beat"],
                (silence := silence + 1 if beat == word["beat"] else 0),
            )
            if word["refused"]:
                refusals.append(word["refused"])
            elif silence < _SILENT_BEATS:
                live += 1
                claimed.update(word["holding"])
        self.workers, self.refusal, self.is_connected = live, min(refusals, default=None), True
        self.worked_at = monotonic() if live else self.worked_at
        is_idle = self._to_send.empty()
        for id, lease in self._out.copy().items():
            is_safe = id in claimed or lease.is_answered
            lease.unclaimed = 0 if is_safe else lease.unclaimed + is_idle
            if lease.unclaimed > _UNCLAIMED_BEATS:
                lease.unclaimed = 0
                self._to_send.put(id)

    def _receive(self) -> None:
        while not self._ending.is_set():
            try:
                result = self._state.next_answer()
            except RedisError:
                self._ending.wait(BEAT)
                continue
            if result and (lease := self._out.get(result["id"])):
                lease.is_answered = True  # Though the loop may be too busy to notice.
                lease.result.get_loop().call_soon_threadsafe(_settle, lease.result, result)


def _settle(future: asyncio.Future[Message], result: Message) -> None:
    """A job that went out twice may be answered twice."""
    if not future.done():
        future.set_result(result)
