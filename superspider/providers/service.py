"""Calls to one service: its pace, its retries, its cache, and the redaction of its secrets."""

import json
import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from threading import Event, Lock
from time import monotonic
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from superspider.model.facts.providers import State
from superspider.model.retry import MAX_WAIT, RETRIES, back_off, may_pass, retry_after
from superspider.store.file import CrawlFile

T = TypeVar("T")
_FAILURES_IN_A_ROW = 10
INTERRUPTED = "the run was interrupted; enrich goes on from here"

for _name in ("httpx2", "httpcore2", "openai", "typesafe_sdk", "google.auth"):
    logging.getLogger(_name).setLevel(logging.ERROR)  # They log addresses, and a key is in one.


@dataclass
class Gap(Exception):
    state: State
    reason: str


class Refused(Exception):
    def __init__(self, status: int, message: str, headers: Any = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


class Hopeless(Exception):
    """Every other call would fail in the same way. The argument is the reason."""


class Call(NamedTuple):
    about: object
    """All that decides the answer, as JSON can hold it."""
    make: Callable[[], Any]
    """Returns what was checked of the reply, as JSON can hold it.

    It raises Refused, TimeoutError or ConnectionError in place of its library's own errors.
    """


class Service:
    def __init__(
        self,
        name: str,
        file: CrawlFile | None,
        *,
        secrets: Iterable[str] = (),
        barred: Gap | None = None,
        per_minute: int = 0,
        workers: int = 4,
        stopping: Event | None = None,
        on_answer: Callable[[], None] = lambda: None,
    ) -> None:
        """While it is `barred`, only what is in the file's cache is answered."""
        self.name, self.barred = name, barred
        self.secrets = list(filter(None, secrets))
        self._file, self._workers, self._on_answer = file, workers, on_answer
        self._stopping = stopping or Event()
        self._interval = 60 / per_minute if per_minute else 0
        self._lock = Lock()
        self._next_at = 0.0
        self._failures = 0

    def ask(self, call: Call) -> Any:
        """Raises Gap."""
        [(_, answer)] = self.ask_each([(None, call)])
        if isinstance(answer, Gap):
            raise answer
        return answer

    def ask_each(self, calls: Iterable[tuple[T, Call]]) -> Iterator[tuple[T, Any]]:
        """Each answer, or its Gap. The first call goes alone, in case the key is wrong."""
        waiting: deque[tuple[T, str, Future[Any]]] = deque()
        room = 1
        with ThreadPoolExecutor(self._workers) as threads:
            for subject, call in calls:
                key = self.key_of(call.about)
                if (cached := self.recall(key)) is not None:
                    yield subject, json.loads(cached)
                    continue
                waiting.append((subject, key, threads.submit(self._attempt, call)))
                if len(waiting) >= room:
                    yield self._settle(*waiting.popleft())
                    room = self._workers
            while waiting:
                yield self._settle(*waiting.popleft())

    def key_of(self, about: object) -> str:
        return sha256(json.dumps([self.name, about]).encode()).hexdigest()[:32]

    def recall(self, key: str) -> Any:
        return self._file and self._file.scalar("SELECT value FROM answers WHERE key = ?", key)

    def keep(self, answers: Iterable[tuple[str, str | bytes]]) -> None:
        """At once, so that nothing is paid for twice."""
        if self._file:
            self._file.db.executemany("REPLACE INTO answers VALUES (?, ?)", answers)
            self._file.commit()

    def redacted(self, text: str) -> str:
        for secret in self.secrets:
            for spelling in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1]):
                text = text.replace(spelling, "[key]")
        return text

    def _settle(self, subject: T, key: str, future: Future[Any]) -> tuple[T, Any]:
        answer = future.result()
        self._on_answer()
        if isinstance(answer, Gap):
            return subject, answer
        if isinstance(answer, bytes):  # Too large for JSON. Its caller keeps it.
            return subject, answer
        text = (
            self.redacted(json.dumps(answer, ensure_ascii=False)).encode(errors="replace").decode()
        )
        self.keep([(key, text)])
        return subject, json.loads(text)

    def _attempt(self, call: Call) -> Any:
        for retry in range(RETRIES + 1):
            if gap := self._wait_for_a_turn():
                return gap
            try:
                answer = call.make()
            except Gap as given:
                return given
            except Exception as error:  # noqa: BLE001
                reason, wait = self._explain(error, retry + 1)
            else:
                self._failures = 0
                return answer
            if wait is None or retry == RETRIES:
                break
            with self._lock:
                self._next_at = max(self._next_at, monotonic() + wait)
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW and not self.barred:
            self.barred = Gap(State.FAILED, f"it was stopped after ten failures in a row: {reason}")
        return Gap(State.FAILED, reason)

    def _wait_for_a_turn(self) -> Gap | None:
        while not self.barred and not self._stopping.is_set():
            with self._lock:
                if (wait := self._next_at - monotonic()) <= 0:
                    self._next_at = monotonic() + self._interval
                    return None
            self._stopping.wait(wait)
        return self.barred or Gap(State.FAILED, INTERRUPTED)

    def _explain(self, error: Exception, failures: int) -> tuple[str, float | None]:
        """The cause, and the seconds before another try: None if there is to be none."""
        if isinstance(error, TimeoutError | ConnectionError):
            cause = "it timed out" if isinstance(error, TimeoutError) else "it could not be reached"
            return cause, back_off(failures, None)
        if isinstance(error, Hopeless):
            self.barred = Gap(State.FAILED, str(error))
            return self.barred.reason, None
        if not isinstance(error, Refused) or error.status < 300:
            return f"its reply was malformed ({type(error).__name__})", None
        status, said = error.status, " ".join(self.redacted(str(error)).split())[:200]
        if status in (401, 403) or re.search("API key not valid|valid API key", said):
            self.barred = Gap(State.FAILED, f"it refused the key ({status}): {said}")
            return self.barred.reason, None
        wait = retry_after(error.headers.get("retry-after"), error.headers.get("date")) or 0
        if may_pass(status) and wait > MAX_WAIT:
            self.barred = Gap(State.FAILED, f"it asked for a wait of {wait:,.0f} s")
        is_over = self.barred or not may_pass(status)
        return f"it answered {status}: {said}", None if is_over else wait or back_off(
            failures, status
        )
