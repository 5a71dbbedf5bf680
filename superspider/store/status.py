"""What a crawl set out to do, and how far it got."""

from enum import IntEnum, StrEnum


class Mode(StrEnum):
    SITE = "site"
    LIST = "list"
    SITEMAP = "sitemap"


class Status(StrEnum):
    RUNNING = "running"
    """Or killed: only the lock tells which."""
    INTERRUPTED = "interrupted"
    STOPPED = "stopped"
    """By a fault that may pass, such as a full disk. It can be resumed."""
    FINISHED = "finished"
    FAILED = "failed"
    """It ran to its end, but nothing could be crawled."""


class Owed(IntEnum):
    """What is still to be done after a change to a stored crawl. Each includes those before it."""

    NOTHING = 0
    SUMS = 1
    """The health score, the charts and the plan."""
    ANALYSIS = 2
