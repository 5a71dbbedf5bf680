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
from time import monotonic
from typing import Any

from superspider.model.memory import collect_seldom

LENGTH = struct.Struct("!Q")
_REST = 0.002
_SWEEP_BYTES = 30_000_000
_NOWHERE = os.open(os.devnull, os.O_WRONLY)
_spare: list[tuple[BaseProcess, socket.socket]] = []


@contextmanager
def started_early() -> Iterator[None]:
    """The first parser imports its libraries while this process imports its own."""
    collect_seldom()
    # A fork keeps what is imported already. It is safe only this early, and not on macOS.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    _spare.append(_start("fork" if may_fork else "spawn"))
    try:
        yield
    finally:
        while _spare:
            _spare.pop()[0].kill()


def start() -> tuple[BaseProcess, socket.socket]:
    """Send it the most memory that it may take, and then jobs."""
    return _spare.pop() if _spare else _start("spawn")


def _start(method: str) -> tuple[BaseProcess, socket.socket]:
    ours, theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * 1024 * 1024)
    context: Any = multiprocessing.get_context(method)
    inherited = ours if method == "fork" else None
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


def _limit_memory(most: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _warm_up() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each of its threads would reserve memory.
    collect_seldom()
    import_module("superspider.extract.response")
    collect_seldom()


def _serve(channel: socket.socket, parents_end: socket.socket | None) -> None:
    if parents_end:  # While it is open here too, the parent's death would go unnoticed.
        parents_end.close()
    # The parent decides when to stop, and first collects the jobs in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _warm_up()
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
