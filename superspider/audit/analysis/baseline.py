"""Copy what the baseline rules need of the earlier crawl, so that they outlive its file."""

from contextlib import closing
from pathlib import Path

from superspider.audit.analysis.pairing import (
    field_changes,
    origin_map,
    pair_up,
    same_text_method,
    scope_changes,
)
from superspider.model.robots.file import RobotsState
from superspider.model.robots.parser import GOOGLEBOT
from superspider.model.urls.address import origin_of
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles

_OUT_OF_SIGHT = """
    WITH RECURSIVE hidden (old_id, address) AS (
        SELECT old_id, pairs.address FROM pairs JOIN main.urls AS now ON now.id = new_id
        LEFT JOIN main.response ON response.url_id = new_id
        LEFT JOIN main.delivery ON delivery.url_id = new_id
        WHERE pairs.internal AND (skip NOT NULL OR state = 'done' AND (bot_challenge NOT NULL
            OR coalesce(status_code, 500) >= 500 OR status_code IN (401, 403, 408, 429)))
        UNION SELECT pairs.old_id, pairs.address FROM hidden
        JOIN old.links ON source_id = hidden.old_id JOIN pairs ON pairs.old_id = target_id
        WHERE NOT EXISTS (SELECT 1 FROM main.urls WHERE id = new_id AND profile_id)
    )
    UPDATE earlier SET is_out_of_sight = 1 WHERE address IN (SELECT address FROM hidden)
"""


def read_baseline(file: CrawlFile) -> None:
    baseline = file.config.baseline
    if baseline and Path(baseline).exists():
        with closing(CrawlFile.open(Path(baseline))) as old:
            mapping = origin_map(old, file, file.config.map_host)
            pair_up(file, old, mapping)
            file.meta.same_text_method = same_text_method(old, file)
            file.meta.same_scope = not scope_changes(old, file, mapping)
        copy_earlier_pages(file)
        file.db.execute(_OUT_OF_SIGHT)
        _copy_changed_values(file)
    # A URL that is no longer found needs a row to carry its findings.
    file.db.execute(
        "INSERT OR IGNORE INTO urls (address, internal, state)"
        " SELECT address, 1, 'file' FROM earlier"
    )
    file.db.execute(
        "INSERT INTO units SELECT 'earlier', id, origin_of(address)"
        " FROM earlier JOIN urls USING (address)"
    )
    note_todays_robots(file)


def note_todays_robots(file: CrawlFile) -> None:
    site_files = SiteFiles(file)

    def allowed_now(address: str) -> bool | None:
        robots = site_files.robots(origin_of(address))
        if robots is None or robots.state is RobotsState.UNREACHABLE:
            return None
        verdict = robots.verdict(address, GOOGLEBOT)
        return verdict.allowed if verdict else None

    file.db.create_function("allowed_now", 1, allowed_now)
    file.db.execute("UPDATE earlier SET is_allowed = allowed_now(address)")


def copy_earlier_pages(file: CrawlFile) -> None:
    db = file.db
    db.execute("DELETE FROM earlier")
    db.execute(
        """
        INSERT OR IGNORE INTO earlier
        SELECT pairs.address,
            indexability IS 'indexable' AND status_code IS 200 AND kind IN ('html', 'pdf'),
            inlinks > 0, word_count, title.title, h1, text_hash,
            iif(robots_line IS NULL AND NOT googlebot_allowed, NULL, googlebot_allowed), NULL, 0
        FROM pairs JOIN old.urls ON id = old_id
        LEFT JOIN old.response ON response.url_id = id
        LEFT JOIN old.indexing ON indexing.url_id = id
        LEFT JOIN old.graph ON graph.url_id = id LEFT JOIN old.content ON content.url_id = id
        LEFT JOIN old.title ON title.url_id = id LEFT JOIN old.headings ON headings.url_id = id
        LEFT JOIN old.robots_access ON robots_access.url_id = id
        WHERE urls.internal AND profile_id
        """
    )


def _copy_changed_values(file: CrawlFile) -> None:
    db = file.db
    db.execute("DELETE FROM earlier_values")
    changes = ((c.url_id, "field", c.field, c.before, c.after) for c in field_changes(file))
    db.executemany("INSERT INTO earlier_values VALUES (?, ?, ?, ?, ?)", changes)
    db.execute(
        """
        INSERT INTO earlier_values SELECT new_id, 'custom', name, mapped(was.value), now.value
        FROM pairs JOIN old.custom_values AS was ON was.url_id = old_id
        JOIN main.custom_values AS now USING (name) WHERE now.url_id = new_id
        AND was.value LIKE '[%' AND now.value LIKE '[%'
        """
    )
