"""The rules on clicks, visits and what Google has indexed."""

from superspider.rules import analytics
from superspider.rules.provider_rule import collected, list_gap, provider_rule
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Scope, Severity
from superspider.rules.search_console import TAB

_BROKEN = "('client_error', 'server_error', 'no_response')"
_UNFETCHED = """
    SELECT url_id, 'it was not fetched' FROM scope JOIN {} USING (url_id)
    WHERE url_id NOT IN (SELECT url_id FROM indexing WHERE indexability NOT NULL)
"""

for _tab, _name, _prefix, _table, _visits, _seen, _reach, _noun in (
    (
        TAB,
        "gsc",
        "search",
        "search",
        "gsc_clicks",
        "gsc_impressions",
        "gsc_impressions",
        "impressions",
    ),
    (
        analytics.TAB,
        "ga",
        "analytics",
        "visits",
        "ga_landings",
        "ga_organic_landings",
        "ga_views",
        "views",
    ),
):
    _is_search = _name == "gsc"
    _listed = f"scope JOIN {_table} USING (url_id) JOIN indexing USING (url_id)"
    _gaps = _UNFETCHED.format(_table) + f" UNION ALL {list_gap('ga', 'landings')}" * (
        not _is_search
    )
    provider_rule(
        _tab,
        _name,
        "search_no_impressions" if _is_search else "analytics_no_sessions",
        "no_data",
        OPPORTUNITY if _is_search else INFO,
        f"SELECT url_id FROM scope LEFT JOIN {_table} USING (url_id)"
        f" WHERE NOT coalesce({_reach}, 0) AND url_id IN ({collected(_name)})",
        scope=Scope.INDEXABLE_PAGE,
        title=f"Page has no {_noun}",
        why="Nobody found it in 90 days. It may be new, unindexed or unwanted.",
        fix="Check that it is indexed and linked. If it serves nobody, merge or remove it.",
        says=f"It had no {_noun} in 90 days.",
    )
    provider_rule(
        _tab,
        _name,
        f"{_prefix}_traffic_to_broken_url",
        "broken_with_clicks" if _is_search else "broken_with_sessions",
        ERROR,
        f"SELECT url_id, {_visits} AS visits, coalesce(status_code, status) AS answer"
        f" FROM {_listed}"
        f" JOIN response USING (url_id) WHERE {_visits} AND indexability_reason IN {_BROKEN}",
        _gaps,
        scope=Scope.INTERNAL,
        folds_into=() if _is_search else ("search_traffic_to_broken_url",),
        title=f"{'Searchers' if _is_search else 'Visitors'} land on a broken URL",
        why="Those visits are lost, and soon its ranking is too.",
        fix="Restore the page, or redirect it to the one that replaces it.",
        says=f"It had {{visits:,}} {'clicks' if _is_search else 'landings'}, and gives {{answer}}.",
    )
    provider_rule(
        _tab,
        _name,
        f"{_prefix}_traffic_to_non_indexable",
        "non_indexable_with_data",
        WARNING,
        f"SELECT url_id, {_seen} AS visits, indexability_reason AS answer FROM {_listed}"
        f" WHERE {_seen} AND indexability_reason NOT IN {_BROKEN}",
        _gaps,
        scope=Scope.INTERNAL,
        folds_into=() if _is_search else ("search_traffic_to_non_indexable",),
        title=f"Non-indexable URL has {'impressions' if _is_search else 'organic visits'}",
        why="That traffic ends once Google has seen it as it is now.",
        fix="If that is not meant, make it indexable again.",
        says=f"It had {{visits:,}} {'impressions' if _is_search else 'landings'}: {{answer}}.",
    )
    provider_rule(
        _tab,
        _name,
        f"{_prefix}_orphan_page",
        "orphan",
        WARNING,
        f"SELECT url_id, {_reach} AS visits FROM {_listed} JOIN graph USING (url_id)"
        f" WHERE {_reach} AND NOT linking_pages AND crawl_depth IS NOT 0",
        scope=Scope.INDEXABLE_PAGE,
        needs_whole_site=True,
        folds_into=() if _is_search else ("search_orphan_page",),
        title=f"Page with {_noun} has no link to it",
        why="People want it, and the site gives it no weight.",
        fix="Link to it from a related page.",
        says=f"It had {{visits:,}} {_noun}, and no page links to it.",
    )

provider_rule(
    TAB,
    "gsc",
    "search_low_click_rate",
    "low_ctr",
    OPPORTUNITY,
    "SELECT url_id, gsc_clicks AS clicks, gsc_impressions AS impressions, gsc_position AS position"
    " FROM scope JOIN search USING (url_id)"
    " WHERE gsc_impressions >= 1000 AND gsc_position <= 5 AND gsc_clicks * 100 < gsc_impressions",
    title="Result ranks well and is seldom clicked",
    why="Its title or description may not match what searchers want.",
    fix="Compare its result with its neighbours', and rewrite the title and description.",
    says="{clicks:,} clicks from {impressions:,} impressions, at position {position:g}.",
)
provider_rule(
    TAB,
    "gsc",
    "search_clicks_dropped",
    "clicks_dropped",
    WARNING,
    "SELECT url_id, gsc_clicks_before AS before, coalesce(gsc_clicks, 0) AS clicks"
    " FROM scope JOIN search USING (url_id) WHERE gsc_clicks_before >= 100"
    f" AND 2 * coalesce(gsc_clicks, 0) < gsc_clicks_before AND url_id IN ({collected('gsc')})",
    f"{list_gap('gsc', 'before')}"
    " AND url_id NOT IN (SELECT url_id FROM search WHERE gsc_clicks_before)",
    title="Clicks fell by over half",
    why="It lost its ranking, or the demand is seasonal.",
    fix="Find what changed on the page, in its links, and in the results for its queries.",
    says="From {before:,} to {clicks:,}.",
)
provider_rule(
    TAB,
    "gsc",
    "search_query_split_across_pages",
    "competing_pages",
    INFO,
    """
    SELECT url_id, query AS text, pages FROM (
        SELECT *, count(*) OVER (PARTITION BY query) AS pages FROM (
            SELECT query, address, sum(impressions) AS own,
                   sum(sum(impressions)) OVER (PARTITION BY query) AS whole
            FROM search_rows WHERE list = 'queries' GROUP BY 1, 2
        ) WHERE whole >= 100 AND own > 0.2 * whole
    ) JOIN scope USING (address) WHERE pages > 1
    """,
    list_gap("gsc", "queries"),
    title="Pages share one query",
    why="One strong page may rank better than several that compete.",
    fix="If they serve the same need, merge them.",
    says="{pages} pages share “{text}”.",
)
provider_rule(
    analytics.TAB,
    "ga",
    "analytics_high_bounce_rate",
    "high_bounce",
    INFO,
    "SELECT url_id, CAST(round(100 * ga_bounce_rate) AS INT) AS percent, ga_sessions AS sessions"
    " FROM scope JOIN visits USING (url_id) WHERE ga_bounce_rate > 0.7 AND ga_sessions >= 50",
    title="Most visitors leave at once",
    why="The page may not be what they expected. Or it answers them at a glance.",
    fix="Compare the page with what brings people to it.",
    says="{percent}% of {sessions:,} sessions bounce.",
)


def _inspected(
    name: str, filter: str, severity: Severity, where: str, title: str, why: str, only: str = "1"
) -> None:
    provider_rule(
        TAB,
        "inspection",
        f"search_{name}",
        filter,
        severity,
        "SELECT url_id, index_coverage AS text, google_canonical AS chosen FROM scope"
        f" JOIN inspection USING (url_id) JOIN indexing USING (url_id) WHERE {where}",
        only=f"SELECT url_id FROM inspection WHERE {only}",
        scope=Scope.PAGE,
        title=title,
        why=why,
        fix="Open the URL in Search Console's inspection tool, and fix what it names.",
        says="Google says “{text}”, and its canonical is {chosen}",
    )


_OUT = "index_verdict IN ('NEUTRAL', 'FAIL')"
_inspected(
    "url_not_indexed",
    "not_on_google",
    INFO,
    f"{_OUT} AND indexability = 'non_indexable'",
    "URL is not on Google, as its signals ask",
    "It cannot appear in results.",
)
_inspected(
    "indexable_url_not_indexed",
    "indexable_not_indexed",
    WARNING,
    f"{_OUT} AND indexability = 'indexable'",
    "Indexable page is not on Google",
    "Google has not crawled it yet, or chose to leave it out.",
)
_inspected(
    "indexed_with_issues",
    "indexed_with_issues",
    WARNING,
    f"NOT {_OUT} AND (index_verdict = 'PARTIAL' OR robots_state = 'DISALLOWED'"
    " OR 'FAIL' IN (rich_verdict, amp_verdict, mobile_verdict))",
    "Page is on Google, with issues",
    "It may appear without its description or its enhancements.",
)
_inspected(
    "canonical_overridden",
    "canonical_overridden",
    WARNING,
    "google_canonical <> user_canonical",
    "Google chose another canonical",
    "Another URL ranks in its place.",
    "google_canonical NOT NULL AND user_canonical NOT NULL",
)
for _code, _filter, _severity, _verdict, _what in (
    ("rich_result_invalid", "rich_result_invalid", ERROR, "rich_verdict", "rich results"),
    ("amp_invalid", "amp_invalid", ERROR, "amp_verdict", "AMP version"),
    ("mobile_usability_failed", "mobile_failed", INFO, "mobile_verdict", "mobile usability"),
):
    _inspected(
        _code,
        _filter,
        _severity,
        f"{_verdict} = 'FAIL'",
        f"Google fails the page's {_what}",
        "Its result loses what depends on that.",
        f"{_verdict} <> 'VERDICT_UNSPECIFIED'",
    )
