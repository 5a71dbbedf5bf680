"""How much each of two paired crawls saw, and so what an absence from it proves."""

from collections.abc import Set
from functools import cached_property, lru_cache
from typing import NamedTuple

from superspider.audit.analysis.differences import same_text_method
from superspider.audit.completeness import why_partial
from superspider.results.compare.targets import lacks_body
from superspider.rules.registry import UNITS, Rule
from superspider.store.file import CrawlFile
from superspider.store.status import Status

NOT_WHOLE = "this was no crawl of the whole site"
UNLINKED = "nothing leads to it any more, so it was not fetched"
# These change which URLs can be found, with no URL skipped to show it.
_REACH = {"mode", "start", "login", "crawl_all_subdomains", "strip_param"}


class _Side(NamedTuple):
    schema: str
    url_id: str
    """Its column in `pairs`."""


_OLD, _NEW = _Side("old", "old_id"), _Side("main", "new_id")


class CrawlCoverage:
    def __init__(self, old: CrawlFile, new: CrawlFile, scope_changes: Set[str]) -> None:
        self._old, self._new = old, new
        self.scope_changes = scope_changes
        self.same_text_method = same_text_method(old, new)
        self.was_a_row = lru_cache(maxsize=1)(lambda url_id: _is_a_row(old, url_id))
        self.is_a_row = lru_cache(maxsize=1)(lambda url_id: _is_a_row(new, url_id))
        self.why_not_working = lru_cache(maxsize=1)(self._find_why_not_working)

    @cached_property
    def failing_now(self) -> int:
        """Pages that were read before, and now fail or turn us away. Their links are unknown."""
        return int(self._new.scalar(f"SELECT count(*) {_failed(_OLD, _NEW)}"))

    @cached_property
    def behind_failures_now(self) -> set[str]:
        """The addresses that pages which now fail led to. Their links in are not all known."""
        return self._behind_failures(_OLD, _NEW)

    @cached_property
    def behind_failures_before(self) -> set[str]:
        return self._behind_failures(_NEW, _OLD)

    @cached_property
    def why_not_whole(self) -> str | None:
        """Why a URL that the new crawl did not find may still be linked."""
        new = self._new
        if reason := why_partial(new, new.meta.status):
            return NOT_WHOLE if new.meta.mode != "site" else reason
        if self.scope_changes & _REACH:
            return "the crawls differ in scope"
        if self._old.meta.sitemaps_complete and not new.meta.sitemaps_complete:
            return "not every sitemap could be read"
        return "some pages failed, so their links are unknown" if self.failing_now else None

    @property
    def why_unknown_now(self) -> str:
        return (
            f"it was not found again, and {self.why_not_whole}" if self.why_not_whole else UNLINKED
        )

    @cached_property
    def why_unknown_before(self) -> str | None:
        """Why a URL that the old crawl did not find may have been there all the same."""
        old = self._old
        if old.meta.status != Status.FINISHED:
            return "the earlier crawl did not run to its end"
        if self.scope_changes and why_partial(old, Status.FINISHED):
            return "the earlier crawl covered less of the site"
        if self.scope_changes & _REACH:
            return "the crawls differ in scope"
        failed = self._new.scalar(f"SELECT 1 {_failed(_NEW, _OLD)}")
        return "some pages failed in the earlier crawl" if failed else None

    @cached_property
    def read_less_now(self) -> bool:
        """Whether the new crawl met a page that the old one read, and did not read it."""
        return self._lacks_pages(_NEW, _OLD)

    @cached_property
    def read_less_before(self) -> bool:
        return self._lacks_pages(_OLD, _NEW)

    @cached_property
    def covers_the_old(self) -> bool:
        """Whether a rule that compares URLs met again all that it met before and is still there."""
        new = self._new
        if self.read_less_now:
            return False
        if self.why_not_whole is None:
            return True
        if self.failing_now or self._old.meta.sitemaps_complete > new.meta.sitemaps_complete:
            return False
        return self._old.meta.mode == new.meta.mode and not new.scalar(
            "SELECT 1 FROM pairs JOIN old.response AS was ON was.url_id = old_id WHERE internal"
            " AND NOT EXISTS (SELECT 1 FROM main.response WHERE url_id = new_id)"
        )

    @cached_property
    def unchecked_before(self) -> set[tuple[int, str]]:
        """The URL's id and the name, where one of the user's own checks came to no result."""
        sql = "SELECT url_id, name FROM custom_results WHERE kind IN ('error', 'unmeasured')"
        return set(self._old.db.execute(sql))

    def is_provably_unlinked(self, old_id: int) -> bool:
        """For a URL that was broken, and that the new crawl did not come across."""
        was_broken = "SELECT 1 FROM endings WHERE url_id = ? AND state = 'broken'"
        # No link led to one that only Search Console or GA4 knew, so none can have been removed.
        was_broken += (
            " AND (EXISTS (SELECT 1 FROM urls WHERE id = url_id AND coalesce(via, listed + 1))"
        )
        was_broken += " OR (SELECT in_sitemap FROM listing WHERE listing.url_id = endings.url_id))"
        return self.why_not_whole is None and bool(self._old.scalar(was_broken, old_id))

    def why_out_of_scope(self, new_id: int, rule: Rule) -> str:
        if rule.scope in UNITS:
            return "the later crawl did not look at that file or host"
        reason = self._new.scalar(
            "SELECT indexability_reason FROM indexing WHERE url_id = ?", new_id
        )
        now = f", as the URL is now not indexable ({reason.replace('_', ' ')})" if reason else ""
        return f"the rule no longer applies{now}"

    def _find_why_not_working(self, new_id: int) -> str | None:
        answer = self._new.scalar(
            "SELECT 'a bot challenge' FROM main.delivery"
            " WHERE url_id = ?1 AND bot_challenge NOT NULL"
            " UNION ALL SELECT coalesce(status_code, 'no response') FROM main.response"
            " WHERE url_id = ?1 AND coalesce(status_code, 500) >= 400",
            new_id,
        )
        return f"the URL now gives {answer}" if answer else None

    def _lacks_pages(self, side: _Side, other: _Side) -> bool:
        """Pages that robots.txt bars, or that a crawl passes over by design, are not missed."""
        sql = f"""
            SELECT 1 FROM pairs WHERE internal AND {lacks_body(*side)}
            AND {other.url_id} IN (SELECT url_id FROM {other.schema}.outlinks)
            AND NOT {lacks_body(*other)}
            AND (SELECT coalesce(skip, '') FROM {side.schema}.urls WHERE id = {side.url_id})
                NOT IN ('robots_blocked', 'variant', 'nofollow')
        """
        return bool(self._new.scalar(sql))

    def _behind_failures(self, read: _Side, failed: _Side) -> set[str]:
        """What lies beyond those pages in the crawl that read them, and what unread ones link."""
        sql = f"""
            WITH RECURSIVE failing(id) AS (SELECT {read.url_id} {_failed(read, failed)}),
            beyond(id) AS (
                SELECT id FROM failing
                UNION SELECT url_id FROM beyond JOIN {read.schema}.graph ON parent_id = id),
            linked(id) AS (
                SELECT DISTINCT target_id FROM {read.schema}.links WHERE source_id IN (
                    SELECT id FROM failing UNION SELECT id FROM beyond WHERE NOT EXISTS (
                        SELECT 1 FROM pairs CROSS JOIN {failed.schema}.outlinks
                        ON url_id = {failed.url_id} WHERE {read.url_id} = id)))
            SELECT address FROM pairs WHERE {read.url_id} IN (
                SELECT id FROM beyond UNION SELECT id FROM linked
                UNION SELECT final_id FROM linked JOIN {read.schema}.chain ON url_id = id)
        """
        return {address for (address,) in self._new.db.execute(sql)}


def _failed(read: _Side, failed: _Side) -> str:
    """SQL, from its FROM on: the pairs where one crawl read a page that failed in the other."""
    return f"""
        FROM pairs JOIN {read.schema}.response AS good ON good.url_id = {read.url_id}
        JOIN {failed.schema}.response AS bad ON bad.url_id = {failed.url_id}
        WHERE internal AND good.status_code = 200 AND good.kind = 'html' AND (
            coalesce(bad.status_code, 500) >= 500 OR bad.status_code IN (401, 403, 408, 429)
            OR bad.url_id IN (
                SELECT url_id FROM {failed.schema}.delivery WHERE bot_challenge NOT NULL))
    """


def _is_a_row(file: CrawlFile, url_id: int) -> bool:
    sql = """
        SELECT profile_id NOT NULL OR EXISTS (
            SELECT 1 FROM main.units WHERE scope IN ('robots_file', 'sitemap_file') AND url_id = id)
        FROM main.urls WHERE id = ?
    """
    return bool(file.scalar(sql, url_id))
