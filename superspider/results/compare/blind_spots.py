"""What one of two paired crawls could not see, as the other crawl shows it."""

from functools import cached_property
from typing import NamedTuple

from superspider.results.compare.targets import lacks_body
from superspider.rules.shared_sql import FAILED_OR_REFUSED
from superspider.store.file import CrawlFile


class Side(NamedTuple):
    schema: str
    url_id: str
    """Its column in `pairs`."""


OLD, NEW = Side("old", "old_id"), Side("main", "new_id")


class BlindSpots:
    def __init__(self, new: CrawlFile, side: Side) -> None:
        """Those of the crawl on that side. Addresses are the later crawl's."""
        self._new, self._own, self._other = new, side, NEW if side is OLD else OLD

    @cached_property
    def lacks_pages(self) -> bool:
        """Whether it met a page that the other read, and did not read it.

        Pages that robots.txt bars, or that a crawl passes over by design, are not missed.
        """
        own, other = self._own, self._other
        sql = f"""
            SELECT 1 FROM pairs WHERE internal AND {lacks_body(*own)}
            AND {other.url_id} IN (SELECT url_id FROM {other.schema}.outlinks)
            AND NOT {lacks_body(*other)}
            AND (SELECT coalesce(skip, '') FROM {own.schema}.urls WHERE id = {own.url_id})
                NOT IN ('robots_blocked', 'variant', 'nofollow')
        """
        return bool(self._new.scalar(sql))

    @cached_property
    def failures(self) -> set[str]:
        """The pages that the other read, and that failed here or turned us away."""
        return {address for (address,) in self._new.db.execute(self._failed("address"))}

    @cached_property
    def behind_failures(self) -> set[str]:
        """What those pages lead to. This crawl does not know all the links to it."""
        own, other = self._own, self._other
        sql = f"""
            WITH RECURSIVE failing(id) AS ({self._failed(other.url_id)}),
            beyond(id) AS (
                SELECT id FROM failing
                UNION SELECT url_id FROM beyond JOIN {other.schema}.graph ON parent_id = id),
            linked(id) AS (
                SELECT DISTINCT target_id FROM {other.schema}.links WHERE source_id IN (
                    SELECT id FROM failing UNION SELECT id FROM beyond WHERE NOT EXISTS (
                        SELECT 1 FROM pairs CROSS JOIN {own.schema}.outlinks
                        ON url_id = {own.url_id} WHERE {other.url_id} = id)))
            SELECT address FROM pairs WHERE {other.url_id} IN (
                SELECT id FROM beyond UNION SELECT id FROM linked
                UNION SELECT final_id FROM linked JOIN {other.schema}.chain ON url_id = id)
        """
        return {address for (address,) in self._new.db.execute(sql)}

    @cached_property
    def beyond_the_sample(self) -> set[int]:
        """The other's ids of URLs that this crawl never met: variants, and what only they lead to.

        A crawl reads only some variants, and any small difference can change which.
        """
        own, (other, other_id) = self._own, self._other
        if not self._new.scalar(f"SELECT 1 FROM {own.schema}.urls WHERE skip = 'variant'"):
            return set()
        sql = f"""
            WITH RECURSIVE unmet(id) AS (
                SELECT id FROM {other}.urls EXCEPT SELECT {other_id} FROM pairs WHERE new_id),
            passed_over(id) AS (
                SELECT {other_id} FROM pairs JOIN {own.schema}.urls ON id = {own.url_id}
                WHERE skip = 'variant' AND new_id
                UNION SELECT url_id FROM {other}.variant WHERE url_id IN unmet),
            beyond(id) AS (
                SELECT id FROM passed_over
                UNION SELECT target_id FROM beyond JOIN {other}.links ON source_id = id
                WHERE +target_id IN unmet),
            found_otherwise(id) AS (
                SELECT id FROM beyond WHERE id NOT IN passed_over AND (
                    id IN (SELECT url_id FROM {other}.listing WHERE in_sitemap) OR EXISTS (
                        SELECT 1 FROM {other}.links
                        WHERE target_id = id AND +source_id NOT IN beyond))
                UNION SELECT target_id FROM found_otherwise JOIN {other}.links ON source_id = id
                WHERE +target_id IN beyond AND +target_id NOT IN passed_over)
            SELECT id FROM beyond WHERE id IN unmet AND id NOT IN found_otherwise
        """
        return {url_id for (url_id,) in self._new.db.execute(sql)}

    def _failed(self, column: str) -> str:
        own, other = self._own, self._other
        return f"""
            SELECT {column} FROM pairs JOIN {other.schema}.response ON url_id = {other.url_id}
            WHERE internal AND status_code = 200 AND kind = 'html' AND {own.url_id} IN (
                SELECT url_id FROM {own.schema}.response
                LEFT JOIN {own.schema}.delivery USING (url_id) WHERE {FAILED_OR_REFUSED})
        """
