"""Merge the hreflang annotations of markup, headers and sitemaps."""

import sqlite3

from superspider.model.facts.site import Versioning
from superspider.store.tables import TABLES


def merge_hreflang(db: sqlite3.Connection) -> None:
    for table in ("hreflang", "versions", "versioning"):
        db.execute(f"DELETE FROM {table}")
    db.execute(
        """
        INSERT INTO hreflang
        SELECT url_id, code, lower(code), href, urls.id, place, line FROM (
            SELECT url_id, json_extract(value, '$[0]') AS code, json_extract(value, '$[1]') AS href,
                   json_extract(value, '$[2]') AS url, json_extract(value, '$[3]') AS place,
                   json_extract(value, '$[4]') AS line
            FROM annotations JOIN response USING (url_id), json_each(alternates)
            WHERE alternates <> '[]' AND status_code = 200
        ) LEFT JOIN urls ON address = url
        UNION ALL
        SELECT DISTINCT page_id, hreflang, lower(hreflang), written, url_id, 'sitemap', NULL
        FROM sitemap_entries WHERE hreflang NOT NULL
        """
    )
    db.execute(
        "INSERT OR IGNORE INTO versions SELECT url_id, target_id, code FROM hreflang"
        " WHERE source <> 'body' AND target_id NOT NULL"
    )
    db.execute(
        f"""
        INSERT INTO {TABLES[Versioning].into}
        SELECT url_id, count(DISTINCT target_id),
               min(iif(target_id = url_id AND code <> 'x-default', code, NULL)),
               (SELECT json_group_array(name) FROM (
                    SELECT DISTINCT iif(source = 'head', 'html', source) AS name FROM hreflang
                    WHERE hreflang.url_id = versions.url_id AND source <> 'body' ORDER BY 1)),
               group_concat(DISTINCT target_id)
        FROM versions GROUP BY url_id
        """
    )
