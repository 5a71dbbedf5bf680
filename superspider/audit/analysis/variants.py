"""Mark the URLs of each family that cannot rank, whether they were fetched or skipped."""

import sqlite3

from superspider.model.facts.site import Variant
from superspider.model.urls.shape import family_of
from superspider.store.tables import TABLES

_A_FAMILY = 3


def find_variants(db: sqlite3.Connection) -> None:
    """In such a family no page is indexable, and some are noindexed or canonicalised away."""
    db.create_function("family_of", 1, family_of, deterministic=True)
    db.execute("DELETE FROM variant")
    db.execute(
        f"""
        WITH shaped AS MATERIALIZED (
            SELECT id, family_of(address) AS family, skip IS 'variant' AS is_skipped, in_sitemap,
                   indexability_reason IN ('noindex', 'canonicalised') AS is_kept_out,
                   indexability IS NOT 'non_indexable' AND kind IN ('html', 'pdf') AS may_rank,
                   (SELECT family FROM family_members WHERE url_id = id) AS sampled_in
            FROM urls LEFT JOIN indexing ON indexing.url_id = id
            LEFT JOIN response ON response.url_id = id LEFT JOIN listing ON listing.url_id = id
            WHERE internal AND (state = 'done' OR skip = 'variant')
            AND (instr(address, '?') OR instr(substr(address, 7), ':'))
        ), members AS MATERIALIZED (
            SELECT *, iif(sampled_in LIKE '% %' AND may_rank IS NOT 1, sampled_in, family) AS name
            FROM shaped WHERE family NOT NULL
        )
        INSERT INTO {TABLES[Variant].into} SELECT id, name FROM members
        WHERE is_skipped OR in_sitemap IS NOT 1 AND name IN (
            SELECT name FROM members GROUP BY 1
            HAVING count(*) >= {_A_FAMILY} AND total(is_kept_out) AND NOT total(may_rank))
        """
    )
