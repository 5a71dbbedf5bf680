"""Run Scrapy's components, or a whole crawl, in the test's own process and reactor."""

import asyncio
import atexit
from argparse import ArgumentParser
from contextlib import chdir, contextmanager
from functools import cache
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest_twisted
from scrapy.crawler import CrawlerRunner
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.test import get_crawler
from twisted.internet.task import deferLater

from superspider.cli.options import add_settings
from superspider.crawler.parsing import jobs
from superspider.crawler.parsing.pool import ParserPool
from superspider.crawler.run import crawl_settings
from superspider.crawler.start.new import new_crawl
from superspider.crawler.start.resume import reopen_crawl
from superspider.crawler.start.target import Target
from superspider.model.errors import SuperSpiderError
from superspider.results.export.summary import closing_lines
from superspider.spiders.site import SiteSpider
from superspider.store.status import Mode
from tests.running import Crawler, Result

_loops = []


@contextmanager
def reactors_turn():
    """Between its turns the reactor's loop must not count as running, or no other could run."""
    other = asyncio._get_running_loop()
    asyncio._set_running_loop(_loops[0] if _loops else None)
    try:
        yield
    finally:
        _loops[:] = filter(None, [asyncio._get_running_loop()])
        asyncio._set_running_loop(other)


def in_reactor(function):
    """Call it from within the reactor, and wait for the Deferred or coroutine that it returns."""
    from twisted.internet import reactor

    with reactors_turn():
        return pytest_twisted.blockon(
            deferLater(reactor, 0, lambda: deferred_from_coro(function()))
        )


def hand_back_the_reactor():
    """So that pytest-twisted can stop it."""
    asyncio._set_running_loop(_loops[0] if _loops else None)


def new_crawler():
    return CrawlerRunner(crawl_settings()).create_crawler(SiteSpider)


def assembled(folder, url="http://127.0.0.1:9/", **given):
    """A crawler with its spider and a new crawl file, from which to build one component."""
    crawler = get_crawler(SiteSpider)
    run = new_crawl(Target(Mode.SITE, url), {"output": folder, **given})
    crawler.spider = SiteSpider.from_crawler(crawler, run=run, on_progress=lambda _: None)
    return crawler


@contextmanager
def one_parser():
    with patch.object(jobs, "ParserPool", lambda _: _pool()):
        yield


@cache
def _pool():
    """One parser process serves every crawl, as starting one takes longer than most of them."""
    with patch("superspider.crawler.parsing.pool.cores", lambda: 1):
        pool = ParserPool()
    atexit.register(pool.close)
    pool.close = lambda: None
    return pool


@cache
def _options():
    add_settings(parser := ArgumentParser())
    return parser


class InProcess(Crawler):
    def crawl(self, server, *words, path="/", target=None, **of_a_program):
        if of_a_program:
            return super().crawl(server, *words, path=path, target=target, **of_a_program)
        folder = self.new_folder()
        site = Target(Mode.SITE, target or server.origin + path)
        return self.run_prepared(
            lambda given: new_crawl(site, given | {"output": folder}), words, folder, server
        )

    def resume(self, server, folder, *words):
        return self.run_prepared(lambda given: reopen_crawl(folder, given), words, folder, server)

    def run_prepared(self, prepare, words, folder, server):
        given = vars(_options().parse_args(list(map(str, words))))
        try:
            with chdir(self.home), one_parser():
                run = prepare(given)
                crawler = new_crawler()
                in_reactor(lambda: crawler.crawl(run=run, on_progress=lambda _: None))
            summary = crawler.spider.result()
        except SuperSpiderError as error:
            done = CompletedProcess(words, error.exit_code, "", f"{error}\n")
        else:
            out = "\n".join(line for line, _ in closing_lines(summary))
            done = CompletedProcess(words, summary.exit_code, out, summary.problem or "")
        return Result(done, folder, server.origin)
