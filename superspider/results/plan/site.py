"""What the plan needs of every URL, as arrays by id."""

import math
from collections import Counter

import numpy as np

from superspider.audit.analysis.edges import Ints
from superspider.model.urls.patterns import Patterns
from superspider.store.file import CrawlFile

_SAMPLE = 20_000
_FLOOR = 0.3
UNKNOWN_IMPORTANCE = 0.6
"""In a list, where no URL has a depth."""
_BY_HITS_ALONE = 0.8
_FOREMOST = 10
_PAGES = """
    FROM urls LEFT JOIN response ON response.url_id = id LEFT JOIN graph ON graph.url_id = id
    WHERE internal AND profile_id
"""
_NOT_REAL = """
    SELECT url_id FROM variant UNION SELECT url_id FROM indexing JOIN urls ON id = url_id
    WHERE indexability_reason = 'noindex' AND is_kept_out_on_purpose(address)
    AND url_id NOT IN (SELECT url_id FROM listing WHERE in_sitemap)
    AND url_id NOT IN (SELECT url_id FROM findings WHERE code = 'important_page_not_indexable')
"""


class Site:
    def __init__(self, file: CrawlFile) -> None:
        db = file.db
        size = file.scalar("SELECT coalesce(max(id), 0) + 1 FROM urls")
        stride = size // _SAMPLE + 1
        sample = db.execute(f"SELECT address {_PAGES} AND coalesce(turn, 0) % {stride} = 0")
        patterns = Patterns(address for (address,) in sample)
        has_start = file.meta.mode == "site"
        self.importance = np.full(size, _FLOOR if has_start else UNKNOWN_IMPORTANCE)
        self.is_page = np.zeros(size, bool)
        """Or might have been one, had it answered."""
        self.used_by = np.zeros(size, np.int32)
        self.pattern = np.zeros(size, np.int32)
        numbers = {"": 0}
        for url_id, address, is_page, depth, score, used_by in db.execute(
            "SELECT id, address, response.url_id NOT NULL AND (coalesce(status_code, 500) >= 400"
            " OR status_code < 300 AND kind IN ('html', 'pdf')), crawl_depth, link_score, used_by"
            + _PAGES
        ):
            self.pattern[url_id] = numbers.setdefault(patterns.of(address), len(numbers))
            self.is_page[url_id], self.used_by[url_id] = is_page, used_by or 0
            if depth is not None:
                standing = ((score or 0) / 100 + 1 / (1 + depth)) / 2
                self.importance[url_id] = _FLOOR + (1 - _FLOOR) * standing
        most = math.log1p(file.scalar("SELECT max(gsc_clicks) FROM search") or 0)
        for url_id, clicks in db.execute("SELECT url_id, gsc_clicks FROM search WHERE gsc_clicks"):
            by_clicks = _FLOOR + (1 - _FLOOR) * math.log1p(clicks) / most
            self.importance[url_id] = max(self.importance[url_id], by_clicks)
        # Google comes back to what it thinks matters. That is weaker evidence than a click.
        most = math.log1p(file.scalar("SELECT max(googlebot_hits) FROM bot_hits") or 0)
        sql = "SELECT url_id, googlebot_hits FROM bot_hits WHERE googlebot_hits > 1"
        for url_id, hits in db.execute(sql):
            by_hits = _FLOOR + (_BY_HITS_ALONE - _FLOOR) * math.log1p(hits) / most
            self.importance[url_id] = max(self.importance[url_id], by_hits)
        self.is_variant = np.zeros(size, bool)
        """Or a login page or the like, which the site keeps out of the index on purpose."""
        self.is_variant[[url_id for (url_id,) in db.execute(_NOT_REAL)]] = True
        self.is_page &= ~self.is_variant
        self.importance[self.is_variant] = 0
        self.template = np.zeros(size, np.int32)
        names = {"": 0}
        for url_id, name in db.execute("SELECT url_id, template FROM templating"):
            self.template[url_id] = names.setdefault(name, len(names))
        self.templates = list(names)
        self.template_sizes = np.bincount(self.template[self.is_page], minlength=len(names))
        self.patterns = list(numbers)
        self.pattern_sizes = np.bincount(self.pattern[~self.is_variant], minlength=len(numbers))
        self.pages = max(int(self.is_page.sum()), 1)

    def importance_of(self, ids: Ints) -> float:
        """That of the foremost URLs, so that many lesser ones never make a fault matter less."""
        foremost = np.sort(self.importance[ids])[-_FOREMOST:]
        return max(float(foremost.mean()), _FLOOR) if len(foremost) else _FLOOR

    def real(self, ids: Ints) -> Ints:
        """Without the variants, unless that leaves none."""
        kept = ids[~self.is_variant[ids]]
        return kept if len(kept) else ids

    def is_section(self, number: int) -> bool:
        """The pages at the top have no more in common than the site."""
        return self.patterns[number].count("/") > 1 or "?" in self.patterns[number]

    def common_pattern(self, ids: Ints) -> str | None:
        [(number, urls)] = Counter(self.pattern[ids].tolist()).most_common(1)
        return (
            self.patterns[number]
            if self.is_section(number) and urls >= max(3, 0.9 * len(ids))
            else None
        )
