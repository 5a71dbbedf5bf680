import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract.pixels import width
from superspider.extract.response import extract
from superspider.model.facts.crawl import Delivery
from superspider.model.facts.markup import StructuredData
from superspider.model.facts.page import PAGE_FACTS, Content, Description, Headings, Title
from superspider.model.facts.text import unpack
from tests.reading import job, read, targets


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<title>Brûlée</title>".encode("cp1252"), "text/html; charset=latin1"),
        ("<meta charset=utf-8><title>Brûlée</title>", "text/html; charset=nonsense"),
        ("<meta charset=koi8-r><title>Brûlée</title>", 'TEXT/HTML;Charset="UTF-8"'),
        ("<meta charset=utf-16><title>Brûlée</title>", "text/html"),
        ("<title>Brûlée</title>".encode("utf-16"), "text/html; charset=utf-8"),
        ("<script src='a.js'/><title>Brûlée</title>", "application/xhtml+xml"),
        ("<!DOCTYPE html><title>Brûlée</title>", None),
    ],
)
def test_decoding(body, content_type):
    assert read(Title, body, type=content_type).title == "Brûlée"


@pytest.mark.parametrize("content_type", ["text/plain", "application/json", "image/svg+xml"])
def test_only_html_is_a_page(content_type):
    extracted = extract(job("<html><title>No</title><a href=/no>x</a>", type=content_type))
    assert (extracted.facts.get(Title), extracted.links) == (None, [])


def test_the_first_title_and_description_count():
    markup = "<svg><title>Icon</title></svg><title> A\n  &amp; B </title><title>C</title><meta NAME=Description content=' '>"
    assert (read(Title, markup).title, read(Title, markup).title_count) == ("A & B", 2)
    assert read(Description, markup).meta_description is None


@pytest.mark.parametrize(
    ("markup", "h1"),
    [
        ("<h1>Warm<br>rolls</h1>", "Warm rolls"),
        ("<h1>In<i>cred</i><x-y>ible</x-y><!-- -->!</h1>", "Incredible!"),
        ("<h1><div>One</div>two<style>x</style><span hidden>no</span></h1>", "One two"),
        ("<div style='display: none'><h1>Hidden</h1></div>", "Hidden"),
        ("<h1><img alt=Logo></h1>", ""),
        ("<template><h1>No</h1></template>", None),
        ("<div>" * 400 + "<h1>Deep</h1>", "Deep"),
        ("<p>a\0b</p></body></html><h1>Late</h1>", "Late"),
    ],
)
def test_h1(markup, h1):
    assert read(Headings, markup).h1 == h1


def test_main_text_is_what_is_shown_less_the_furniture():
    markup = """<title>No</title><nav>no</nav><p>One t<b>w</b>o – three<ul><li>four<li>five</ul>
        <span style="color: red;display:none">no</span><script>no</script><noscript>no</noscript>
        <table><td>six<td>7</table><div role=contentinfo>no</div><footer>no</footer>"""
    extracted = extract(job(markup))
    assert unpack(extracted.text.body) == "One two – three\nfour\nfive\nsix\n7"
    assert extracted.facts[Content].word_count == 7


def test_words_in_a_script_without_spaces():
    assert read(Content, "<p>绿茶很好。 Tea").word_count == 5


def test_widths_are_arials():
    assert width("Wa ", 2048) == 1933 + 1139 + 569
    assert width("茶", 20) == 20


@pytest.mark.parametrize(
    ("blocks", "types"),
    [
        (["", '{"a":', "null", "[" * 100_000, '{"@type": "Recipe"}'], ("Recipe",)),
        (
            ['{"@type": "Book", "name": "&quot; // /* <!--", "author": {"@type": "Person"}}'],
            ("Book",),
        ),
        (
            [
                '{"@graph": [{"@type": ["B", "https://schema.org/A"]}, {"@type": "B"}, {"@type": 1}]}'
            ],
            ("A", "B"),
        ),
        (['{"@type": "Event",}'], ()),
    ],
)
def test_json_ld_blocks_stand_alone(blocks, types):
    markup = "".join(f"<script type='application/LD+json'>{block}</script>" for block in blocks)
    markup += '<script type=application/json>{"@type": "No"}</script>'
    assert read(StructuredData, markup).structured_data_types == types


def test_microdata_types_are_top_level_too():
    markup = (
        "<div itemscope itemtype=https://schema.org/Product><p itemprop=a itemscope itemtype=B>"
    )
    assert read(StructuredData, markup).structured_data_types == ("Product",)


def test_a_challenge_is_not_the_page_but_a_page_may_mention_one():
    facts = extract(job("<title>Just a moment...</title><h1>Checking</h1>", 403)).facts
    assert (facts[Delivery].bot_challenge, facts.get(Title)) == ("Cloudflare", None)
    assert read(Delivery, "<title>Blog</title><p>px-captcha and _cf_chl_opt").bot_challenge is None


def test_an_error_page_has_a_title_but_leads_nowhere():
    assert read(Title, "<title>Gone</title>", status=404).title == "Gone"
    assert targets("<a href=deeper/>x</a>", status=404) == []


_PIECES = [
    "<a",
    "href=",
    "<h1>",
    "</h1>",
    "<svg>",
    "<table>",
    "<template>",
    "<frameset>",
    "<title>",
    "<base",
    "<p",
    "<meta",
    "<img",
]


@given(
    st.lists(st.sampled_from([*_PIECES, ">", " href=", " hidden", "<!--"]) | st.text(max_size=3))
)
def test_any_markup_gives_every_fact(pieces):
    facts = extract(job("".join(pieces))).facts
    assert all(facts.get(kind) is not None for kind in PAGE_FACTS)
