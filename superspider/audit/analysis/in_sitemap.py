"""Which URLs the sitemaps list."""

import sqlite3

from superspider.model.facts.site import Listing
from superspider.store.tables import TABLES


def mark_listed(db: sqlite3.Connection, *, looked: bool) -> bool:
    """Returns whether every sitemap was read. Only then can a URL be said to be in none."""
    unread = db.execute("SELECT 1 FROM sitemaps WHERE NOT done OR incomplete").fetchone()
    complete = looked and unread is None
    db.execute("DELETE FROM listing")
    db.execute(
        f"INSERT INTO {TABLES[Listing].into} SELECT url_id, 1, address, lastmod, times FROM ("
        " SELECT url_id, min(id), sitemap_id, lastmod, count(*) AS times FROM sitemap_entries"
        " WHERE url_id AND hreflang IS NULL GROUP BY url_id)"
        " JOIN sitemaps ON sitemaps.id = sitemap_id"
    )
    if complete:
        db.execute(
            "INSERT OR IGNORE INTO listing (url_id, in_sitemap, sitemap_entries)"
            " SELECT id, 0, 0 FROM urls"
        )
    return complete
