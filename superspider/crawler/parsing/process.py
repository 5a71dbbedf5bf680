"""The parser process. It reads jobs from a socket, and ends when its parent does."""

import faulthandler
import gc
import multiprocessing
import os
import pickle
import signal
import socket
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.process import BaseProcess
from pathlib import Path
from time import monotonic
from typing import Any

from superspider.model.memory import collect_seldom
from superspider.model.processes import cores

LENGTH = struct.Struct("!Q")
_FORKED = 4
_NICER = 3
"""All parsers wait for the crawl's own process, so they should not take its core."""
_REST = 0.002
_SWEEP_BYTES = 30_000_000
_NOWHERE = os.open(os.devnull, os.O_WRONLY)
_spare: list[tuple[BaseProcess, socket.socket]] = []


@contextmanager
def started_early() -> Iterator[None]:
    """Have parsers ready by the time the first page is."""
    # A fork keeps what is imported already. It is safe only this early, and not on macOS.
    if sys.platform == "linux" and threading.active_count() == 1:
        _warm_up()
        _spare.extend(_start("fork") for _ in range(min(cores(), _FORKED)))
    else:
        _spare.append(_start("spawn"))
    try:
        yield
    finally:
        while _spare:
            _spare.pop()[0].kill()


def has_spare() -> bool:
    return bool(_spare)


def start() -> tuple[BaseProcess, socket.socket]:
    """Send it how much more memory it may take, and then jobs."""
    return _spare.pop() if _spare else _start("spawn")


def _start(method: str) -> tuple[BaseProcess, socket.socket]:
    ours, theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * 1024 * 1024)
    context: Any = multiprocessing.get_context(method)
    inherited = [ours, *(end for _, end in _spare)] if method == "fork" else []
    process = context.Process(target=_serve, args=(theirs, inherited), daemon=True)
    _start_deaf_to_ctrl_c(process)
    theirs.close()
    return process, ours


def _start_deaf_to_ctrl_c(process: BaseProcess) -> None:
    """A child inherits an ignored signal, so an early Ctrl-C cannot end it in a traceback."""
    if threading.current_thread() is not threading.main_thread():
        process.start()
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.start()
    finally:
        signal.signal(signal.SIGINT, handler)


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def _end_in(seconds: float) -> None:
    """Zero for never. Neither timer needs the GIL, so each also ends a hang inside the C parser."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True, file=_NOWHERE)
    else:
        faulthandler.cancel_dump_traceback_later()


def _limit_memory(more: int) -> None:
    """On top of what it has, much of which its libraries have reserved and never touch."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):  # A lower limit may be in force already.
            pages = int(Path("/proc/self/statm").read_bytes().split()[0])
            most = pages * resource.getpagesize() + more
            resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _warm_up() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each of its threads would reserve memory.
    collect_seldom()
    import_module("superspider.crawler.parsing.judged")
    collect_seldom()


def _serve(channel: socket.socket, parents_ends: list[socket.socket]) -> None:
    for end in parents_ends:  # While it is open here too, the parent's death would go unnoticed.
        end.close()
    # The parent decides when to stop, and first collects the jobs in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _warm_up()
    if sys.platform != "win32":
        os.nice(_NICER)
    channel.setblocking(True)
    with (
        channel.makefile("rb") as jobs,
        suppress(ConnectionError, EOFError, pickle.UnpicklingError, struct.error),
    ):

        def receive() -> Any:
            return pickle.loads(jobs.read(*LENGTH.unpack(jobs.read(LENGTH.size))))

        _limit_memory(receive())
        rested_at, unswept = monotonic(), 0
        while True:
            asked_at = monotonic()
            function, argument, seconds = receive()
            if monotonic() - asked_at > _REST:
                rested_at = monotonic()
            _end_in(seconds)
            try:
                reply = frame((function(argument), None, monotonic() - rested_at))
            except MemoryError:
                return
            except Exception as error:  # noqa: BLE001
                reply = frame((None, f"parsing it failed with {type(error).__name__}", 0.0))
            _end_in(0)
            channel.sendall(reply)
            unswept += len(getattr(argument, "body", b""))
            if unswept > _SWEEP_BYTES:  # A PDF's reader holds its file in a cycle of references.
                unswept, argument = 0, None
                gc.collect()
