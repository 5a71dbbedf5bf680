"""The tabs whose rules need an outside service, which this version does not use."""

from superspider.rules.registry import Scope, Tab

Tab("pagespeed", "PageSpeed", Scope.PAGE, "psi_performance psi_lcp_ms psi_cls psi_tbt_ms psi_error")
Tab(
    "search_console",
    "Search Console",
    Scope.PAGE,
    "gsc_clicks gsc_impressions gsc_ctr gsc_position gsc_error",
)
