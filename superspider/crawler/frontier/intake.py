"""Put a URL into the queue, or note why it stays out."""

from collections import Counter

from superspider.crawler.frontier.admission import FINAL, Admission, Candidate
from superspider.crawler.frontier.queue import Queue, Revisit
from superspider.crawler.frontier.sources import Source, source_of
from superspider.crawler.frontier.traps import StalePage, Traps
from superspider.crawler.frontier.variants import Variants
from superspider.inputs.config.model import Config
from superspider.model.facts.page import HYPERLINK
from superspider.model.facts.skip import Skip
from superspider.store.file import CrawlFile
from superspider.store.status import Mode


def freed(url: Source) -> Candidate:
    """One of the site's URLs that was held back as a variant or a trap."""
    return Candidate(url.id, url.address, True, "freed variant", "", url.depth, url.via)


class Intake:
    def __init__(self, file: CrawlFile, config: Config, queue: Queue) -> None:
        self._file, self._db, self._config, self._queue = file, file.db, config, queue
        self._whole_site = file.meta.mode == Mode.SITE
        self._per_depth: Counter[int | None] = Counter(dict(file.meta.per_depth))
        self.admission = Admission(config, whole_site=self._whole_site, per_depth=self._per_depth)
        self.traps = Traps(file, config.max_urls)
        self.variants = Variants(file)

    def save(self) -> None:
        counts = self._per_depth.items() if self._config.max_urls_per_depth else ()
        self._file.meta.per_depth = list(counts)

    def admit(self, url: Candidate, stale: StalePage | None = None) -> bool:
        """Queue the URL or note why not. Returns whether that settles it."""
        skip = self.admission.refusal(url)
        if not skip and url.internal and self._whole_site:
            is_plain_link = url.kind == HYPERLINK and not {"next", "prev"} & set(url.rel.split())
            if is_plain_link and not self.variants.allows(url.id, url.address, url.via):
                skip = Skip.VARIANT
            elif not self.traps.allows(url.address, stale):
                skip = Skip.TRAP
        if skip:
            self.refuse(url, skip)
        else:
            self.admission.admitted(url)
            self._queue.add(url)
        return skip is None or skip in FINAL

    def refuse(self, url: Candidate, skip: Skip) -> None:
        state = "skipped" if skip in FINAL or skip is Skip.LEFT_DOMAIN else "deferred"
        self._db.execute(
            "UPDATE urls SET state = ?, skip = ?, via = coalesce(via, ?),"
            " depth = coalesce(depth, ?) WHERE id = ?",
            (state, skip, url.via, url.depth, url.id),
        )

    def revisit(self, url: Source, cookies: str | None, why: Revisit = Revisit.WITH_COOKIE) -> None:
        again = Candidate(
            url.id, url.address, url.internal, "redirect", "", url.depth, url.via, url.hops, cookies
        )
        self._queue.add(again, revisit=why, refund=True)

    def bring_nearer(self, url: Candidate) -> list[int]:
        sql = "UPDATE urls SET depth = ?1 WHERE id = ?2 AND internal AND depth > ?1"
        limited = self._config.max_depth is not None
        return [url.id] if limited and self._db.execute(sql, (url.depth, url.id)).rowcount else []

    def take_variants(self, ids: list[int]) -> bool:
        for url in (source_of(self._db, url_id) for url_id in ids):
            if self.traps.allows_late(url.address):
                self.admit(freed(url))
            else:
                self.refuse(freed(url), Skip.TRAP)
        return bool(ids)
