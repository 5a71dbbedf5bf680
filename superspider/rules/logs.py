"""The Server Logs tab: what bots really fetched."""

from typing import Unpack

from superspider.model.facts.logs import WASTED, Use
from superspider.rules.registry import OPPORTUNITY, WARNING, AboutSiteRule, Scope, Severity, Tab
from superspider.rules.repair import Effort

TAB = Tab(
    "logs",
    "Server Logs",
    Scope.PAGE,
    "googlebot_hits googlebot_last_visit googlebot_last_status ai_bot_hits ai_bots indexability"
    " crawl_depth",
    views={"fetched_by_googlebot": "googlebot_hits > 0", "fetched_by_ai_bots": "ai_bot_hits > 0"},
)
_REFUSALS = "(401, 403, 406, 429, 444, 451)"
_PERIODS = """
    (SELECT host, iif(count(*) = 1, 'on ' || min(day), 'from ' || min(day) || ' to ' || max(day))
        || iif(count(*) <= julianday(max(day)) - julianday(min(day)),
               ' (' || count(*) || ' days have a log)', '') AS period
     FROM log_days GROUP BY 1)
"""
_NO_LOG = """
    SELECT url_id, 'there is no log of its host' FROM scope
    WHERE url_id NOT IN (SELECT url_id FROM bot_hits)
"""
_OF_THE_HOST = (
    "scope JOIN log_totals AS log ON log.address >= origin || '/' AND log.address < origin || '0'"
)


def _rule(
    code: str, filter: str, severity: Severity, sql: str, **about: Unpack[AboutSiteRule]
) -> None:
    """`sql` selects `url_id` and the evidence. The period of its host's logs joins that."""
    about.update({"needs_logs": True, "is_outside": True, "unmeasured": _NO_LOG})
    dated = f"""
        SELECT found.*, period FROM ({sql}) AS found JOIN urls ON id = found.url_id
        JOIN {_PERIODS} ON host = host_of(urls.address)
    """
    TAB.site_rule(code, filter, severity, sql=dated, **about)


_rule(
    "log_never_fetched_by_googlebot",
    "never_fetched",
    OPPORTUNITY,
    "SELECT url_id FROM scope JOIN bot_hits USING (url_id) WHERE NOT googlebot_hits",
    scope=Scope.INDEXABLE_PAGE,
    title="Googlebot did not fetch this indexable page",
    why="Google cannot index or update a page that it does not fetch. A page that is newer than"
    " the logs, or that a CDN serves from its cache, would look the same.",
    fix="Link to it from pages that Googlebot visits often, and list it in the sitemap.",
    says="Googlebot did not fetch it {period}.",
)
_rule(
    "log_unlinked_url_fetched",
    "unlinked",
    OPPORTUNITY,
    """
    SELECT url_id, sum(hits) AS hits, replace(group_concat(DISTINCT bot), ',', ', ') AS bots
    FROM scope JOIN log_totals USING (url_id) LEFT JOIN graph USING (url_id)
    WHERE NOT coalesce(linking_pages OR used_by OR crawl_depth = 0, 0) AND use <> 'variant'
    AND (url_id NOT IN (SELECT url_id FROM response) OR url_id IN (
        SELECT url_id FROM response WHERE status_code = 200))
    GROUP BY 1
    """,
    scope=Scope.LOGGED,
    needs_whole_site=True,
    folds_into=("orphan_page", "search_orphan_page"),
    title="Bots fetch a page that no link leads to",
    why="It is still live and known, though the site has dropped it or never linked to it.",
    fix="If it is worth keeping, link to it. Otherwise redirect or remove it.",
    says="Hits {period}: {hits:,}, by {bots}.",
)
_SHARES = ", ".join(
    f"CAST(round(100 * total(iif(use = '{use}', hits, 0)) / sum(hits)) AS INT) AS {use}"
    for use in WASTED
)
_IS_WASTED = f"use IN ({', '.join(repr(use.value) for use in WASTED)})"
_rule(
    "log_googlebot_requests_wasted",
    "wasted_requests",
    WARNING,
    f"""
    SELECT scope.url_id, sum(hits) AS requests, {_SHARES},
           CAST(round(100 * total(iif({_IS_WASTED}, hits, 0)) / sum(hits)) AS INT) AS percent
    FROM {_OF_THE_HOST} WHERE bot = 'Googlebot'
    GROUP BY 1 HAVING percent > :googlebot_max_waste_percent
    """,
    scope=Scope.HOST,
    about_part_of_file=True,
    effort=Effort.ENGINEERING,
    title="Googlebot spends many requests on URLs that cannot rank",
    why="On a large site, new and changed pages then wait longer to be fetched.",
    fix="Stop linking to those URLs, and forbid the variants in robots.txt. The log_urls report"
    " lists them.",
    says="Of its {requests:,} requests {period}, {percent}% were wasted: {variant}% on variants,"
    " {redirect}% on redirects, {error}% on errors and {non_indexable}% on non-indexable pages.",
)
# 499 and 0 stand for a bot that hung up. An AI bot's refusals have a rule of their own.
_FAILS = f"status >= 400 AND status <> 499 AND NOT (is_ai AND status IN {_REFUSALS})"
_rule(
    "log_page_fails_for_bots",
    "fails_for_bots",
    WARNING,
    f"""
    SELECT url_id, bot, failures, hits, statuses FROM (
        SELECT url_id, bot, is_ai, sum(hits) AS hits, sum(iif({_FAILS}, hits, 0)) AS failures,
               max(iif({_FAILS}, last, 0)) - max(iif({_FAILS}, 0, last)) AS failing_for,
               total(iif({_FAILS} AND status NOT IN (404, 410), hits, 0)) AS faults,
               group_concat(iif({_FAILS}, status, NULL), ', ') AS statuses
        FROM scope JOIN log_totals USING (url_id) WHERE reads GROUP BY 1, 2
    ) WHERE failing_for >= 0 AND 4 * failures >= hits AND (NOT is_ai OR failures > 1)
    OR failing_for > 86400 AND faults > 1 OR faults >= 3 AND 4 * faults >= hits
    """,
    effort=Effort.ENGINEERING,
    title="Page fails for bots, and works for us",
    why="A firewall or an overloaded server may be turning them away. If the page was fixed"
    " since, they have not seen that yet.",
    fix="Find those requests in the firewall's and the server's error logs.",
    says="{bot} got {statuses} on {failures:,} of {hits:,} visits {period}.",
)
_rule(
    "log_bot_ignores_robots_txt",
    "ignores_robots",
    OPPORTUNITY,
    f"""
    SELECT url_id, bot, sum(hits) AS hits, count(*) AS urls, max(hits) AS most, address AS example
    FROM (SELECT scope.url_id, bot, log.address, sum(hits) AS hits FROM {_OF_THE_HOST}
          WHERE NOT is_allowed AND use <> '{Use.ERROR}' GROUP BY 1, 2, 3)
    GROUP BY 1, 2
    """,
    scope=Scope.HOST,
    about_part_of_file=True,
    title="Bots fetch what robots.txt forbids them",
    why="The rule may be newer than those visits, or the bot may be an impostor. An assistant that"
    " fetches a page for its user often does not read robots.txt.",
    fix="If they must be kept out, refuse them at the server or the CDN.",
    says="Such requests by {bot} {period}: {hits:,}, as for {example}",
)
_rule(
    "log_ai_bot_refused",
    "ai_bot_refused",
    WARNING,
    f"""
    SELECT scope.url_id, bot, sum(hits) AS hits,
           sum(iif(status IN {_REFUSALS}, hits, 0)) AS refused,
           group_concat(DISTINCT iif(status IN {_REFUSALS}, status, NULL)) AS statuses
    FROM {_OF_THE_HOST} WHERE is_ai AND is_allowed AND (
        log.url_id IN (SELECT url_id FROM response WHERE status_code = 200))
    GROUP BY 1, 2 HAVING 4 * refused >= sum(hits)
    """,
    scope=Scope.HOST,
    title="An AI bot is allowed by robots.txt, and refused by the server",
    why="It cannot cite or learn from pages that it cannot fetch. A CDN's bot filter often does"
    " this unasked.",
    fix="Let it through the firewall. If you mean to keep it out, say so in robots.txt.",
    says="{bot} got {statuses} on {refused:,} of {hits:,} requests {period}, for URLs that work"
    " for us.",
)
