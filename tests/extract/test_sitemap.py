import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract.sitemap import MAX_BYTES, read_sitemap

A, B = "https://example.com/a", "https://example.com/b"
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def urlset(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f'<?xml version="1.0"?>\n<urlset xmlns="{NAMESPACE}">{entries}</urlset>'.encode()


def addresses(sitemap):
    return [entry.address for entry in sitemap.entries]


@pytest.mark.parametrize(
    ("body", "format"),
    [
        (urlset(A, f"\n <![CDATA[{B}]]> "), "xml"),
        (b"\xef\xbb\xbf\n\n " + urlset(A, B), "xml"),
        (urlset(A, B).decode().encode("utf-16"), "xml"),
        (gzip.compress(urlset(A, B)), "xml"),
        (f'<s:urlset xmlns:s="{NAMESPACE}" xmlns:i="urn:i"><s:url><i:loc>{B}x</i:loc><s:loc>{A}</s:loc></s:url>'
         f"<s:url><s:loc>{B}</s:loc><i:image><i:loc>{A}x</i:loc></i:image></s:url></s:urlset>".encode(), "xml"),
        (f"<sitemapindex><sitemap><loc>{A}</loc></sitemap><sitemap><loc>{B}</loc></sitemap></sitemapindex>".encode(), "index"),
        (f"<rss><channel><link>{A}x</link><item><link>{A}</link></item><item><link>{B}</link></item></channel></rss>".encode(), "rss"),
        (f'<feed xmlns="http://www.w3.org/2005/Atom"><link href="{A}x"/><entry><link rel="edit" href="{B}x"/>'
         f'<link href="{A}"/></entry><entry><link rel="alternate" href="{B}"/></entry></feed>'.encode(), "atom"),
        (f"\ufeff{A}\r\n\r\n{B}\r\n".encode(), "text"),
        (gzip.compress(f"{A}\n".encode()) + gzip.compress(B.encode()), "text"),
    ],
)  # fmt: skip
def test_formats(body, format):
    sitemap = read_sitemap(body)
    assert (sitemap.format, addresses(sitemap), sitemap.problem) == (format, [A, B], None)


def test_a_bare_ampersand_is_a_fault_not_another_url():
    sitemap = read_sitemap(b"\n" + urlset(A, f"{B}?x=1&y=2"))
    assert addresses(sitemap) == [A]
    assert sitemap.problem.startswith("bad XML at line 3")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (b'<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><urlset>&b;</urlset>', "entities"),
        (
            b'<!DOCTYPE x [<!ENTITY a SYSTEM "file:///etc/hostname">]><urlset>&a;</urlset>',
            "entities",
        ),
        (b"<urlset>" + b"<a>" * 100_000, "nests"),
        (gzip.compress(urlset(A))[:-30], "cut off"),
        (b"<!DOCTYPE html><p>Not found", "HTML page"),
        (b"User-agent: *\n", "not a sitemap"),
        (b'<?xml version="1.0" encoding="nonsense"?><urlset/>', "nonsense"),
    ],
)
def test_faults(body, problem):
    assert problem in read_sitemap(body).problem


def test_a_gzip_bomb_is_cut():
    sitemap = read_sitemap(gzip.compress(b" " * 2**20) * 5000)
    assert "unpacks to over" in sitemap.problem
    assert sitemap.size_bytes <= MAX_BYTES + 1


@given(st.lists(st.text("ab&=?/", max_size=8), min_size=1), st.data())
def test_a_file_cut_anywhere_gives_the_first_entries_and_a_problem(paths, data):
    locations = [f"https://example.com/x{path}" for path in paths]
    body = urlset(*map(escape, locations))
    assert addresses(read_sitemap(body)) == locations
    cut = read_sitemap(body[: data.draw(st.integers(0, len(body) - 1))])
    assert cut.problem
    assert addresses(cut) == locations[: len(cut.entries)]


def test_video_and_news_entries_are_checked_and_counted():
    video = "<v:video><v:title>Tea</v:title><v:player_loc>/play</v:player_loc></v:video>"
    news = (
        "<n:news><n:publication><n:name>Post</n:name><n:language>en</n:language></n:publication>"
        "<n:publication_date>2026-01-01</n:publication_date><n:title>Tea</n:title></n:news>"
    )
    names = "xmlns:v='http://www.google.com/schemas/sitemap-video/1.1' xmlns:n='urn:news'"
    entry = f"<url><loc>https://example.com/</loc>{video}{news}</url>"
    sitemap = read_sitemap(f"<urlset {names}>{entry * 2}</urlset>".encode())
    assert {
        text.partition(", and")[0]: fault.entries for text, fault in sitemap.faults.items()
    } == {
        "The namespace of <urlset> is missing": 1,
        "<video> lacks thumbnail_loc": 2,
        "<video> lacks description": 2,
        "The player_loc of <video> is not a whole URL": 2,
        "The namespace of <news> is “urn:news”": 2,
    }
    assert [entry.address for entry in sitemap.entries] == ["https://example.com/"] * 2
