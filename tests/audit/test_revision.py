"""Doing only what a change calls for must give what doing everything gives."""

import re
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

import superspider
from superspider.audit.revision import FOR_RULES_ALONE, revision_since
from superspider.inputs.config.model import OPTIONS, Config, Group
from superspider.store.file import CrawlFile
from superspider.web import late_reports
from superspider.workflows.export import audit

HALVED = {
    name: type(default)(default / 2) or default
    for name in sorted(FOR_RULES_ALONE)
    if OPTIONS[name].group is Group.THRESHOLDS and (default := Config.model_fields[name].default)
}
CHANGES = [
    HALVED,
    {"mute": ["title_duplicate . Known", "h1_missing a Known", "url_uppercase . Known"]},
    {"severity": ["title_too_long=error", "page_too_deep=info"], "disable": ["low_word_count"]},
    {"disable": ["orphan_page"], "title_max_chars": 70, "near_duplicates_threshold": 0.5},
]
TABLES = ("findings", "undecided", "muted", "coverage", "plan", "digests")


@pytest.fixture(scope="module")
def demo(module_crawler):
    folder = module_crawler.new_folder()
    return module_crawler.run("demo", "--output", folder, folder=folder).folder


def verdicts(folder):
    with closing(sqlite3.connect(folder / "crawl.db")) as db:
        found = {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}
    return found | {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def test_each_change_gives_what_judging_everything_gives(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "crawl")
    for change in CHANGES:
        before = verdicts(folder)
        audit(folder, change)
        in_part = verdicts(folder)
        audit(folder, {})
        assert before != in_part == verdicts(folder)


def test_one_threshold_calls_for_its_own_rule_alone(demo):
    with closing(CrawlFile.open(demo / "crawl.db")) as file:
        before = file.config.model_copy(update={"title_max_chars": 5})
        assert revision_since(before, file) == (["title_too_long"], False)
        assert revision_since(file.config, file) is None


def test_no_step_of_the_analysis_reads_a_setting_that_is_for_rules_alone():
    package = Path(superspider.__file__).parent
    sources = [*package.glob("audit/analysis/*.py"), package / "finish/steps.py"]
    named = {name for path in sources for name in re.findall(r"config\.(\w+)", path.read_text())}
    assert "near_duplicates_threshold" in named
    assert named.isdisjoint(FOR_RULES_ALONE)


def test_late_reports_give_way_to_the_next_change_and_are_written_after_it(
    demo, tmp_path, monkeypatch
):
    folder = shutil.copytree(demo, tmp_path / "crawl")
    real, begun, done = late_reports.rewrite_reports, [], threading.Event()

    def slow_at_first(path, announce):
        begun.append(path)
        while len(begun) == 1 and not done.wait(0.01):
            announce("Writing")
        real(path, announce)
        done.set()

    monkeypatch.setattr(late_reports, "rewrite_reports", slow_at_first)
    reports = late_reports.LateReports(folder / "crawl.db")
    with reports.paused(outdating=True):
        audit(folder, {"disable": ["h1_missing"]}, with_reports=False)
    assert "h1_missing" in (folder / "issues_all.csv").read_text()
    with reports.paused(outdating=False):
        assert not done.is_set()
    assert done.wait(30)
    assert "h1_missing" not in (folder / "issues_all.csv").read_text()
