import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from superspider import InputError
from superspider.inputs.files.search_console_export import read_search_export

HEADER = "Top pages,Clicks,Impressions,CTR,Position\n"
CLEAN = f"{HEADER}https://example.com/a,1234,56789,2.17%,3.5\n"
ROWS = [("https://example.com/a", "", 1234, 56789, 3.5)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("exports") / "export"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f'\ufeff{HEADER}https://example.com/a,"1,234","56,789",2.17%,3.5\r\n,,,,\r\n',
        "Häufigste Seiten;Klicks;Impressionen;Klickrate;Position\nhttps://example.com/a;1.234;56.789;2,17 %;3,5",
        "上位のページ\tクリック数\t表示回数\tCTR\t掲載順位\nhttps://example.com/a\t1234\t56789\t2%\t3.5",
        "Report\n\nPosition,Page,Impressions,Clicks\n3.5,https://example.com/a,56 789,1234.0",
    ],
)
def test_as_people_save_it(path, text):
    path.write_text(text, encoding="utf-8")
    assert read_search_export(path) == ROWS


def test_the_zip_and_the_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Queries.csv", "Top queries,Clicks\ntea,1")
        archive.writestr("Seiten.csv", CLEAN)
    assert read_search_export(path) == ROWS
    book = Workbook()
    book.active.append(["tea", 1, 2, 0.5, 1])
    sheet = book.create_sheet("Pages")
    sheet.append(HEADER.strip().split(","))
    sheet.append([ROWS[0][0], 1234.0, 56789, 0.0217, 3.5])
    book.create_sheet("Filters").append(["Page", "https://example.com/"])
    book.save(path)
    assert read_search_export(path) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Top queries,Clicks,Impressions,CTR,Position\ntea,1,2,50%,1", "no pages"),
        (CLEAN.replace("1234", "1.2K"), "line 2 has '1.2K'"),
        (CLEAN.replace("CTR", "Previous Clicks"), "two periods"),
        (CLEAN.replace("Position", "Other"), "no column for position"),
    ],
)
def test_what_is_unclear_is_refused(path, text, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_search_export(path)


@given(st.lists(st.sampled_from([*CLEAN.split(","), '"', ",", ";", "\n", " ", "-1", "9" * 30])))
def test_any_text_gives_rows_or_a_message(path, pieces):
    path.write_text(",".join(pieces))
    with suppress(InputError):
        assert all(0 <= row[2] < 2**63 and row[3] < 2**63 for row in read_search_export(path))


def test_enrich_fetches_what_only_the_export_names(stored, server, crawler):
    export = crawler.home / "Pages.csv"
    export.write_text(CLEAN.replace("https://example.com/a", f"{server.origin}/orphan"))
    words = ("enrich", "--load-crawl", stored, "--search-console-file", export)
    site = crawler.run(*words, folder=stored, origin=server.origin)
    assert (site["/orphan"]["gsc_clicks"], site.outcome("/orphan", "search_orphan_page")) == (
        1234,
        "failed",
    )
    assert site.outcome("/good", "search_no_impressions") == "not_measured"
    export.unlink()
    again = crawler.run("enrich", "--load-crawl", stored, folder=stored, origin=server.origin)
    assert again["/orphan"]["gsc_clicks"] == 1234


@pytest.mark.parametrize(
    "header", ["Strony,Kliknięcia,Wyświetlenia,CTR,Pozycja", "Halaman,Klik,Tayangan,CTR,Posisi"]
)
def test_headers_in_any_language(path, header):
    path.write_text(CLEAN.replace(HEADER, f"{header}\n"), "utf-8")
    assert read_search_export(path) == ROWS


def test_queries_that_look_like_urls_are_no_pages(path):
    queries = [
        [query, 1, 2, 0.5, 1] for query in ("https://a.example/", "https://b.example/", *"abc")
    ]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.csv", HEADER + "\n".join(",".join(map(str, row)) for row in queries))
        archive.writestr("b.csv", CLEAN)
    assert read_search_export(path) == ROWS
    book = Workbook()
    pages = book.create_sheet("Pages")
    for row in queries:
        book.active.append(row)
    for line in CLEAN.splitlines():
        pages.append(line.split(","))
    book.save(path)
    assert read_search_export(path) == ROWS
