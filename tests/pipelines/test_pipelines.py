"""Items through the pipelines, with no network."""

import inspect
import sqlite3
from dataclasses import replace

import pytest
from scrapy.exceptions import NotConfigured
from scrapy.utils.misc import load_object

from superspider import settings
from superspider.crawler.assembly import Assembly
from superspider.crawler.items import Item, Purpose, Visit
from superspider.crawler.parsing.jobs import Parser
from superspider.crawler.parsing.pool import ParseFailed, ParserPool
from superspider.model.facts.crawl import Indexing
from superspider.model.facts.page import Title
from superspider.pipelines.dedup import DedupPipeline
from superspider.pipelines.extraction import ExtractionPipeline
from superspider.pipelines.finish import FinishPipeline
from superspider.pipelines.page_rules import PageRulesPipeline
from superspider.pipelines.rendering import RenderingPipeline
from superspider.pipelines.store import StorePipeline
from superspider.store.tables import rows_of
from tests.in_process import in_reactor
from tests.reading import job

STAGES = (ExtractionPipeline, DedupPipeline, PageRulesPipeline, StorePipeline)


def through(crawler, markup, stages=STAGES):
    """The next URL of the queue, as if it had answered with this."""
    ticket = crawler.spider.assembly.frontier.queue.lease("", True)
    fetched = job(markup, address=ticket.address)
    item = Item(
        Visit(ticket.address, True, "", Purpose.URL, ticket, response=fetched.response),
        fetched.body,
    )

    async def process():
        for stage in stages:
            if inspect.isawaitable(result := stage.from_crawler(crawler).process_item(item)):
                await result

    in_reactor(process)
    return item


def count(crawler, table):
    return crawler.spider.assembly.file.scalar(f"SELECT count(*) FROM {table}")


def test_each_stage_adds_its_part(assemble, monkeypatch):
    monkeypatch.setattr(Parser, "may_judge", lambda *_: False)  # As when pages are rendered.
    item = through(crawler := assemble(), "<title>Teas</title><a href=/a>A</a>", STAGES[:1])
    assert (item.extracted.facts[Title].title, item.judgement) == ("Teas", None)
    PageRulesPipeline.from_crawler(crawler).process_item(item)
    assert ("h1_missing" in item.judgement.hits, count(crawler, "findings")) == (True, 0)
    StorePipeline.from_crawler(crawler).process_item(item)
    assert (count(crawler, "title"), count(crawler, "findings")) == (1, len(item.judgement.hits))
    assert crawler.spider.assembly.frontier.queue.lease("", True).address.endswith("/a")


def test_a_parser_that_judges_gives_what_the_pipelines_would(assemble, monkeypatch):
    markup = "<title>Teas</title><h2>Green</h2><img src=a.png><a href=/a>more</a><p>Of of tea."
    by_parser = through(assemble(), markup, STAGES[:1])
    monkeypatch.setattr(Parser, "may_judge", lambda *_: False)
    by_stages = through(assemble("other"), markup, STAGES[:3])
    assert by_parser.judgement == by_stages.judgement
    facts = by_parser.extracted.facts
    assert list(facts.rows()) == rows_of(by_stages.extracted.facts)
    facts.add(replace(facts[Title], title="Changed"))
    assert dict(facts.rows())["title"][1] == "Changed"


def test_a_text_is_stored_once(assemble):
    crawler, markup = assemble(), "<p>The same <a href=/a>words</a>"
    first, second = through(crawler, markup), through(crawler, markup)
    assert (bool(first.extracted.text), second.extracted.text, count(crawler, "texts")) == (
        True,
        None,
        1,
    )


def test_a_page_that_defeats_the_parser_is_not_measured(assemble, monkeypatch):
    async def give_up(*_):
        raise ParseFailed("it was too much")

    monkeypatch.setattr(ParserPool, "run", give_up)
    item = through(assemble(), "<title>Teas</title>")
    assert (
        item.extracted.facts.gaps[Title] == item.extracted.facts.gaps[Indexing] == "it was too much"
    )
    assert (item.artifact.token, "title_missing" in item.judgement.hits) == (None, False)


def test_a_write_that_fails_stops_the_crawl_and_nothing_more_is_committed(assemble):
    assembly = (crawler := assemble()).spider.assembly
    assembly.file.db.execute("PRAGMA query_only = ON")
    through(crawler, "<title>Teas</title>")
    assert (assembly.stopper.stopping, assembly.storage.writable) == (True, False)
    assert assembly.stopper.problem.startswith("Cannot write")


def test_the_finish_analyses_what_there_is_and_closes_the_file(assemble):
    through(crawler := assemble(), "<a href=/a>A</a>")
    in_reactor(lambda: FinishPipeline.from_crawler(crawler).close_spider())
    summary = crawler.spider.result()
    assert (summary.status, summary.fetched, summary.skipped) == (
        "interrupted",
        1,
        {"not_reached": 1},
    )
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        count(crawler, "urls")


def test_rendering_is_off_unless_it_is_asked_for(assemble):
    with pytest.raises(NotConfigured):
        RenderingPipeline.from_crawler(assemble())


def test_every_component_names_only_parts_that_exist(assemble):
    paths = (
        *settings.ITEM_PIPELINES_BASE,
        *settings.DOWNLOADER_MIDDLEWARES_BASE,
        settings.SCHEDULER,
    )
    ours = (path for path in paths if path.startswith("superspider"))
    named = {name for path in ours for name in inspect.signature(load_object(path)).parameters}
    assert named - {*vars(assemble().spider.assembly), *vars(Assembly)} == set()
