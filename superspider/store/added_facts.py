"""Give a crawl file the facts and columns that were declared after it was made.

They are empty, and each URL that is already there gets a gap for them. So they read as "not
measured" wherever any other gap does, also once a resumed crawl has measured them on later URLs.
"""

import json
import sqlite3

from superspider.model.facts.registry import FACTS, Stage
from superspider.store.meta import Meta
from superspider.store.tables import TABLES, Table

MADE_EARLIER = "the crawl was made by a version that did not measure it"


def lacks_facts(db: sqlite3.Connection) -> bool:
    stored = Meta(db).fact_columns
    return any(table.types.keys() - stored.get(table.name, ()) for table in TABLES.values())


def add_facts(db: sqlite3.Connection) -> None:
    meta = Meta(db)
    stored = meta.fact_columns
    for kind, table in TABLES.items():
        if table.name in stored:
            added = [name for name in table.types if name not in stored[table.name]]
            stored[table.name] += added
            for name in added:
                _add_column(db, table, name)
        else:
            stored[table.name] = list(table.types)
            db.execute(table.create)
            if FACTS[kind].stage is not Stage.PROVIDER:  # Its provider's state says that it is off.
                _add_gap(db, table.name)
    meta.fact_columns = stored


def never_measured(db: sqlite3.Connection) -> list[str]:
    """The facts, and the columns as `fact.column`, that some URLs lack for this reason."""
    sql = "SELECT DISTINCT fact FROM gaps WHERE reason = ? ORDER BY 1"
    return [name for (name,) in db.execute(sql, (MADE_EARLIER,))]


def _add_column(db: sqlite3.Connection, table: Table, name: str) -> None:
    db.execute(f'ALTER TABLE {table.name} ADD COLUMN "{name}" {table.types[name]}')
    holders = f"SELECT profile_id FROM urls JOIN {table.name} ON url_id = id"
    _add_gap(db, f"{table.name}.{name}", f"id IN ({holders})")


def _add_gap(db: sqlite3.Connection, name: str, where: str = "1") -> None:
    gap = {"name": name, "reason": MADE_EARLIER, "pair": json.dumps([name, MADE_EARLIER])}
    db.execute(
        f"INSERT OR IGNORE INTO gaps SELECT id, :name, :reason FROM profiles WHERE {where}", gap
    )
    db.execute(
        f"UPDATE profiles SET profile = json_insert(profile, '$[3][#]', json(:pair)) WHERE {where}",
        gap,
    )
