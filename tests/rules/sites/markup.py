"""Faults in one page's markup, some of which depend on what the page points to."""

from tests.files import png
from tests.rules.sites.site import Site, body, canonical, head, image, linked
from tests.serving import Reply, page, redirect, text

_TIDY = "<!doctype html><html><head><title>a</title>{}</head><body>{}</body></html>"
_GTAG = "<script src='https://example.org/gtag/js?id=G-ABC1234'></script>"
_CDN = "https://cdn.example.org/lib@1.2.3/lib.js"
# For each rule: a page on which it fires, and a near miss.
_PAIRS = {
    "analytics_tag_repeated": (body(_GTAG * 2), body(_GTAG + "<script>gtag('config','G-ABC1234')</script>")),
    "directive_data_nosnippet": (body("<DIV data-nosnippet>a"), body("<p>data-nosnippet")),
    "picture_without_img": (body("<picture><source srcset=/a.png></picture>"), body("<picture><img src=/a.png></picture>")),
    "image_broken": (body("<img src=/gone.png>"), body("<img src=/moved.png>")),
    "broken_internal_resource": (body("<script src=/gone.js></script>"), body("<!-- <script src=/gone.js></script> -->")),
    "fragment_routing": (body("<a href='#/cart'>Cart</a>"), body("<a href='https://example.org/#/cart'>Cart</a>")),
    "link_to_broken_page": (page("/gone"), page("https://example.org/gone")),
    "link_to_redirect": (page("/moved"), page("/")),
    "link_to_canonicalised_page": (page("/copy"), page("/")),
    "internal_link_nofollow": (body("<a rel='NOFOLLOW,ugc' href=/parts>a</a>"), body("<a rel=nofollow href=/copy>a</a>")),
    "link_without_anchor_text": (body("<a href=/parts> </a>"), body("<a href=/parts aria-label=Parts></a>")),
    "image_link_without_alt": (body("<a href=/parts><img src=/a.png></a>"), body("<a href=/parts><img src=/a.png>Parts</a>")),
    "link_text_generic": (body("<a href=/parts>Read&nbsp;more »</a>"), page(body="<a href=/parts><code>continue</code></a>")),
    "link_not_crawlable": (body("<span onclick=\"location.href='/parts'\">a</span>"), body("<span onclick=toggle()>a</span>")),
    "link_href_empty": (body("<a href=''>a</a>"), body("<a name=here></a>")),
    "link_href_malformed": (page("www.example.org/a"), page("//example.org/")),
    "link_href_whitespace": (page("/parts "), page("/parts")),
    "link_to_local_address": (page("file:///C:/a.html"), page("https://example.org/")),
    "link_unusual_scheme": (page("ftp://example.org/"), page("MAILTO:a@example.org")),
    "too_many_internal_links": (page(*["/"] * 1001), page(*["/"] * 1000)),
    "many_external_links": (page(*(f"https://example.org/?{n}" for n in range(4))), page(*["https://example.org/"] * 4)),
    "page_has_no_internal_links": (page("https://example.org/"), page("/")),
    "broken_fragment_link": (page("/parts#three"), page("/parts#%C3%A9", "/parts#two", "/parts#top", "/parts#:~:text=a")),
    "unsupported_plugin": (body("<embed src=/a.SWF>"), body("<embed src=/a.png>")),
    "image_map_used": (body("<img src=/a.png usemap=#m>"), body("<img src=/a.png>")),
    "mixed_content": (body("<img src=http://example.org/a.png>"), page("http://example.org/")),
    "https_page_links_to_http": (page("http://example.com/parts"), page("http://example.org/")),
    "new_tab_link_without_noopener": (body("<a target=_blank href=https://example.org/>a</a>"), body("<a target=_blank href=/parts>a</a>")),
    "protocol_relative_resource": (body("<img src=//example.com/a.png>"), page("//example.org/")),
    "third_party_script_without_integrity": (body(f"<script src={_CDN}></script>"), body(f"<script integrity=sha384-a src={_CDN}></script>")),
    "pagination_needs_interaction": (body("<button> Load more </button>"), body("<button>Load more</button><a href='/parts?page=2'>2</a>")),
    "pagination_uses_fragment": (body("<a href='#page=2'>2</a>"), body("<a href='#top'>2</a>")),
    "head_invalid_element": (head("<div></div><meta property=og:type content=a>"), head("<template><div></div></template><script>'<div>'</script>")),
    "head_closed_before_seo_tags": (head("<img src=/a.png>" + canonical("/")), head(canonical("") + "<img src=/a.png>")),
    "head_noscript_before_seo_tags": (head("<noscript><img src=/a.png></noscript><meta name=description>"), head("<noscript><img src=/a.png></noscript>")),
    "head_noscript_has_body_content": (head("<noscript><img src=/a.png></noscript>"), head("<noscript><style></style></noscript>")),
    "head_not_first": (Reply("<html><div></div><head></head><body>"), Reply("<html><!-- a --> <head></head><body>")),
    "body_content_before_html": (Reply("Notice: oops<html><head></head>"), Reply("\ufeff<!-- a -->\n" + _TIDY.format("", ""))),
    "base_url_invalid": (head("<base href='http://['>"), head("<base target=_top>")),
    "base_url_multiple": (head("<base href=/><base href=/a/>"), head("<base href=/><base target=_top>")),
    "duplicate_element_id": (body("<p id=a><p id=a>"), body("<p id=a><p id=A>")),
    "social_image_broken": (head("<meta property=og:image content=https://example.com/gone.png>"), head("<meta property=og:image content=https://example.com/a.png>")),
    "social_image_too_large": (head("<meta property=og:image content=https://example.com/big.png>"), head("<meta property=og:image content=https://example.com/a.png>")),
    "social_image_poor_dimensions": (head("<meta property=og:image content=https://example.com/tiny.png>"), head("<meta property=og:image content=https://example.com/a.png>")),
    "structured_data_url_broken": tuple(
        body(f'<script type=application/ld+json>{{"@context":"https://schema.org","@type":"Product","image":"https://example.com/{name}.png"}}</script>')
        for name in ("gone", "a")
    ),
    "high_carbon_rating": (body("<img src=/big.png>"), body("<img src=/a.png>")),
}  # fmt: skip
_AWAY = "https://example.org"
_FILES = {
    "/a.png": image(png()),
    "/big.png": image(png(kilobytes=3000)),
    "/tiny.png": image(png(100, 100)),
    "/scan.tiff": image(b"II*\x00" + bytes(20), "image/tiff"),
    "/negotiated.png": Reply(png(kilobytes=200), type="image/png", headers=[("Vary", "Accept")]),
    "/moved.png": redirect("/a.png"),
    "/moved": redirect("/parts"),
    "/copy": head(canonical("/parts")),
    "/parts": body("<p id=é><a name=two></a>"),
    "/parts?page=2": page("/"),
    f"{_AWAY}/robots.txt": text("User-agent: Googlebot\nDisallow: /closed"),
    f"{_AWAY}/": page(),
    f"{_AWAY}/closed.js": Reply("a", type="text/javascript"),
    f"{_AWAY}/open.js": Reply("a", type="text/javascript"),
    f"{_AWAY}/moved": redirect("/"),
    f"{_AWAY}/astray": redirect("/gone"),
}
_USER = body(
    "<img src=/scan.tiff><img src=/negotiated.png>"
    + "".join(f"<script src={_AWAY}/{name}.js></script>" for name in ("closed", "open", "gone"))
    + f"<a href={_AWAY}/moved>a</a><a href={_AWAY}/astray>b</a>"
)

MARKUP = Site(
    linked(
        {
            "/user": _USER,
            **{f"/{code}/{n}": p for code, pair in _PAIRS.items() for n, p in enumerate(pair)},
        },
        _FILES,
    ),
    {
        **{code: (f"/{code}/0", f"/{code}/1") for code in _PAIRS},
        "image_file_too_large": ("/big.png /negotiated.png", "/a.png"),
        "image_legacy_format": ("/big.png", "/a.png /negotiated.png"),
        "image_format_not_indexable": ("/scan.tiff", "/a.png"),
        "external_redirect": (f"{_AWAY}/moved", f"{_AWAY}/ {_AWAY}/astray"),
        "external_redirect_broken": (f"{_AWAY}/astray", f"{_AWAY}/moved"),
        "external_resource_blocked": (f"{_AWAY}/closed.js", f"{_AWAY}/open.js"),
        "external_resource_broken": (f"{_AWAY}/gone.js", f"{_AWAY}/open.js {_AWAY}/gone"),
    },
    ("--carbon", "--social-image-max-kb", 2000, "--max-external-outlinks", 3),
)
