"""The process behind a `Job`: it reads the job, then orders, and writes lines of JSON."""

import _thread
import json
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict

from superspider.model.errors import Exit, SuperSpiderError


def main() -> None:
    # Not at the top, since parser processes import this module too.
    from superspider.crawler.start.target import Run
    from superspider.workflows.run import run_job
    from superspider.workflows.subprocess_job import PAUSE

    command, source, settings = pickle.load(sys.stdin.buffer)
    runs: list[Run] = []

    def obey() -> None:
        while order := os.read(sys.stdin.fileno(), 1):
            for run in runs:
                run.pause.set() if order == PAUSE else run.pause.clear()
        _thread.interrupt_main()

    def begin(run: Run) -> None:
        runs.append(run)
        _tell(path=str(run.file.path))

    try:
        threading.Thread(target=obey, daemon=True).start()
        summary = run_job(
            command, source, json.loads(settings), lambda p: _tell(progress=asdict(p)), begin
        )
        problem, exit_code = summary.problem, summary.exit_code
    except SuperSpiderError as error:
        problem, exit_code = str(error), error.exit_code
    except KeyboardInterrupt:
        problem, exit_code = "Interrupted.", Exit.INTERRUPTED
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _tell(problem=problem, exit_code=exit_code)


def _tell(**message: object) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    main()
