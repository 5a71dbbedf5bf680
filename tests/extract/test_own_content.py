"""A page's own content, apart from its template and its readers' comments."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract.content import Overrides
from superspider.extract.response import ParseJob, extract
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.markup import Prose
from superspider.model.facts.text import unpack

STORY = "<h1>Tea</h1>" + "<p>Steep the leaves for three minutes, and no longer than that.</p>" * 12
LINKS = "".join(f"<li><a href=/{n}>Item {n}</a>" for n in range(9))


def read(body, headers=(), **overrides):
    markup = f"<!doctype html><body>{body}".encode()
    response = Fetch(200, "OK", kind="html", read_bytes=len(markup), headers=headers)
    return extract(
        ParseJob("https://example.com/", response, markup, content=Overrides(**overrides))
    )


def text(body, **overrides):
    return unpack(read(body, **overrides).text.body)


@pytest.mark.parametrize(
    "furniture",
    [
        "<header><p>Free delivery</p></header>",
        "<aside>About the author</aside>",
        "<div class='cookie-notice'>We use cookies</div>",
        "<div class='postShareBar'>Share this</div>",
        "<form><label>Your comment</label></form>",
        "<section id=comments><p>Great post</p></section>",
        f"<ul>{LINKS}</ul>",
    ],
)
def test_furniture_is_left_out(furniture):
    assert text(furniture + STORY) == text(STORY + furniture) == text(STORY)


@pytest.mark.parametrize(
    "body",
    [
        f"<main><h1>Teas</h1><ul>{LINKS}</ul></main>",
        f"<div class='has-sidebar tag-social'>{STORY}Item 8</div>",
        f"<form>{STORY}Item 8</form>",
        "<h1>Which kettle?</h1><p>Any advice?<div class=comments><p>Item 8 is good</div>",
        f"<main itemscope itemtype=https://schema.org/QAPage>{STORY}<div class=comments>Item 8</div></main>",
        f"<div class=post>{STORY * 3}</div><div class=post><p>Item 8 is my reply</div>",
        f"<main>Welcome</main><div>{STORY * 5}Item 8</div>",
    ],
)
def test_listings_replies_and_wrapped_content_are_kept(body):
    assert "Item 8" in text(body)


def test_the_user_has_the_last_word():
    body = "<main>Guess</main><aside class=real>Real <b class=ad>Buy</b></aside>"
    assert text(body, content=".real", exclude=".ad") == "Real"
    assert text(body, content=".absent") == "Guess"


def test_shadow_trees_and_streamed_parts_stand_where_a_browser_shows_them():
    shadow = "<x-a><template shadowrootmode=open><p>One<p><slot name=b>No</slot></template><i slot=b>Two</i><i>No</i></x-a>"  # fmt: skip
    streamed = "<main><!--$?--><template id=B:0></template><p>Loading</p><!--/$--><p>Two</main><div hidden id=S:0><p>One</div>"  # fmt: skip
    assert text(shadow) == text(streamed) == "One\nTwo"


PIECES = [*(f"<{tag}>" for tag in "main /main nav /nav div /div h1 ul li p form slot".split()), "<div class=comments>", "<div class=share>", "<a href=/>", "<template shadowrootmode=open>", "</template>", "<template id=B:0>", "<div hidden id=S:0>", "<!--/$-->", " word ", STORY]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_markup_gives_more_words_than_it_has(pieces):
    body = "".join(pieces)
    assert text(body).count("word") <= body.count("word")


@pytest.mark.parametrize(
    ("hrefs", "cookie", "kept"),
    [
        (["/a?PHPSESSID=0123456789abcdef&x=1"], None, ["/a?x=1"]),
        (["/a;jsessionid=0123456789ABCDEF"], None, ["/a"]),
        (["/a?sid=0123456789abcdef", "/b?sid=0123456789abcdef"], None, ["/a", "/b"]),
        (["/a?visit=0123456789abcdef"], "shop_visit=…", ["/a"]),
        (["/story?sid=0123456789abcdef", "/story?sid=fedcba9876543210"], None, None),
        (["/a?sid=12", "/b?sid=12"], "sid=…", None),
    ],
)
def test_session_ids_are_taken_out_of_links(hrefs, cookie, kept):
    page = read(
        "".join(f"<a href='{href}'>x</a>" for href in hrefs), (("set-cookie", cookie or ""),)
    )
    assert [link[0].removeprefix("https://example.com") for link in page.links] == (kept or hrefs)


@pytest.mark.parametrize(
    ("outside", "kinds"),
    [
        ("<b>Warning</b>: no such key in <b>a.php</b> on line <b>7</b>", ["template_leak"]),
        ("<footer>Lorem ipsum dolor</footer>", ["lorem_ipsum"]),
        ("<nav><a href=/a>cafÃ© crÃ¨me brÃ»lÃ©e</a></nav>", ["garbled"]),
        ("<footer><code>[object Object]</code><p hidden>Lorem ipsum</footer>", []),
    ],
)
def test_accidents_count_outside_the_main_text(outside, kinds):
    page = read(f"<meta charset=utf-8>{outside}<main>{STORY}</main>", content="main")
    assert unpack(page.text.body).startswith("Tea")
    assert [slip.kind for slip in page.facts[Prose].slips] == kinds
