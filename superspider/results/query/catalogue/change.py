"""Reports on change: since a baseline, and in a migration."""

from superspider.results.query.catalogue.registry import REPORTS, query, report, sql_report
from superspider.results.query.suggestions import DRAFT_KEYS, draft_rows, suggestion_rows
from superspider.rules.redirect_map import VERDICTS

MIGRATION_KEYS = "old_url verdict new_url via hops lost[] detail clicks link_score old_title old_h1"
STALE_KEYS = "kind source old_url new_url anchor"

sql_report(
    "changes",
    "The findings that were resolved, introduced, changed or not rechecked since --baseline.",
    "change code severity address detail reason",
    "SELECT * FROM changes ORDER BY rowid",
)
sql_report(
    "redirect_map",
    "The verdict on each row of the map that `redirects` tested, in its order. A pattern is"
    " followed by the baseline's URLs that it matches.",
    "line old_url new_url verdict status_code final_url detail hops kind",
    f"""
    WITH judged AS MATERIALIZED ({VERDICTS}), matched AS MATERIALIZED (
        SELECT line, count(*) AS urls, count(nullif(verdict, 'ok')) AS faulty, coalesce(
            min(iif(verdict IN ('ok', 'not_measured'), NULL, verdict)), min(verdict)) AS worst
        FROM judged WHERE kind = 'match' GROUP BY line)
    SELECT judged.line, coalesce(old.address, old_written),
        coalesce(new.address || fragment, new_written), coalesce(worst, verdict), status_code,
        final_url, CASE iif(judged.kind = 'pattern', 'pattern', verdict)
            WHEN 'pattern' THEN coalesce(
                'URLs of the baseline that it matches: ' || urls || '. Not ok: ' || faulty || '.',
                'A pattern is tested on the URLs of a --baseline, and it matches none.')
            WHEN 'invalid' THEN iif(old_id, 'The new', 'The old') || ' URL is missing or unusable.'
            WHEN 'conflict' THEN 'The map gives it two targets, or leads back to it.'
            WHEN 'not_redirected' THEN 'It gives ' || answer || '.'
            WHEN 'wrong_target' THEN 'It ends at ' || ends_at
            WHEN 'target_not_indexable' THEN 'The target is not indexable: ' || target_state || '.'
            WHEN 'not_permanent' THEN 'A hop is ' || hop_status || '.'
            WHEN 'too_many_hops' THEN 'It takes ' || judged.hops || ' redirects to arrive.'
            WHEN 'not_measured' THEN 'A URL was not fetched, or turned the crawler away.' END,
        iif(response.url_id, coalesce(judged.hops, 0), NULL), judged.kind
    FROM judged LEFT JOIN matched ON matched.line = judged.line AND judged.kind = 'pattern'
    LEFT JOIN urls AS old ON old.id = old_id LEFT JOIN urls AS new ON new.id = new_id
    LEFT JOIN response ON response.url_id = old_id LEFT JOIN chain ON chain.url_id = old_id
    ORDER BY place
    """,
)
report(
    "redirect_suggestions",
    "An inferred target for each formerly indexable URL that the map forgot.",
    "old_url old_title proposed_target similarity basis",
    suggestion_rows,
)
report(
    "migration",
    "What became of each indexable page of the --baseline, with the most at risk first.",
    MIGRATION_KEYS,
    lambda file: query(file, MIGRATION_KEYS, "SELECT * FROM migration ORDER BY rowid"),
)
sql_report(
    "stale_references",
    "The links, canonicals and sitemap entries that still name a moved page's old address.",
    STALE_KEYS,
    "SELECT * FROM stale_references ORDER BY rowid",
)
report(
    "redirect_draft",
    "A redirect map for the --baseline's pages that left their addresses, with a confidence.",
    DRAFT_KEYS,
    lambda file: draft_rows(file, REPORTS["migration"].rows(file)),
)
