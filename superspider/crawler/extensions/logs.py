"""What goes into Scrapy's log."""

import logging
from collections.abc import Callable
from typing import Any

from scrapy.logformatter import LogFormatter

from superspider.crawler.progress import Progress, now_and_then


class QuietFormatter(LogFormatter):
    """The crawl file is the record. A line for each response costs time and says less."""

    def crawled(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        return None

    def scraped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        return None


def log_progress() -> Callable[[Progress], None]:
    return now_and_then(logging.getLogger("superspider").info)
