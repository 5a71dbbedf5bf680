"""The steps from each format of the crawl file to the next. One that was released never changes.

A new fact, column or rule needs no step here: see `added_facts.py` and `rule_record.py`.
"""

import json
import sqlite3
import zlib

from superspider.store.meta import Meta
from superspider.store.migrate import Migration
from superspider.store.rule_record import record_rules

_NEW_IN_FORMAT_2 = """
    CREATE TABLE families (
        family TEXT PRIMARY KEY, met INTEGER, allowance INTEGER, is_open INTEGER
    );
    CREATE TABLE family_members (url_id INTEGER PRIMARY KEY, family TEXT, part TEXT);
    CREATE INDEX family_members_by_part ON family_members (part, family);
    CREATE TABLE components (id INTEGER PRIMARY KEY, name, selector, position, pages, example_id);
    CREATE TABLE component_links (component_id INTEGER, target_id INTEGER, anchor TEXT);
    CREATE INDEX component_links_by_target ON component_links (target_id);
    CREATE TABLE snippet_edits (address TEXT PRIMARY KEY, title TEXT, description TEXT);
    CREATE TABLE migration (
        old_url, verdict, new_url, via, hops, lost, detail, clicks, link_score, old_title, old_h1
    );
    CREATE TABLE stale_references (kind, source, old_url, new_url, anchor);
    CREATE TABLE log_files (
        name TEXT, format TEXT, lines INTEGER, unreadable INTEGER, first_day TEXT, last_day TEXT,
        is_cut INTEGER, UNIQUE (name, first_day, lines)
    );
    CREATE TABLE log_days (host TEXT, day TEXT, PRIMARY KEY (host, day)) WITHOUT ROWID;
    CREATE TABLE log_addresses (id INTEGER PRIMARY KEY, address TEXT NOT NULL UNIQUE);
    CREATE TABLE log_hits (
        day TEXT,
        address_id INTEGER,
        bot TEXT,
        status INTEGER,
        standing INTEGER,
        hits INTEGER NOT NULL,
        reads INTEGER NOT NULL,
        last INTEGER NOT NULL,
        PRIMARY KEY (day, address_id, bot, status, standing)
    ) WITHOUT ROWID;
    CREATE TABLE log_counted (
        day TEXT, standing INTEGER, hashes BLOB, PRIMARY KEY (day, standing)
    );
    CREATE TABLE log_totals (
        address TEXT, bot TEXT, status INTEGER, hits INTEGER, reads INTEGER, last INTEGER,
        url_id INTEGER, use TEXT, is_allowed INTEGER, is_ai INTEGER,
        PRIMARY KEY (address, bot, status)
    ) WITHOUT ROWID;
    CREATE INDEX log_totals_by_url ON log_totals (url_id);
    ALTER TABLE earlier ADD COLUMN lost_by TEXT;
    ALTER TABLE earlier ADD COLUMN leads_to TEXT;
    ALTER TABLE queue ADD COLUMN is_resource INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE probes ADD COLUMN is_temporary INTEGER;
    ALTER TABLE map_rows RENAME TO rows_by_line;
    CREATE TABLE map_rows (
        line INTEGER NOT NULL, old_id INTEGER, new_id INTEGER, old_written TEXT NOT NULL,
        new_written TEXT NOT NULL, fragment TEXT NOT NULL, conflict INTEGER NOT NULL,
        not_redirected INTEGER, wrong_target INTEGER, not_permanent INTEGER,
        target_not_indexable INTEGER, answer TEXT, ends_at TEXT, target_state TEXT, hop_status TEXT,
        kind TEXT NOT NULL DEFAULT 'url'
    );
    INSERT INTO map_rows SELECT *, 'url' FROM rows_by_line ORDER BY line;
    DROP TABLE rows_by_line;
    CREATE INDEX map_rows_by_old ON map_rows (old_id);
    -- The new tables take the room of these, so that the file does not grow.
    DROP INDEX IF EXISTS links_by_target;
    DROP INDEX IF EXISTS findings_by_code;
    CREATE TABLE link_rows (
        source_id INTEGER NOT NULL, ordinal INTEGER NOT NULL, target_id INTEGER NOT NULL,
        form_id INTEGER NOT NULL, anchor_or_id NOT NULL, line INTEGER NOT NULL,
        PRIMARY KEY (source_id, ordinal)
    ) WITHOUT ROWID;
    CREATE TABLE link_forms (
        id INTEGER PRIMARY KEY, kind TEXT, rel TEXT, position TEXT, UNIQUE (kind, rel, position)
    );
    CREATE TABLE anchors (id INTEGER PRIMARY KEY, anchor TEXT NOT NULL);
    INSERT INTO link_forms SELECT DISTINCT NULL, kind, rel, position FROM links;
    INSERT INTO link_rows SELECT source_id, ordinal, target_id, id, anchor, line
        FROM links CROSS JOIN link_forms USING (kind, rel, position);
    DROP TABLE links;
    CREATE VIEW links AS SELECT source_id, ordinal, target_id,
        (SELECT kind FROM link_forms WHERE id = form_id) AS kind,
        CAST(iif(typeof(anchor_or_id) = 'text', anchor_or_id,
            (SELECT anchor FROM anchors WHERE id = anchor_or_id)) AS TEXT) AS anchor,
        (SELECT rel FROM link_forms WHERE id = form_id) AS rel,
        (SELECT position FROM link_forms WHERE id = form_id) AS position,
        line FROM link_rows;
    CREATE TABLE finding_rows (
        url_id INTEGER NOT NULL, kind_id INTEGER NOT NULL, hits INTEGER NOT NULL,
        evidence TEXT NOT NULL, PRIMARY KEY (url_id, kind_id)
    ) WITHOUT ROWID;
    CREATE TABLE finding_kinds (
        id INTEGER PRIMARY KEY, code TEXT NOT NULL, severity TEXT NOT NULL, UNIQUE (code, severity)
    );
    INSERT INTO finding_kinds SELECT DISTINCT NULL, code, severity FROM findings;
    INSERT INTO finding_rows SELECT url_id, id, hits, evidence
        FROM findings CROSS JOIN finding_kinds USING (code, severity) ORDER BY url_id;
    DROP TABLE findings;
    CREATE INDEX findings_by_kind ON finding_rows (kind_id);
    CREATE VIEW findings AS SELECT url_id, code, severity, hits, evidence
        FROM finding_rows JOIN finding_kinds ON id = kind_id;
"""


def _to_format_2(db: sqlite3.Connection) -> None:
    """The file says which columns and rules it has, and holds no value by its position."""
    meta = Meta(db)
    meta.fact_columns = columns = {
        table: [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))][
            1:
        ]
        for table in meta.fact_versions
    }

    def named(table: str, row: list[object]) -> dict[str, object]:
        return dict(zip(columns[table], row[1:], strict=True))

    def named_facts(packed: bytes) -> bytes:
        rows = json.loads(zlib.decompress(packed))
        return zlib.compress(json.dumps({t: named(t, row) for t, row in rows.items()}).encode(), 3)

    db.create_function("named_facts", 1, named_facts)
    db.create_function("named_response", 1, lambda r: json.dumps(named("response", json.loads(r))))
    db.execute("UPDATE renders SET raw_facts = named_facts(raw_facts)")
    db.execute("UPDATE known_responses SET response = named_response(response)")

    # These came from other hash functions than today's. The next analysis makes them anew.
    db.execute("UPDATE texts SET minhash = NULL WHERE minhash NOT NULL")

    has_index = db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'links_by_target'").fetchall()
    db.execute(
        "CREATE TABLE rules (code TEXT PRIMARY KEY, version INTEGER NOT NULL, about TEXT NOT NULL)"
    )
    db.execute("CREATE TABLE unrendered (url_id INTEGER PRIMARY KEY, template TEXT NOT NULL)")
    db.execute("ALTER TABLE earlier ADD COLUMN is_out_of_sight INTEGER")
    db.execute("ALTER TABLE sitemaps ADD COLUMN faults TEXT")
    for statement in _NEW_IN_FORMAT_2.split(";"):
        db.execute(statement)
    if has_index:  # The analysis makes it, so that a crawl need not keep it up to date.
        db.execute("CREATE INDEX links_by_target ON link_rows (target_id)")
    for (versions,) in db.execute(
        "DELETE FROM meta WHERE key = 'rule_versions' RETURNING value"
    ).fetchall():
        record_rules(db, json.loads(versions))


MIGRATIONS: list[Migration] = [_to_format_2]
