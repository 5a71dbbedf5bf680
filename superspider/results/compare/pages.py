"""The URLs that came and went, and the links and texts that changed, between two paired crawls."""

import difflib
from collections.abc import Iterator

from superspider.audit.analysis.differences import both_measured, field_changes
from superspider.audit.analysis.moves import Move
from superspider.model.facts.skip import Skip
from superspider.results.compare.coverage import CrawlCoverage
from superspider.store.file import CrawlFile

_MOST_DIFF_LINES = 5000
Entry = tuple[str, str, object, object, object]
"""The kind of change, the address, and up to three values."""


def url_changes(new: CrawlFile, coverage: CrawlCoverage, moves: list[Move]) -> Iterator[Entry]:
    """For the site's own URLs."""
    moved = [move for move in moves if move.went_elsewhere]
    for move in sorted(moved, key=lambda move: move.old):
        yield "moved", move.old, move.new, move.via, None
    told = {move.own for move in moved}
    dead = {m.own: m.answer.failure for m in moves if m.answer and m.is_stranded}
    for new_id, address, status, kind in new.db.execute(
        """
        SELECT id, address, status_code, kind
        FROM main.urls LEFT JOIN main.response ON url_id = id
        WHERE internal AND profile_id AND id NOT IN (SELECT url_id FROM vacated) AND NOT EXISTS (
            SELECT 1 FROM pairs JOIN old.urls AS was ON was.id = old_id
            WHERE new_id = urls.id AND was.profile_id)
        ORDER BY address
        """
    ):
        doubt = coverage.why_unfound_before(new_id)
        yield "urls_newly_seen" if doubt else "urls_added", address, status, kind, doubt
    for old_id, address, status, kind, is_known, skip in new.db.execute(
        """
        SELECT old_id, pairs.address, status_code, kind, now.profile_id, now.skip
        FROM pairs JOIN old.urls AS was ON was.id = old_id
        LEFT JOIN old.response ON url_id = old_id LEFT JOIN main.urls AS now ON now.id = new_id
        WHERE was.internal AND was.profile_id
        AND (now.profile_id IS NULL OR now.skip NOT NULL AND was.skip IS NULL) ORDER BY 2
        """
    ):
        if address in told:
            continue
        if address in dead and not is_known:
            yield "urls_gone", address, status, kind, f"it gives {dead[address]}"
            continue
        reason = (
            f"it was not fetched, as {Skip(skip).text}"
            if is_known
            else coverage.why_unknown_now(old_id)
        )
        is_gone = not is_known and coverage.why_unfound(old_id) is None
        yield "urls_gone" if is_gone else "urls_not_rechecked", address, status, kind, reason


def value_changes(new: CrawlFile, coverage: CrawlCoverage) -> Iterator[Entry]:
    for change in field_changes(new):
        yield "fields_changed", change.address, change.field, change.before, change.after
    if not coverage.same_text_method:
        return
    for address, before, after in new.db.execute(
        "SELECT pairs.address, was.word_count, now.word_count"
        f" FROM {both_measured('content', 'text_hash')}"
        " AND was.text_hash <> now.text_hash ORDER BY 1"
    ):
        yield "text_changed", address, before, after, None


def link_changes(new: CrawlFile) -> Iterator[Entry]:
    """On the pages that both crawls read whole. A link is the pair of a page and a target."""
    import numpy as np

    db = new.db
    # An old target that the new crawl never met gets the negative of its old id.
    new_ids = np.zeros(new.scalar("SELECT coalesce(max(old_id), 0) + 1 FROM pairs"), np.int64)
    for old_id, new_id in db.execute("SELECT old_id, new_id FROM pairs"):
        new_ids[old_id] = new_id or -old_id
    # A link that still names a page's old address has not changed.
    followed = np.arange(new.scalar("SELECT coalesce(max(id), 0) + 1 FROM main.urls"))
    for url_id, new_id in db.execute("SELECT url_id, new_id FROM vacated"):
        followed[url_id] = new_id
    for address, old_id, new_id, *packed in db.execute(
        f"""
        SELECT pairs.address, old_id, new_id,
               {_targets("old", "old_id")}, {_targets("main", "new_id")}
        FROM {both_measured("outlinks", "links_dropped")}
        AND NOT was.links_dropped AND NOT now.links_dropped
        """
    ):
        before, after = (np.fromstring(each or "0", np.int64, sep=",") for each in packed)
        had, has = new_ids[before].tolist(), followed[after].tolist()
        if had == has:
            continue
        differing = set(had).symmetric_difference(has) - {0}
        for kind, schema, source, targets in (
            ("links_added", "main", new_id, has),
            ("links_removed", "old", old_id, had),
        ):
            sql = (
                f"SELECT {'mapped' * (schema == 'old')}(address), anchor FROM {schema}.links"
                f" JOIN {schema}.urls ON id = target_id WHERE source_id = ? AND ordinal = ?"
            )
            for ordinal in sorted(map(targets.index, differing.intersection(targets))):
                target, anchor = db.execute(sql, (source, ordinal)).fetchone()
                yield kind, address, target, anchor, None


def _targets(schema: str, source: str) -> str:
    """A page's targets by their ordinals, with 0 for whatever is no link."""
    return (
        f"(SELECT group_concat(target_id * (kind = 'link')) FROM {schema}.link_rows"
        f" CROSS JOIN {schema}.link_forms ON link_forms.id = form_id WHERE source_id = {source})"
    )


def text_diff(before: str, after: str) -> list[str]:
    """Lines that start with +, - or a space; and @@ between distant changes."""
    one, other = (text.split("\n") for text in (before, after))
    diff = difflib.unified_diff(one[:_MOST_DIFF_LINES], other[:_MOST_DIFF_LINES], lineterm="")
    lines = list(diff)[2:]
    if max(len(one), len(other)) > _MOST_DIFF_LINES:
        lines.append(f"@@ Only the first {_MOST_DIFF_LINES:,} lines were compared.")
    return lines
