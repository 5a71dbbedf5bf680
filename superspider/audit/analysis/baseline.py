"""Copy what the baseline rules need of the earlier crawl, so that they outlive its file."""

from contextlib import closing
from pathlib import Path

from superspider.audit.analysis.differences import field_changes, same_text_method, scope_changes
from superspider.audit.analysis.moves import Move
from superspider.audit.analysis.pairing import Pairing
from superspider.model.facts.site import Moved
from superspider.model.robots.file import RobotsState
from superspider.model.robots.parser import GOOGLEBOT
from superspider.model.urls.address import origin_of
from superspider.rules.shared_sql import FAILED_OR_REFUSED
from superspider.store.file import CrawlFile
from superspider.store.robots_files import SiteFiles
from superspider.store.sql_functions import is_home
from superspider.store.tables import TABLES

_OUT_OF_SIGHT = f"""
    WITH RECURSIVE hidden (old_id, address) AS (
        SELECT old_id, pairs.address FROM pairs JOIN main.urls AS now ON now.id = new_id
        LEFT JOIN main.response ON response.url_id = new_id
        LEFT JOIN main.delivery ON delivery.url_id = new_id
        WHERE pairs.internal AND (skip NOT NULL OR state = 'done' AND {FAILED_OR_REFUSED})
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
            pairing = Pairing(old, file, file.config.map_host)
            pairing.pair_up(old, file)
            file.meta.same_text_method = same_text_method(old, file)
            file.meta.same_scope = not scope_changes(old, file, pairing)
        copy_earlier_pages(file, pairing.moves)
        file.db.execute("DELETE FROM moved")
        file.db.executemany(
            f"INSERT INTO {TABLES[Moved].into} VALUES (?, ?)",
            ((m.new_id, m.old) for m in pairing.moves if m.has_moved and m.new_id),
        )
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


def copy_earlier_pages(file: CrawlFile, moves: list[Move]) -> None:
    db = file.db
    db.execute("DELETE FROM earlier")
    db.execute(
        """
        INSERT OR IGNORE INTO earlier
        SELECT pairs.address,
            indexability IS 'indexable' AND status_code IS 200 AND kind IN ('html', 'pdf'),
            inlinks > 0, word_count, title.title, h1, text_hash,
            iif(robots_line IS NULL AND NOT googlebot_allowed, NULL, googlebot_allowed), NULL, 0,
            NULL, NULL
        FROM pairs JOIN old.urls ON id = old_id
        LEFT JOIN old.response ON response.url_id = id
        LEFT JOIN old.indexing ON indexing.url_id = id
        LEFT JOIN old.graph ON graph.url_id = id LEFT JOIN old.content ON content.url_id = id
        LEFT JOIN old.title ON title.url_id = id LEFT JOIN old.headings ON headings.url_id = id
        LEFT JOIN old.robots_access ON robots_access.url_id = id
        WHERE urls.internal AND profile_id
        """
    )
    # A page that moved and left a dead address behind has lost its rank all the same.
    db.executemany(
        "INSERT OR IGNORE INTO earlier (address, was_indexable, title, h1, text_hash, was_allowed)"
        " SELECT ?, was_indexable, title, h1, text_hash, was_allowed FROM earlier"
        " WHERE address = ?",
        (
            (m.own, m.new)
            for m in moves
            if m.has_moved and m.new_id and (m.is_stranded or m.misled_to)
        ),
    )
    db.executemany(
        "UPDATE earlier SET lost_by = ?2, leads_to = ?3 WHERE address = ?1",
        (
            (move.own, *fate)
            for move in moves
            if (move.is_stranded or move.misled_to or move.relation != "paired" or not move.new_id)
            and any(fate := _fate(move))
        ),
    )


def _fate(move: Move) -> tuple[str | None, str | None]:
    """What the old address's own row cannot tell: why it is lost, or else where it leads."""
    answer = move.answer
    if is_home(move.new if move.relation == "unrelated" else move.misled_to):
        return "it is sent to the home page", None
    if move.is_rehearsal and move.via == "map" and move.new_id:
        return None, move.new
    if answer is None or not (answer.is_probe and answer.is_known):
        return None, None
    if answer.failure:
        return f"it {answer.fails}", None
    return (answer.kept_out, None) if answer.kept_out else (None, answer.at)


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
