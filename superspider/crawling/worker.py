"""The parser process. It reads jobs from a socket, and ends when its parent does."""

import faulthandler
import gc
import os
import pickle
import signal
import socket
import struct
import sys
from contextlib import suppress

LENGTH = struct.Struct("!Q")
_NOWHERE = os.open(os.devnull, os.O_WRONLY)


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def collect_seldom() -> None:
    """A page makes thousands of small objects and hardly a cycle. The imports leave none."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def _end_in(seconds: float) -> None:
    """Zero for never. Neither timer needs the GIL, so each also ends a hang inside the C parser."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True, file=_NOWHERE)
    else:
        faulthandler.cancel_dump_traceback_later()


def serve(channel: socket.socket, max_memory: int) -> None:
    # The parent decides when to stop, and first collects the jobs in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each of its threads would reserve memory.
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_AS, (max_memory, max_memory))
    import superspider.extract.response  # noqa: F401  # While the parent is still starting.

    collect_seldom()
    channel.setblocking(True)
    with (
        channel.makefile("rb") as jobs,
        suppress(ConnectionError, EOFError, pickle.UnpicklingError),
    ):
        while len(header := jobs.read(LENGTH.size)) == LENGTH.size:
            function, argument, seconds = pickle.loads(jobs.read(*LENGTH.unpack(header)))
            _end_in(seconds)
            try:
                reply = frame((function(argument), None))
            except MemoryError:
                return
            except Exception as error:  # noqa: BLE001
                reply = frame((None, f"parsing it failed with {type(error).__name__}"))
            _end_in(0)
            channel.sendall(reply)
