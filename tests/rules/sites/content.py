"""Duplicates, the link graph, and the user's own checks."""

import json
from pathlib import Path

from tests.rules.sites.site import NOINDEX, Site, body, canonical, essay, head, linked
from tests.serving import Reply, page, redirect

_GTAG = "<script>gtag('config', 'G-ABC1234')</script>"


def _tagged(name, seed):
    metas = ("name=keywords", "property=og:title", "property=og:description")
    tags = "".join(f"<meta {meta} content='{name}'>" for meta in metas)
    return head(tags, body=f"<h2>{name}</h2>{essay(seed)}")


def _by_device(desktop, phone):
    return lambda request: phone if "Mobile" in request.headers["User-Agent"] else desktop


CONTENT = Site(
    linked(
        {
            "/a": _tagged("Tea", 1),
            "/b": _tagged("TEA", 2),
            "/alone": _tagged("Coffee", 3),
            "/twin": body(f"<p>{essay(4)}"),
            "/Twin/": body(f"<nav>Menu</nav><div>{essay(4).upper()}</div>"),
            "/third": body(f"<p>{essay(4)}"),
            "/near": body(f"<p>{essay(5)}"),
            "/nearer": body(f"<p>{essay(5)} with a few more words"),
            "/half": body(f"<p>{essay(5, 300)} {essay(6, 300)}"),
            "/sorry": body("<p>Try the menu.", title="Page not found | Shop"),
            "/about-404": body("<p>It means not found.", title="How to mend 404 errors"),
            "/hides": _by_device(page("/"), head(NOINDEX)),
            "/shrinks": _by_device(body(essay(7)), body(essay(7, 100))),
            "/?utm_source=menu": head(canonical("/")),
            **{
                f"/shoes?a={a}&b={b}": head(canonical("/shoes")) for a in range(5) for b in range(5)
            },
            **{f"/item?id={n}&lang=en": page("/") for n in range(25)},
            "/shoes": page("/"),
            "/item": page("/"),
        }
    ),
    {
        **dict.fromkeys(
            "h2_duplicate meta_keywords_duplicate social_title_duplicate social_description_duplicate".split(),
            ("/a /b", "/alone"),
        ),
        "exact_duplicate_content": ("/twin /Twin/ /third", "/near /alone"),
        "near_duplicate_content": ("/near /nearer", "/twin /half"),
        "url_variant_duplicate": ("/twin /Twin/", "/third"),
        "soft_404": ("/sorry", "/about-404"),
        "mobile_signals_differ": ("/hides", "/shrinks"),
        "mobile_content_reduced": ("/shrinks", "/a"),
        "url_tracking_parameters": ("/?utm_source=menu", "/item?id=1&lang=en"),
        "facet_combinations_crawlable": ("/shoes", "/item"),
    },
    ("--mobile-parity", "--facet-max-variants", 20),
)

GRAPH = Site(
    linked(
        {
            "/hub": page(
                "/", "/popular", "/1", "/old", body=f"{_GTAG}<a rel=nofollow href=/shunned>a</a>"
            ),
            "/popular": body(f"{_GTAG}<a rel=nofollow href=/hub>a</a>"),
            "/hidden": head(NOINDEX + _GTAG, "/behind"),
        },
        {
            **{f"/{n}": page(f"/{n + 1}", body=_GTAG) for n in (1, 2, 3)},
            **dict.fromkeys(("/4", "/shunned", "/behind", "/new"), body(_GTAG)),
            "/old": redirect("/new"),
            "/island-a": page("/island-b", body=_GTAG),
            "/island-b": page("/island-a", body=_GTAG),
            "/lonely": page("/"),
            "/left": redirect("/lonely"),
            "/sitemap.xml": Reply(
                "{0}/island-a\n{0}/left".format("https://example.com"), type="text/plain"
            ),
        },
    ),
    {
        "orphan_page": ("/lonely", "/ /new /island-a"),
        "page_in_isolated_group": ("/island-a /island-b", "/lonely /hub"),
        "page_has_single_inlink": ("/1", "/popular"),
        "inlinks_only_nofollow": ("/shunned", "/hub"),
        "inlinks_only_from_non_indexable": ("/behind", "/popular"),
        "inlinks_only_through_redirects": ("/new", "/popular"),
        "inlinks_mixed_follow": ("/hub", "/shunned /popular"),
        "page_too_deep": ("/3", "/2", "/lonely"),
        "analytics_tag_missing": ("/lonely", "/hub"),
    },
)

_CUSTOM = {
    "custom-extractors": [{"name": "price", "expression": ".price", "required": True}],
    "custom-searches": [
        {"name": "sale", "pattern": "(?i)on sale", "scope": "text"},
        {"name": "vat", "pattern": "VAT", "mode": "does_not_contain"},
        {"name": "slow", "pattern": "(x+x+)+(?:y|\\1z)"},
    ],
    "custom-assertions": [{"name": "cheap", "column": "price", "max": 10}],
}
CUSTOM = Site(
    linked(
        {
            "/cheap": body("<b class=price> 9.50 </b> with VAT, ON <i>sale</i>"),
            "/dear": body("<b class=price>11</b> and wiht<!-- on sale -->"),
            "/trap": body("x" * 5000),
        }
    ),
    {
        "custom_search_matched": ("/cheap", "/dear", "/trap"),
        "custom_search_absent": ("/dear", "/cheap"),
        "custom_extraction_empty": ("/", "/cheap"),
        "custom_assertion_failed": ("/dear", "/cheap"),
        "custom_rule_failed_to_run": ("/trap", "/cheap"),
        "spelling_errors": ("/dear", "/cheap"),
    },
    (
        *("--word-list", Path(__file__).with_name("words.txt")),
        *(word for name, value in _CUSTOM.items() for word in (f"--{name}", json.dumps(value))),
    ),
)
