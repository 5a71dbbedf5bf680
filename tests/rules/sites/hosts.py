"""Rules about a whole site, a host, or its robots.txt and sitemaps."""

import gzip

from tests.files import png
from tests.many_hosts import SITE
from tests.rules.sites.site import NOINDEX, Site, canonical, essay, head, image, linked
from tests.serving import Reply, page, redirect, text

_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def _xml(root, entries):
    return Reply(f"<{root} {_NAMESPACE}>{entries}</{root}>", type="application/xml")


def sitemap(*paths, rest="", origin=SITE):
    return _xml("urlset", "".join(f"<url><loc> {origin}{p} </loc>{rest}</url>" for p in paths))


def _index(*paths):
    return _xml("sitemapindex", "".join(f"<sitemap><loc>{SITE}{p}</loc></sitemap>" for p in paths))


def _all(paths, codes):
    return dict.fromkeys(codes.split(), paths)


_SAFE = [
    ("Strict-Transport-Security", "max-age=31536000"),
    ("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "strict-origin"),
    ("Server", "nginx"),
]
_PATHS = {"/": "Fresh loose tea", "/green": "Green tea", "/black": "Black tea"}


def _faultless(path, name):
    menu = "".join(f'<a href="{href}">{label}</a>' for href, label in _PATHS.items())
    markup = f"""<!doctype html><html lang="en"><head><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>{name} from small gardens, by post</title>
        <link rel="canonical" href="{SITE}{path}"><link rel="icon" href="/icon.png">
        </head><body><nav>{menu}</nav><main><h1>{name}</h1><p>{essay(path, 250)}</p>
        <img src="/icon.png" alt="A kettle" width="48" height="48"></main></body></html>"""
    return Reply(markup, headers=_SAFE)


_ON_THE_START_URL = """
    host_variant_not_consolidated unknown_url_answers_200 http_not_redirected_to_https
    tls_certificate_expiring hsts_missing content_security_policy_missing nosniff_missing
    framing_protection_missing referrer_policy_missing server_version_disclosed favicon_unavailable
    robots_txt_missing llms_txt_missing sitemap_not_found crawl_trap_suspected
"""
_SHUT = """
    start_url_not_indexable site_mostly_noindex robots_txt_blocks_site ai_search_bot_blocked
    ai_training_bot_blocked llms_txt_broken_link staging_open_to_indexing
"""
_ROBOTS = "robots_txt_too_large robots_txt_malformed robots_txt_unsupported_rule"

FAULTLESS = Site(
    {
        **{path: _faultless(path, name) for path, name in _PATHS.items()},
        "/icon.png": image(png(48, 48)),
        "/robots.txt": text(f"# Hello\r\nUser-agent: *\r\nDisallow:\r\nSitemap: {SITE}/map.xml"),
        "/map.xml": sitemap(*_PATHS, rest="<lastmod>2020-01-02</lastmod>"),
        "/llms.txt": text("# Tea\n- [Green](/green)"),
        "http://example.com/": redirect(f"{SITE}/"),
        "https://www.example.com/": redirect(f"{SITE}/"),
    },
    {
        **_all(("", "/"), f"{_ON_THE_START_URL} {_SHUT} robots_txt_unreachable"),
        **_all(("", "/robots.txt"), _ROBOTS),
        "staging_open_to_indexing": ("", "", "/"),
        "staging_host_referenced": ("", "/ /green"),
        "sitemap_not_in_robots_txt": ("", "/map.xml"),
    },
    ("--staging-hosts", "staging.example.com", "--all"),
)

CARELESS = Site(
    {
        "/": page("https://staging.example.com/", "/day/1", headers=[("Server", "Apache/2.4.1")]),
        **{f"/day/{n}": page(f"/day/{n + 1}") for n in range(1, 40)},
        **dict.fromkeys(("/robots.txt", "/sitemap.xml", "/sitemap_index.xml"), Reply(status=404)),
        "*": page(),
    },
    _all(("/", ""), f"{_ON_THE_START_URL} staging_host_referenced"),
    ("--staging-hosts", "staging.example.com", "--max-urls-per-pattern", 10),
    {"certificate_days": 5},
)

SHUT = Site(
    linked(
        {f"/{n}": head(NOINDEX) for n in range(10)},
        {
            "/robots.txt": text(
                "User-agent: *\nCrawl-delay: 0\nsome words\n\nUser-agent: Bingbot\n"
                "User-agent: GPTBot\nUser-agent: OAI-SearchBot\nDisallow: /\n" + "#\n" * 300_000
            ),
            "/llms.txt": text("- [Gone](/gone)"),
            "/sitemap.xml": sitemap("/"),
        },
        head=NOINDEX,
    ),
    {
        **_all(("/", ""), _SHUT),
        **_all(("/robots.txt", ""), _ROBOTS),
        "staging_open_to_indexing": ("", "/"),
        "sitemap_not_in_robots_txt": ("/sitemap.xml", ""),
    },
    ("--staging",),
)

EXPOSED = Site({"/": page()}, {"staging_open_to_indexing": ("/", "")}, ("--staging",))

PROBES_FAIL = Site(
    {
        "/": page(),
        **dict.fromkeys(("/robots.txt", "/sitemap.xml", "/sitemap_index.xml"), Reply(status=404)),
        "https://www.example.com/robots.txt": Reply(status=404),
        "*": Reply(status=500),
    },
    _all(("", "", "/"), "host_variant_not_consolidated unknown_url_answers_200 llms_txt_missing"),
)

UNREACHABLE = Site(
    {"/": page(), "/robots.txt": Reply(status=500)},
    {"robots_txt_unreachable": ("/", ""), "robots_txt_blocks_site": ("", "", "/")},
    ("--ignore-robots",),
)

_FILES = {
    "/good.xml": sitemap(
        "/", "/gone", "/moved", "/hidden", "/private", "/copy", "/orphan", "/twice"
    ),
    "/gone.xml": None,
    "/torn.xml": Reply(f"<urlset {_NAMESPACE}><url><loc>{SITE}/twice</loc></url><url><lo"),
    "/empty.xml": sitemap(),
    "/many.xml": sitemap(*["/twice"] * 50_001),
    "/huge.xml.gz": Reply(gzip.compress(f"<urlset {_NAMESPACE}>".encode() + b" " * 53_000_000, 1)),
    "/outer.xml": _index("/inner.xml"),
    "/relative.xml": sitemap("/twice", origin=""),
    "/foreign.xml": sitemap("/", origin="https://example.org"),
    "/dated.xml": sitemap("/twice", rest="<lastmod>31/12/2020</lastmod><priority>1</priority>"),
    "/stamped.xml": sitemap(*["/twice"] * 50, rest="<lastmod>2020-01-02T03:04:05Z</lastmod>"),
}
SITEMAP_FILES = Site(
    {
        "/": page("/twice"),
        "/twice": page("/"),
        "/robots.txt": text("".join(f"Sitemap: {SITE}{path}\n" for path in _FILES)),
        "/inner.xml": _index("/good.xml"),
        **_FILES,
    },
    {
        "sitemap_unreachable": ("/gone.xml", "/good.xml /torn.xml"),
        "sitemap_unparseable": ("/torn.xml", "/good.xml /empty.xml"),
        "sitemap_empty": ("/empty.xml", "/good.xml"),
        "sitemap_too_many_urls": ("/many.xml", "/good.xml"),
        "sitemap_too_large": ("/huge.xml.gz", "/good.xml"),
        "sitemap_index_nested": ("/outer.xml", "/inner.xml"),
        "sitemap_entry_invalid": ("/relative.xml", "/good.xml"),
        "sitemap_entry_other_host": ("/foreign.xml", "/good.xml"),
        "sitemap_lastmod_invalid": ("/dated.xml", "/stamped.xml"),
        "sitemap_lastmod_unreliable": ("/stamped.xml", "/dated.xml"),
        "sitemap_ignored_fields": ("/dated.xml", "/good.xml"),
        "url_in_several_sitemaps": ("/twice", "/"),
    },
    ("--no-external",),
)

SITEMAP_URLS = Site(
    linked(
        {"/twice": page("/"), "/unlisted": page("/")},
        {
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
            "/sitemap.xml": _FILES["/good.xml"],
            "/moved": redirect("/"),
            "/hidden": head(NOINDEX),
            "/copy": head(canonical("/")),
            "/orphan": page("/"),
        },
    ),
    {
        "sitemap_url_broken": ("/gone", "/ /moved"),
        "sitemap_url_redirects": ("/moved", "/"),
        "sitemap_url_noindex": ("/hidden", "/"),
        "sitemap_url_blocked": ("/private", "/"),
        "sitemap_url_canonicalised": ("/copy", "/"),
        "sitemap_orphan_page": ("/orphan", "/ /twice"),
        "page_missing_from_sitemap": ("/unlisted", "/twice"),
    },
)
