"""A long report is the same whichever processes spell it."""

import json
import os
import sqlite3
import time
from contextlib import closing
from shutil import copytree

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from superspider import open_crawl
from superspider.model.own_code import PLUGINS
from superspider.results.export.export import report_sheet, write_sheet
from superspider.results.export.writers import Sheet
from superspider.results.query import parallel, rows
from superspider.results.query.parallel import Parallel
from superspider.results.query.part import Part
from tests.serving import page

pytestmark = pytest.mark.in_process
PATHS = [f"/{folder}/{number}" for folder in ("tea", "pots") for number in range(9)]
ROUTES = {"/": page(*PATHS, "/gone")} | {
    path: page(title=f'=Köln, "{path}"', body=f"<b>{path}</b>") for path in PATHS
}


@pytest.fixture(scope="module")
def folder(serve_module, module_crawler):
    segments = [{"name": "Thin", "match_type": "where", "pattern": "word_count < 10"}]
    extractors = [{"name": "Bold", "expression": "b"}]
    custom = ("--segments", json.dumps(segments), "--custom-extractors", json.dumps(extractors))
    return module_crawler.crawl(serve_module(ROUTES), *custom).folder


@pytest.fixture
def started(monkeypatch):
    """The assistants. Each starts at once, is waited for, and counts the parts that it did."""
    assistants = []

    class Counted(parallel.Assistant):
        def __init__(self, file):
            self.parts_done = 0
            super().__init__(file)
            self._greeting.join()
            assistants.append(self)

        def receive(self):
            answer = super().receive()
            self.parts_done += isinstance(answer, list)
            return answer

    monkeypatch.setattr(parallel, "Assistant", Counted)
    monkeypatch.setattr(parallel, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(rows, "_PART", 3)
    return assistants


def content(path):
    if path.suffix == ".parquet":
        table = duckdb.read_parquet(str(path))
        return table.types, table.fetchall()
    if path.suffix == ".xlsx":
        with closing(load_workbook(path, read_only=True)) as book:
            return list(book.active.values)
    return path.read_bytes()


def alone(crawl, name, path):
    return content(write_sheet(path, Sheet(name, crawl.headings(name), list(crawl.report(name)))))


def shared(crawl, name, path, sharing):
    return content(write_sheet(path, report_sheet(crawl, name, sharing)))


def test_every_format_is_the_same_on_three_cores(folder, started, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    with open_crawl(folder) as crawl, Parallel(crawl) as sharing:
        for name in ("urls", "issues_all", "link_metrics"):
            for format in ("csv", "json", "xlsx", "parquet"):
                path, before = tmp_path / f"a.{format}", sum(a.parts_done for a in started)
                assert shared(crawl, name, path, sharing) == alone(crawl, name, path)
                assert sum(assistant.parts_done for assistant in started) > before
    assert len(started) == 2
    assert all(assistant.process.returncode for assistant in started)


def test_a_part_of_a_crawl_stays_that_part(folder, started, tmp_path):
    with open_crawl(folder) as crawl, Parallel(crawl) as sharing:
        crawl.narrow(Part(None, None, "address LIKE '%/tea/%'"))
        written = shared(crawl, "issues_all", tmp_path / "a.json", sharing)
    assert {row["address"].split("/")[3] for row in json.loads(written)} == {"tea"}
    assert started[0].parts_done


def test_no_row_is_lost_when_an_assistant_dies(folder, started, tmp_path):
    with open_crawl(folder) as crawl, Parallel(crawl) as sharing:
        whole = shared(crawl, "urls", path := tmp_path / "a.csv", sharing)
        started[0].process.kill()
        assert shared(crawl, "urls", path, sharing) == whole == alone(crawl, "urls", path)
        assert not started[0].is_ready


def test_an_assistant_ends_when_its_parent_hangs_up(folder, started, tmp_path):
    with open_crawl(folder) as crawl, Parallel(crawl) as sharing:
        shared(crawl, "urls", tmp_path / "a.csv", sharing)
        started[0].process.stdin.close()
        assert started[0].process.wait(60) >= 0


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot replace a file that is open.")
def test_no_row_comes_from_a_crawl_that_has_taken_its_place(folder, started, tmp_path):
    ours, later = (copytree(folder, tmp_path / name) / "crawl.db" for name in ("ours", "later"))
    with closing(sqlite3.connect(later)) as db, db:
        db.execute("UPDATE title SET title = 'Another crawl'")
        db.execute("UPDATE meta SET value = ? WHERE key = 'started_at'", (f'"{time.ctime()}"',))
    with open_crawl(ours) as crawl, Parallel(crawl) as sharing:
        later.replace(ours)
        assert b"Another crawl" not in shared(crawl, "urls", tmp_path / "a.csv", sharing)
    assert len(started) == 1


def test_with_a_plugin_no_other_process_is_started(folder, started, tmp_path, monkeypatch):
    with open_crawl(folder) as crawl:
        monkeypatch.setitem(PLUGINS, "mine", "mine")
        with Parallel(crawl) as sharing:
            assert b"/pots/8" in shared(crawl, "urls", tmp_path / "a.csv", sharing)
    assert not started


@given(st.lists(st.integers(1, 10**7), max_size=9), st.integers(1, 4))
def test_parts_keep_every_id_in_its_order(ids, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "_PART", size)
        parts = list(map(json.loads, rows.in_parts(",".join(map(str, ids)) or None)))
    assert parts == [ids[start : start + size] for start in range(0, len(ids), size)]
