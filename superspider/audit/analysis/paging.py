"""Find paginated series, by rel next and prev or by a page number in the URL."""

import re
import sqlite3

from superspider.audit.analysis.chains import Walks
from superspider.model.facts.site import Paging
from superspider.model.urls.series import is_next_page, page_number, series_of
from superspider.store import tables
from superspider.store.tables import TABLES

_NUMBERED = re.compile(r"[?&]([^=&]+)=(\d{1,3})(?=&|$)")
_SAME_LIST_PERCENT = 50
_SAME_TITLE = """
    SELECT 1 FROM title AS mine, urls JOIN title AS theirs ON theirs.url_id = id
    WHERE mine.url_id = ? AND address IN (?, ?) AND mine.title = theirs.title
"""


def find_paging(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM paging")
    walks = Walks(db, "SELECT url_id, id FROM annotations JOIN urls ON address = rel_next")
    parameters = _pager_parameters(db)
    for url_id, address, following, previous in db.execute(
        "SELECT id, address, rel_next, rel_prev FROM urls LEFT JOIN annotations ON url_id = id"
        " WHERE internal AND profile_id AND (rel_next NOT NULL OR rel_prev NOT NULL"
        " OR address LIKE '%=%' OR has_page_number(address))"
    ):
        parameter = parameters.get(address.partition("?")[0])
        series, number = series_of(address, parameter), page_number(address, parameter)
        # Blogs and manuals join unrelated pages with rel=next too, so it needs a second sign.
        if (
            series
            or (following and is_next_page(address, following))
            or (previous and is_next_page(previous, address))
            or walks.is_on_loop(url_id)
            or (
                (following or previous)
                and db.execute(_SAME_TITLE, (url_id, following, previous)).fetchone()
            )
        ):
            is_later = number not in (0, 1) if series else previous is not None
            tables.save(
                db, url_id, [Paging(number, series, is_later, None, walks.is_on_loop(url_id))]
            )
    _find_first_pages(db)
    _find_second_pages_numbered_1(db)


def _pager_parameters(db: sqlite3.Connection) -> dict[str, str]:
    """By path: the parameter that a link named “2” sets to 2, such as Magento's p."""
    found = {}
    is_linked_so = """
        SELECT 1 FROM links JOIN urls ON id = source_id WHERE target_id = ?1
        AND (anchor IN ('2', 'Page 2') OR kind = 'next')
        AND (address = ?2 OR substr(address, 1, length(?2) + 1) = ?2 || '?')
    """
    for url_id, address in db.execute(
        "SELECT id, address FROM urls WHERE internal AND address LIKE '%=2%' ORDER BY address"
    ):
        path = address.partition("?")[0]
        names = [name for name, number in _NUMBERED.findall(address) if number == "2"]
        is_open = len(names) == 1 and path not in found and not series_of(address)
        if is_open and db.execute(is_linked_so, (url_id, path)).fetchone():
            found[path] = names[0]
    return found


def _find_first_pages(db: sqlite3.Connection) -> None:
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


def _find_second_pages_numbered_1(db: sqlite3.Connection) -> None:
    """Drupal and others count from 0. The pager's own labels, or the items listed, give it away."""
    text = "(SELECT body FROM content JOIN texts ON hash = text_hash WHERE content.url_id = {})"
    db.execute(
        f"""
        UPDATE paging SET is_later = 1 WHERE page_number = 1 AND first_id <> url_id AND (
            EXISTS (SELECT 1 FROM links WHERE target_id = url_id
                    AND (anchor IN ('2', 'Page 2') OR kind = 'next'))
            OR percent_alike({text.format("paging.url_id")}, {text.format("first_id")})
                < {_SAME_LIST_PERCENT})
        """
    )
