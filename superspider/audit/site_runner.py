"""Run the rules that compare URLs, and count every rule's outcomes."""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter

from superspider.audit.analysis.logs import has_logs
from superspider.audit.completeness import NEEDS_SITE_CRAWL, Absence
from superspider.audit.jev_overrides import overrule
from superspider.audit.outcomes import Outcomes, scope_sql
from superspider.audit.profile import profiles_in
from superspider.audit.record import Recorder
from superspider.model.interrupts import raise_if_interrupted
from superspider.rules.registry import CAVEAT, RULES, UNITS, Outcome, Rule, Scope, SiteRule
from superspider.store.added_facts import never_measured
from superspider.store.file import CrawlFile
from superspider.store.rule_record import is_site_rule
from superspider.store.status import Mode
from superspider.store.tables import to_json
from superspider.store.verdicts import forget_verdicts

# A full disk or a damaged file is no fault of the rule that meets it.
_RULE_FAULTS = ("SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_TOOBIG")


class SiteRunner:
    def __init__(self, file: CrawlFile, recorder: Recorder, absence: Absence) -> None:
        self._file = file
        self._db = file.db
        self._recorder = recorder
        self._absence = absence
        meta = file.meta
        self._parameters = {
            **dict(file.config),
            "staging_hosts": to_json(file.config.staging_hosts),
            "landing_id": meta.landing_id,
            "started_at": meta.started_at,
            "sitemaps_complete": meta.sitemaps_complete,
            "same_text_method": meta.same_text_method,
            "same_scope": meta.same_scope,
        }
        self._profiles = profiles_in(file)
        self._never_measured = never_measured(file.db)
        self._is_met: dict[str, bool] = {}
        self._not_run: dict[str, tuple[str, str]] = {}

    def run(self, announce: Callable[[str], None]) -> None:
        self._run_each(list(RULES.values()), announce)
        self._count_outcomes()

    def run_again(self, codes: Sequence[str], count_too: Sequence[str]) -> None:
        """Those among these that are site rules. Then all of them have their outcomes counted."""
        file = self._file
        self._not_run = {c: why for c, why in file.meta.rules_not_run.items() if c not in codes}
        self._run_each([RULES[code] for code in codes], lambda _: None)
        file.meta.rules_not_run = self._not_run
        self._db.executemany(
            "UPDATE coverage SET (passed, failed, not_applicable, not_measured, error, reason)"
            " = (?2, ?3, ?4, ?5, ?6, ?7) WHERE code = ?1",
            list(Outcomes(file).coverage([*codes, *count_too])),
        )

    def _run_each(self, rules: Sequence[Rule], announce: Callable[[str], None]) -> None:
        forget_verdicts(self._file.db, [rule.code for rule in rules if isinstance(rule, SiteRule)])
        for place, rule in enumerate(rules):
            if not place % 20:
                announce(f"Running site rules, {100 * place // len(rules)}%")
            if reason := self._why_not(rule):
                self._not_run[rule.code] = Outcome.NOT_MEASURED, reason
            elif isinstance(rule, SiteRule) and (rule.plugin or self._has_work(rule)):
                self._try(rule)
        overrule(self._file, self._recorder)

    def _count_outcomes(self) -> None:
        """The rules of a plugin that is not loaded keep the outcomes that they had."""
        file, absent = self._file, self._file.absent_rules
        kept = [row for row in self._db.execute("SELECT * FROM coverage") if row[0] in absent]
        self._not_run |= {c: v for c, v in file.meta.rules_not_run.items() if c in absent}
        uncounted = [code for code in absent if all(code != row[0] for row in kept)]
        for code in uncounted:  # The crawl was killed.
            if is_site_rule(self._db, code):
                self._not_run[code] = Outcome.NOT_MEASURED, "its plugin was not loaded to judge it"
        file.meta.rules_not_run = self._not_run
        self._db.execute("DELETE FROM coverage")
        counted = [*Outcomes(file).coverage([*RULES, *uncounted]), *kept]
        self._db.executemany("INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)", counted)

    def _why_not(self, rule: Rule) -> str | None:
        if (reason := self._recorder.choices.why_off(rule)) or not isinstance(rule, SiteRule):
            return reason
        if rule.needs_map and not self._file.scalar("SELECT 1 FROM map_rows"):
            return "it needs a map, given to the redirects command"
        if rule.needs_logs and not has_logs(self._file):
            return "it needs server logs, given to the logs command"
        if (rule.needs_start or rule.scope is Scope.SITE) and self._file.meta.mode != Mode.SITE:
            return NEEDS_SITE_CRAWL
        return self._absence.why_unknown if rule.needs_whole_site else None

    def _has_work(self, rule: SiteRule) -> bool:
        """Many rules look only at what most sites lack, such as hreflang or rendered pages."""
        if self._never_measured:  # The rule may have to say so.
            return True
        if rule.scope not in UNITS and all(p.why_not_run(rule) for p in self._profiles.values()):
            return False
        if not rule.only:
            return True
        if rule.only not in self._is_met:
            self._is_met[rule.only] = self._file.scalar(f"SELECT EXISTS ({rule.only})")
        return self._is_met[rule.only]

    def _try(self, rule: SiteRule) -> None:
        try:
            if reason := self._never_measured and self._why_never_measured(rule):
                self._not_run[rule.code] = Outcome.NOT_MEASURED, reason
            else:
                self._run(rule)
        except (sqlite3.Error, TypeError, ValueError) as error:  # The last two for bad evidence.
            raise_if_interrupted()
            if not getattr(error, "sqlite_errorname", "SQLITE_ERROR").startswith(_RULE_FAULTS):
                raise
            forget_verdicts(self._file.db, [rule.code])
            self._not_run[rule.code] = Outcome.ERROR, f"the rule failed: {error}"

    def _scope(self, rule: Rule) -> str:
        return f"WITH scope AS NOT MATERIALIZED ({scope_sql(rule, self._profiles)})"

    def _run(self, rule: SiteRule) -> None:
        scope = self._scope(rule)
        # A plugin's statement may select any URL, or something that is no URL's id.
        within = "WHERE url_id IN (SELECT url_id FROM scope)" if rule.plugin else ""
        sql = f"{scope} SELECT * FROM ({rule.sql}\n) {within} ORDER BY 1"
        rows = self._db.execute(sql, self._parameters)
        first, *names = (column[0] for column in rows.description)
        if rule.plugin and first != "url_id":
            raise sqlite3.DataError("the first column that it selects must be url_id")
        for url_id, group in groupby(rows, itemgetter(0)):
            hits = [dict(zip(names, row[1:], strict=True)) for row in group]
            # In the order of the page, and never in that of ids, which depend on timing.
            hits.sort(key=lambda hit: (hit.get("line") or 0, str(hit)))
            if rule.needs_whole_site and self._absence.caveat and not rule.is_event:
                hits[-1][CAVEAT] = self._absence.caveat
            self._recorder.finding(url_id, rule.code, hits)
        if rule.unmeasured:
            sql = f"{scope} SELECT DISTINCT * FROM ({rule.unmeasured}) ORDER BY 1, 2"
            for url_id, reason in self._db.execute(sql, self._parameters):
                self._recorder.undecided(url_id, rule.code, Outcome.NOT_MEASURED, reason)

    def _why_never_measured(self, rule: SiteRule) -> str | None:
        """SQLite says which columns a statement reads, while it compiles it."""
        read: set[str] = set()

        def note(action: int, table: str | None, column: str | None, *_: object) -> int:
            read.update((str(table), f"{table}.{column}") if action == sqlite3.SQLITE_READ else ())
            return sqlite3.SQLITE_OK

        self._db.set_authorizer(note)
        try:
            for sql in filter(None, (rule.sql, rule.unmeasured)):
                self._db.execute(
                    f"EXPLAIN {self._scope(rule)} SELECT * FROM ({sql})", self._parameters
                )
        finally:
            self._db.set_authorizer(None)
        return next((why for name, why in self._never_measured.items() if name in read), None)
