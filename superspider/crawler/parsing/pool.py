"""Parse in other processes, so that a page that hangs or crashes one costs only itself."""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from superspider.crawler.parsing.process import LENGTH, frame, has_spare, start
from superspider.model.processes import cores

A = TypeVar("A")
R = TypeVar("R")
SECONDS_A_JOB = 20.0
GAVE_UP = "parsing it took too much time or memory"
_MOST_WORKERS = 8
"""More would only wait for the main process."""
_BACKLOG, _BUSY = 8, 0.25
"""Another worker starts when each has this many jobs waiting, and has had no rest for this long.

One that is running already joins as soon as there are that many.
"""


class ParseFailed(Exception):
    pass


class _Worker(asyncio.Protocol):
    def __init__(self, max_memory: int) -> None:
        self.jobs: deque[tuple[bytes, asyncio.Future[Any]]] = deque()
        self._busy_for = 0.0
        self._max_memory = max_memory
        self._closed = False
        self._start()

    def _start(self) -> None:
        self._transport: asyncio.WriteTransport | None = None
        self._received = bytearray()
        self._process, ours = start()
        loop = asyncio.get_event_loop()
        self._connecting = loop.create_task(loop.create_connection(lambda: self, sock=ours))

    @property
    def is_behind(self) -> bool:
        return len(self.jobs) > _BACKLOG and self._busy_for > _BUSY

    def submit(self, job: bytes) -> "asyncio.Future[Any]":
        result = asyncio.get_running_loop().create_future()
        self.jobs.append((job, result))
        if self._transport:
            self._transport.write(job)
        return result

    def close(self) -> None:
        self._closed = True
        self._end_process()

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        transport.write(frame(self._max_memory))
        for job, _ in self.jobs:
            transport.write(job)

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(received)[0]
            if len(received) < end:
                return
            value, problem, self._busy_for = pickle.loads(received[LENGTH.size : end])
            self._answer(value, problem)
            del received[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        if not self._closed:
            self._end_process()
            if self.jobs:
                self._answer(None, GAVE_UP)
            self._start()

    def _answer(self, value: object, problem: str | None) -> None:
        _, result = self.jobs.popleft()
        if result.cancelled():
            return
        if problem:
            result.set_exception(ParseFailed(problem))
        else:
            result.set_result(value)

    def _end_process(self) -> None:
        self._process.kill()
        self._process.join()


class ParserPool:
    def __init__(self, largest_page: int = 0) -> None:
        # The tree of a page that is nothing but tags takes about 40 times its bytes.
        self._max_memory = max(1024**3, 100 * largest_page)
        self._most = min(cores(), _MOST_WORKERS)
        self._workers = [_Worker(self._max_memory)]

    async def run(
        self, function: Callable[[A], R], argument: A, seconds: float = SECONDS_A_JOB
    ) -> R:
        worker = min(self._workers, key=lambda worker: len(worker.jobs))
        is_needed = worker.is_behind or (len(worker.jobs) > _BACKLOG and has_spare())
        if is_needed and len(self._workers) < self._most:
            self._workers.append(_Worker(self._max_memory))
        result: R = await worker.submit(frame((function, argument, seconds)))
        return result

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
