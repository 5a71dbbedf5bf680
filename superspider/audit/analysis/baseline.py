"""Copy what the baseline rules need of the earlier crawl, so that they outlive its file."""

from contextlib import closing
from pathlib import Path

from superspider.audit.analysis.pairing import field_changes, origin_map, pair_up, scope_changes
from superspider.model.robots.file import RobotsState
from superspider.model.robots.parser import GOOGLEBOT
from superspider.model.urls.address import origin_of
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles


def read_baseline(file: CrawlFile) -> None:
    baseline = file.config.baseline
    if baseline and Path(baseline).exists():
        with closing(CrawlFile.open(Path(baseline))) as old:
            mapping = origin_map(old, file, file.config.map_host)
            pair_up(file, old, mapping)
            file.meta.same_scope = not scope_changes(old, file, mapping)
        _copy(file)
    # A URL that is no longer found needs a row to carry its findings.
    file.db.execute(
        "INSERT OR IGNORE INTO urls (address, internal, state)"
        " SELECT address, 1, 'file' FROM earlier"
    )
    file.db.execute(
        "INSERT INTO units SELECT 'earlier', id, origin_of(address)"
        " FROM earlier JOIN urls USING (address)"
    )
    site_files = SiteFiles(file)

    def allowed_now(address: str) -> bool | None:
        robots = site_files.robots(origin_of(address))
        if robots is None or robots.state is RobotsState.UNREACHABLE:
            return None
        verdict = robots.verdict(address, GOOGLEBOT)
        return verdict.allowed if verdict else None

    file.db.create_function("allowed_now", 1, allowed_now)
    file.db.execute("UPDATE earlier SET is_allowed = allowed_now(address)")


def _copy(file: CrawlFile) -> None:
    db = file.db
    for table in ("earlier", "earlier_values"):
        db.execute(f"DELETE FROM {table}")
    db.execute(
        """
        INSERT OR IGNORE INTO earlier
        SELECT pairs.address,
            indexability IS 'indexable' AND status_code IS 200 AND kind IN ('html', 'pdf'),
            inlinks > 0, word_count, title.title, h1, text_hash,
            iif(robots_line IS NULL AND NOT googlebot_allowed, NULL, googlebot_allowed), NULL
        FROM pairs JOIN old.urls ON id = old_id
        LEFT JOIN old.response ON response.url_id = id
        LEFT JOIN old.indexing ON indexing.url_id = id
        LEFT JOIN old.graph ON graph.url_id = id LEFT JOIN old.content ON content.url_id = id
        LEFT JOIN old.title ON title.url_id = id LEFT JOIN old.headings ON headings.url_id = id
        LEFT JOIN old.robots_access ON robots_access.url_id = id
        WHERE urls.internal AND profile_id
        """
    )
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
