"""The habits of real shops, blogs and CDNs, which a rule must not take for faults."""

from tests.rules.response_cases import GERMAN
from tests.rules.sites.site import Site, canonical, essay, linked
from tests.serving import Reply, page

_IMAGE = "xmlns:image='http://www.google.com/schemas/sitemap-image/1.1'"
_ENTRY = (
    "<url><loc>https://example.com/</loc><image:image><image:loc>{}</image:loc></image:image></url>"
)
_SHOP_PAGER = (
    "<button>Load more</button><a href=/teas>1</a><a href=/teas?p=2>2</a><a href=/teas?p=3>3</a>"
)
_NEWS_PAGER = "<a href=/news?page=0>1</a><a href=/news?page=1>2</a>"
_VERSIONS = "".join(
    f"<link rel=alternate hreflang={code} href=https://example.com/{code}>" for code in ("de", "fr")
)


def _list(title, seed, more="", head=""):
    return page("/", title=title, head=head, body=f"<h1>{title}</h1><p>{essay(seed, 60)}</p>{more}")


def _css(rules):
    return Reply(rules, type="text/css")


def _sitemap(scheme, image):
    root = f"<urlset xmlns='{scheme}://www.sitemaps.org/schemas/sitemap/0.9' {_IMAGE}>"
    return Reply(f"{root}{_ENTRY.format(image)}</urlset>", type="application/xml")


HABITS = Site(
    linked(
        {
            "/contact": _list("Contact", 1, "<a href=/cdn-cgi/l/email-protection#5a32>Write</a>"),
            "/dead-end": _list("Dead end", 2, "<a href=/nothing>Gone</a>"),
            "/teas": _list(
                "Teas",
                3,
                _SHOP_PAGER + "<a href=/teas?sort_by=price>Cheap</a><a href=/teas/green>Green</a>",
            ),
            "/news": _list("News", 4, _NEWS_PAGER),
            "/post": _list("Post", 5, head="<link rel=next href=/another-post>"),
            "/astray": _list("Astray", 6, head=canonical("/teas")),
            "/stub": page(
                title=None, head=f"<meta http-equiv=refresh content='0;/post'>{canonical('/post')}"
            ),
            "/shirts": _list("Shirts", 7, "<a href=/post#/size/m>A shirt</a>"),
            "/app": page("#/basket/1"),
            "/help": page(
                title="Page not found | Help", body="".join(f"<p>{essay(n, 50)}." for n in range(3))
            ),
            "/lost": page(title="Магазин — Страница не найдена"),
            "/styled": _list("Styled", 8, head="<link rel=stylesheet href=/css/site.css>"),
            "/lazy": _list("Lazy", 9, "<img data-src=/lost.png alt=Lost>"),
            "/hero": _list(
                "Hero",
                10,
                "<p class=a>",
                head="<style>.a::before{background:url(/lost.png)}</style>",
            ),
            "/unused": _list("Unused", 11, head="<style>.a{background:url(/lost.png)}</style>"),
            "/insecure": _list("Insecure", 12, "<script src=http://example.com/a.js></script>"),
            "/photo": _list("Photo", 13, "<img src=http://example.com/a.png alt=Tea>"),
            "/de": page(title="Tee", head=_VERSIONS, body=f"<p>{GERMAN}"),
            "/fr": page(title="Thé", head=_VERSIONS, body=f"<p>{GERMAN}"),
            "https://example.org/refuses": Reply("", 400),
            "https://example.org/gone": Reply("", 410),
        },
        {
            "/robots.txt": Reply("Sitemap: /right.xml\nSitemap: /wrong.xml", type="text/plain"),
            "/right.xml": _sitemap("http", "https://example.com/a.png"),
            "/wrong.xml": _sitemap("https", "/a.png"),
            "/teas?p=2": _list("Teas", 14, _SHOP_PAGER),
            "/teas?p=3": _list("Teas", 15, _SHOP_PAGER),
            "/teas?sort_by=price": _list("Cheap teas", 16, head=canonical("/teas")),
            "/teas/green": _list("Teas", 17, head=canonical("/teas")),
            "/news?page=0": _list("News", 4, _NEWS_PAGER),
            "/news?page=1": _list("News", 18, _NEWS_PAGER),
            "/another-post": _list("Another post", 19),
            "/css/site.css": _css("@import 'more.css'; @font-face{src:url(old.eot),url(a.woff2)}"),
            "/css/more.css": _css("p{background:url(../lost.png)}"),
            "/css/a.woff2": Reply("wOF2", type="font/woff2"),
        },
    ),
    {
        "link_to_broken_page": ("/dead-end", "/contact"),
        "title_duplicate": ("", "/teas /teas?p=2 /teas?p=3 /news?page=1"),
        "pagination_needs_interaction": ("", "/teas"),
        "pagination_first_page_duplicate": ("/news?page=0", "/news?page=1"),
        "canonical_target_dissimilar": ("/astray", "/teas?sort_by=price /teas/green"),
        "meta_refresh_redirect": ("/stub", "/post"),
        "fragment_routing": ("/app", "/shirts"),
        "soft_404": ("/lost", "/help"),
        "stylesheet_names_broken_file": ("/css/more.css /unused", "/css/site.css /styled /hero"),
        "image_broken": ("/lazy /hero", "/unused"),
        "mixed_content_blocked": ("/insecure", "/photo"),
        "hreflang_contradicts_text": ("/fr", "/de"),
        "external_client_error": ("https://example.org/gone", "https://example.org/refuses"),
        "sitemap_namespace_wrong": ("/wrong.xml", "/right.xml"),
        "sitemap_extension_invalid": ("/wrong.xml", "/right.xml"),
    },
)
