import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract.dom import Page
from superspider.extract.media import parse_srcset
from superspider.extract.response import extract
from superspider.model.facts.markup import Notes
from superspider.model.facts.page import Forms, Images, Outlinks
from superspider.model.urls.address import resolve
from tests.reading import ADDRESS, job, links, read, targets

SITE = "https://example.com"


@pytest.mark.parametrize(
    ("href", "target"),
    [
        ("../../../x", "/x"),
        ("%2E%2e/x", "/x"),
        ("/a//b/./c", "/a//b/c"),
        ("?only", "/dir/page?only"),
        ("", "/dir/page"),
        ("/X/#part?no", "/X/"),
        ("\n /one\t/two three ", "/one/two%20three"),
        ("/%2f%e9/100%/a:b", "/%2f%e9/100%/a:b"),
        ("/q?z=1&amp;a&amp;b[]=x+y/z", "/q?z=1&a&b[]=x+y/z"),
        ("\\back\\slash", "/back/slash"),
        ("https://me:pw@EXAMPLE.com:443/x", "/x"),
    ],
)
def test_links_resolve_as_in_a_browser(href, target):
    assert targets(f'<a href="{href}">x</a>') == [SITE + target]


def test_links_that_name_no_page_cost_none_of_the_rest():
    hrefs = ["http://[", "http://a:99999/", "mailto:a@b", " javascript:go()", "file:///etc", "/ok"]
    assert targets("".join(f'<a href="{href}">x</a>' for href in hrefs)) == [f"{SITE}/ok"]


def test_the_first_base_with_an_href_counts_wherever_it_is():
    markup = f"<base target=x><!--{' ' * 9000}--><a href=a>x</a><base href=../b/><base href=/c/>"
    assert targets(markup) == [f"{SITE}/b/a"]


@pytest.mark.parametrize(
    ("charset", "href", "target"),
    [
        ("koi8-r", "/мир?q=мир", "/%D0%BC%D0%B8%D1%80?q=%CD%C9%D2"),
        ("iso-8859-1", "/?q=é&#x4e2d;", "/?q=%E9%26%2320013%3B"),
    ],
)
def test_a_query_is_encoded_in_the_pages_charset(charset, href, target):
    markup = f'<a href="{href}">x</a>'.encode(charset)
    assert targets(markup, type=f"text/html; charset={charset}") == [SITE + target]


def test_inert_markup_has_no_links():
    hidden = "<a href=/no>x</a>"
    tags = ("template", "script", "textarea", "noscript", "iframe", "xmp")
    markup = "<body>" + "".join(f"<{tag}>{hidden}</{tag}>" for tag in tags) + f"<!--{hidden}-->"
    assert targets(markup + "<map><area href=/yes></map>") == [f"{SITE}/yes"]


def test_a_link_keeps_its_anchor_rel_position_and_line():
    markup = """<header><a href=/1><img alt="Logo"></a><nav><a href=/2>Read<em>more</em>here</a></nav></header>
        <article><footer><a href=/3 rel="NoFollow  ugc">By <script>x</script>us</a></footer></article>
        <div class="a sidebar"><a href=/4></a></div>
        <footer><nav><a href=/5>Terms</a></nav></footer>"""
    assert [link[2:] for link in links(markup)] == [
        ("Logo", "", "header", 1),
        ("Read more here", "", "navigation", 1),
        ("By us", "nofollow ugc", "content", 2),
        ("", "", "sidebar", 3),
        ("Terms", "", "footer", 4),
    ]


def test_links_past_the_limit_are_counted():
    markup = "".join(f"<a href=/{number % 4}>x</a>" for number in range(5))
    assert len(links(markup, max_links=2)) == 2
    assert read(Outlinks, markup, max_links=2) == Outlinks(5, 4, 3)


def test_resources_images_and_forms():
    markup = """<link rel="Stylesheet" href=/a.css><link rel=preload as=font href=/f><link rel=preconnect href=//x.test>
        <script src=/a.js></script><picture><source srcset="/w_1,h_2/a.webp 2x,/b.webp"><img src=/a.png alt width=5></picture>
        <img src=""><form action=/send method=POST><input type=Password></form><form></form>"""
    assert {link[0].removeprefix(SITE): link[1] for link in links(markup)} == {
        "/a.css": "stylesheet",
        "/f": "font",
        "/a.js": "script",
        "/w_1,h_2/a.webp": "image",
        "/b.webp": "image",
        "/a.png": "image",
    }
    images = read(Images, markup).images
    assert [(i.src, i.alt, i.width) for i in images] == [
        (f"{SITE}/a.png", "", "5"),
        (None, None, None),
    ]
    assert read(Forms, markup).forms == (
        (f"{SITE}/send", "post", True, 3),
        (ADDRESS, "get", False, 3),
    )


_URL = st.from_regex(r"[a-z/][a-z,/=?():;]{0,8}[a-z]", fullmatch=True)


@given(st.lists(st.tuples(_URL, st.sampled_from([", ", " 2x,", "\n100w , ", " (a,b) 1x,"]))))
def test_srcset_gives_back_the_urls_that_it_was_made_of(candidates):
    assert list(parse_srcset("".join(map("".join, candidates)))) == [url for url, _ in candidates]


@given(st.lists(st.sampled_from([*"a./?#:\\ \t", "..", "http:", "https:", "//h"]), max_size=6))
def test_the_cache_never_changes_where_a_link_leads(pieces):
    href = "".join(pieces)
    for address in (f"{SITE}/a/b?c/d", f"{SITE}/a/e", "http://other.test/"):
        assert Page(address, job("").response, None).resolve(href) == resolve(address, href)


def test_a_menu_that_pages_share_is_read_anew_where_the_page_matters():
    menu = "<nav><a href=/shop rel=Up>Shop</a><a href=near>Near</a><a href=/more>more</a></nav>"
    for folder, blank_lines in (("a", 0), ("b", 2)):
        found = extract(job("\n" * blank_lines + menu, address=f"{SITE}/{folder}/"))
        assert found.links == [
            (f"{SITE}{path}", "link", anchor, rel, "navigation", 1 + blank_lines)
            for path, anchor, rel in (
                ("/shop", "Shop", "up"),
                (f"/{folder}/near", "Near", ""),
                ("/more", "more", ""),
            )
        ]
        assert [note.kind for note in found.facts[Notes].notes] == ["generic_anchor"]
