import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from superspider.inputs.files.url_list import read_url_list
from superspider.model.errors import InputError

A, B = "https://example.com/", "https://example.com/café/s,m"
EXPECTED = [A, "https://example.com/caf%C3%A9/s,m"]


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\r\n  {A}  \r\n\r\n{B}\r\n{A}#again\r\n",
        f"URL\rexample.com\r{B.removeprefix('https://')}\r",
        f'"{A}"\n"{B}"\n',
        f"- {A}\n- {B}\n",
        f'shop.example.org\nURL,Clicks\n{A},1\n"{B}",2\n',
        f'Site:,{A}x\n\nURL,Canonical\n{A},{A}\n"{B}",{A}\n',
        f'URL,Note\n{A}\n{A}\n"{B}",check this\n',
        f'Name,Address\nHome,{A}\n"Sizes, all","{B}"\n',
        f"sep=;\nClicks;Page\n1,5;{A}\n2,5;{B}\n;\n",
        f"{A}\t200\n{B}\t404\n",
        f'{A},200\n"{B}",404\n',
        f'Canonical,URL,Note\n{A}x,{A},"two\nlines"\n{A}y,"{B}",\n',
    ],
)
def test_a_list_as_people_save_it(text, encoding):
    assert read_url_list(text.encode(encoding)).addresses == EXPECTED


def test_a_workbook_with_a_title_above_the_header():
    rows = [["Top pages"], [], ["Visits", "URL"], [3, A], [None, None], [2.5, B]]
    found = read_url_list(workbook(Notes=[["Nothing here"]], Pages=rows))
    assert (found.addresses, found.rejected) == (EXPECTED, [(1, "Top pages")])


def test_lines_that_are_no_urls_are_named():
    found = read_url_list(
        f"URL\n{A}\n\nreport.pdf\n/path\nftp://me:p/w@host/\n3.14\n{A}\n".encode()
    )
    assert found.rejected == [(4, "report.pdf"), (5, "/path"), (6, "ftp://host/"), (7, "3.14")]
    assert (found.addresses, found.duplicates) == ([A], 1)


def test_a_guessed_code_page_is_named_and_can_be_overruled():
    assert read_url_list(B.encode("cp1252")).guessed_encoding == "windows-1252"
    found = read_url_list(f"{A}я".encode("cp1251"), encoding="windows-1251")
    assert (found.addresses, found.guessed_encoding) == ([f"{A}%D1%8F"], None)


def test_commas_in_every_url_do_not_make_columns():
    urls = ["https://example.com/w_1,h_2/a.png", "https://example.com/w_3,h_4/b.png"]
    assert read_url_list("\n".join(urls).encode()).addresses == urls


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no URL"),
        (b"/a\n/b\n", "paths need their host"),
        (f"Old,New\n{A}1,{A}2\n".encode(), r"1 \(Old\), 2 \(New\).*--url-column"),
        (f"My pages\n{A}a,12.5\n{A}b,3\n".encode(), "Add a header line"),
        (f"{A}a,Home\n{A}b,About\n".encode(), "Add a header line"),
        (f'URL,Note\n{A}a,"open\n{A}b,x\n'.encode(), "line 2.*not closed"),
        (b"\x89PNG\0\0", "not text"),
        (b"PK\x03\x04broken", "not a readable"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (b'<?xml version="1.0"?><urlset/>', "superspider sitemap"),
        (workbook(One=[[A]], Two=[[B]]), "sheets One, Two"),
    ],
)
def test_what_is_unusable_or_ambiguous_names_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_url_list(content)


@pytest.mark.parametrize("column", ["new", "2"])
def test_a_column_can_be_chosen(column):
    assert read_url_list(f"Old,New\n{A}1,{A}2\n".encode(), column).addresses == [f"{A}2"]


@given(
    rows=st.lists(
        st.tuples(st.text("ab,;/", max_size=6), st.text('ab ,;"\n', max_size=6)), min_size=1
    ),
    delimiter=st.sampled_from(",;\t"),
    url_first=st.booleans(),
)
def test_any_table_gives_back_its_urls(rows, delimiter, url_first):
    urls = [f"https://example.com/x{path}" for path, _ in rows]
    table = [["URL", "Note"], *zip(urls, (note for _, note in rows), strict=True)]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(
        row if url_first else row[::-1] for row in table
    )
    assert read_url_list(file.getvalue().encode()).addresses == list(dict.fromkeys(urls))
