"""What became of the earlier crawl's indexable pages. The gate rests on it."""

import json
from collections import Counter
from collections.abc import Iterator

from superspider.audit.analysis.baseline import copy_earlier_pages, note_todays_robots
from superspider.audit.rule_settings import Choices
from superspider.results.compare.coverage import CrawlCoverage
from superspider.results.compare.findings import Change, Finding
from superspider.rules.baseline import LEFT_THE_INDEX, UNSEEN
from superspider.rules.registry import RULES
from superspider.store.file import CrawlFile

_LOST, _UNLINKED = "page_became_non_indexable", "page_no_longer_linked"


class IndexLoss:
    def __init__(self, new: CrawlFile) -> None:
        """The crawls are paired already. A temporary table stands in for that of a baseline."""
        self._new, self._choices = new, Choices(new.config)
        new.db.execute("CREATE TEMP TABLE earlier AS SELECT * FROM main.earlier WHERE 0")
        new.db.execute("CREATE UNIQUE INDEX temp.earlier_by_address ON earlier (address)")
        copy_earlier_pages(new)
        note_todays_robots(new)

    def findings(self) -> Iterator[Finding]:
        """For a crawl that was not made with this baseline, and so has none of its own."""
        severity = self._choices.severity(RULES[_LOST]).value
        rows = () if _LOST in self._new.config.disable else self._new.db.execute(LEFT_THE_INDEX)
        for address, reason in rows:
            if not self._choices.why_muted(_LOST, address):
                evidence = json.dumps([{"reason": reason}])
                yield Finding(Change.INTRODUCED, _LOST, severity, address, 1, evidence)

    def counts(self, coverage: CrawlCoverage) -> dict[str, int]:
        unseen = Counter(
            "unlinked" if is_unfound and coverage.why_not_whole is None else "not_rechecked"
            for address, is_unfound in self._new.db.execute(UNSEEN)
            if not any(self._choices.why_muted(code, address) for code in (_LOST, _UNLINKED))
        )
        before = self._new.scalar("SELECT count(*) FROM earlier WHERE was_indexable")
        return {"before": before, **{key: unseen[key] for key in ("not_rechecked", "unlinked")}}
