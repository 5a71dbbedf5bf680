"""When a request is worth another try, and how long to wait for it. Every client uses this."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

RETRIES = 2
MAX_WAIT = 120.0
"""The longest Retry-After that is sat out."""


def may_pass(status_code: int | None) -> bool:
    """Whether the same request may well succeed later. None is for no answer."""
    return status_code is None or status_code in (408, 429) or 500 <= status_code < 600


def back_off(failures: int, status_code: int | None) -> float:
    """The seconds before the next try, if the server has not said how long."""
    return (1.0 if status_code == 429 else 0.25) * 2.0 ** (failures - 1)


def retry_after(value: str | None, date: str | None) -> float | None:
    """From the Retry-After and Date headers."""
    if value and value.isascii() and value.isdigit():
        return float(value)
    try:
        until = parsedate_to_datetime(value or "")
        # The server's own clock is the one that the date was written by.
        now = parsedate_to_datetime(date) if date else datetime.now(UTC)
        return max((until - now).total_seconds(), 0.0)
    except (ValueError, TypeError, OverflowError):
        return None
