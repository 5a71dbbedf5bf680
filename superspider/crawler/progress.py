"""What a front end is told while a crawl runs."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic


@dataclass(frozen=True)
class Progress:
    crawled: int
    queued: int
    failed: int
    """Of those crawled: no response, 4xx or 5xx."""
    rate: float
    seconds: float
    activity: str
    notice: str | None = None
    """What the user should know now, not at the end."""
    copies: int = 0
    """Pages so far whose text is that of an earlier page, or nearly so."""
    seconds_left: float | None = None
    """For what is queued, at the present rate. Links that are yet to be found add to it."""
    limited_by: str | None = None

    def __str__(self) -> str:
        copies = f"{self.copies:,} copies, " * (self.copies > 1)
        left = f", {_clock(self.seconds_left)} or more left" if self.seconds_left else ""
        limit = f", limited by {self.limited_by}" if self.limited_by else ""
        return (
            f"{self.activity}: {self.crawled:,} crawled, {self.queued:,} queued, "
            f"{self.failed:,} failed, {copies}{self.rate:,.1f}/s, {_clock(self.seconds)} elapsed"
            f"{left}{limit}"
        )


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def notices(write: Callable[[str], object]) -> Callable[[Progress], None]:
    told: set[str] = set()

    def tell(progress: Progress) -> None:
        if progress.notice and progress.notice not in told:
            told.add(progress.notice)
            write(progress.notice)

    return tell


def now_and_then(write: Callable[[str], object], seconds: float = 10) -> Callable[[Progress], None]:
    """Progress for a log or a pipe, where a line cannot be drawn again."""
    due, tell = monotonic() + seconds, notices(write)

    def report(progress: Progress) -> None:
        nonlocal due
        tell(progress)
        if monotonic() >= due:
            due = monotonic() + seconds
            write(str(progress))

    return report
