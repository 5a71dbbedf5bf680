import csv
import io
import json
import re

import pytest
from openpyxl import load_workbook

from superspider.results.query.columns import COLUMNS
from tests.running import ROOT


def paths(board, **query):
    rows = board.get(f"{board.crawl}/rows", limit=1000, **query)["rows"]
    return [row["address"].removeprefix(board.site) for row in rows]


def test_rows_are_those_of_the_urls_report(board):
    report = json.loads((board.folder / "urls.json").read_text(encoding="utf-8"))
    columns = ",".join(column.key for column in COLUMNS)
    windows = [board.get(f"{board.crawl}/rows", columns=columns, offset=at) for at in (0, 100, 200)]
    assert [row for window in windows for row in window["rows"]] == report


def test_every_filter_has_as_many_rows_as_it_counts(board):
    tabs = board.get(f"{board.crawl}/layout")["tabs"]
    assert len(tabs) == 29
    for tab in tabs:
        for each in board.get(f"{board.crawl}/tabs/{tab['id']}"):
            if each["urls"] or "code" not in each:
                table = board.get(
                    f"{board.crawl}/rows", tab=tab["id"], filter=each["filter"], limit=1
                )
                assert table["total"] == each["urls"], (tab["id"], each["filter"])


def test_every_bar_leads_to_its_rows(board):
    overview = board.get(f"{board.crawl}/overview")
    charts = [*overview["charts"].values(), overview["health"]]
    bars = {bar["slice"]: bar["urls"] for chart in charts for bar in chart["bars"]}
    assert (bars["status:2xx"], bars["status:3xx"], bars["status:4xx"]) == (257, 2, 2)
    assert (bars["depth:0"], bars["depth:2"], bars["indexability:noindex"]) == (1, 250, 1)
    assert {key: len(paths(board, slice=key)) for key in bars} == bars


def test_the_health_score_follows_its_formula(board):
    rows = board.get(f"{board.crawl}/rows", columns="status_code,error_count,warning_count", limit=1000)["rows"]  # fmt: skip
    points = [
        0 if row["status_code"] >= 400 else max(0, 100 - 30 * row["error_count"] - 10 * row["warning_count"])
        for row in rows
        if row["status_code"] == 200 or row["error_count"] + row["warning_count"]
    ]  # fmt: skip
    health = board.get(f"{board.crawl}/overview")["health"]
    assert (health["score"], health["measured"]) == (sum(points) // len(points), len(points))


def test_what_was_not_measured_is_no_zero_and_no_absence(board):
    rules = {rule["code"]: rule for rule in board.get(f"{board.crawl}/rules")}
    assert (rules["spelling_errors"]["urls"], rules["title_multiple"]["urls"]) == (None, 0)
    table = board.get(f"{board.crawl}/rows", search="/untitled", columns="title,gsc_clicks,carbon_grams")  # fmt: skip
    assert table["rows"][0]["title"] is None
    assert table["unmeasured"] == [["gsc_clicks", "carbon_grams"]]
    assert "PageSpeed" in " ".join(board.get(f"{board.crawl}/overview")["not_measured"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"search": "ITEM 01"}, [f"/shop/{n}" for n in range(10, 20)]),
        ({"search": "%"}, ["/%3Cb%3Efolder/x"]),
        ({"search": "<b>folder"}, ["/%3Cb%3Efolder/x"]),
        ({"search": "needle  in KÖLN", "search_in": "text"}, ["/marked"]),
        ({"search": 'content="noindex"', "search_in": "source"}, ["/hidden"]),
        ({"search": 'content="noindex"', "search_in": "text"}, []),
        (
            {"segment": "Shop", "search": "item 24", "sort": "word_count", "descending": True},
            [f"/shop/{n}" for n in range(249, 239, -1)],
        ),
        ({"tab": "page_titles", "filter": "missing"}, ["/untitled"]),
    ],
)
def test_narrowing(board, query, expected):
    assert paths(board, **query) == expected


def test_every_column_sorts_by_what_it_shows_with_nulls_last(board):
    for column in COLUMNS:
        query = {"columns": column.key, "sort": column.key, "descending": True, "limit": 1000}
        values = [row[column.key] for row in board.get(f"{board.crawl}/rows", **query)["rows"]]
        if column.type is not list:
            present = [v.lower() if column.type is str else v for v in values if v is not None]
            assert present == sorted(present, reverse=True), column.key
            assert None not in values[: len(present)], column.key


def test_an_export_is_exactly_the_view(board):
    query = {"folder": f"{board.site}/copy/", "sort": "title", "columns": "title"}
    expected = [["Address", "Title"], [f"{board.site}/copy/a", "=1+1"], [f"{board.site}/copy/b", "Copy"]]  # fmt: skip
    book = load_workbook(io.BytesIO(board.ask(f"{board.crawl}/export", format="xlsx", **query).content))  # fmt: skip
    assert [list(row) for row in book.active.values] == expected
    text = board.ask(f"{board.crawl}/export", **query).content.decode("utf-8-sig")
    expected[1][1] = "'=1+1"
    assert list(csv.reader(io.StringIO(text))) == expected


def test_one_url(board):
    def about(path):
        return board.get(f"{board.crawl}/url", url=board.site + path)

    assert [hop["status_code"] for hop in about("/old")["redirects"]] == [301, 302, 200]
    assert about("/shop/7")["path"] == [board.site + path for path in ("/", "/shop/", "/shop/7")]
    assert about("/copy/a")["duplicates"] == [{"address": f"{board.site}/copy/b", "exact": True}]
    links = board.get(
        f"{board.crawl}/links", url=f"{board.site}/shop/", direction="out", offset=249
    )
    assert (links["total"], [link["address"] for link in links["rows"]]) == (250, [f"{board.site}/shop/249"])  # fmt: skip


def test_the_pictures_hold_every_url_once(board):
    top = board.get(f"{board.crawl}/folders")
    tiles = {tile["address"].removeprefix(board.site): tile for tile in top["tiles"]}
    assert (top["folder"], tiles["/shop/"]["urls"]) == (f"{board.site}/", 251)
    assert tiles["/gone"]["states"] == {"client_error": 1}
    graph = board.get(f"{board.crawl}/graph")
    assert sum(tile["urls"] for tile in tiles.values()) == len(graph["nodes"]) == len(paths(board))
    centred = board.get(f"{board.crawl}/graph", centre=f"{board.site}/shop/")
    assert (len(centred["nodes"]), centred["left_out"]) == (251, len(graph["nodes"]) - 251)


@pytest.mark.parametrize(
    ("path", "query", "message"),
    [
        ("/rows", {"tab": "page_title"}, "nearest is 'page_titles'"),
        ("/rows", {"sort": "title; DROP TABLE urls"}, "Unknown column"),
        ("/rows", {"slice": "status:4"}, "nearest is 'status:4xx'"),
        ("/rows", {"segment": "shop"}, "The crawl has: Shop"),
        ("/rows", {"limit": 10**6}, "limit"),
        ("/url", {"url": "nonsense"}, "not in this crawl"),
        ("/reports/crawl.db", {}, "Unknown report"),
    ],
)
def test_a_bad_question_gets_its_cause(board, path, query, message):
    response = board.ask(board.crawl + path, **query)
    assert response.status_code == 400
    assert message in response.json()["error"]


def test_every_route_is_documented(board):
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `(GET|POST) (\S+)`", text, re.MULTILINE))
    routes = board.get("/openapi.json")["paths"]
    assert documented == {(method.upper(), path) for path in routes for method in routes[path]}
