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
WITHOUT_PLUGIN = "the crawl was made without its plugin"
_HAS_A_PAGE = "instr(profile, '\"title\"')"


def lacks_facts(db: sqlite3.Connection) -> bool:
    """Ours. A plugin's are added only when that plugin comes to judge the crawl."""
    stored = Meta(db).fact_columns
    return any(
        table.types.keys() - stored.get(table.name, ())
        for kind, table in TABLES.items()
        if not FACTS[kind].plugin
    )


def add_facts(db: sqlite3.Connection, *, of_plugins: bool = False) -> None:
    meta = Meta(db)
    stored = meta.fact_columns
    reason, where = (WITHOUT_PLUGIN, _HAS_A_PAGE) if of_plugins else (MADE_EARLIER, "1")
    for kind, table in TABLES.items():
        if bool(FACTS[kind].plugin) != of_plugins:
            continue
        if table.name in stored:
            added = [name for name in table.types if name not in stored[table.name]]
            stored[table.name] += added
            for name in added:
                _add_column(db, table, name)
        else:
            stored[table.name] = list(table.types)
            db.execute(table.create)
            if FACTS[kind].stage is not Stage.PROVIDER:  # Its provider's state says that it is off.
                _add_gap(db, table.name, reason, where)
    meta.fact_columns = stored


def never_measured(db: sqlite3.Connection) -> dict[str, str]:
    """The facts, and the columns as `fact.column`, that some URLs lack for one of these reasons."""
    sql = "SELECT DISTINCT fact, reason FROM gaps WHERE reason IN (?, ?) ORDER BY 1"
    return dict(db.execute(sql, (MADE_EARLIER, WITHOUT_PLUGIN)))


def _add_column(db: sqlite3.Connection, table: Table, name: str) -> None:
    db.execute(f'ALTER TABLE {table.name} ADD COLUMN "{name}" {table.types[name]}')
    holders = f"SELECT profile_id FROM urls JOIN {table.name} ON url_id = id"
    _add_gap(db, f"{table.name}.{name}", MADE_EARLIER, f"id IN ({holders})")


def _add_gap(db: sqlite3.Connection, name: str, reason: str, where: str) -> None:
    gap = {"name": name, "reason": reason, "pair": json.dumps([name, reason])}
    db.execute(
        f"INSERT OR IGNORE INTO gaps SELECT id, :name, :reason FROM profiles WHERE {where}", gap
    )
    db.execute(
        f"UPDATE profiles SET profile = json_insert(profile, '$[3][#]', json(:pair)) WHERE {where}",
        gap,
    )
