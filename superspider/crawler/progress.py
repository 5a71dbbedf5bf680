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

    def __str__(self) -> str:
        minutes, seconds = divmod(int(self.seconds), 60)
        copies = f"{self.copies:,} copies, " * (self.copies > 1)
        return (
            f"{self.activity}: {self.crawled:,} crawled, {self.queued:,} queued, "
            f"{self.failed:,} failed, {copies}{self.rate:,.1f}/s, {minutes}:{seconds:02} elapsed"
        )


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
