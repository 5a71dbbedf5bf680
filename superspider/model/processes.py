"""What it takes to put more of this machine's cores to work."""

import os
import sys
from pathlib import Path
from subprocess import PIPE, Popen


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_module(name: str, *, stderr: int | None = None) -> Popen[bytes]:
    """With pipes to and from it. Unlike `multiprocessing`, it never runs the user's script again.

    It is in a session of its own, so Ctrl-C reaches only us.
    """
    search_path = os.pathsep.join([*filter(None, sys.path), str(Path(__file__).parents[2])])
    return Popen(
        [sys.executable, "-P", "-m", name],
        stdin=PIPE,
        stdout=PIPE,
        stderr=stderr,
        env={**os.environ, "PYTHONPATH": search_path},
        start_new_session=True,
    )
