import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract.directives import rules_for_google
from superspider.extract.link_header import parse_link_header
from superspider.extract.redirects import parse_refresh
from superspider.model.facts.crawl import Redirect
from superspider.model.facts.page import Annotations, Canonical, Directives
from tests.files import pdf
from tests.reading import read

SITE = "https://example.com"


@pytest.mark.parametrize(
    ("markup", "headers", "noindex"),
    [
        ("<meta name=Robots content='follow,NOINDEX'>", [], True),
        ("<p><meta name=googlebot content=none>", [], True),
        ("<meta name=robots content=index><meta name=robots content='noindex nofollow'>", [], True),
        ("<meta name=robots content='max-image-preview: none, noimageindex'>", [], False),
        (
            "<meta name=bingbot content=noindex><meta name=googlebot-news content=noindex>",
            [],
            False,
        ),
        ("", ["noindex", "all"], True),
        ("", ["GoogleBot: noindex"], True),
        ("", ["otherbot: nofollow, noindex"], False),
        ("", ["otherbot: nofollow", "noindex"], True),
        ("", ["otherbot: nofollow, googlebot: none"], True),
        ("", ["unavailable_after: Sat, 25 Jun 2050 15:00:00 GMT, noindex"], True),
    ],
)
def test_noindex(markup, headers, noindex):
    headers = [("X-Robots-Tag", line) for line in headers]
    assert read(Directives, markup, headers=headers).noindex is noindex


@pytest.mark.parametrize(
    ("markup", "header", "shown", "effective"),
    [
        ("<link rel='Canonical' href=' ../a#b '>", "", "/a", "/a"),
        ("", '</n>; rel=next; title="a, <b>; rel=canonical", </s,m>;REL=canonical', "/s,m", "/s,m"),
        ("<link rel=canonical href=/a>", "</b>; rel=canonical", "/a", None),
        ("<link rel=canonical href=/a><link rel=canonical href=/b>", "", "/a", None),
        ("<link rel=canonical href=/a media=print>", "", "/a", None),
        ("<head><div></div><link rel=canonical href=/a>", "", None, None),
        ("<head><noscript><img src=/p></noscript><link rel=canonical href=/a>", "", "/a", "/a"),
        ("<link rel=canonical href=''>", "", None, None),
    ],
)
def test_canonical(markup, header, shown, effective):
    found = read(Canonical, markup, headers=[("Link", header)])
    assert (found.canonical, found.effective) == (
        shown and SITE + shown,
        effective and SITE + effective,
    )


def test_a_pdf_has_what_its_headers_declare():
    options = {
        "type": "application/pdf",
        "headers": [("Link", "</a>; rel=canonical"), ("X-Robots-Tag", "none")],
    }
    assert read(Canonical, pdf(), **options).canonical == f"{SITE}/a"
    assert read(Directives, pdf(), **options).noindex


def test_hreflang_and_pagination():
    markup = "<link rel=alternate hreflang=de href=/de><link rel=alternate href=/feed><link rel=next href=?page=2>"
    found = read(Annotations, markup, headers=[("Link", '</fr>; rel="alternate"; hreflang="fr"')])
    assert [(a.code, a.url, a.place) for a in found.alternates] == [
        ("de", f"{SITE}/de", "head"),
        ("fr", f"{SITE}/fr", "header"),
    ]
    assert (found.rel_next, found.rel_prev) == (f"{SITE}/dir/page?page=2", None)


@pytest.mark.parametrize(
    ("content", "parsed"),
    [
        ("0;url=/a", (0, "/a")),
        (" 5.5 , URL = '/a b'x", (5, "/a b")),
        ("3 /a", (3, "/a")),
        ("30", (30, "")),
        ("url=/a", None),
        ("5x;url=/a", None),
    ],
)
def test_refresh(content, parsed):
    assert parse_refresh(content) == parsed


def test_a_reload_or_a_noscript_refresh_is_no_redirect():
    assert read(Redirect, "<meta http-equiv=refresh content='9; url=page'>").redirect_url is None
    assert (
        read(Redirect, "<noscript><meta http-equiv=refresh content='0;url=/x'>").redirect_url
        is None
    )


@given(st.lists(st.tuples(st.text("a/,;=", max_size=6), st.text('a ,;<>"\\=', max_size=6))))
def test_a_link_header_gives_back_what_it_was_made_of(links):
    def quoted(value):
        return value.replace("\\", "\\\\").replace('"', '\\"')

    header = ", ".join(f'<{target}>; title="{quoted(title)}"' for target, title in links)
    assert list(parse_link_header(header)) == [
        (target, {"title": title}) for target, title in links
    ]


@given(
    st.integers(0, 9999), st.sampled_from([";url=", ", URL = ", " "]), st.text("ab/?=;", min_size=1)
)
def test_a_refresh_gives_back_what_it_was_made_of(delay, middle, path):
    assert parse_refresh(f"{delay}{middle}/{path}") == (delay, f"/{path}")


_RULES = ["noindex", "none", "max-snippet:-1", "unavailable_after:mon, 3 jan 2050 10:00:00 gmt"]


@given(st.lists(st.sampled_from(_RULES)), st.sampled_from([",", " , "]))
def test_directives_give_back_what_they_were_made_of(rules, comma):
    line = comma.join(rules).upper()
    assert list(rules_for_google(line)) == rules
    assert list(rules_for_google(f"otherbot: {line}")) == []
