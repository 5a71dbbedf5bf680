"""A site, what the services say about it, and what each rule should make of that."""

from tests.rules.sites.site import NOINDEX, essay
from tests.serving import Reply, page


def article(name, length=250, head="", title=None, language="en", more=""):
    body = f"<h1>{name}</h1><p>{essay(name, length)}</p>{more}"
    markup = page("/", title=title or name, head=head, body=body).body
    return Reply(markup.replace("<html>", f"<html lang={language}>"))


PAGES = {
    "/good": article("good"),
    "/slow": article("slow", more="<img src=/kettle.png>"),
    "/quiet": article("quiet"),
    "/hidden": article("hidden", head=NOINDEX),
    "/dull": article("dull"),
    "/rival": article("rival", language="de"),
    "/sorry": article("sorry"),
    "/about-404": article("errors", 100, title="Page not found"),
    "/unsure": article("unsure", 100, title="Not found"),
    "/menu": article("menu"),
    "/amp": Reply("<!doctype html><html amp><title>AMP</title><p>bad"),
    "/amp-ok": Reply("<!doctype html><html amp><title>AMP</title><p>fine"),
}
ROUTES = {"/": page(*PAGES, body=essay("home")), **PAGES, "/orphan": article("orphan")}
# Clicks, impressions and position.
SEARCH = {
    "/": (500, 5000, 2),
    "/good": (90, 600, 2),
    "/good#part": (10, 400, 7),
    "/slow": (20, 100, 8),
    "/dull": (5, 2000, 3),
    "/rival": (5, 100, 3),
    "/hidden": (1, 10, 30),
    "/gone": (7, 70, 4),
    "/orphan": (3, 30, 9),
}
BEFORE = {"/good": (120, 1, 1), "/slow": (300, 1, 1)}
QUERIES = [("/dull", "tea", 60), ("/rival", "tea", 50), ("/good", "tea", 5), ("/good", "pot", 500)]
# Sessions and bounce rate.
VISITS = {"/": (900, 0.2), "/good": (100, 0.3), "/dull": (60, 0.9), "/hidden": (4, 0.5), "/gone": (5, 1), "/orphan": (2, 0)}  # fmt: skip
INSPECTED = {
    "/hidden": {"verdict": "NEUTRAL"},
    "/quiet": {"verdict": "NEUTRAL"},
    "/rival": {"googleCanonical": "https://example.com/other"},
}
DECIDED = {
    "/sorry": {"soft_404": 0.97},
    "/unsure": {"soft_404": 0.5, "unsatisfying": 0.5, "confidence": 0.3},
    "/dull": {"unsatisfying": 0.9},
    "/menu": {"furniture": 0.9},
}
# The URLs that fail each rule. /good passes them all, but for those that say where else.
CASES = {
    "pagespeed_render_blocking_insight": "/slow",
    "core_web_vitals_need_work": "/slow",
    "search_no_impressions": "/quiet /sorry /about-404 /unsure /menu /amp /amp-ok",
    "search_traffic_to_broken_url": "/gone",
    "search_traffic_to_non_indexable": "/hidden",
    "search_orphan_page": "/orphan",
    "search_low_click_rate": "/dull",
    "search_clicks_dropped": "/slow",
    "search_query_split_across_pages": "/dull /rival",
    "search_url_not_indexed": "/hidden",
    "search_indexable_url_not_indexed": "/quiet",
    "search_indexed_with_issues": "/slow",
    "search_canonical_overridden": "/rival",
    "search_rich_result_invalid": "/slow",
    "search_amp_invalid": "/slow",
    "search_mobile_usability_failed": "/slow",
    "analytics_no_sessions": "/slow /quiet /rival /sorry /about-404 /unsure /menu /amp /amp-ok",
    "analytics_traffic_to_broken_url": "/gone",
    "analytics_traffic_to_non_indexable": "/hidden",
    "analytics_orphan_page": "/orphan",
    "analytics_high_bounce_rate": "/dull",
    "thin_content_judged": "/dull",
    "hreflang_text_language_mismatch": "/rival",
    "semantically_similar_content": "/dull /rival /amp /amp-ok",
    "off_topic_content": "/menu",
    "amp_validator_error": "/amp",
}
