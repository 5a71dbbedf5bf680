"""Markup that looks like a fault and is none, each beside the fault that it resembles."""

import pytest

from superspider.extract.response import extract
from superspider.model.facts.markup import Notes, Prose
from superspider.model.facts.page import Annotations, Headings
from superspider.model.not_found import says_not_found
from superspider.model.urls.series import is_next_page, page_number
from superspider.rules.registry import Outcome
from tests.reading import job, read, targets
from tests.rules.response_cases import at, prose, title, viewport
from tests.rules.test_page_rules import judge

PIXEL = "<noscript><img src=/pixel></noscript>"
LAZY = "<img src='data:,' data-lazy-src=/barn.jpg alt=Barn>"
RUSSIAN = "Мы открыли новую мастерскую в городе"
# For each kind of note: markup that has the fault, then markup that has not.
NOTED = {
    "uncrawlable": (
        "<div onclick=\"location.href='/coast'\">",
        "<div onclick=\"location.href='/coast'\"><a href=/coast>Coast</a>",
        "<div onclick=\"window.open('https://example.org/coast')\">",
        "<div onclick=\"window.open('/map', 'map', 'width=400')\">",
        "<button onclick=\"location='/login'\">",
        "<span href='#'><fb:like href=/a><meta href=/b><span property=url href=/c>",
    ),
    "fragment_route": ("<a href='#!/tea'>", "<a href='#!'>", "<a href='#/2-size-m/5-colour-grey'>"),
    "fragment": ("<a href='#part'>", "<a href='#action%3Dpopup'>", "<a href='#!'>"),
    "local_address": (
        "<a href=http://localhost/about>About us</a>",
        "<a href=http://localhost:3000>localhost:3000</a>",
        "<pre>npm start</pre><a href=http://127.0.0.1:8000/admin>the admin page</a>",
    ),
    "invalid_base": ("<base href='http://['>", "<base href=''>"),
    "another_base": ("<base href=/a><base href=/b>", "<base href=/a><base href=/a>"),
    "invalid_in_head": (
        "<head><div></div><meta property=og:title content=Tea></head>",
        "<head><title>Tea</title><div></div><script></script></head>",
    ),
    "noscript_before_tags": (f"<head>{PIXEL}<title>Tea</title></head>", f"<head><title>Tea</title>{PIXEL}</head>"),
    "before_head": ("<html>Warning<head></head>", "<html><meta charset=utf-8><head></head>"),
    "picture_without_img": ("<picture></picture>", f"<picture>{PIXEL}</picture>"),
    "plugin": ("<embed src=a.swf>", "<audio><embed src=a.swf></audio>"),
    "image_link_no_alt": ("<a href=/tea><img src=a.png></a>", "<a href=/big.png><img src=a.png></a>"),
    "mixed_content": (
        "<img src=http://example.com/a.png>",
        "<link rel=icon href=http://example.com/a.png>",
        "<img src=http://example.org/count width=1 height=1>",
        "<meta http-equiv=Content-Security-Policy content=upgrade-insecure-requests>"
        "<img src=http://example.com/a.png>",
    ),
    "next_not_linked": ("<link rel=next href=?page=2>", "<link rel=next href=/dir/next-post>"),
    "load_more": (
        "<button>Load more</button>",
        "<button>Load more</button><a href=?x=2>2</a>",
        "<button>Load more reviews</button>",
        "<article><h1>Tea</h1></article><button>More posts</button>",
    ),
    "tag_repeated": (
        "<script src=/gtm.js?id=GTM-ABCDE></script>" * 2,
        "<script src=/gtm.js?id=GTM-ABCDE></script><script>load('gtm.js','GTM-ABCDE')</script>",
        "<script>load('gtm.js','GTM-ABCDE')</script>"
        f"""<script>copy.push("{'markup ' * 40} load('gtm.js','GTM-ABCDE')")</script>""",
    ),
}  # fmt: skip
# For each rule: a response on which it fires, then those on which it must not.
JUDGED = {
    "image_source_missing": (
        job(f"{LAZY}<noscript><img src=/other.jpg></noscript>"),
        job(f"<p>{LAZY}<p><noscript><img src=/barn-300x200.jpg></noscript>"),
        job("<img class=avatar>"),
    ),
    "image_missing_alt_attribute": (
        job("<img src=https://cdn.example.org/barn.jpg>"),
        job("<a href=https://example.org/buy><img src=https://example.org/a.gif></a>"),
        job("<img src=/icons/search.svg><img src=/a.png width=16 height=16>"),
    ),
    "title_multiple": (title("a", "<title>b</title>"), title("a", "<title>a</title>")),
    "title_outside_head": (job("<p><title>a</title>"), title("a", "<p><title>b</title>")),
    "title_too_long": (title("น" * 61), title("นี่" * 30)),
    "h1_empty": (job("<h1></h1>"), job("<h1></h1><h1>Tea</h1>")),
    "viewport_multiple": (
        viewport("width=device-width", "width=980"),
        viewport("width=device-width", "width=device-width, maximum-scale=2"),
    ),
    "viewport_missing": (job("x"), job("<link rel=alternate media=handheld href=/m>")),
    "charset_conflict": (job(b"<p>\xe4 "), job(b"<script>// \xe4 </script>"), job("<meta charset=latin1>")),
    "url_uppercase": (at("/Tea"), at("/assets/index-Bx3_kQ.js")),
    "url_underscores": (at("/green_tea"), at("/_next/image")),
    "internal_search_indexable": (
        job("<title>Results for tea</title>", address="https://example.com/search/tea"),
        job("<title>How to rank</title>", address="https://example.com/search/ranking"),
        at("/docs/search/"),
        at("/?q=node/7"),
    ),
    "garbled_characters": (
        prose(RUSSIAN.encode().decode("cp1252", "ignore")),
        prose(RUSSIAN),
        prose("„Spaß“, „Maß“ und „Gruß“. «ÉTÉ» à Évian, IRMÃ e MAÇÃ. Hääyöaie, þjóð."),
    ),
    "template_syntax_visible": (
        prose("Hello, {{ customer.name }}!"),
        prose("<div v-cloak>Hello, {{ name }}!"),
        prose("Write {{ name }}, as in <code>{{ age }}</code>."),
        prose("[quote name='Ann']Tea[/quote] [1] [sic]"),
    ),
    "placeholder_text": (prose("Lorem ipsum"), prose("Tea<p class=hide>Lorem ipsum"), prose("Try our Lorem ipsum generator")),
}  # fmt: skip


@pytest.mark.parametrize("kind", NOTED)
def test_only_the_fault_is_noted(kind):
    found = [any(note.kind == kind for note in read(Notes, each).notes) for each in NOTED[kind]]
    assert found == [True] + [False] * (len(found) - 1)


@pytest.mark.parametrize("code", JUDGED)
def test_only_the_fault_is_raised(code):
    found = [judge(code, each) for each in JUDGED[code]]
    assert found == [Outcome.FAILED] + [Outcome.PASSED] * (len(found) - 1)


def test_a_redirect_stub_is_no_page():
    stub, slow = (job(f"<meta http-equiv=refresh content='{delay};/a'>") for delay in (0, 600))
    assert judge("viewport_missing", stub) is Outcome.NOT_APPLICABLE
    assert judge("viewport_missing", slow) is Outcome.FAILED


def test_a_component_makes_no_amp_page():
    runtime = job("<script async src=https://cdn.ampproject.org/v0.js></script>")
    assert judge("amp_boilerplate_missing", runtime) is Outcome.NOT_APPLICABLE


def test_a_feeds_language_is_no_hreflang():
    feed = "<link rel=alternate type=application/rss+xml hreflang=de href=/feed>"
    assert read(Annotations, feed).alternates == ()


def test_a_forums_page_for_crawlers_is_read_and_a_plea_for_scripts_is_not():
    forum = (
        "<body><noscript><h1>Tea</h1><a href=/1>1</a><a href=/2>2</a><a href=/3>3</a></noscript>"
    )
    assert (read(Headings, forum).h1, len(targets(forum))) == ("Tea", 3)
    assert read(Headings, "<body><noscript><h1>Switch scripts on</h1></noscript>").h1 is None


def test_only_a_lazy_image_with_a_real_address_is_fetched():
    markup = (
        "<img data-src=/a.jpg data-srcset='/b.jpg 2x'><img data-src='/c_{width}x.jpg'>"
        "<img data-wp-bind--src=state.image.src data-lazy=true>"
    )
    assert targets(markup) == ["https://example.com/a.jpg", "https://example.com/b.jpg"]


@pytest.mark.parametrize(
    "text",
    [
        *(each.encode().decode("cp1252", "ignore") for each in ("Καλημέρα κόσμε", "مرحبا بالعالم", "日本語の文章を読みます", "zażółć gęślą jaźń")),
        RUSSIAN.encode().decode("cp1251", "ignore"),
        RUSSIAN.encode("cp1251").decode("cp1252"),
    ],
)  # fmt: skip
def test_garbling_is_found_in_any_script(text):
    assert judge("garbled_characters", prose(text)) is Outcome.FAILED


@pytest.mark.parametrize(
    "text",
    [
        "Liquid error (snippets/price line 4): divided by 0",
        "translation missing: de.cart.title",
        "[contact-form-7 id=”4″ title=”Write”]",
        "[vc_row][vc_column]",
    ],
)
def test_a_templates_insides_are_found(text):
    assert judge("template_syntax_visible", prose(text)) is Outcome.FAILED


def test_not_found_is_known_in_twenty_languages():
    titles = """
        Oops! That page can’t be found.; 404; Error 404 - Shop; Página no encontrada | Tienda;
        Seite nicht gefunden; ページが見つかりません; Page introuvable; Página não encontrada;
        Ошибка 404: страница не найдена; Pagina non trovata; Pagina niet gevonden;
        Nie znaleziono strony; Sayfa Bulunamadı; 页面不存在; صفحه پیدا نشد; Không tìm thấy trang;
        Halaman tidak ditemukan; Stránka nenalezena; 페이지를 찾을 수 없습니다; Сторінку не знайдено;
        Az oldal nem található; الصفحة غير موجودة; Sidan kunde inte hittas
    """
    assert [title for title in titles.split(";") if not says_not_found(title.strip())] == []
    articles = ("Module not found", "How to fix page not found errors", "Peugeot 404", "Sorry", "")
    assert list(filter(says_not_found, articles)) == []


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (
            "Nasza herbata rośnie wysoko w górach, gdzie zbieramy ją ręcznie każdej wiosny. " * 5,
            "pl",
        ),
        ("The tea that you drink is grown in the hills, and it is picked for you. " * 4, "en"),
        ("The tea is green.", None),
        (" ".join(f"name{n}" for n in range(80)) + ".", None),
    ],
)
def test_the_language_is_detected_only_in_enough_running_text(text, language):
    assert extract(prose(text)).facts[Prose].detected_language == language


@pytest.mark.parametrize(
    ("path", "other", "continues"),
    [
        ("/blog/", "/blog/page/2/", True),
        ("/blog", "/blog?3f2a9c1e_page=2", True),
        ("/story/", "/story/2/", True),
        ("/list-2.html", "/list-3.html", True),
        ("/story/", "/blog/page/2/", False),
        ("/archives/12", "/archives/19", False),
        ("/story/", "/story-of-tea/", False),
    ],
)
def test_a_next_page_is_told_from_a_next_post(path, other, continues):
    assert is_next_page(f"https://example.com{path}", f"https://example.com{other}") is continues


def test_a_page_size_is_no_page_number():
    queries = ("3f2a9c1e_page=4", "per_page=4", "posts_per_page=4")
    assert [page_number(f"https://example.com/?{query}") for query in queries] == [4, None, None]
