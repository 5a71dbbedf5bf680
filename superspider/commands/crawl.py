"""`scrapy crawl`, with one line for bad input and the same exit codes as `superspider`."""

import argparse
import logging
from pathlib import Path

from scrapy.commands import crawl

from superspider.crawler.parsing.process import started_early
from superspider.crawler.run import run_to_the_end
from superspider.model.errors import InputError, SuperSpiderError, unknown
from superspider.results.export.summary import OUTCOME, closing_lines
from superspider.results.export.writers import printable
from superspider.spiders.base import AuditSpider, take_own_code
from superspider.spiders.worker import WorkerSpider

logger = logging.getLogger("superspider")


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            super().run(args, opts)
            return
        try:
            with started_early():
                self._crawl(args[0], opts.spargs)
        except SuperSpiderError as error:
            logger.error(printable(str(error)))
            logger.info(printable(f"{OUTCOME}failed {error}"))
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
        arguments = take_own_code(arguments, crawler.settings)
        if issubclass(crawler.spidercls, WorkerSpider):
            process.crawl(crawler, joined=WorkerSpider.prepare(arguments))
            process.start()
            if isinstance(crawler.spider, WorkerSpider) and crawler.spider.problem:
                raise crawler.spider.problem
            return
        assert issubclass(crawler.spidercls, AuditSpider)
        summary = run_to_the_end(process, crawler, crawler.spidercls.prepare(arguments))
        logger.info("\n".join(text for text, _ in closing_lines(summary)))
        if summary.problem:
            raise SuperSpiderError(summary.problem, summary.exit_code)
        headline = closing_lines(summary)[0][0]
        logger.info(f"{OUTCOME}{summary.status} {headline}. Files in {summary.folder.absolute()}")
        self.exitcode = summary.exit_code
