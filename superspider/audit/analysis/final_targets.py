"""What someone who asks for a URL ends up with, and the elements that extraction noted."""

import sqlite3


def find_endings(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM endings")
    db.execute(
        """
        INSERT INTO endings
        SELECT id, final, CASE
                WHEN loops THEN 'broken'
                WHEN last.url_id IS NULL
                    OR turned_away(status_code, bot_challenge, final_internal, failure)
                    THEN 'unknown'
                WHEN status_code IS NULL OR status_code >= 400 THEN 'broken'
                WHEN status_code IN (301, 302, 303, 307, 308) THEN 'broken'
                ELSE 'moved' END,
            iif(loops, 'a redirect loop', coalesce(status_code, status)),
            loops OR last.url_id NOT NULL
                AND NOT turned_away(status_code, bot_challenge, final_internal, failure)
                AND (status_code IS NULL OR status_code IN (404, 410) OR status_code >= 500),
            redirects
        FROM (
            SELECT urls.id, coalesce(redirect_loop, 0) AS loops, chain.url_id NOT NULL AS redirects,
                   iif(redirect_loop, NULL, coalesce(final_id, urls.id)) AS final,
                   coalesce(far.internal, urls.internal) AS final_internal
            FROM urls LEFT JOIN chain ON chain.url_id = urls.id
            LEFT JOIN urls AS far ON far.id = final_id
        )
        LEFT JOIN response AS last ON last.url_id = final LEFT JOIN delivery ON delivery.url_id =
          final
        WHERE redirects OR coalesce(status_code, 999) >= 300 OR bot_challenge NOT NULL
        """
    )


def spread_notes(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM violations")
    fields = ", ".join(f"json_extract(value, '$[{place}]')" for place in range(5))
    db.execute(
        f"INSERT INTO violations SELECT url_id, {fields}"
        " FROM accessibility, json_each(accessibility.violations)"
    )
    db.execute("DELETE FROM noted")
    db.execute(
        """
        INSERT INTO noted
        SELECT kind, url_id, line, text, target, urls.id FROM (
            SELECT url_id, json_extract(value, '$[0]') AS kind, json_extract(value, '$[1]') AS line,
                   json_extract(value, '$[2]') AS text, json_extract(value, '$[3]') AS target
            FROM notes AS page, json_each(page.notes) WHERE page.notes <> '[]'
        ) LEFT JOIN urls ON address = target
        """
    )
