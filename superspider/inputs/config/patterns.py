"""Users' regular expressions. They run with a time limit, so that none can hang a crawl."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern

PAGE_SECONDS = 1.0
ADDRESS_SECONDS = 0.05


@cache
def compile_pattern(pattern: str) -> "Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, OverflowError, RecursionError) as error:
        hint = " (write .* for any text)" if pattern.startswith("*") else ""
        raise ValueError(f"'{pattern}' is not a regular expression: {error}{hint}") from None


def checked(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


def matches_any(patterns: Iterable[str], address: str) -> bool:
    """Raises TimeoutError if a pattern takes too long."""
    return any(compile_pattern(p).search(address, timeout=ADDRESS_SECONDS) for p in patterns)


def matches(pattern: str, text: str) -> bool:
    """A pattern that takes too long does not match."""
    try:
        return compile_pattern(pattern).search(text, timeout=ADDRESS_SECONDS) is not None
    except TimeoutError:
        return False


def rewritten(rules: Iterable[str], address: str) -> str:
    """Each rule is a pattern, a space and a replacement. One that takes too long is passed over."""
    for pattern, _, replacement in (rule.strip().partition(" ") for rule in rules):
        with suppress(TimeoutError):
            address = compile_pattern(pattern).sub(
                replacement.strip(), address, timeout=ADDRESS_SECONDS
            )
    return address
