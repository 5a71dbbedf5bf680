"""How much each of two paired crawls saw, and so what an absence from it proves."""

from collections.abc import Set
from functools import cached_property, lru_cache

from superspider.audit.analysis.differences import same_text_method
from superspider.audit.completeness import why_partial
from superspider.results.compare.blind_spots import NEW, OLD, BlindSpots
from superspider.rules.registry import UNITS, Rule
from superspider.store.file import CrawlFile
from superspider.store.status import Status

NOT_WHOLE = "this was no crawl of the whole site"
UNLINKED = "nothing leads to it any more, so it was not fetched"
_BEHIND_VARIANTS = "only URL variants lead to it, of which a crawl reads just a sample"
# These change which URLs can be found, with no URL skipped to show it.
_REACH = {"mode", "start", "login", "crawl_all_subdomains", "strip_param"}


class CrawlCoverage:
    def __init__(self, old: CrawlFile, new: CrawlFile, scope_changes: Set[str]) -> None:
        self._old, self._new = old, new
        self.scope_changes = scope_changes
        self.before, self.now = BlindSpots(new, OLD), BlindSpots(new, NEW)
        self.same_text_method = same_text_method(old, new)
        self.was_a_row = lru_cache(maxsize=1)(lambda url_id: _is_a_row(old, url_id))
        self.is_a_row = lru_cache(maxsize=1)(lambda url_id: _is_a_row(new, url_id))
        self.why_not_working = lru_cache(maxsize=1)(self._find_why_not_working)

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
        return "some pages failed, so their links are unknown" if self.now.failures else None

    def why_unfound(self, old_id: int) -> str | None:
        """Why this URL, which the new crawl did not find, may still be linked."""
        return self.why_not_whole or _why_unsampled(old_id, self.now)

    def why_unknown_now(self, old_id: int) -> str:
        reason = self.why_unfound(old_id)
        return f"it was not found again, and {reason}" if reason else UNLINKED

    def why_unfound_before(self, new_id: int) -> str | None:
        return self.why_unknown_before or _why_unsampled(new_id, self.before)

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
        return "some pages failed in the earlier crawl" if self.before.failures else None

    @cached_property
    def covers_the_old(self) -> bool:
        """Whether a rule that compares URLs met again all that it met before and is still there."""
        new = self._new
        if self.now.lacks_pages:
            return False
        if self.why_not_whole is None:
            return True
        if self.now.failures or self._old.meta.sitemaps_complete > new.meta.sitemaps_complete:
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
        return self.why_unfound(old_id) is None and bool(self._old.scalar(was_broken, old_id))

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


def _why_unsampled(url_id: int, blind_spots: BlindSpots) -> str | None:
    return _BEHIND_VARIANTS if url_id in blind_spots.beyond_the_sample else None


def _is_a_row(file: CrawlFile, url_id: int) -> bool:
    sql = """
        SELECT profile_id NOT NULL OR EXISTS (
            SELECT 1 FROM main.units WHERE scope IN ('robots_file', 'sitemap_file') AND url_id = id)
        FROM main.urls WHERE id = ?
    """
    return bool(file.scalar(sql, url_id))
