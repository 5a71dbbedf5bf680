"""Find paginated series, by rel next and prev or by a page number in the URL."""

import sqlite3

from superspider.audit.analysis.chains import Walks
from superspider.model.facts.site import Paging
from superspider.model.urls.shape import page_number, series_of
from superspider.store import tables
from superspider.store.tables import TABLES


def find_paging(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM paging")
    walks = Walks(db, "SELECT url_id, id FROM annotations JOIN urls ON address = rel_next")
    for url_id, address, following, previous in db.execute(
        "SELECT id, address, rel_next, rel_prev FROM urls LEFT JOIN annotations ON url_id = id"
        " WHERE internal AND profile_id AND (rel_next NOT NULL OR rel_prev NOT NULL"
        " OR address LIKE '%=%' OR address LIKE '%/pag%' OR address LIKE '%/seite%')"
    ):
        series, number = series_of(address), page_number(address)
        if series or following or previous:
            is_later = number not in (0, 1) if series else previous is not None
            tables.save(
                db, url_id, [Paging(number, series, is_later, None, walks.is_on_loop(url_id))]
            )
    db.execute(
        """
        WITH firsts AS MATERIALIZED (
            SELECT series, min(address), url_id AS id FROM paging JOIN urls ON urls.id = url_id
            WHERE series NOT NULL AND NOT is_later GROUP BY series
        )
        UPDATE paging SET first_id = coalesce(
            (SELECT id FROM urls WHERE address IN (series, rtrim(series, '/')) AND profile_id
                AND id NOT IN (SELECT url_id FROM chain) ORDER BY address DESC),
            (SELECT id FROM firsts WHERE firsts.series = paging.series),
            (SELECT id FROM annotations AS own JOIN urls ON address = own.rel_prev
                JOIN annotations AS earlier ON earlier.url_id = id
                WHERE own.url_id = paging.url_id AND earlier.rel_prev IS NULL)
        )
        """
    )
    db.execute(
        f"INSERT OR IGNORE INTO {TABLES[Paging].into}"
        " SELECT first_id, NULL, series, 0, first_id, 0 FROM paging WHERE first_id NOT NULL"
    )
