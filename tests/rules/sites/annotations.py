"""hreflang, pagination, AMP and mobile alternates: what pages say about each other."""

from tests.many_hosts import SITE
from tests.rules.sites.site import NOINDEX, Site, body, canonical, essay, head, linked
from tests.serving import Reply, page, redirect, text


def _tags(written):
    pairs = (item.split("=") for item in written.split())
    return "".join(
        f"<link hreflang={code} href={SITE}{path} REL=Alternate>" for code, path in pairs
    )


def _versions(written, rest="", **options):
    return head(_tags(written) + rest, **options)


def _header(code, path):
    return [("Link", f'<{SITE}{path}>; rel="alternate"; hreflang="{code}"')]


_GOOD = "en-GB=/en zh-Hant-TW=/zh x-default=/en"
_HREFLANG = {
    "/en": Reply(f"<html lang=en><head>{_tags(_GOOD)}</head><a href=/>a</a>"),
    "/zh": _versions(_GOOD),
    "/codes": _versions("english=/codes en-UK=/codes"),
    "/relative": head("<link rel=alternate hreflang=en href=/relative>"),
    "/late": body(_tags("en=/late")),
    "/one-way": _versions("de=/one-way en-GB=/en"),
    "/calls-a": _versions("en=/calls-a de=/calls-b"),
    "/calls-b": _versions("fr=/calls-a de=/calls-b"),
    "/real": _versions("en=/real de=/names-copy"),
    "/names-copy": _versions("en=/copy de=/names-copy"),
    "/copy": _versions("en=/copy", canonical("/real")),
    "/selfless": _versions("en-GB=/en"),
    "/twice": _versions("en=/twice en=/en"),
    "/bilingual": _versions("en=/bilingual de=/bilingual"),
    "/bad-targets": _versions(
        "en=/bad-targets de=/gone fr=/moved it=/hidden es=/private nl=/unlinked"
    ),
    "/disagrees": _versions("en=/disagrees", headers=_header("en", "/en")),
    "/agrees": _versions("en=/agrees", headers=_header("en", "/agrees")),
    "/mislabelled": Reply(f"<html lang=de><head>{_tags('en=/mislabelled')}</head>"),
    "/hidden": head(NOINDEX),
}
HREFLANG = Site(
    linked(
        _HREFLANG,
        {
            "/moved": redirect("/en"),
            "/unlinked": page("/"),
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
        },
    ),
    {
        "hreflang_invalid_language": ("/codes", "/en"),
        "hreflang_invalid_region": ("/codes", "/en"),
        "hreflang_url_not_absolute": ("/relative", "/en"),
        "hreflang_outside_head": ("/late", "/en"),
        "hreflang_missing_return_link": ("/one-way", "/en /zh /real"),
        "hreflang_return_code_mismatch": ("/calls-a", "/calls-b /en"),
        "hreflang_return_not_canonical": ("/real", "/en /one-way"),
        "hreflang_missing_self_reference": ("/selfless", "/en"),
        "hreflang_only_self_reference": ("/relative", "/en"),
        "hreflang_missing_x_default": ("/one-way", "/en /relative"),
        "hreflang_code_has_many_urls": ("/twice", "/en /disagrees"),
        "hreflang_url_has_many_languages": ("/bilingual", "/en"),
        "hreflang_target_broken": ("/bad-targets", "/en"),
        "hreflang_target_redirects": ("/bad-targets", "/en"),
        "hreflang_target_noindex": ("/bad-targets", "/en"),
        "hreflang_target_blocked": ("/bad-targets", "/en"),
        "hreflang_target_unlinked": ("/bad-targets", "/en"),
        "hreflang_target_canonicalised": ("/names-copy", "/en"),
        "hreflang_self_not_canonical": ("/copy", "/en"),
        "hreflang_sources_disagree": ("/disagrees", "/agrees /twice"),
        "hreflang_several_sources": ("/agrees", "/en /disagrees"),
        "hreflang_cluster_incomplete": ("/one-way", "/en"),
        "hreflang_html_lang_mismatch": ("/mislabelled", "/en"),
        "hreflang_missing": ("/", "/en"),
    },
)


def _paged(seed, prev=None, next=None, rest="", link=True):
    rels = {"prev": prev, "next": next}
    tags = "".join(f"<link rel={rel} href='{href}'>" for rel, href in rels.items() if href)
    return head(tags + rest, *[next] * bool(link and next), body=f"<p>{essay(seed, 60)}")


def _amp(target, attribute="⚡", rest="", markup=""):
    runtime = "<script async src=https://cdn.ampproject.org/v0.js></script>"
    return Reply(f"<html {attribute}><head>{canonical(target)}{runtime}{rest}</head><body>{markup}")


def _declares(amp):
    return head(f"<link rel=amphtml href={amp}>")


def _mobile(path):
    return head(f"<link rel=alternate media='only screen and (max-width: 640px)' href={path}>")


SERIES = Site(
    linked(
        {
            "/good": _paged(1, next="/good?page=2"),
            "/good?page=2": _paged(2, "/good"),
            "/quiet": _paged(3, next="/quiet?page=2", link=False),
            "/cut": _paged(4, next="/cut?page=2"),
            "/blog": _paged(5, next="/blog?page=2"),
            "/blog?page=1": _paged(5),
            "/blog?page=2": _paged(6, "/blog", rest=canonical("/blog")),
            "/blog?page=3": _paged(7, rest=NOINDEX),
            "/ring-a": _paged(8, next="/ring-b"),
            "/ring-b": _paged(9, next="/ring-a"),
            **{f"/void?page={n}": _paged(10) for n in (2, 3, 4)},
            "/story": _declares("/amp/story"),
            "/lost": _declares("/amp/gone"),
            "/shy": _declares("/amp/shy"),
            "/stray": _declares("/amp/stray"),
            "/vain": _declares("/amp/vain"),
            "/plain": _declares("/amp/plain"),
            "/amp/unnamed": _amp("/hidden"),
            "/desktop": _mobile("/m/desktop"),
            "/forgotten": _mobile("/m/forgotten"),
        },
        {
            "/quiet?page=2": _paged(11, "/quiet"),
            "/hidden": head(NOINDEX),
            "/amp/story": _amp(
                "/story", markup="<script type=application/json></script><p on=tap:a>"
            ),
            "/amp/shy": _amp("/shy", rest=NOINDEX),
            "/amp/stray": _amp("/story", markup="<p onclick=a()>"),
            "/amp/vain": _amp("/amp/vain"),
            "/amp/plain": _amp("/plain", ""),
            "/m/desktop": head(canonical("/desktop")),
            "/m/forgotten": page(),
        },
    ),
    {
        "pagination_not_linked_in_page": ("/quiet", "/good"),
        "pagination_target_not_200": ("/cut", "/good /good?page=2"),
        "pagination_page_unlinked": ("/quiet?page=2", "/good?page=2"),
        "pagination_canonical_to_first": ("/blog?page=2", "/good?page=2"),
        "pagination_not_indexable": ("/blog?page=3", "/good?page=2"),
        "pagination_loop": ("/ring-a /ring-b", "/good"),
        "pagination_sequence_broken": ("/ring-a", "/good"),
        "pagination_first_page_duplicate": ("/blog?page=1", "/good"),
        "pagination_never_ends": ("/void?page=2", "/good?page=2"),
        "amp_url_not_200": ("/lost", "/story"),
        "amp_url_blocked": ("/shy", "/story"),
        "amp_canonical_not_source": ("/amp/stray", "/amp/story /amp/vain"),
        "amp_paired_page_indexable": ("/amp/vain", "/amp/story"),
        "amp_return_link_missing": ("/amp/unnamed", "/amp/story"),
        "amp_canonical_not_indexable": ("/amp/unnamed", "/amp/story"),
        "amp_attribute_missing": ("/amp/plain", "/amp/story"),
        "amp_disallowed_markup": ("/amp/stray", "/amp/story"),
        "mobile_alternate_broken": ("/forgotten", "/desktop"),
    },
    ("--no-external",),
)
