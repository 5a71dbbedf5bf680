"""The process behind a `Job`: it reads the job, then orders, and writes lines of JSON."""

import _thread
import json
import os
import pickle
import signal
import sqlite3
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from superspider.crawler.parsing.process import started_early
from superspider.model.errors import Exit, SuperSpiderError
from superspider.model.own_code import OwnCode, load


def main() -> None:
    orders = _take_standard_input()
    with open(orders, "rb", closefd=False) as pipe:
        command, source, settings, code = pickle.load(pipe)
    with started_early():
        _run(command, source, json.loads(settings), code, orders)


def _take_standard_input() -> int:
    """Move the pipe where no library and no child process finds it.

    On Windows, loading NumPy asks about standard input, and hangs while a thread is reading that.
    """
    pipe, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return pipe


def _run(command: str, source: Any, settings: dict[str, Any], code: OwnCode, orders: int) -> None:
    # Not at the top, so that the parsers start without these.
    from superspider.crawler.start.target import Run
    from superspider.workflows.export import catch_up
    from superspider.workflows.run import run_job
    from superspider.workflows.subprocess_job import CATCH_UP

    runs: list[Run] = []
    stopped = threading.Event()

    def obey() -> None:
        # Unbuffered, since a buffer's lock would be held by this thread when the process ends.
        with open(orders, "rb", buffering=0, closefd=False) as lines:
            for order in map(json.loads, lines):
                for run in runs:
                    if "pace" in order:
                        run.new_paces.append(order["pace"])
                    else:
                        run.pause.set() if order["pause"] else run.pause.clear()
        stopped.set()
        _thread.interrupt_main()

    def announce(activity: str) -> None:
        if stopped.is_set():  # SQLite swallows an interrupt that comes inside one of our functions.
            raise KeyboardInterrupt
        _tell(activity=activity)

    def begin(run: Run) -> None:
        runs.append(run)
        _tell(path=str(run.file.path))

    try:
        threading.Thread(target=obey, daemon=True).start()
        load(code)
        if command == CATCH_UP:
            catch_up(Path(source), announce)
            problem, exit_code = None, Exit.FINISHED
        else:
            summary = run_job(command, source, settings, lambda p: _tell(progress=asdict(p)), begin)
            problem, exit_code = summary.problem, summary.exit_code
    except SuperSpiderError as error:
        problem, exit_code = str(error), error.exit_code
    except (KeyboardInterrupt, sqlite3.OperationalError) as error:
        if not (stopped.is_set() or isinstance(error, KeyboardInterrupt)):
            raise
        problem, exit_code = "Interrupted.", Exit.INTERRUPTED
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _tell(problem=problem, exit_code=exit_code)


def _tell(**message: object) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    main()
