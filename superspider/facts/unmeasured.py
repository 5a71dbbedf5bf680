"""Columns that need an outside service, which this version does not use.

They are always null. They are declared so that a report's layout does not change once they are.
"""

from superspider.facts.registry import Column

_COLUMNS: dict[str, dict[str, tuple[str, type]]] = {
    "PageSpeed": {
        "psi_performance": ("Performance Score", float),
        "psi_lcp_ms": ("Largest Contentful Paint (ms)", float),
        "psi_cls": ("Cumulative Layout Shift", float),
        "psi_tbt_ms": ("Total Blocking Time (ms)", float),
        "psi_error": ("PageSpeed Error", str),
    },
    "Search Console": {
        "gsc_clicks": ("Clicks", int),
        "gsc_impressions": ("Impressions", int),
        "gsc_ctr": ("Click-Through Rate", float),
        "gsc_position": ("Average Position", float),
        "gsc_error": ("Search Console Error", str),
    },
    "Analytics": {
        "ga_sessions": ("Sessions", int),
        "ga_users": ("Users", int),
        "ga_views": ("Views", int),
        "ga_bounce_rate": ("Bounce Rate", float),
        "ga_error": ("Analytics Error", str),
    },
    "AI": {
        "search_intent": ("Search Intent", str),
        "page_kind": ("Page Kind", str),
        "jev_error": ("Jev Error", str),
    },
}
NEVER_MEASURED = tuple(
    Column(key, label, "Not measured by this version; always null.", group, kind)
    for group, columns in _COLUMNS.items()
    for key, (label, kind) in columns.items()
)
