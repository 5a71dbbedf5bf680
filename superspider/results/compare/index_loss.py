"""What became of the earlier crawl's indexable pages. The gate rests on it."""

import json
from collections import Counter
from collections.abc import Iterator

from superspider.audit.analysis.baseline import copy_earlier_pages, note_todays_robots
from superspider.audit.analysis.moves import Move
from superspider.audit.rule_settings import Choices
from superspider.results.compare.coverage import CrawlCoverage
from superspider.results.compare.findings import Change, Finding
from superspider.rules.baseline import LEFT_THE_INDEX, TEXT_SHRANK, UNSEEN
from superspider.rules.registry import RULES, Hit
from superspider.store.file import CrawlFile

_LOST, _UNLINKED = "page_became_non_indexable", "page_no_longer_linked"
_SHRANK = "page_text_shrank"


class IndexLoss:
    def __init__(self, new: CrawlFile, moves: list[Move]) -> None:
        """The crawls are paired already. A temporary table stands in for that of a baseline."""
        self._new, self._choices = new, Choices(new.config)
        new.db.execute("CREATE TEMP TABLE earlier AS SELECT * FROM main.earlier WHERE 0")
        new.db.execute("CREATE UNIQUE INDEX temp.earlier_by_address ON earlier (address)")
        copy_earlier_pages(new, moves)
        note_todays_robots(new)
        self.left: dict[str, str] = dict(new.db.execute(LEFT_THE_INDEX))
        """Why, for each address that has left the index."""

    def findings(self, *, same_text_method: bool) -> Iterator[Finding]:
        """For a crawl that was not made with this baseline, and so has none of its own."""
        config = self._new.config
        rows = () if _LOST in config.disable else self.left.items()
        for address, reason in rows:
            yield from self._finding(_LOST, address, {"reason": reason})
        if same_text_method and _SHRANK not in config.disable:
            limits = config.model_dump(include={"text_shrank_min_words", "text_shrank_percent"})
            for address, before, after in self._new.db.execute(TEXT_SHRANK, limits):
                yield from self._finding(_SHRANK, address, {"before": before, "after": after})

    def _finding(self, code: str, address: str, hit: Hit) -> Iterator[Finding]:
        if not self._choices.why_muted(code, address):
            severity = self._choices.severity(RULES[code]).value
            yield Finding(Change.INTRODUCED, code, severity, address, 1, json.dumps([hit]))

    def counts(self, coverage: CrawlCoverage) -> dict[str, int]:
        unseen = Counter(
            "unlinked" if is_unfound and coverage.why_not_whole is None else "not_rechecked"
            for address, is_unfound in self._new.db.execute(UNSEEN)
            if not any(self._choices.why_muted(code, address) for code in (_LOST, _UNLINKED))
        )
        before = self._new.scalar(
            "SELECT count(*) FROM earlier WHERE was_indexable AND address IN"
            " (SELECT address FROM pairs)"
        )
        return {"before": before, **{key: unseen[key] for key in ("not_rechecked", "unlinked")}}
