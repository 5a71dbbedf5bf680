"""Conditions and SQL on the public views."""

import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider import InputError, Plan
from superspider.results.query.part import Part
from superspider.results.query.selection import Selection
from tests.serving import Reply, page, text

pytestmark = pytest.mark.in_process
SEGMENTS = [{"name": "Thin", "match_type": "where", "pattern": "word_count < 10"}]
EXTRACTORS = [{"name": "Sale price", "expression": "b"}]
ROUTES = {
    "/": page("/blog/long", "/blog/short", "/gone", "/shut", "/untitled", title="Home", body="tea " * 30),
    "/blog/long": page("/gone", title="Köln's tea", body="<b>9</b> " + "word " * 400),
    "/blog/short": page(title="Short"),
    "/untitled": page(title=None),
    "/gone": Reply("Gone", 404, type="text/plain"),
    "/robots.txt": text("User-agent: *\nDisallow: /shut"),
}  # fmt: skip


@pytest.fixture(scope="module")
def result(serve_module, module_crawler):
    custom = ("--segments", json.dumps(SEGMENTS), "--custom-extractors", json.dumps(EXTRACTORS))
    return module_crawler.crawl(serve_module(ROUTES), *custom)


@pytest.fixture
def crawl(result):
    with result.open() as opened:
        yield opened


def paths(rows):
    return " ".join(sorted("/" + row["address"].split("/", 3)[3] for row in rows))


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("word_count < 300 AND NOT address LIKE '%/blog/%'", "/ /untitled"),
        ("status_code = 404 OR word_count > 300", "/blog/long /gone"),
        ("title REGEXP '(?i)^KÖLN''s' -- a comment", "/blog/long"),
        ("has(issues, 'title_missing')", "/untitled"),
        ("has(segments, 'Thin') AND folder_depth = 1", "/blog/short"),
        ("has(\"Sale price\", '9')", "/blog/long"),
        ("address IN (SELECT source FROM links WHERE target_status_code = 404)", "/ /blog/long"),
        ("address IN (SELECT address FROM findings WHERE code = 'title_missing')", "/untitled"),
        ("url_path(address) = '/shut'", "/shut"),
        # /shut was not fetched, and nothing was rendered.
        ("title IS NULL", "/gone /untitled"),
        ("coalesce(word_count, 0) = 0 AND address LIKE '%shut'", ""),
        ("lab_cls IS NULL", ""),
    ],
)
def test_a_condition(crawl, where, expected):
    assert paths(crawl.urls(["address"], where)) == expected


def test_what_could_not_be_judged_is_counted(crawl):
    table = crawl.table(Selection(where="title IS NULL"))
    assert (len(table.ids()), table.left_out) == (2, 1)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("wordcount < 3", "The nearest is 'word_count'"),
        ('"wordcount" < 3', "The nearest is 'word_count'"),
        ('title = "Home"', "single quotes"),
        ("title = ‘Home’", "single quotes"),
        ("1) OR (1", "cannot be read"),
        ("1 UNION SELECT 1", "cannot be read"),
        ("title = :name", "single quotes"),
        ("title REGEXP '('", "not a regular expression"),
        ("has(title, 'a')", "holds a list"),
        ("EXISTS (SELECT 1 FROM meta)", "Unknown view"),
    ],
)
def test_a_wrong_condition_is_explained(crawl, where, message):
    with pytest.raises(InputError, match=message):
        list(crawl.urls(where=where))


@pytest.mark.parametrize(("view", "report"), [("urls", "urls"), ("links", "links"), ("findings", "issues_all")])  # fmt: skip
def test_a_view_holds_its_report(crawl, view, report):
    def alike(row, like):
        return {k: json.loads(v) if v and isinstance(like[k], list) else v for k, v in row.items()}

    def order(row):
        return [str(row.get(key)) for key in ("address", "code", "source", "target")]

    reported = sorted(crawl.report(report), key=order)
    viewed = sorted(crawl.sql(f"SELECT * FROM {view}"), key=order)
    assert [alike(*pair) for pair in zip(viewed, reported, strict=True)] == reported


def test_a_statement_may_join_group_and_end_in_a_semicolon(crawl):
    sql = """WITH gone AS (SELECT code, status_code FROM findings JOIN urls USING (address))
        SELECT code, count(*) AS n FROM gone WHERE status_code = 404 GROUP BY 1;"""
    assert list(crawl.sql(sql)) == [{"code": "internal_client_error", "n": 1}]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM urls",
        "WITH a AS (SELECT 1) DELETE FROM urls",
        "ATTACH 'made.db' AS made",
        "VACUUM INTO 'made.db'",
        "PRAGMA journal_mode = WAL",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('x')",
        "SELECT * FROM main.urls",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM pragma_database_list",
        "WITH urls AS (SELECT * FROM meta) SELECT * FROM urls",
        "WITH RECURSIVE a(t) AS (SELECT 'x' UNION ALL SELECT t || t FROM a) SELECT max(t) FROM a",
    ],
)
def test_sql_only_reads_the_views(crawl, statement, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        list(crawl.sql(statement))
    assert list(tmp_path.iterdir()) == []


def test_sql_has_a_deadline(crawl):
    endless = "WITH RECURSIVE a(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM a) SELECT max(n) FROM a"
    with pytest.raises(InputError, match="stopped after"):
        list(crawl.sql(endless, 0.05))
    assert crawl.summary().pages == 4


def test_any_condition_gives_rows_or_a_message(crawl):
    pieces = (
        "title word_count urls ( ) ' \" ` -- /* ; , ? = < 1 AND NOT IN SELECT FROM REGEXP has \0 é"
    )

    @given(st.lists(st.sampled_from(pieces.split()), max_size=7))
    def check(words):
        try:
            assert len(list(crawl.urls(["address"], " ".join(words)))) <= 6
        except InputError as error:
            assert not isinstance(error.__cause__, sqlite3.Error)  # noqa: PT017

    check()


@pytest.mark.parametrize(
    "part", [Part("Thin"), Part(where="word_count > 20"), Part(folder="blog/")]
)
def test_every_count_of_a_part_is_that_of_its_rows(crawl, part):
    part = Part(folder=f"{crawl.origin}/{part.folder}") if part.folder else part
    crawl.narrow(part)

    def rows(**selection):
        return len(crawl.table(Selection(**selection)).ids())

    assert crawl.summary().pages == rows() == 2
    for bar in (bar for chart in crawl.charts().values() for bar in chart["bars"]):
        assert bar["urls"] == rows(slice=bar["slice"])
    for rule in crawl.findings_by_rule():
        assert rule["urls"] == rows(tab=rule["tab"], filter=rule["filter"])
    items = Plan(crawl).items()
    assert [item["url_count"] for item in items] == [rows(item=item["id"]) for item in items] != []
    assert all(Plan(crawl).ticket(item["id"])["examples"] for item in items)
    assert len(crawl.link_graph(None, "findings")["nodes"]) == 2


def test_the_urls_behind_a_gap_are_those_that_coverage_counts(crawl):
    gaps = [rule for rule in crawl.rules() if rule["not_measured"]]
    listed = [len(crawl.table(Selection(gap=rule["code"])).ids()) for rule in gaps]
    assert listed == [rule["not_measured"] for rule in gaps] != []


def test_a_flat_site_has_many_tiles_that_lead_to_their_rows(crawler, serve):
    routes = {f"/{n}": page() for n in range(402)}  # fmt: skip
    result = crawler.crawl(
        serve({"/": page(*routes, "/no"), **routes}), "--max-urls-per-pattern", 0
    )
    with result.open() as crawl:
        found = crawl.folders("", "findings")
        assert (len(found["tiles"]) > 2, "Viewport is missing" in found["site_wide"]) == (
            True,
            True,
        )
        for tile in found["tiles"]:
            chosen = Selection(slice=tile["slice"], where=" AND ".join(tile["where"]))
            assert len(crawl.table(chosen).ids()) == tile["urls"]


def test_parquet_has_the_rows_with_their_types(result, module_crawler):
    import duckdb

    module_crawler.run("export", "--load-crawl", result.folder, "--format", "parquet")
    sql = "SELECT word_count, internal, issues, title FROM read_parquet(?)"
    rows = duckdb.execute(sql, [str(result.folder / "urls.parquet")]).fetchall()
    keys = ("word_count", "internal", "issues", "title")
    assert rows == [tuple(row[key] for key in keys) for row in result.report("urls")]


def test_an_answer_holds_only_what_json_can(crawl):
    statement = "SELECT column1 AS v FROM (VALUES (x'ff'), (9e999), (-9e999), (1.5))"
    assert [row["v"] for row in crawl.sql(statement)] == ["ff", None, None, 1.5]
