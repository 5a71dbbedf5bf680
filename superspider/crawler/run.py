"""Run a prepared crawl in this process. A reactor cannot restart, so this works once."""

from collections.abc import Callable
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from superspider.crawler.progress import Progress
from superspider.crawler.start.target import Run
from superspider.model.memory import collect_seldom
from superspider.results.query.summary import Summary


def run_crawl(run: Run, on_progress: Callable[[Progress], None]) -> Summary:
    settings = Settings()
    settings.setmodule("superspider.settings", priority="project")
    settings.set("LOG_LEVEL", "ERROR")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(run.file.meta.mode)
    process.crawl(crawler, run=run, on_progress=on_progress)
    collect_seldom()
    process.start()
    spider: Any = crawler.spider
    summary: Summary = spider.result()
    return summary
