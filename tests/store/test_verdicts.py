"""Findings share the words of their rule and severity, and go with the other verdicts."""

from contextlib import closing

import pytest

from superspider.store.file import CrawlFile
from superspider.store.verdicts import FindingWriter, forget_other_verdicts, forget_verdicts

TABLES = ("findings", "undecided", "muted")


@pytest.fixture
def db(tmp_path):
    """Each table has a verdict of the rules a and b on the URLs 1 and 2."""
    with CrawlFile.create(tmp_path / "crawl.db") as file, closing(file):
        for url_id, code in ((1, "b"), (1, "a"), (2, "a"), (2, "b")):
            FindingWriter(file.db).add(url_id, code, "warning", 1, "[{}]")
            file.db.execute("INSERT INTO undecided VALUES (?, ?, 'error', '')", (url_id, code))
            file.db.execute("INSERT INTO muted VALUES (?, ?, '')", (url_id, code))
        yield file.db


def left(db, table):
    return " ".join(row[0] for row in db.execute(f"SELECT url_id || code FROM {table} ORDER BY 1"))


def test_a_rule_is_named_once_for_each_severity(db):
    FindingWriter(db).add(3, "a", "error", 7, '[{"words":3}]')
    assert db.execute("SELECT count(*) FROM finding_kinds").fetchone() == (3,)
    assert db.execute("SELECT * FROM findings WHERE code = 'a' ORDER BY url_id").fetchall() == [
        (1, "a", "warning", 1, "[{}]"),
        (2, "a", "warning", 1, "[{}]"),
        (3, "a", "error", 7, '[{"words":3}]'),
    ]


@pytest.mark.parametrize(
    ("forget", "arguments", "expected"),
    [
        (forget_verdicts, [["a"]], "1b 2b"),
        (forget_verdicts, [[]], "1a 1b 2a 2b"),
        (forget_other_verdicts, [["a"]], "1a 2a"),
        (forget_other_verdicts, [[]], ""),
        (forget_other_verdicts, [["a"], [2]], "1a 1b 2a"),
        (forget_other_verdicts, [[], []], "1a 1b 2a 2b"),
    ],
)
def test_only_the_named_verdicts_are_forgotten(db, forget, arguments, expected):
    forget(db, *arguments)
    assert [left(db, table) for table in TABLES] == [expected] * 3


def test_a_mute_drops_only_its_own_finding(db):
    db.execute("DELETE FROM muted WHERE url_id = 1")
    FindingWriter(db).drop_muted("a")
    assert left(db, "findings") == "1a 1b 2b"
