"""What the frontier knows of a URL whose links or redirect it is to follow."""

import sqlite3
from typing import NamedTuple

from superspider.model.facts.crawl import Cut

SOURCES = (
    "SELECT id, address, internal, state, depth, via, hops, cookies, revisit, turn, gate FROM urls"
)
FAILED = f"""
    JOIN response ON response.url_id = id LEFT JOIN delivery ON delivery.url_id = id
    WHERE state = 'done' AND (coalesce(status_code, 500) >= 500 OR status_code IN (408, 429)
        OR bot_challenge NOT NULL OR cut = '{Cut.BROKEN_OFF}')
"""


class Source(NamedTuple):
    id: int
    address: str
    internal: bool
    state: str
    depth: int | None
    via: int | None
    hops: int
    cookies: str | None
    revisit: int
    turn: int
    gate: bool


def source_of(db: sqlite3.Connection, url_id: int) -> Source:
    return Source._make(db.execute(f"{SOURCES} WHERE id = ?", (url_id,)).fetchone())


def source_in_turn(db: sqlite3.Connection, turn: int) -> Source | None:
    """None if a revisit has taken a later turn."""
    row = db.execute(f"{SOURCES} WHERE internal AND turn = ?", (turn,)).fetchone()
    return Source._make(row) if row else None
