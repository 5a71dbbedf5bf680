"""Join the sums of the server logs to the crawl's URLs."""

import json
import re
from functools import lru_cache

from superspider.model.facts.logs import BotHits, Standing, Use
from superspider.model.robots.bots import BOTS
from superspider.model.robots.file import RobotsState
from superspider.model.urls.address import escaped_alike, origin_of
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles
from superspider.store.tables import TABLES

MOST_UNLINKED = 50_000
_AI = json.dumps([bot.name for bot in BOTS if bot.purpose != "engine"])
_NO_PAGE = re.compile(
    r"/\.well-known/|\.(?:css|m?js|json|map|xml|gz|txt|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf"
    r"|otf|eot|mp[34]|webm|webmanifest)$|/(?:feed|wp-json/.*)/?$",
    re.IGNORECASE,
)
WORKED = "(status BETWEEN 200 AND 299 OR status = 304)"
_TOTALS = f"""
    INSERT INTO log_totals
    SELECT address, bot, status, hits, reads, last, NULL, NULL, NULL,
           bot IN (SELECT value FROM json_each(?))
    FROM (SELECT address_id, bot, status, sum(hits) AS hits, sum(reads) AS reads, max(last) AS last
          FROM log_hits WHERE standing <> {Standing.IMPOSTOR} GROUP BY 1, 2, 3)
    JOIN log_addresses ON id = address_id
"""
_KNOWN = """
    CREATE TEMP TABLE logged AS
    SELECT id, iif(instr(address, '%'), escaped_alike(address), address) AS address, profile_id
    FROM urls WHERE internal AND (profile_id OR state IN ('file', 'seen'))
"""
# By what the bot got, and then by what the crawl knows of the URL.
_USE = f"""
    UPDATE log_totals SET is_allowed = is_allowed(address, bot), use = CASE
        WHEN status BETWEEN 300 AND 399 AND status <> 304 THEN '{Use.REDIRECT}'
        WHEN NOT {WORKED} THEN '{Use.ERROR}'
        ELSE coalesce((
            SELECT CASE
                WHEN response.status_code = 200 AND kind NOT IN ('html', 'pdf')
                    THEN '{Use.RESOURCE}'
                WHEN variant.url_id OR skip IN ('variant', 'crawl_trap') OR instr(urls.address, '?')
                    AND indexability_reason = 'canonicalised' THEN '{Use.VARIANT}'
                WHEN indexability = 'indexable' THEN '{Use.INDEXABLE}'
                WHEN indexability NOT NULL AND response.url_id THEN '{Use.NON_INDEXABLE}' END
            FROM urls LEFT JOIN response ON response.url_id = id
            LEFT JOIN indexing ON indexing.url_id = id LEFT JOIN variant ON variant.url_id = id
            WHERE id = log_totals.url_id
        ), CASE
            WHEN is_no_page(address) THEN '{Use.RESOURCE}'
            WHEN instr(address, '?') AND EXISTS (
                SELECT 1 FROM logged WHERE profile_id
                AND logged.address
                    = substr(log_totals.address, 1, instr(log_totals.address, '?') - 1)
            ) THEN '{Use.VARIANT}'
            ELSE '{Use.NOT_CRAWLED}' END)
    END
"""
# One address for each path, and none that bots were last told is gone.
_UNLINKED = f"""
    SELECT address FROM (
        SELECT address, max(reads) AS reads FROM (
            SELECT address, sum(iif({WORKED}, reads, 0)) AS reads, max(last), use FROM log_totals
            WHERE url_id IS NULL AND address LIKE 'http%' GROUP BY address
        ) WHERE reads AND use = '{Use.NOT_CRAWLED}' GROUP BY origin_of(address), path_of(address)
    ) ORDER BY reads DESC, address LIMIT {MOST_UNLINKED}
"""
WHEN = "strftime('%Y-%m-%dT%H:%M:%SZ', {}, 'unixepoch')"
_HITS = f"""
    WITH of_google AS MATERIALIZED (
        SELECT address, sum(hits) AS hits, max(last) AS last, status,
               json_group_array(status) AS statuses
        FROM log_totals WHERE bot = 'Googlebot' GROUP BY 1
    ), of_others AS MATERIALIZED (
        SELECT address, total(hits) FILTER (WHERE bot = 'Bingbot') AS bing,
               total(hits) FILTER (WHERE is_ai) AS ai, max(last) FILTER (WHERE is_ai) AS ai_last,
               json_group_array(DISTINCT bot) FILTER (WHERE is_ai) AS bots
        FROM log_totals WHERE bot <> 'Googlebot' GROUP BY 1
    )
    INSERT INTO {TABLES[BotHits].into}
    SELECT id, coalesce(hits, 0), {WHEN.format("last")}, status, coalesce(statuses, '[]'),
           coalesce(bing, 0), coalesce(ai, 0), {WHEN.format("ai_last")}, coalesce(bots, '[]')
    FROM logged LEFT JOIN of_google USING (address) LEFT JOIN of_others USING (address)
    WHERE host_of(address) IN (SELECT host FROM log_days)
"""


def has_logs(file: CrawlFile) -> bool:
    return bool(file.scalar("SELECT 1 FROM log_days"))


def join_logs(file: CrawlFile) -> None:
    """The indexability, the variants and the units must be known."""
    db = file.db
    for table in ("log_totals", "bot_hits"):
        db.execute(f"DELETE FROM {table}")
    if not has_logs(file):
        return
    _install(file)
    db.execute(_TOTALS, (_AI,))
    db.execute("DROP TABLE IF EXISTS temp.logged")
    db.execute(_KNOWN)
    db.execute("CREATE INDEX temp.logged_by_address ON logged (address)")
    find = "(SELECT id FROM logged WHERE address = log_totals.address {} ORDER BY profile_id DESC)"
    db.execute(f"UPDATE log_totals SET url_id = {find.format('AND profile_id')}")
    db.execute(_USE)
    # A URL that only the logs name needs a row to carry its finding.
    for (address,) in db.execute(_UNLINKED).fetchall():
        sql = "INSERT OR IGNORE INTO urls (address, internal, state) VALUES (?, 1, 'file')"
        if (added := db.execute(sql, (address,))).rowcount:
            db.execute("INSERT INTO logged VALUES (?, ?, NULL)", (added.lastrowid, address))
        sql = f"UPDATE log_totals SET url_id = {find.format('')} WHERE address = ?"
        db.execute(sql, (address,))
    db.execute(
        "INSERT INTO units SELECT DISTINCT 'logged', url_id, origin_of(address) FROM log_totals"
        f" WHERE url_id NOT NULL AND reads AND {WORKED} AND use <> '{Use.RESOURCE}'"
    )
    db.execute(_HITS)


def _install(file: CrawlFile) -> None:
    site_files = SiteFiles(file)

    @lru_cache(64)
    def is_allowed(address: str, bot: str) -> bool | None:
        robots = site_files.robots(origin_of(address)) if address.startswith("http") else None
        if robots is None or robots.state is RobotsState.UNREACHABLE:
            return None
        verdict = robots.verdict(address, bot)
        return verdict.allowed if verdict else None

    file.db.create_function("is_allowed", 2, is_allowed)
    file.db.create_function("escaped_alike", 1, escaped_alike)
    file.db.create_function("is_no_page", 1, lambda a: bool(_NO_PAGE.search(a.partition("?")[0])))
