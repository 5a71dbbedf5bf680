"""Run the rules that compare URLs, and count every rule's outcomes."""

import sqlite3
from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter

from superspider.audit.record import Recorder
from superspider.rules.registry import RULES, Outcome, SiteRule
from superspider.rules.sql_functions import FUNCTIONS
from superspider.store.file import CrawlFile

_REASONS_SHOWN = 3
# A full disk or a damaged file is no fault of the rule that meets it.
_RULE_FAULTS = ("SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_TOOBIG")


class SiteRunner:
    def __init__(self, file: CrawlFile, recorder: Recorder, partial: str | None) -> None:
        """`partial` says why the crawl does not cover a whole site, if it does not."""
        self._file = file
        self._db = file.db
        self._recorder = recorder
        self._partial = partial
        self._settings = dict(file.config)
        self._not_run: dict[str, tuple[Outcome, str | None]] = {}
        for function in FUNCTIONS:
            self._db.create_function(function.__name__, -1, function, deterministic=True)

    def run(self) -> None:
        rules = [rule for rule in RULES.values() if isinstance(rule, SiteRule)]
        self._forget(*(rule.code for rule in rules))
        for rule in rules:
            if rule.needs_whole_site and self._partial:
                self._not_run[rule.code] = Outcome.NOT_MEASURED, self._partial
                continue
            try:
                self._run(rule)
            except sqlite3.Error as error:
                if not error.sqlite_errorname.startswith(_RULE_FAULTS):
                    raise
                self._forget(rule.code)
                self._not_run[rule.code] = Outcome.ERROR, f"the rule failed: {error}"
        self._file.set(rules_not_run=self._not_run)
        self._count()

    def _forget(self, *codes: str) -> None:
        marks = ", ".join("?" * len(codes))
        for table in ("findings", "undecided"):
            self._db.execute(f"DELETE FROM {table} WHERE code IN ({marks})", codes)

    def _run(self, rule: SiteRule) -> None:
        profiles = self._recorder.profiles
        ids = ", ".join(str(id) for profile, id in profiles.items() if not profile.excuse(rule))
        scope = (
            "WITH scope AS NOT MATERIALIZED"
            f" (SELECT id AS url_id, address, listed FROM urls WHERE profile_id IN ({ids}))"
        )
        rows = self._db.execute(f"{scope} SELECT * FROM ({rule.sql}) ORDER BY 1", self._settings)
        names = [column[0] for column in rows.description[1:]]
        for url_id, group in groupby(rows, itemgetter(0)):
            hits = [dict(zip(names, row[1:], strict=True)) for row in group]
            self._recorder.finding(url_id, rule.code, hits)
        if rule.unmeasured:
            sql = f"{scope} SELECT * FROM ({rule.unmeasured}) ORDER BY 1, 2"
            for url_id, reason in self._db.execute(sql, self._settings):
                self._recorder.undecided(url_id, rule.code, Outcome.NOT_MEASURED, reason)

    def _count(self) -> None:
        urls = dict(self._db.execute("SELECT profile_id, count(*) FROM urls GROUP BY 1"))
        stored: dict[str, Counter[tuple[str, str | None]]] = defaultdict(Counter)
        for code, outcome, reason, count in self._db.execute(
            "SELECT code, 'failed', NULL, count(*) FROM findings GROUP BY 1"
            " UNION ALL SELECT code, outcome, reason, count(*) FROM undecided GROUP BY 1, 2, 3"
        ):
            stored[code][outcome, reason] = count
        self._db.execute("DELETE FROM coverage")
        for rule in RULES.values():
            tally = stored[rule.code]
            tally[Outcome.PASSED, None] = -tally.total()
            when_due = self._not_run.get(rule.code, (Outcome.PASSED, None))
            for profile, profile_id in self._recorder.profiles.items():
                tally[profile.excuse(rule) or when_due] += urls.get(profile_id, 0)
            counts = [sum(n for (o, _), n in tally.items() if o == outcome) for outcome in Outcome]
            row = (rule.code, *counts, _reasons(tally))
            self._db.execute("INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _reasons(tally: Counter[tuple[str, str | None]]) -> str | None:
    reasons = sorted((-count, reason) for (_, reason), count in tally.items() if reason and count)
    shown = [f"{reason} ({-count:,})" for count, reason in reasons[:_REASONS_SHOWN]]
    if rest := reasons[_REASONS_SHOWN:]:
        shown.append(f"other reasons ({-sum(count for count, _ in rest):,})")
    return "; ".join(shown) or None
