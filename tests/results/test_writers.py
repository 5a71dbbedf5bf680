import csv
import io
import json
from contextlib import closing
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from superspider.results.export import sitemaps, workbook, writers
from superspider.results.export.folder import OutputFolder
from superspider.results.export.writers import Sheet, write_csv
from superspider.results.query.rows import Field, Rows
from superspider.results.query.sitemap_entries import Listed

HOSTILE = ["=1+1", " @cmd", "#N/A", "\x1b[2Jcafé\x00", "_x0041_", "😀" * 20_000]


def sheet(values):
    return Sheet("a/b", {"value": "Value"}, ({"value": value} for value in values))


def test_text_stays_text_in_csv(tmp_path):
    write_csv(path := tmp_path / "a.csv", sheet(HOSTILE))
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    cells = [row[0] for row in csv.reader(path.read_text("utf-8-sig").splitlines())][1:]
    assert cells == ["'=1+1", "' @cmd", "#N/A", " [2Jcafé ", "_x0041_", "😀" * 16_000 + "…"]


def test_text_stays_text_in_a_workbook(tmp_path):
    workbook.write_xlsx(path := tmp_path / "a.xlsx", [sheet(HOSTILE)])
    page = load_workbook(path).active
    assert {cell.data_type for cell in page["A"]} == {"s"}
    assert [cell.value for cell in page["A"]][1:5] == ["=1+1", " @cmd", "#N/A", " [2Jcafé "]
    assert (page.freeze_panes, page.auto_filter.ref) == ("A2", "A1:A7")


@pytest.mark.parametrize(("rows", "sheets"), [(0, [[]]), (2, [[0, 1]]), (3, [[0, 1], [2]])])
def test_a_long_report_goes_on_in_another_sheet(tmp_path, monkeypatch, rows, sheets):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    workbook.write_xlsx(path := tmp_path / "a.xlsx", [sheet(range(rows))])
    found = [[cell.value for cell in page["A"]] for page in load_workbook(path)]
    assert found == [["Value", *values] for values in sheets]


def locations(path):
    return [element.text for element in ElementTree.parse(path).iterfind("*/{*}loc")]


def listed(count):
    return (Listed(f"https://example.com/?a&n={n}", None, [], []) for n in range(count))


def test_a_sitemap_splits_at_50000_urls(tmp_path):
    sitemaps.write_sitemaps(folder := OutputFolder(tmp_path), "sitemap.xml", listed(50_001), None)
    *parts, index = folder.written
    assert locations(index) == [f"https://example.com/sitemap-{n}.xml" for n in (1, 2)]
    assert len(locations(parts[0])) == 50_000
    assert locations(parts[1]) == ["https://example.com/?a&n=50000"]


def test_a_sitemap_splits_at_its_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_BYTES", 1000)
    sitemaps.write_sitemaps(folder := OutputFolder(tmp_path), "sitemap.xml", listed(50), None)
    *parts, _ = folder.written
    assert max(part.stat().st_size for part in parts) <= 1000
    assert sum(len(locations(part)) for part in parts) == 50


VALUES = st.sampled_from([None, 0, 1, 1.0, True, False, "", " a ", '"', "a,b", "=1", [], ["<", 2]])
RECORDS = st.integers(1, 4).flatmap(
    lambda n: st.lists(st.tuples(*[VALUES | st.text()] * n), min_size=1)
)


@given(RECORDS)
def test_a_json_file_is_what_the_json_module_would_write(records):
    fields = {f'"{n}"': Field(n) for n in range(len(records[0]))} | {"absent": None}
    writers.stream_json(ours := io.StringIO(), Sheet("a", {}, Rows(records, fields)))
    objects = (json.dumps(row, ensure_ascii=False) for row in Rows(records, fields))
    assert ours.getvalue() == "[\n" + ",\n".join(objects) + "\n]\n"


@given(RECORDS)
def test_a_csv_file_is_what_the_csv_module_would_write(records):
    labels = {str(n): f"Column {n}" for n in range(len(records[0]))}
    rows = [dict(zip(labels, record, strict=True)) for record in records]
    writers.stream_csv(ours := io.StringIO(), writers.Sheet("a", labels, rows))
    expected = io.StringIO()
    csv.writer(expected).writerows([labels.values(), *(map(writers.cell, r) for r in records)])
    assert ours.getvalue() == expected.getvalue()


def test_a_workbook_keeps_each_value_in_its_column_and_of_its_type(tmp_path):
    records = [(None, " <a> ", 1, True), (2.5, None, True, "=1"), (None, None, None, "_x0041_")]
    labels = {key: key for key in "abcd"}
    rows = [dict(zip(labels, record, strict=True)) for record in records]
    workbook.write_xlsx(path := tmp_path / "a.xlsx", [writers.Sheet("a", labels, rows)])
    for read_only in (False, True):
        with closing(load_workbook(path, read_only=read_only)) as book:
            found = list(book["a"].values)[1:]
        assert repr(found[:2]) == repr(records[:2])
        assert found[2][3] == "_x005F_x0041_"
