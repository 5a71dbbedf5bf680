"""How long a server asks us to wait."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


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
