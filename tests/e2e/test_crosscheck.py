import csv
import json

import pytest
from openpyxl import Workbook

from tests.serving import page

ENGLISH = (
    "Address,Status Code,Title 1,Meta Description 1,H1-1,Canonical Link Element 1,Indexability"
)
SPANISH = (
    "Dirección,Código de respuesta,Título 1,Meta description 1,H1-1,"
    "Elemento de enlace canónico 1,Indexabilidad"
)
ROUTES = {
    "/a": page(
        "/unlisted", title="Thé  vert", head="<link rel=canonical href=/a>", body="<h1>Tea</h1>"
    ),
    "/b": page(title="New", head="<meta name=robots content=noindex>"),
}


@pytest.fixture(scope="module")
def site(serve_module):
    return serve_module(ROUTES)


def rows(site, headers, no="Non-Indexable"):
    return [
        headers.split(","),
        [f"{site.origin}/a", 200, " Thé\xa0vert", "", "Tea", f"{site.origin}/a", "Indexable"],
        [f"{site.origin}/b", 200, "Old\x1b[2J", "", "", "", no],
    ]


def save(path, table, encoding="utf-8-sig", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(table)
    return path


def agreement(done):
    return {n: (t["agree"], t["compared"]) for n, t in json.loads(done.out)["fields"].items()}


def test_it_fetches_exactly_those_urls_and_prints_each_difference(site, crawler, tmp_path):
    done = crawler.run("crosscheck", save(tmp_path / "a.csv", rows(site, ENGLISH)))
    assert "/unlisted" not in site.requested
    assert (done.code, done.out.count("2 of 2"), done.out.count("1 of 2")) == (0, 5, 1)
    assert "ours:   New  (line 1)\n  theirs: Old [2J" in done.out


def test_a_spanish_export_as_excel_saves_it(site, crawler, tmp_path):
    table = [["Interno - Todo"], *rows(site, SPANISH, "No indexable")]
    done = crawler.run("crosscheck", save(tmp_path / "a.csv", table, "cp1252", ";"), "--json")
    assert sorted(agreement(done).values()) == [(1, 2)] + [(2, 2)] * 5


def test_a_workbook_against_a_stored_crawl_that_lacks_a_url(site, crawler, tmp_path):
    book = Workbook()
    for row in [*rows(site, ENGLISH)[:2], [f"{site.origin}/c", 200]]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    stored = crawler.crawl(site, path="/a", command="page").folder
    before = len(site.seen)
    done = crawler.run("crosscheck", path, "--load-crawl", stored)
    assert done.out.count("1 of 1 agree (1 not fetched") == 6
    assert len(site.seen) == before


def test_advertools_json_lines(site, crawler, tmp_path):
    record = {"url": f"{site.origin}/a", "status": 200, "title": "Thé vert", "h1": "Tea@@More"}
    (path := tmp_path / "a.jl").write_text(json.dumps(record) + "\n")
    found = agreement(crawler.run("crosscheck", path, "--json"))
    assert (found["h1"], found["title"], found["canonical"]) == ((1, 1), (1, 1), (0, 1))


def test_a_missing_column_is_an_error_that_a_mapping_mends(site, crawler, tmp_path):
    path = save(tmp_path / "a.csv", rows(site, ENGLISH.replace("Title 1", "Kopf")))
    refused = crawler.run("crosscheck", path)
    assert (refused.code, refused.out) == (2, "")
    assert "no column for title" in refused.err
    assert "Status Code, Kopf" in refused.err
    assert agreement(crawler.run("crosscheck", path, "--map", "title=Kopf", "--json"))["title"] == (
        1,
        2,
    )
