"""One process at a time may write to a crawl file."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from superspider.model.errors import InputError


class StillRunning(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"The crawl in {path.parent} is still running.")


def acquire(path: Path) -> FileLock:
    lock = FileLock(f"{path}.lock", timeout=0.2)  # `is_locked` holds it for an instant.
    try:
        lock.acquire()
    except Timeout:
        raise StillRunning(path) from None
    return lock


def release(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def refuse_if_locked(path: Path) -> None:
    with suppress(OSError):  # In a read-only folder nothing can be running.
        release(acquire(path))


def is_locked(path: Path) -> bool:
    """Whether a process has the crawl open to write."""
    try:
        with FileLock(f"{path}.lock", timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # The folder is read-only.
        return False
