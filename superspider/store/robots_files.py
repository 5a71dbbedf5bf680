"""The robots.txt files of a crawl, and the responses of files that are not rows."""

import json
from functools import lru_cache

from superspider.model.facts.crawl import Fetch, RobotsAccess
from superspider.model.robots.file import RobotsFile, RobotsState
from superspider.model.robots.parser import GOOGLEBOT, OUR_AGENT
from superspider.store.file import CrawlFile
from superspider.store.tables import TABLES, to_json


class SiteFiles:
    def __init__(self, file: CrawlFile) -> None:
        self._db = file.db
        self.robots = lru_cache(maxsize=256)(self._load_robots)

    def _load_robots(self, origin: str) -> RobotsFile | None:
        row = self._db.execute("SELECT * FROM robots_files WHERE origin = ?", (origin,)).fetchone()
        return RobotsFile(origin, RobotsState(row[1]), *row[2:]) if row else None

    def save_robots(self, robots: RobotsFile) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO robots_files VALUES (?, ?, ?, ?, ?)",
            (robots.origin, robots.state, robots.status_code, robots.problem, robots.body),
        )
        self.robots.cache_clear()

    def failed_origins(self) -> set[str]:
        sql = "SELECT origin FROM robots_files WHERE state IN (?, ?)"
        rows = self._db.execute(sql, (RobotsState.UNREACHABLE, RobotsState.HOST_DOWN))
        return {origin for (origin,) in rows}

    def remember(self, address: str, response: Fetch) -> None:
        """A page is not remembered, since its row needs the body; nor is a cookie's value."""
        is_page = response.kind == "html" and response.status_code == 200
        if not is_page and not response.header("set-cookie"):
            row = to_json(TABLES[Fetch].record(response))
            self._db.execute("INSERT OR REPLACE INTO known_responses VALUES (?, ?)", (address, row))

    def recall(self, address: str) -> Fetch | None:
        sql = "SELECT response FROM known_responses WHERE address = ?"
        row = self._db.execute(sql, (address,)).fetchone()
        return TABLES[Fetch].from_record(json.loads(row[0])) if row else None


def access(robots: RobotsFile, address: str) -> RobotsAccess | None:
    google, ours = (robots.verdict(address, agent) for agent in (GOOGLEBOT, OUR_AGENT))
    if google is None or ours is None:
        return None
    decided = ours if google.allowed and not ours.allowed else google
    return RobotsAccess(google.allowed, decided.line, decided.line_number, ours.allowed)
