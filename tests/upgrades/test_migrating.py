"""A migration that is cut short, or cannot write, loses nothing."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from superspider.model.errors import SuperSpiderError
from superspider.store import migrate
from superspider.store.file import CrawlFile
from superspider.store.migrations import MIGRATIONS
from superspider.store.tables import TABLES
from superspider.workflows.watch import store as watch_store
from tests.running import required
from tests.upgrades import site
from tests.upgrades.conftest import assert_kept

pytest.importorskip("resource", reason="file size limits and kills need POSIX")
KILLED_IN_THE_LAST_STEP = """
import os, sys
from superspider.cli import main
from superspider.store.migrations import MIGRATIONS

def step_and_die(db, step=MIGRATIONS[-1]):
    db.execute("PRAGMA cache_size = 1")  # So that its changes reach the disk.
    step(db)
    db.execute("DELETE FROM finding_rows")
    os._exit(9)

MIGRATIONS[-1] = step_and_die
main(sys.argv[1:])
"""


def format_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(stored):
    result = stored.export("rendered")
    for name in ("urls", "issues_all"):
        assert_kept(result.report(name), stored.as_released("rendered", name))


def schema(db):
    """Each table's columns and each index, but for the tables of facts, which need no migration."""
    facts = {table.name for table in TABLES.values()}
    found = {}
    for name, kind, sql in db.execute("SELECT name, type, sql FROM sqlite_schema").fetchall():
        if kind == "table" and name not in facts:
            columns = db.execute("SELECT * FROM pragma_table_xinfo(?)", (name,)).fetchall()
            found[name] = (
                columns,
                "WITHOUT ROWID" in sql,
                sql.partition("CHECK")[2].partition("))")[0],
            )
        elif kind != "table":
            found[name] = sql and " ".join(sql.split())
    return found


def test_a_migrated_file_has_the_schema_of_a_new_one(stored):
    """If this fails, the schema has changed without a migration."""
    stored.run(site.ORIGIN, *stored.reach, "--output", "new")
    old, new = (CrawlFile.open(stored.home / name / "crawl.db") for name in ("finished", "new"))
    with closing(old), closing(new):
        assert schema(old.db) == schema(new.db)
        for table in TABLES.values():  # A column may come or go, but not change its type.
            types = old.db.execute("SELECT name, type FROM pragma_table_info(?)", (table.name,))
            assert table.types.items() <= dict(types).items()


@pytest.mark.parametrize("crawl", ["finished", "rendered"])
def test_every_stored_fact_still_loads(stored, crawl):
    """If this fails, a tuple within a fact has changed its fields without a migration."""
    with closing(CrawlFile.open(stored.home / crawl / "crawl.db")) as file:
        for kind, table in TABLES.items():
            for (url_id,) in file.db.execute(f"SELECT url_id FROM {table.name}").fetchall():
                assert isinstance(
                    table.fact(file.db.execute(table.select, (url_id,)).fetchone()), kind
                )


def test_a_migrated_watch_has_the_schema_of_a_new_one(stored):
    root = stored.home / "reports/watches"
    watch_store.Watch.open(root, "teas")
    watch_store.Watch.create(
        root, "new", url=site.ORIGIN, every=1, webhook=None, keep=None, settings={}
    )
    with (
        closing(sqlite3.connect(root / "teas/watch.db")) as old,
        closing(sqlite3.connect(root / "new/watch.db")) as new,
    ):
        assert schema(old) == schema(new)


def test_a_kill_leaves_the_format_before_that_step(stored):
    command = [sys.executable, "-c", KILLED_IN_THE_LAST_STEP, "export", "--load-crawl", "rendered"]
    assert subprocess.run(command, cwd=stored.home).returncode == 9
    assert (stored.home / "rendered/crawl.db-wal").stat().st_size
    assert_whole(stored)
    assert format_of(stored.home / "rendered/crawl.db") == migrate.newest_format(MIGRATIONS)


def test_a_full_disk_is_one_line_and_loses_nothing(stored):
    failed = stored.export("rendered", file_size_limit=50_000)
    assert (failed.code, len(failed.err.splitlines())) == (3, 1)
    assert_whole(stored)


def read_only(stored, *words):
    """Root may write anywhere, so the program is run without that right."""
    for folder in ("finished", "killed", "reports/watches/teas"):
        for path in (stored.home / folder, *(stored.home / folder).iterdir()):
            path.chmod(0o555 if path.is_dir() else 0o444)
    plain = [required("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return subprocess.run([*plain, *words], cwd=stored.home, capture_output=True, text=True)


def test_a_file_in_a_read_only_folder_opens_and_stays_as_it_is(stored):
    before = {
        crawl: (stored.home / crawl / "crawl.db").read_bytes() for crawl in ("finished", "killed")
    }
    script = """
import superspider
for name in ("finished", "killed"):
    with superspider.open_crawl(name) as crawl:
        print(crawl.summary().fetched, crawl.path.parent.name)
print(superspider.compare_crawls("killed", "finished").counts["urls_gone"])
"""
    done = read_only(stored, sys.executable, "-c", script)
    assert (done.stdout.splitlines(), done.stderr) == (["14 finished", "11 killed", "0"], "")
    assert before == {crawl: (stored.home / crawl / "crawl.db").read_bytes() for crawl in before}


def test_a_watch_is_migrated_whole_or_not_at_all(stored, monkeypatch):
    def add_notes(db):
        db.execute("CREATE TABLE notes (text)")

    def fail(db):
        db.execute("DELETE FROM events")
        db.execute("SELECT * FROM no_such_table")

    root, newest = stored.home / "reports/watches", migrate.newest_format(watch_store.MIGRATIONS)
    events = watch_store.Watch.open(root, "teas").events(100)
    monkeypatch.setattr(watch_store, "MIGRATIONS", [*watch_store.MIGRATIONS, add_notes, fail])
    with pytest.raises(SuperSpiderError, match="no such table"):
        watch_store.Watch.open(root, "teas")
    assert format_of(root / "teas/watch.db") == newest + 1
    watch_store.MIGRATIONS.pop()
    assert watch_store.Watch.open(root, "teas").events(100) == events


def test_a_watch_in_a_read_only_folder_can_be_read(stored):
    script = """
from superspider.workflows.watch import store
store.MIGRATIONS.append(lambda db: db.execute("CREATE TABLE notes (text)"))
print(len(store.Watch.open(store.ROOT, "teas").runs()))
"""
    done = read_only(stored, sys.executable, "-c", script)
    assert (done.stdout, done.stderr) == ("2\n", "")
