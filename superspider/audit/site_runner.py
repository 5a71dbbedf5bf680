"""Run the rules that compare URLs, and count every rule's outcomes."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter

from superspider.audit.completeness import NEEDS_SITE_CRAWL
from superspider.audit.jev_overrides import overrule
from superspider.audit.record import Recorder
from superspider.rules.registry import RULES, UNITS, Outcome, Rule, Scope, SiteRule
from superspider.store.file import CrawlFile
from superspider.store.status import Mode
from superspider.store.tables import to_json

_REASONS_SHOWN = 3
# A full disk or a damaged file is no fault of the rule that meets it.
_RULE_FAULTS = ("SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_TOOBIG")
Tally = Counter[tuple[str, str | None]]


def forget_site_findings(file: CrawlFile, *codes: str) -> None:
    """Of these rules, or of every site rule."""
    codes = codes or tuple(code for code, rule in RULES.items() if isinstance(rule, SiteRule))
    for table in ("findings", "undecided", "muted"):
        file.db.execute(f"DELETE FROM {table} WHERE code IN ({', '.join('?' * len(codes))})", codes)


class SiteRunner:
    def __init__(self, file: CrawlFile, recorder: Recorder, partial: str | None) -> None:
        """`partial` says why the crawl does not cover a whole site, if it does not."""
        self._file = file
        self._db = file.db
        self._recorder = recorder
        self._partial = partial
        self._parameters = {
            **dict(file.config),
            "staging_hosts": to_json(file.config.staging_hosts),
            **{
                key: file.get(key)
                for key in ("landing_id", "started_at", "sitemaps_complete", "same_scope")
            },
        }
        self._not_run: dict[str, tuple[Outcome, str | None]] = {}

    def run(self, announce: Callable[[str], None]) -> None:
        forget_site_findings(self._file)
        for place, rule in enumerate(RULES.values()):
            if not place % 20:
                announce(f"Running site rules, {100 * place // len(RULES)}%")
            if reason := self._why_not(rule):
                self._not_run[rule.code] = Outcome.NOT_MEASURED, reason
            elif isinstance(rule, SiteRule):
                self._try(rule)
        overrule(self._file, self._recorder)
        self._file.set(rules_not_run=self._not_run)
        self._count()

    def _why_not(self, rule: Rule) -> str | None:
        if (reason := self._recorder.choices.why_off(rule)) or not isinstance(rule, SiteRule):
            return reason
        if rule.needs_map and not self._file.scalar("SELECT 1 FROM map_rows"):
            return "it needs a map, given to the redirects command"
        if (rule.needs_start or rule.scope is Scope.SITE) and self._file.get("mode") != Mode.SITE:
            return NEEDS_SITE_CRAWL
        return self._partial if rule.needs_whole_site else None

    def _try(self, rule: SiteRule) -> None:
        try:
            self._run(rule)
        except sqlite3.Error as error:
            if not getattr(error, "sqlite_errorname", "SQLITE_ERROR").startswith(_RULE_FAULTS):
                raise
            forget_site_findings(self._file, rule.code)
            self._not_run[rule.code] = Outcome.ERROR, f"the rule failed: {error}"

    def _scope(self, rule: Rule) -> str:
        # Without the +, SQLite may walk the whole list for each row that a rule joins to it.
        only = f"AND +id IN ({rule.only})" if isinstance(rule, SiteRule) and rule.only else ""
        if rule.scope in UNITS:
            return (
                "SELECT id AS url_id, address, origin FROM units JOIN urls ON id = url_id"
                f" WHERE scope = '{rule.scope}' {only}"
            )
        profiles = self._recorder.profiles
        ids = ", ".join(
            str(id) for profile, id in profiles.items() if not profile.why_not_run(rule)
        )
        return f"SELECT id AS url_id, address, listed FROM urls WHERE profile_id IN ({ids}) {only}"

    def _run(self, rule: SiteRule) -> None:
        scope = f"WITH scope AS NOT MATERIALIZED ({self._scope(rule)})"
        rows = self._db.execute(f"{scope} SELECT * FROM ({rule.sql}) ORDER BY 1", self._parameters)
        names = [column[0] for column in rows.description[1:]]
        for url_id, group in groupby(rows, itemgetter(0)):
            hits = [dict(zip(names, row[1:], strict=True)) for row in group]
            # In the order of the page, and never in that of ids, which depend on timing.
            hits.sort(key=lambda hit: (hit.get("line") or 0, str(hit)))
            self._recorder.finding(url_id, rule.code, hits)
        if rule.unmeasured:
            sql = f"{scope} SELECT DISTINCT * FROM ({rule.unmeasured}) ORDER BY 1, 2"
            for url_id, reason in self._db.execute(sql, self._parameters):
                self._recorder.undecided(url_id, rule.code, Outcome.NOT_MEASURED, reason)

    def _count(self) -> None:
        urls = dict(self._db.execute("SELECT profile_id, count(*) FROM urls GROUP BY 1"))
        stored: dict[str, Tally] = defaultdict(Counter)
        for code, outcome, reason, count in self._db.execute(
            "SELECT code, 'failed', NULL, count(*) FROM findings GROUP BY 1"
            " UNION ALL SELECT code, outcome, reason, count(*) FROM undecided GROUP BY 1, 2, 3"
            " UNION ALL SELECT code, 'not_applicable', 'muted: ' || reason, count(*) FROM muted"
            " GROUP BY 1, 3"
        ):
            stored[code][outcome, reason] = count
        self._db.execute("DELETE FROM coverage")
        for rule in RULES.values():
            tally = stored[rule.code]
            tally[Outcome.PASSED, None] = -tally.total()
            tally.update(self._standing(rule, urls))
            counts = [sum(n for (o, _), n in tally.items() if o == outcome) for outcome in Outcome]
            reason = _reasons(tally) or self._not_run.get(rule.code, (None, None))[1]
            self._db.execute(
                "INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)", (rule.code, *counts, reason)
            )

    def _standing(self, rule: Rule, urls: dict[int, int]) -> Tally:
        """The outcomes if the rule had found nothing."""
        tally: Tally = Counter()
        due = 0
        if rule.scope in UNITS:
            due = self._file.scalar("SELECT count(*) FROM units WHERE scope = ?", rule.scope)
        for profile, profile_id in () if rule.scope in UNITS else self._recorder.profiles.items():
            if excuse := profile.why_not_run(rule):
                tally[excuse] += urls.get(profile_id, 0)
            else:
                due += urls.get(profile_id, 0)
        if rule.code not in self._not_run and isinstance(rule, SiteRule) and rule.only:
            narrowed = self._file.scalar(f"SELECT count(*) FROM ({self._scope(rule)})")
            tally[Outcome.NOT_APPLICABLE, None] += due - narrowed
            due = narrowed
        tally[self._not_run.get(rule.code, (Outcome.PASSED, None))] += due
        return tally


def _reasons(tally: Tally) -> str | None:
    reasons = sorted((-count, reason) for (_, reason), count in tally.items() if reason and count)
    shown = [f"{reason} ({-count:,})" for count, reason in reasons[:_REASONS_SHOWN]]
    if rest := reasons[_REASONS_SHOWN:]:
        shown.append(f"other reasons ({-sum(count for count, _ in rest):,})")
    return "; ".join(shown) or None
