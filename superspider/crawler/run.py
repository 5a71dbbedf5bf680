"""Run a prepared crawl in this process. A reactor cannot restart, so this works once."""

from asyncio import Future
from collections.abc import Callable
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from superspider.crawler.own_components import project_settings
from superspider.crawler.progress import Progress
from superspider.crawler.start.target import Run
from superspider.model.errors import SuperSpiderError
from superspider.model.memory import collect_seldom
from superspider.model.own_code import SCRAPY_SETTINGS
from superspider.results.export.summary import resume_command
from superspider.results.query.summary import Summary

_FOR_ONLOOKERS = {
    "DOWNLOADER_MIDDLEWARES_BASE": "scrapy.downloadermiddlewares.stats.DownloaderStats",
    "EXTENSIONS_BASE": "scrapy.extensions.corestats.CoreStats",
    "ITEM_PIPELINES_BASE": "superspider.pipelines.row.RowPipeline",
}
"""Only the user's own components, or a log that the user asks for, could read what these make."""


def crawl_settings() -> Settings:
    settings = project_settings()
    settings.set("LOG_LEVEL", "ERROR", priority="project")
    if not SCRAPY_SETTINGS:
        settings.set("LOG_VERSIONS", [])  # To look them up is slow, and that log is not shown.
    for name, path in () if SCRAPY_SETTINGS else _FOR_ONLOOKERS.items():
        del settings[name][path]
    return settings


def run_crawl(run: Run, on_progress: Callable[[Progress], None]) -> Summary:
    process = AsyncCrawlerProcess(crawl_settings())
    crawler = process.create_crawler(run.file.meta.mode)
    collect_seldom()
    return run_to_the_end(process, crawler, run=run, on_progress=on_progress)


def run_to_the_end(process: Any, crawler: Crawler, run: Run, **arguments: Any) -> Summary:
    """Raises SuperSpiderError if the crawl was not analysed."""
    crawling = process.crawl(crawler, run=run, **arguments)
    process.start()
    is_done = isinstance(crawling, Future) and crawling.done() and not crawling.cancelled()
    if is_done and (error := crawling.exception()):
        run.file.close()
        raise SuperSpiderError(
            f"A component could not start: {type(error).__name__}: {str(error).rstrip('.')}."
            f" Once it can: {resume_command(run.file.path.parent)}"
        )
    spider: Any = crawler.spider
    summary: Summary = spider.result()
    return summary
