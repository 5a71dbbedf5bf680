"""What two paired crawls know of the URLs that a finding points to.

A rule has one outcome on a page, so one target that it could not judge leaves the whole page open.
Here each target is looked at by itself.
"""

from functools import lru_cache

from superspider.rules.registry import Hit
from superspider.rules.shared_sql import PROBE_FAILED
from superspider.store.file import CrawlFile

LLMS_LINKS = "llms_txt_broken_link"
"""Its targets are probed, so the tables of URLs and links do not have them."""


def lacks_body(schema: str, url_id: str) -> str:
    """Whether the crawl lacks the body of this URL, or a part of it."""
    return f"""(SELECT profile_id FROM {schema}.urls WHERE id = {url_id})
        IN (SELECT profile_id FROM {schema}.gaps WHERE fact = 'outlinks')"""


def _names(schema: str, target_id: str) -> str:
    return f"""(
        EXISTS (SELECT 1 FROM {schema}.links WHERE source_id = ?1 AND +target_id = {target_id})
        OR EXISTS (SELECT 1 FROM {schema}.versions WHERE url_id = ?1 AND target_id = {target_id})
    )"""


def _ends_unknown(schema: str, url_id: str) -> str:
    return f"EXISTS (SELECT 1 FROM {schema}.endings WHERE url_id = {url_id} AND state = 'unknown')"


# The first test is for a page that is itself a redirect.
_WAS_UNSETTLED = f"""
    SELECT {_ends_unknown("old", "?1")} OR EXISTS (
        SELECT 1 FROM main.urls CROSS JOIN pairs ON new_id = id
        WHERE urls.address = ?2 AND {_names("old", "old_id")} AND (
            {_ends_unknown("old", "old_id")}
            OR {lacks_body("old", "old_id")} AND NOT {lacks_body("main", "new_id")}
                AND (SELECT status_code FROM old.response WHERE url_id = old_id)
                    = (SELECT status_code FROM main.response WHERE url_id = new_id)))
"""
_MAY_HIDE_TARGETS = f"""
    SELECT {_ends_unknown("main", "?1")}
        OR EXISTS (SELECT 1 FROM main.outlinks WHERE url_id = ?1 AND links_dropped IS NOT 0)
"""
_STILL_NAMES = f"SELECT 1 FROM main.urls WHERE address = ?2 AND {_names('main', 'urls.id')}"
_IS_SETTLED = f"""
    SELECT 1 FROM main.urls
    WHERE address = ? AND state = 'done' AND NOT {_ends_unknown("main", "urls.id")}
"""


class Targets:
    def __init__(self, new: CrawlFile) -> None:
        self._new = new
        self._is_settled = lru_cache(maxsize=10_000)(lambda url: new.scalar(_IS_SETTLED, url))

    def were_unsettled(self, old_id: int, code: str, hits: list[Hit]) -> bool:
        """Whether the page led to each before too, and the old crawl saw too little of it."""
        targets = [hit["target"] for hit in hits if isinstance(hit.get("target"), str)]
        if code == LLMS_LINKS:
            return all(self._is_unprobed("old", "mapped(address)", url) for url in targets)
        return all(self._new.scalar(_WAS_UNSETTLED, old_id, url) for url in targets)

    def are_mended(self, new_id: int, code: str, hits: list[Hit]) -> bool:
        """For a page that has no such finding now, but on which some target was not judged."""
        if not all("answer" in hit and isinstance(hit.get("target"), str) for hit in hits):
            return False
        targets, new = [hit["target"] for hit in hits], self._new
        if code == LLMS_LINKS:
            return not any(self._is_unprobed("main", "address", url) for url in targets)
        return not new.scalar(_MAY_HIDE_TARGETS, new_id) and all(
            self._is_settled(url) or not new.scalar(_STILL_NAMES, new_id, url) for url in targets
        )

    def _is_unprobed(self, schema: str, address: str, target: object) -> bool:
        """Either llms.txt was not read, or it lists this URL and that was not fetched."""
        answered = "done AND problem IS NULL"
        sql = f"""
            SELECT NOT EXISTS (SELECT 1 FROM {schema}.probes
                WHERE name = 'llms_txt' AND {answered} AND NOT {PROBE_FAILED})
            OR EXISTS (SELECT 1 FROM {schema}.probes
                WHERE name = 'llms_link' AND NOT ({answered}) AND {address} = ?)
        """
        return bool(self._new.scalar(sql, target))
