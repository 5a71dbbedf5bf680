"""The errors that users see as one line, and the exit codes."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum


class Exit(IntEnum):
    FINISHED = 0
    GATE = 1
    BAD_INPUT = 2
    FAILED = 3
    INTERRUPTED = 130


class SuperSpiderError(Exception):
    """The run failed. The message names the cause."""

    def __init__(self, message: str, exit_code: Exit = Exit.FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class InputError(SuperSpiderError):
    """An option, a setting or a file cannot be used. The message says how to fix it."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Exit.BAD_INPUT)


class UnknownName(InputError):
    def __init__(self, kind: str, name: str, known: Iterable[str]) -> None:
        self.known = list(known)
        nearest = get_close_matches(name, self.known, n=1, cutoff=0)
        super().__init__(f"Unknown {kind} {name!r}. The nearest is {nearest[0]!r}.")


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    return UnknownName(kind, name, known)
