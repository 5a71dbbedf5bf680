import pytest

from superspider.inputs.files.crawler_export import FIELDS, read_export

ROW = "https://example.com/,200,Tea,Green,Leaves,https://example.com/"


@pytest.mark.parametrize(
    "header",
    [
        "Adresse,Code HTTP,Title 1,Meta Description 1,H1-1,Élément de lien en version canonique 1,Indexabilité",
        "Adresse,Status-Code,Titel 1,Meta Description 1,H1-1,Canonical-Linkelement 1,Indexierbarkeit",
    ],
)
def test_french_and_german_headers(header):
    export = read_export(f"{header}\n{ROW},Indexable\n".encode(), {}, ())
    assert (export.fields, export.rows["https://example.com/"]["h1"]) == (FIELDS, "Leaves")


def test_an_export_with_no_indexability_compares_the_rest():
    header = "URL,Status Code,Title,Meta Description,H1,Canonical"
    assert read_export(f"{header}\n{ROW}\n".encode(), {}, ()).fields == FIELDS[:-1]
