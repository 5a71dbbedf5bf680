"""Doing only what a change calls for must give what doing everything gives."""

import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import superspider
from superspider.audit.revision import FOR_RULES_ALONE, revision_since
from superspider.finish import steps
from superspider.inputs.config.model import OPTIONS, Config
from superspider.inputs.config.option import Group
from superspider.results.query import findings
from superspider.store.file import CrawlFile
from superspider.web import late_work
from superspider.workflows.export import audit

HALVED = {
    name: type(default)(default / 2) or default
    for name in sorted(FOR_RULES_ALONE)
    if OPTIONS[name].group is Group.THRESHOLDS and (default := Config.model_fields[name].default)
}
CHANGES = [
    HALVED,
    {"mute": ["title_duplicate . Known", "h1_missing a Known", "url_uppercase . Known"]},
    {"mute": ["h1_missing . Also known", "broken_internal_resource . Known"]},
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
        found = {
            table: db.execute(f"SELECT * FROM {table} ORDER BY 1, 2").fetchall() for table in TABLES
        }
    return found | {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def test_each_change_gives_what_judging_everything_gives(demo, tmp_path, monkeypatch):
    folder = shutil.copytree(demo, tmp_path / "crawl")
    for change in CHANGES:
        before = verdicts(folder)
        audit(folder, change)
        in_part = verdicts(folder)
        with monkeypatch.context() as patch:
            patch.setattr(steps, "revision_since", lambda *_: None)
            audit(folder, {})
        assert before != in_part == verdicts(folder)


def test_one_threshold_calls_for_its_own_rule_alone(demo):
    with closing(CrawlFile.open(demo / "crawl.db")) as file:
        before = file.config.model_copy(update={"title_max_chars": 5})
        assert revision_since(before, file) == (["title_too_long"], [], False)
        assert revision_since(file.config, file) == ([], [], False)


def test_no_step_of_the_analysis_reads_a_setting_that_is_for_rules_alone():
    package = Path(superspider.__file__).parent
    sources = [*package.glob("audit/analysis/*.py"), package / "finish/steps.py"]
    named = {name for path in sources for name in re.findall(r"config\.(\w+)", path.read_text())}
    assert "near_duplicates_threshold" in named
    assert named.isdisjoint(FOR_RULES_ALONE)


def test_what_a_change_leaves_for_later_is_done_by_whoever_reads_next(demo, tmp_path):
    late, whole = (shutil.copytree(demo, tmp_path / name) for name in ("late", "whole"))
    change = {"mute": ["h1_missing . Known"]}
    audit(whole, change)
    audit(late, change, leaves_the_rest=True)
    assert verdicts(late)["findings"] == verdicts(whole)["findings"]
    assert verdicts(late)["plan"] != verdicts(whole)["plan"]
    with superspider.open_crawl(late):
        assert [verdicts(late)[table] for table in TABLES] == [verdicts(whole)[t] for t in TABLES]


def test_late_work_gives_way_to_the_next_change_and_follows_both(demo, tmp_path, monkeypatch):
    late, whole = (shutil.copytree(demo, tmp_path / name) for name in ("late", "whole"))
    monkeypatch.setattr(late_work, "LARGE", 0)
    work = late_work.LateWork(late / "crawl.db")
    for change in CHANGES[1:4]:
        audit(whole, change)
        with work.paused():
            audit(late, change, leaves_the_rest=work.postpone())
    work.wait_for_sums()
    assert verdicts(late)["plan"] == verdicts(whole)["plan"]
    while work.activity:
        time.sleep(0.02)
    assert verdicts(late) == verdicts(whole)


def test_the_examples_of_a_widespread_finding_are_its_first_urls(demo, monkeypatch):
    with closing(CrawlFile.open(demo / "crawl.db")) as file:
        by_sorting = findings.finding_counts.__wrapped__(file)
        assert max(urls for _, urls, _ in by_sorting.values()) > 12
        for earliest in (3, 6, 12):
            monkeypatch.setattr(findings, "_EARLIEST", earliest)
            assert findings.finding_counts.__wrapped__(file) == by_sorting


CTRL_C_IN_A_RULE = """
import dataclasses, signal, sys
from superspider.cli import main
from superspider.rules.registry import RULES
from superspider.store import file

def install(db, install=file.install):
    install(db)
    db.create_function("ctrl_c", 0, lambda: signal.raise_signal(signal.SIGINT))

file.install = install
sql = "SELECT url_id FROM scope WHERE ctrl_c()"
RULES["title_duplicate"] = dataclasses.replace(RULES["title_duplicate"], sql=sql)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main(sys.argv[1:]))
"""


def test_ctrl_c_within_a_rule_s_statement_stops_the_audit_and_is_no_error_of_it(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "crawl")
    words = ["audit", "--load-crawl", folder, "--severity", "title_duplicate=info"]
    done = subprocess.run([sys.executable, "-c", CTRL_C_IN_A_RULE, *words], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
    assert verdicts(folder) == verdicts(demo)
