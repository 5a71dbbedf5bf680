"""`scrapy crawl`, with one line for bad input and the same exit codes as `superspider`."""

import argparse
import logging
from pathlib import Path

from scrapy.commands import crawl

from superspider.crawling.session import session_of
from superspider.errors import InputError, SuperSpiderError, unknown
from superspider.reports.closing import closing_lines
from superspider.reports.writers import printable
from superspider.spiders.base import AuditSpider

logger = logging.getLogger("superspider")


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            super().run(args, opts)
            return
        try:
            self._crawl(args[0], opts.spargs)
        except SuperSpiderError as error:
            logger.error(printable(str(error)))
            self.exitcode = error.exit_code

    def _crawl(self, name: str, arguments: dict[str, str]) -> None:
        process = self.crawler_process
        assert process is not None
        if name not in process.spider_loader.list():
            raise unknown("spider", name, process.spider_loader.list())
        feeds = {Path(str(uri)).resolve() for uri in process.settings.getdict("FEEDS")}
        if "file" in arguments and Path(arguments["file"]).resolve() in feeds:
            raise InputError(f"The feed would replace the list, {arguments['file']}.")
        crawler = process.create_crawler(name)
        assert issubclass(crawler.spidercls, AuditSpider)
        process.crawl(crawler, run=crawler.spidercls.prepare(arguments))
        process.start()
        summary = session_of(crawler).result()
        logger.info("\n".join(text for text, _ in closing_lines(summary)))
        if summary.problem:
            raise SuperSpiderError(summary.problem, summary.exit_code)
        self.exitcode = summary.exit_code
