"""Keep a Ctrl-C from being lost. SQLite reports one that meets our code as a statement's error."""

import signal
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_pressed: list[int] = []


@contextmanager
def heeding_ctrl_c() -> Iterator[None]:
    """Around a whole command. It does nothing where Ctrl-C is ignored or has another handler."""
    is_ours = threading.current_thread() is threading.main_thread() and (
        signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours:
        signal.signal(signal.SIGINT, _note)
    try:
        yield
    except sqlite3.Error:
        raise_if_interrupted()
        raise
    finally:
        _pressed.clear()
        if is_ours and signal.getsignal(signal.SIGINT) is _note:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def raise_if_interrupted() -> None:
    """Call it before taking a statement's error for a fault of that statement."""
    if _pressed:
        raise KeyboardInterrupt from None


def _note(number: int, frame: FrameType | None) -> None:
    _pressed.append(number)
    signal.default_int_handler(number, frame)
