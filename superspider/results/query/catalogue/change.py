"""Reports on change: since a baseline, and in a migration."""

from superspider.results.query.catalogue.registry import report, sql_report
from superspider.results.query.suggestions import suggestion_rows
from superspider.rules.redirect_map import VERDICTS

sql_report(
    "changes",
    "The findings that were resolved, introduced, changed or not rechecked since --baseline.",
    "change code severity address detail reason",
    "SELECT * FROM changes ORDER BY rowid",
)
sql_report(
    "redirect_map",
    "The verdict on each row of the map that `redirects` tested, in its order.",
    "line old_url new_url verdict status_code final_url detail",
    f"""
    SELECT line, coalesce(old.address, old_written),
        coalesce(new.address || fragment, new_written), verdict, status_code,
        final_url, CASE verdict
            WHEN 'invalid' THEN iif(old_id, 'The new', 'The old') || ' URL is missing or unusable.'
            WHEN 'conflict' THEN 'The map gives it two targets, or leads back to it.'
            WHEN 'not_redirected' THEN 'It gives ' || answer || '.'
            WHEN 'wrong_target' THEN 'It ends at ' || ends_at
            WHEN 'target_not_indexable' THEN 'The target is not indexable: ' || target_state || '.'
            WHEN 'not_permanent' THEN 'A hop is ' || hop_status || '.'
            WHEN 'not_measured' THEN 'A URL was not fetched, or turned the crawler away.' END
    FROM ({VERDICTS})
    LEFT JOIN urls AS old ON old.id = old_id LEFT JOIN urls AS new ON new.id = new_id
    LEFT JOIN response ON response.url_id = old_id LEFT JOIN chain ON chain.url_id = old_id
    ORDER BY line
    """,
)
report(
    "redirect_suggestions",
    "An inferred target for each formerly indexable URL that the map forgot.",
    "old_url old_title proposed_target similarity basis",
    suggestion_rows,
)
