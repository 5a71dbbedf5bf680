"""For each rule that needs one response only: a response on which it fires, and a near miss."""

import json
from dataclasses import replace

from superspider.model.facts.crawl import NO_SUCH_HOST, Cut, Failure
from tests.files import pdf, png
from tests.reading import ADDRESS, job


def title(text, rest=""):
    return job(f"<TITLE>\n  {text}\n</title>{rest}")


def description(text, rest=""):
    return job(f"<meta content=' {text} ' name=Description>{rest}")


def canonical(*hrefs, rest="", **options):
    return job("".join(f"<link href='{href}' rel=canonical>" for href in hrefs) + rest, **options)


def moved(status, location="/new"):
    return job("", status, headers=[("Location", location)] if location else [])


def answered(fetched, **changes):
    return replace(fetched, response=replace(fetched.response, **changes))


def at(path):
    return job("x", address=f"https://example.com{path}")


def header(name, value, body="x", **options):
    return job(body, headers=[(name, value)], **options)


def robots(rules, rest="", **options):
    fetched = job(f"<meta content='{rules}' name=ROBOTS>{rest}", **options)
    return answered(fetched, fetched_at="2026-01-01T00:00:00+00:00")


def viewport(*values):
    return job("".join(f"<meta name=Viewport content='{value}'>" for value in values))


def shared(written, attribute="property"):
    pairs = (item.split("=") for item in written.split())
    return job("".join(f"<meta content='{value}' {attribute}={key}>" for key, value in pairs))


def ld(source):
    return answered(
        job(f"<script type='application/ld+json'>{source}</script>"),
        fetched_at="2026-01-01T00:00:00+00:00",
    )


def item(type, **properties):
    return ld(json.dumps({"@context": "https://schema.org", "@type": type, **properties}))


def prose(text, **options):
    return job(f"<html lang=en><p>{text}", **options)


def amp(old="", new=""):
    """A valid AMP page with one thing changed."""
    markup = """<!DOCTYPE html><html amp><head><meta charset=UTF-8><link rel=canonical href=/a>
        <meta name=viewport content='width = device-width'><style amp-custom></style>
        <script async src=https://cdn.ampproject.org/v0.js></script><style amp-boilerplate></style>
        <noscript><style amp-boilerplate></style></noscript></head><body>"""
    return job(markup.replace(old, new))


def sized(kind, megabytes):
    return answered(job("x", type=kind, cut=Cut.NOT_NEEDED), size_bytes=int(megabytes * 1024**2))


def outside(code, **changes):
    return answered(job("", code, address="https://example.org/", wanted=False), **changes)


PADDING = " " * 2 * 1024**2
GERMAN = "Das ist der Tee, den sie auf die Reise mit nimmt, und er ist nicht für alle. " * 4
HTTP = "http://example.com/"
EASY = prose("The cat sat on the mat. " * 20)
HARD = prose(
    "Many people enjoy reading about different countries and their ancient ways of living. " * 10
)
HARDER = prose("Institutional considerations necessitate comprehensive documentation. " * 25)
CARD = "twitter:card=summary twitter:title=a twitter:image=https://example.com/a.png"
OFFER = {"@type": "Offer", "price": "1.50", "priceCurrency": "EUR"}
RATED = {"@type": "AggregateRating", "ratingValue": 4, "ratingCount": 2}
CHALLENGE = job("<title>Just a moment...</title>", 403)
HEADER = [("Link", "</a>; rel=canonical")]
CASES = {
    "internal_client_error": (job("", 410), CHALLENGE),
    "internal_server_error": (job("", 502), job("", 404)),
    "internal_no_response": (job("", None), job("", 500)),
    "internal_rate_limited": (job("", 429), job("", 403)),
    "internal_bot_challenge": (CHALLENGE, job("<title>Forbidden</title>", 403)),
    "internal_permanent_redirect": (moved(308), moved(307)),
    "internal_temporary_redirect": (moved(303), moved(301)),
    "redirect_location_invalid": (moved(302, "http://["), moved(302)),
    "meta_refresh_redirect": (job("<meta http-equiv=REFRESH content='2;/a'>"), job("<meta http-equiv=refresh content=60>")),
    "header_refresh_redirect": (job("x", headers=[("Refresh", "0; url=/a")]), job("x", headers=[("Refresh", "5")])),
    "title_double_escaped": (title("Tea &amp;amp; cake"), title("Tea &amp; cake; R&amp;D;")),
    "meta_description_double_escaped": (description("It&amp;#39;s tea"), description("Write &amp;lt; for less")),
    "meta_description_cut_by_quote": (description("It's the best tea"), job("<meta name=description content='Tea' data-rh itemprop>")),
    "script_blocks_rendering": (job("<script src=/a.js></script>"), job("<script defer src=/a.js></script><script type=module src=/b.js></script><p><script src=/c.js></script>")),
    "tags_past_fetch_limit": (job(f"<style>{PADDING}</style><title>Late</title>"), title("Early", f"<style>{PADDING}</style>")),
    "html_lang_contradicts_text": (prose(GERMAN), job(f"<html lang=de-AT><p>{GERMAN}")),
    "structured_data_date_doubtful": (item("Article", datePublished="2025-03-01T10:00"), item("Article", datePublished="2025-03-01T10:00Z", dateModified="2025-03-02")),
    "external_link_stalls": (outside(None, failure=Failure.TIMEOUT), outside(None, failure=Failure.CONNECTION)),
    "title_missing": (job("<svg><title>Icon</title></svg>"), title("x")),
    "title_multiple": (title("a", "<title>b</title>"), title("a", "<svg><title>b</title></svg>")),
    "title_outside_head": (job("<head><img><title>a</title></head>"), title("a")),
    "title_too_long": (title("x" * 61), title("x" * 59 + "&amp;")),
    "title_too_short": (title("x" * 29), title("茶" * 15)),
    "title_too_wide": (title("W" * 30), title("i" * 70)),
    "title_too_narrow": (title("i" * 35), title("W" * 11)),
    "title_same_as_h1": (title("Green tea", "<h1>green<br>TEA"), title("Green tea", "<h1>Tea")),
    "title_placeholder": (title("Shop | {{ name }}"), title("Home brewing")),
    "title_repeats_word": (title("Boots, boots, BOOTS"), title("Tea, tea, tea, boots, boots")),
    "meta_description_missing": (description(""), description("x")),
    "meta_description_multiple": (description("a", "<meta name=description>"), description("a", "<meta property=og:description>")),
    "meta_description_outside_head": (job("text<meta name=description content=a>"), description("a")),
    "meta_description_too_long": (description("x" * 156), description("x" * 155)),
    "meta_description_too_short": (description("x" * 69), description("x" * 70)),
    "meta_description_too_wide": (description("W" * 80), description("i" * 200)),
    "meta_description_too_narrow": (description("i" * 100), description("W" * 40)),
    "meta_description_same_as_title": (description("a", "<title>A</title>"), description("a", "<title>b</title>")),
    "meta_description_placeholder": (description("undefined"), description("Undefined behaviour")),
    "h1_missing": (job("<h2>a"), job("<h1></h1>")),
    "h1_empty": (job("<h1>&nbsp;<img></h1>"), job("<h1><img alt=Logo></h1>")),
    "h1_multiple": (job("<h1>a<h1>b"), job("<h1>a</h1><template><h1>b")),
    "h1_too_long": (job(f"<h1>a</h1><h1>{'x' * 71}"), job(f"<h1> {'x' * 70} ")),
    "h1_only_image_alt": (job("<h1><a><img alt=Logo>"), job("<h1><img alt=Logo>Tea")),
    "h1_not_first_heading": (job("<h3>a</h3><h1>b"), job("<h1>a</h1><h3>b")),
    "canonical_missing": (job("x"), canonical("")),
    "canonicalised_page": (canonical("/other"), canonical("page#top")),
    "canonical_repeated": (canonical("/a", headers=HEADER), canonical("/a", "/b")),
    "canonical_conflict": (canonical("/a", "/b"), canonical("/a", "../a")),
    "canonical_header_conflict": (canonical("/b", headers=HEADER), canonical("/a", headers=HEADER)),
    "canonical_outside_head": (job("<div></div><link rel=canonical href=/a>"), canonical("/a")),
    "canonical_invalid_url": (canonical("android-app://x"), canonical("/a")),
    "canonical_relative": (canonical("//example.com/a"), canonical(ADDRESS)),
    "canonical_has_fragment": (canonical("/a#"), canonical("/a%23")),
    "canonical_disqualifying_attribute": (job("<link rel=canonical href=/a hreflang=en>"), canonical("/a")),
    "canonical_to_http": (canonical("http://example.com/"), canonical("/a", address="http://example.com/")),
    "canonical_cross_domain": (canonical("https://example.org/"), canonical("https://a.example.com/")),
    "canonical_with_noindex": (canonical("/a", rest="<meta name=robots content=none>"), canonical(ADDRESS, rest="<meta name=robots content=none>")),
    "amp_canonical_missing": (amp("rel=canonical"), amp()),
    "amp_doctype_invalid": (amp("<!DOCTYPE html>"), amp()),
    "amp_head_missing": (amp("<head>"), amp()),
    "amp_body_missing": (amp("<body>"), amp()),
    "amp_charset_invalid": (amp("UTF-8", "latin1"), amp()),
    "amp_viewport_invalid": (amp("device-width", "600"), amp()),
    "amp_runtime_missing": (amp("async"), amp()),
    "amp_boilerplate_missing": (amp("noscript", "template"), amp()),
    "amp_css_too_large": (amp("amp-custom>", "amp-custom>" + "é" * 37_501), amp("amp-custom>", "amp-custom>" + "a" * 75_000)),
    "analytics_tag_obsolete": (job("<script>ga('create', 'UA-12345-1')</script>"), job("<p>'UA-12345-1'")),
    "low_word_count": (prose("tea " * 199), prose("tea " * 200)),
    "no_main_content": (job("<nav>" + "tea " * 50 + "</nav><p>Soon"), job("<p>Soon<video></video>")),
    "empty_listing_indexable": (prose("No products were found.", address=ADDRESS + "?q=a"), prose("10 results", address=ADDRESS + "?q=a")),
    "placeholder_text": (prose("LOREM\n ipsum dolor"), prose("<code>lorem ipsum</code>")),
    "template_syntax_visible": (prose("Hello [object Object]"), prose("<pre>Traceback (most recent call last)</pre>")),
    "garbled_characters": (prose("cafÃ© crÃ¨me brÃ»lÃ©e"), prose("SÃO PAULO, NÃO, Âge")),
    "readability_difficult": (HARD, EASY),
    "readability_very_difficult": (HARDER, HARD),
    "grammar_errors": (prose("The the pot is hot."), prose("Open the file <em>file</em>, by AND and OR. He had had enough (:-)).")),
    "pdf_missing_title": (job(pdf(), type="application/pdf"), job(pdf("Menu"), type="application/pdf")),
    "directive_noindex": (header("X-Robots-Tag", "googlebot: NOINDEX"), header("X-Robots-Tag", "otherbot: noindex")),
    "directive_nofollow": (robots("index,NOFOLLOW"), robots("noindex")),
    "directive_none": (robots("none"), robots("max-image-preview: none")),
    "directive_conflict": (robots("index", headers=[("X-Robots-Tag", "noindex")]), robots("noindex, follow")),
    "directive_repeated": (robots("follow", "<meta name=robots content=follow>"), robots("index, follow")),
    "directive_outside_head": (job("<p><meta name=robots content=noindex>"), job("<p><meta name=robots content=all>")),
    "directive_unrecognised": (robots("no-index"), robots("max-snippet: -1, unavailable_after: 2030-01-01")),
    "directive_obsolete": (robots("noodp"), robots("noarchive")),
    "directive_noarchive": (robots("nocache"), robots("nosnippet")),
    "directive_nosnippet": (robots("max-snippet:0"), robots("max-snippet:10")),
    "directive_preview_limited": (robots("max-snippet:10"), robots("max-snippet:-1, max-image-preview:large")),
    "directive_noimageindex": (robots("noimageindex"), robots("index")),
    "directive_notranslate": (robots("notranslate"), robots("index")),
    "directive_indexifembedded_alone": (robots("indexifembedded"), robots("noindex, indexifembedded")),
    "directive_expiry_scheduled": (robots("unavailable_after: 2030-01-01"), robots("unavailable_after: 2020-01-01")),
    "directive_expired": (robots("unavailable_after: Friday, 25-Jun-10 15:00:00 GMT"), robots("unavailable_after: 2030-01-01")),
    "directive_self_refresh": (job("<meta http-equiv=refresh content=60>"), job("<meta http-equiv=refresh content='0;/a'>")),
    "noindex_hidden_by_robots": (robots("noindex", address="https://example.com/private"), robots("noindex")),
    "external_client_error": (outside(404), outside(403)),
    "external_server_error": (outside(503), outside(999)),
    "external_no_response": (outside(None), outside(None, status=NO_SUCH_HOST)),
    "external_domain_not_resolving": (outside(None, status=NO_SUCH_HOST), outside(None)),
    "external_link_unverifiable": (outside(999), outside(404)),
    "external_blocked_by_robots": (job("", address="https://example.org/private"), outside(200)),
    "h2_missing": (prose("tea " * 301 + "<h2></h2>"), prose("tea " * 300)),
    "h2_empty": (job("<h2>&nbsp;</h2>"), job("<h2><img alt=Tea></h2>")),
    "h2_multiple": (job("<h2>a<h2>b"), job("<h2>a<h3>b")),
    "h2_too_long": (job("<h2>" + "x" * 71), job("<h2> " + "x" * 70)),
    "heading_level_skipped": (job("<h1>a<h3>b"), job("<h3>a<h1>b<h2>c")),
    "image_missing_alt_attribute": (job("<IMG src=a>"), job("<img src=a alt><img src=b width=1 height=1>")),
    "image_missing_alt_text": (job("<img src=a alt=' '>"), job("<img src=a alt role=presentation>")),
    "image_alt_too_long": (job(f"<img src=a alt={'x' * 101}>"), job(f"<img src=a alt=' {'x' * 100} '>")),
    "image_alt_not_descriptive": (job("<img src=a alt=IMG_0042.JPG>"), job("<img src=a alt='Photo of a pot'>")),
    "image_missing_title_attribute": (job("<img src=a>"), job("<img src=a title=Pot>")),
    "image_source_missing": (job("<img data-src=a.png>"), job("<img srcset='a 2x'>")),
    "image_missing_dimensions": (job("<img src=a width=5>"), job("<img src=a style='aspect-ratio: 2'>")),
    "slow_server_response": (answered(job("x"), first_byte_ms=1001), answered(job("x"), first_byte_ms=1000)),
    "text_response_uncompressed": (job("x" * 2049), answered(job("x" * 2049), content_encoding="br")),
    "static_asset_short_cache": (header("Cache-Control", "max-age=3600", type="text/css"), header("Cache-Control", "public, MAX-AGE=604800", type="text/css")),
    "app_shell_not_rendered": (job("<div id=root> </div><script src=a></script>"), job("<div id=root><p>Tea</div><script src=a></script>")),
    "obsolete_ajax_scheme": (job("<meta name=fragment content=!>"), job("<p>_escaped_fragment_")),
    "meta_keywords_present": (job("<meta name=KEYWORDS content=a>"), job("<meta name=keywords content=' '>")),
    "meta_keywords_missing": (job("<meta name=keywords>"), job("<meta name=keywords content=a>")),
    "meta_keywords_multiple": (job("<meta name=keywords content=a>" * 2), job("<meta name=keywords content=a>")),
    "viewport_missing": (job("<!-- <meta name=viewport> -->x"), viewport("width=500")),
    "viewport_multiple": (viewport("width=500", "width=600"), viewport("initial-scale=1", "initial-scale = 1.0")),
    "viewport_not_responsive": (viewport("width=1024, initial-scale=1"), viewport("initial-scale=1")),
    "viewport_initial_scale_not_one": (viewport("initial-scale=.5"), viewport("initial-scale=1.0;")),
    "viewport_blocks_zoom": (viewport("maximum-scale=1"), viewport("maximum-scale=5, user-scalable=yes")),
    "mobile_alternate_declared": (job("<link rel=alternate media='only screen and (max-width: 640px)' href=/m>"), job("<link rel=alternate media=print href=/p>")),
    "pagination_multiple_targets": (job("<link rel=next href=/a><link rel=next href=/b>"), job("<link rel=next href=/a><link rel=next href=../a>")),
    "insecure_http_url": (job("x", address=HTTP), job("x", address="http://localhost/")),
    "redirect_downgrades_to_http": (moved(301, HTTP), moved(301, "//example.com/")),
    "form_submits_over_http": (job(f"<form action={HTTP}>"), job("<form action=/a>")),
    "form_on_http_page": (job("<input type=PASSWORD>", address=HTTP), job("<form>")),
    "tls_certificate_invalid": (answered(job("", None), failure=Failure.TLS, status="The certificate has expired"), answered(job("", None), failure=Failure.TLS, status="Handshake failed")),
    "referrer_policy_unsafe": (job("<meta name=referrer content=unsafe-url>"), header("Referrer-Policy", "unsafe-url, strict-origin")),
    "content_type_mismatch": (job("<!doctype html>", type="image/png"), job(png(), type="image/jpeg")),
    "cookie_without_secure_flag": (header("Set-Cookie", "secure=1; HttpOnly"), header("Set-Cookie", "a=1;SECURE")),
    "open_graph_missing": (shared(CARD), shared("og:title=a", "name")),
    "open_graph_incomplete": (shared("og:title=a"), shared("og:title=a og:type=a og:image=/a og:url=/a")),
    "open_graph_url_not_canonical": (shared("og:url=https://example.com/"), shared(f"og:url={ADDRESS}")),
    "social_card_missing": (shared("og:title=a"), shared(CARD)),
    "social_card_incomplete": (shared("twitter:card=summary"), shared("twitter:card=summary og:title=a og:image=/a")),
    "social_card_wrong_attribute": (shared(CARD), shared(CARD, "name")),
    "social_tag_repeated": (shared("og:title=a og:title=b"), shared("og:image=/a og:image=/b")),
    "social_tag_outside_head": (job("<p><meta property=og:title content=a>"), shared("og:title=a")),
    "social_image_relative": (shared("og:image=/a.png"), shared(CARD)),
    "structured_data_missing": (shared("og:title=a"), job("<p itemscope itemtype=https://schema.org/Thing>")),
    "structured_data_parse_error": (ld('{"a": 1,}'), item("Thing")),
    "structured_data_no_context_or_type": (ld('{"@type": "Thing"}'), ld('{"@context": "http://schema.org/", "@graph": [{"@type": "Thing"}]}')),
    "structured_data_unknown_type": (job("<p vocab=https://schema.org/ typeof=Prodcut>"), job("<p vocab=https://example.org/ typeof=Prodcut>")),
    "structured_data_unknown_property": (job("<p itemscope itemtype=https://schema.org/Person><b itemprop=price>1"), item("Restaurant", name="a", servesCuisine="b")),
    "structured_data_invalid_value": (item("Article", datePublished="31/12/2020"), item("Article", datePublished="2020-12-31T10:00+01:00", author="A text")),
    "structured_data_superseded_term": (item("Recipe", ingredients="a"), item("Recipe", recipeIngredient="a")),
    "structured_data_duplicate_key": (ld('{"@context": "https://schema.org", "@type": "Thing", "name": "a", "name": "b"}'), item("Thing", name="a")),
    "rich_result_required_missing": (item("Product", name="a"), item("Product", name="a", offers=OFFER, isRelatedTo={"@type": "Product", "name": "b"})),
    "rich_result_recommended_missing": (item("Organization", name="a"), item("Organization", name="a", url=ADDRESS, logo=ADDRESS)),
    "rich_result_feature_retired": (item("HowTo", name="a"), item("Recipe", name="a")),
    "rich_result_self_review": (item("Bakery", aggregateRating=RATED), item("Bakery", url="https://example.org/", aggregateRating=RATED)),
    "rich_result_rating_out_of_range": (item("Rating", ratingValue="9"), item("Rating", ratingValue="9", bestRating=10)),
    "rich_result_expired": (item("Offer", priceValidUntil="2025-12-01"), item("Offer", priceValidUntil="2026-01-01")),
    "url_non_ascii": (at("/caf%C3%A9"), at("/a%2Cb")),
    "url_underscores": (at("/a_b"), at("/a?b_c")),
    "url_uppercase": (at("/Tea"), at("/caf%C3%A9?A")),
    "url_contains_space": (at("/a%20b"), at("/?a%20b")),
    "url_repeated_slashes": (at("/a//b"), at("/resize/https://example.com/a")),
    "url_repeated_segments": (at("/a/b/a/b/"), at("/2020/01/01/01/a")),
    "url_too_long": (at("/" + "a" * 96), at("/" + "%C3%A9" * 95)),
    "url_bad_encoding": (at("/a%2520b"), at("/100%25")),
    "url_has_parameters": (at("/?a"), at("/a=b")),
    "url_too_many_parameters": (at("/?a&b&c&d"), at("/?a&b&c")),
    "url_repeated_parameter": (at("/?a=1&a=1"), at("/?a=1&a=2")),
    "url_malformed_query": (at("/?a=1?b=2"), at("/?next=/a?b=2")),
    "url_session_id": (at("/a;jsessionid=1"), at("/?sid=7")),
    "internal_search_indexable": (at("/?s=tea"), at("/research/")),
    "sort_variant_indexable": (at("/?orderby=price"), at("/?order_id=7")),
    "head_tag_missing": (job("<title>a</title><header>"), job("<HEAD\n>")),
    "head_tag_multiple": (job("<head></head><head>"), job("<head><script>'<head>'</script>")),
    "body_tag_missing": (job("<!-- <body> -->a"), job("<body class=a>")),
    "body_tag_multiple": (job("<body><body>"), job("<body><textarea><body></textarea>")),
    "doctype_missing": (job('<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2//EN">a'), job("<!-- a --><!doctype HTML>a")),
    "charset_missing": (job("a", type="text/html"), job("\ufeffa", type="text/html")),
    "charset_conflict": (job("<meta charset=UTF8>", type="text/html; charset=latin1"), job("<meta charset=UTF8>")),
    "html_lang_missing": (job("<html lang=' '>"), job("<html LANG=en>")),
    "html_lang_invalid": (job("<html lang=en_US>"), job("<html lang=es-419>")),
    "dom_too_large": (job("<div>" * 40), job("<div>" * 25)),
    "html_over_fetch_limit": (answered(job("a"), size_bytes=2 * 1024**2 + 1), answered(job("a"), size_bytes=2 * 1024**2)),
    "resource_over_fetch_limit": (sized("text/css", 2.1), sized("video/mp4", 2.1)),
    "pdf_over_fetch_limit": (sized("application/pdf", 65), sized("application/pdf", 63)),
    "response_truncated": (job("<p>a", cut=Cut.BROKEN_OFF), job("<p>a")),
}  # fmt: skip
