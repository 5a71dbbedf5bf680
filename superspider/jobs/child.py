"""The process behind `superspider.crawl`: it reads a job, and writes its result."""

import _thread
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

from superspider.errors import Exit, SuperSpiderError


def main() -> None:
    from superspider.jobs.run import run_job  # Parser processes import this module too.

    job = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    result: dict[str, Any]
    try:
        summary = run_job(job["command"], job["source"], job["settings"], lambda _: None)
        result = {
            "folder": str(summary.folder),
            "problem": summary.problem,
            "exit_code": summary.exit_code,
        }
    except SuperSpiderError as error:
        result = {"problem": str(error), "exit_code": error.exit_code}
    except KeyboardInterrupt:
        result = {"problem": "Interrupted.", "exit_code": Exit.INTERRUPTED}
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), json.dumps(result).encode() + b"\n")


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main()


if __name__ == "__main__":
    main()
