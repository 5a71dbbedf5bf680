"""A crawl in a process of its own, since a reactor cannot restart."""

import json
import pickle
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from superspider.crawler.progress import Progress
from superspider.crawler.start.target import Source
from superspider.inputs.config.load import validate
from superspider.model.errors import Exit, InputError, SuperSpiderError
from superspider.model.own_code import OwnCode, own_code
from superspider.model.processes import run_module

CATCH_UP = "catch up"
"""A command that crawls nothing. It does what a change left for later."""


class Job:
    def __init__(
        self,
        command: str,
        source: Source | None,
        settings: Mapping[str, Any],
        code: OwnCode | None = None,
    ) -> None:
        """It has this process's plugins and Scrapy settings, unless `code` is given."""
        order = (command, source, json.dumps(settings, default=str), code or own_code())
        self.path: Path | None = None
        self.progress: Progress | None = None
        self.activity: str | None = None
        """Of one that catches up."""
        self.paused = self.stopping = False
        self._problem: str | None = "The crawl's process died."
        self._exit_code = Exit.FAILED
        self._begun = threading.Event()
        self._child = run_module("superspider.workflows.child")
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        # Through a pipe, because anyone on the machine can read a command line.
        self._send(pickle.dumps(order))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.wait()

    @property
    def running(self) -> bool:
        return self._listener.is_alive()

    @property
    def problem(self) -> str | None:
        return None if self.running else self._problem

    def begun(self) -> Path:
        """Wait until the input is accepted and the crawl file is there. Returns that."""
        self._begun.wait()
        return self.path or self.result()

    def result(self) -> Path:
        self._listener.join()
        if self._exit_code == Exit.BAD_INPUT:
            raise InputError(str(self.problem))
        if self.problem or self.path is None:
            raise SuperSpiderError(str(self.problem), self._exit_code)
        return self.path

    def pause(self, paused: bool = True) -> None:
        """Requests in flight finish, and no other starts."""
        self.paused = paused
        self._order(pause=paused)

    def change_pace(self, settings: Mapping[str, Any]) -> None:
        """`rate`, `max_workers` or both. They are stored, so that they hold after a resume too."""
        checked = validate(settings)
        self._order(pace={name: getattr(checked, name) for name in settings})

    def stop(self) -> None:
        """What was collected is analysed and kept. The same happens if this process dies."""
        self.stopping = True
        self._hang_up()

    def wait(self) -> None:
        self._listener.join()

    def _hang_up(self) -> None:
        assert self._child.stdin is not None
        with suppress(OSError):
            self._child.stdin.close()

    def _order(self, **order: object) -> None:
        self._send(json.dumps(order).encode() + b"\n")

    def _send(self, message: bytes) -> None:
        assert self._child.stdin is not None
        with suppress(OSError, ValueError):  # It has ended, and its result says why.
            self._child.stdin.write(message)
            self._child.stdin.flush()

    def _listen(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as lines:
            for line in lines:
                match json.loads(line):
                    case {"path": path}:
                        self.path = Path(path)
                        self._begun.set()
                    case {"progress": progress}:
                        self.progress = Progress(**progress)
                    case {"activity": activity}:
                        self.activity = activity
                    case {"problem": problem, "exit_code": exit_code}:
                        self._problem, self._exit_code = problem, Exit(exit_code)
                        break
            self._child.wait()
        self._hang_up()
        self._begun.set()
