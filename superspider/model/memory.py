"""Tune the garbage collector to this program."""

import gc


def collect_seldom() -> None:
    """A page makes thousands of small objects and hardly a cycle. The imports leave none."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
