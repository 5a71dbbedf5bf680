"""Tune the garbage collector to this program, and keep mapped files out of its memory."""

import gc
import mmap


def collect_seldom() -> None:
    """A page makes thousands of small objects and hardly a cycle. The imports leave none."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def let_go(mapped: mmap.mmap) -> None:
    """What was read of the file stays in the system's cache, for as long as there is room."""
    if hasattr(mmap, "MADV_DONTNEED"):
        mapped.madvise(mmap.MADV_DONTNEED)
