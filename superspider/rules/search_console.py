"""The Search Console tab. Its rules are with those on traffic."""

from superspider.rules.registry import Scope, Tab

TAB = Tab(
    "search_console",
    "Search Console",
    Scope.INTERNAL,
    "gsc_clicks gsc_impressions gsc_ctr gsc_position index_coverage indexability"
    " gsc_state gsc_error",
    rows="urls.internal AND (response.kind = 'html' AND status_code = 200 OR search.url_id)",
    views={"has_clicks": "gsc_clicks > 0"},
)
