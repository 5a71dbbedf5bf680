"""Reports on the server logs."""

from collections.abc import Iterator

from superspider.audit.analysis.logs import WHEN, WORKED
from superspider.model.facts.logs import Standing
from superspider.model.robots.bots import BOTS
from superspider.results.query.catalogue.registry import query, report, sql_report
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile

CLASSES = {
    "ok": WORKED,
    "redirects": "(status BETWEEN 300 AND 399 AND status <> 304)",
    "client_errors": "(status BETWEEN 400 AND 499 OR status < 200)",
    "server_errors": "status >= 500",
}
BOT_KEYS = (
    "bot operator purpose hits verified claimed impostors urls ok redirects client_errors"
    " server_errors forbidden first_day last_visit"
)
IS_REAL = f"standing <> {Standing.IMPOSTOR}"
BY_CLASS = ", ".join(f"sum(iif({IS_REAL} AND {test}, hits, 0))" for test in CLASSES.values())
_BY_STANDING = ", ".join(
    f"sum(iif(standing = {standing}, hits, 0))"
    for standing in (Standing.VERIFIED, Standing.CLAIMED, Standing.IMPOSTOR)
)


def bot_rows(file: CrawlFile) -> Iterator[Row]:
    """`hits` is those that are verified and those that are claimed."""
    about = {bot.name: {"operator": bot.operator, "purpose": bot.purpose} for bot in BOTS}
    sql = f"""
        SELECT bot, NULL, NULL, sum(iif({IS_REAL}, hits, 0)),
            {_BY_STANDING},
            coalesce(urls, 0), {BY_CLASS}, forbidden,
            min(iif({IS_REAL}, day, NULL)), {WHEN.format(f"max(iif({IS_REAL}, last, NULL))")}
        FROM log_hits LEFT JOIN (
            SELECT bot, count(DISTINCT address) AS urls, sum(hits * (NOT is_allowed)) AS forbidden
            FROM log_totals GROUP BY 1
        ) USING (bot) GROUP BY 1 ORDER BY 4 DESC, 1
    """
    return (row | about.get(row["bot"], {}) for row in query(file, BOT_KEYS, sql))


report(
    "log_bots",
    "Each bot in the server logs: its hits, what it got, and its impostors apart.",
    BOT_KEYS,
    bot_rows,
)
sql_report(
    "log_urls",
    "Each URL that bots fetched, whether or not the crawl found it, and what it is.",
    "address hits googlebot_hits googlebot_last_visit bingbot_hits ai_bot_hits last_status use"
    " in_crawl?",
    f"""
    SELECT address, sum(hits), sum(iif(bot = 'Googlebot', hits, 0)),
           {WHEN.format("max(iif(bot = 'Googlebot', last, NULL))")},
           sum(iif(bot = 'Bingbot', hits, 0)), sum(hits * is_ai), last_status, last_use,
           (SELECT profile_id FROM urls WHERE id = url_id) NOT NULL
    FROM log_totals JOIN (
        SELECT address, status AS last_status, use AS last_use, max(last) FROM log_totals GROUP BY 1
    ) USING (address) GROUP BY 1 ORDER BY 2 DESC, 1
    """,
)
sql_report(
    "log_days",
    "The hits of each bot by day, in UTC, and by status.",
    "day bot status_code hits impostors",
    f"""
    SELECT day, bot, status, sum(iif(standing = {Standing.IMPOSTOR}, 0, hits)),
           sum(iif(standing = {Standing.IMPOSTOR}, hits, 0))
    FROM log_hits GROUP BY 1, 2, 3
    """,
)
