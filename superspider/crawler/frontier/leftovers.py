"""The URLs that can be decided on only once all the others have been followed."""

from superspider.crawler.frontier.admission import Candidate
from superspider.crawler.frontier.intake import Intake, freed
from superspider.crawler.frontier.queue import Queue, Revisit
from superspider.crawler.frontier.sources import FAILED, SOURCES, Source, source_of
from superspider.model.urls.shape import pattern_of, repeats_itself
from superspider.store.file import CrawlFile

_SCATTERED = 50


class Leftovers:
    def __init__(self, file: CrawlFile, queue: Queue, intake: Intake) -> None:
        self._file, self._db, self._queue, self._intake = file, file.db, queue, intake
        self._tried_again_at = -1

    def take(self, followed: int) -> bool:
        """`followed` is the last turn whose links were followed. Returns whether there were any."""
        return (
            self._take_reprieved()
            or self._intake.take_variants(self._intake.variants.still_in_doubt())
            or self._take_returning_redirects()
            or self._take_failures(followed)
            or self._take_wrongly_unrendered()
        )

    def _take_reprieved(self) -> bool:
        patterns = self._intake.traps.reprieve()
        sql = f"{SOURCES} WHERE state = 'deferred' AND skip = 'crawl_trap' ORDER BY depth, address"
        rows = self._db.execute(sql).fetchall() if patterns else []
        for url in map(Source._make, rows):
            if (
                pattern_of(url.address) in patterns
                and not repeats_itself(url.address)
                and self._intake.traps.take(url.address)
            ):
                self._intake.admit(freed(url))
        return bool(patterns)

    def _take_returning_redirects(self) -> bool:
        """Admit the site's URLs that only an outside redirect leads to."""
        if self._queue.waiting(self._queue.outside):
            return False
        rows = self._db.execute(
            "SELECT target.id, target.address, source.depth, source.id, source.hops + 1"
            " FROM urls AS source CROSS JOIN redirect ON url_id = source.id"
            " JOIN urls AS target ON target.address = redirect_url"
            " WHERE NOT source.internal AND target.internal AND target.state = 'seen'"
            " GROUP BY target.id HAVING min(source.address) NOT NULL ORDER BY target.address"
        ).fetchall()
        for url_id, address, depth, via, hops in rows:
            self._intake.admit(Candidate(url_id, address, True, "redirect", "", depth, via, hops))
        return bool(rows)

    def _take_failures(self, followed: int) -> bool:
        """Try scattered failures once more, last. So many that they are a broken section stand."""
        is_new, self._tried_again_at = self._tried_again_at != followed, followed
        if not is_new or self._file.meta.survey:
            return False
        sql = f"{SOURCES} {FAILED} AND internal AND NOT revisit AND id <> ? ORDER BY turn"
        failed = list(map(Source._make, self._db.execute(sql, (self._file.meta.landing_id,))))
        retried = failed if len(failed) <= max(_SCATTERED, self._queue.site.turns // 10) else []
        for url in retried:
            self._intake.revisit(url, None, Revisit.LAST_TRY)
        return bool(retried)

    def _take_wrongly_unrendered(self) -> bool:
        """Pages that --render-auto passed over before it saw their scripts change a directive."""
        distrusted = self._file.meta.distrusted_scripts
        sql = "DELETE FROM unrendered WHERE substr(template, -6) = ? RETURNING url_id, template"
        rows = sorted(row for each in distrusted for row in self._db.execute(sql, (each,)))
        for url_id, template in rows:
            sql = "UPDATE templates SET skipped = skipped - 1 WHERE template = ?"
            self._db.execute(sql, (template,))
            self._intake.revisit(source_of(self._db, url_id), None, Revisit.NO)
        return bool(rows)
