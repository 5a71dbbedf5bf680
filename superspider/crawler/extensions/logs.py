"""What goes into Scrapy's log."""

import logging
from collections.abc import Callable
from typing import Any

from scrapy.logformatter import LogFormatter

from superspider.crawler.items import NotARow
from superspider.crawler.progress import Progress, now_and_then


class QuietFormatter(LogFormatter):
    """The crawl file is the record. A line for each response costs time and says less."""

    def crawled(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        return None

    def scraped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        return None

    def dropped(self, item: Any, exception: BaseException, *more: Any, **named: Any) -> Any:
        is_ours = isinstance(exception, NotARow)
        return None if is_ours else super().dropped(item, exception, *more, **named)


def log_progress() -> Callable[[Progress], None]:
    return now_and_then(logging.getLogger("superspider").info)
