"""Hold each row of a redirect map against what the server did."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote_to_bytes

_MOST_HOPS = 100


def conflicting(pairs: Iterable[tuple[str, str]]) -> set[str]:
    """The sources that have two targets, or lie on a cycle."""
    targets: dict[str, set[str]] = defaultdict(set)
    for source, target in pairs:
        targets[source].add(target)
    found = {source for source, each in targets.items() if len(each) > 1}
    onward = {s: min(each) for s, each in targets.items() if s not in found and each != {s}}
    while onward:
        at, path = next(reversed(onward)), []
        while at in onward:
            path.append(at)
            at = onward.pop(at)
        found.update(path[path.index(at) :] if at in path else ())
    return found


def same_url(one: str, other: str) -> bool:
    """Servers differ in what they escape, and in the case of the escapes."""
    return unquote_to_bytes(one) == unquote_to_bytes(other)


def judge_map(db: sqlite3.Connection) -> None:
    rows = db.execute(
        """
        SELECT map_rows.rowid, old_id, old.address, new.address, response.url_id NOT NULL,
            coalesce(status_code, status), endings.state, chain.url_id NOT NULL, final_url,
            iif(target_ending.state IS 'unknown' AND indexability_reason IS NOT 'robots_blocked',
                NULL, coalesce(indexability_reason, indexability))
        FROM map_rows JOIN urls AS old ON old.id = old_id JOIN urls AS new ON new.id = new_id
        LEFT JOIN response ON response.url_id = old_id LEFT JOIN chain ON chain.url_id = old_id
        LEFT JOIN endings ON endings.url_id = old_id
        LEFT JOIN endings AS target_ending ON target_ending.url_id = new_id
        LEFT JOIN indexing ON indexing.url_id = new_id
        """
    ).fetchall()
    for row, old_id, old, new, fetched, answer, ending, redirects, final, state in rows:
        arrives = bool(final) and same_url(final, new)
        hop = first_temporary_hop(db, old_id) if arrives else None
        faults: list[bool | None] = [
            not redirects and old != new,
            bool(redirects) and not arrives,
            hop is not None,
        ]
        if not fetched or (ending == "unknown" and not arrives):
            faults = [False if redirects else None, None, None]
        db.execute(
            "UPDATE map_rows SET not_redirected = ?, wrong_target = ?, not_permanent = ?,"
            " target_not_indexable = ?, answer = ?, ends_at = ?, target_state = ?, hop_status = ?"
            " WHERE rowid = ?",
            (
                *faults,
                state and state != "indexable",
                answer,
                final or ("a redirect loop" if redirects else None),
                state and state.replace("_", " "),
                hop,
                row,
            ),
        )


def first_temporary_hop(db: sqlite3.Connection, url_id: int) -> str | None:
    sql = (
        "SELECT status_code, redirect_type, urls.id FROM redirect JOIN response USING (url_id)"
        " JOIN urls ON address = redirect_url WHERE url_id = ?"
    )
    for _ in range(_MOST_HOPS):
        if (hop := db.execute(sql, (url_id,)).fetchone()) is None:
            break
        status, kind, url_id = hop
        if status not in (301, 308):
            return f"a {status if kind == 'http' else kind.replace('_', ' ')}"
    return None
