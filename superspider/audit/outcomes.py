"""What each rule made of each URL: for one URL, and counted for the coverage report.

Passes are not stored. A URL has passed when the rule looked at it and nothing else is stored.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any

from superspider.audit.profile import Profile, profiles_in
from superspider.rules.registry import UNITS, Outcome, Rule, Scope, SiteRule
from superspider.store.file import CrawlFile

Verdict = tuple[Outcome, str | None]
Tally = dict[Verdict, int]
NOTHING_TO_CHECK = "it has nothing left for the rule to check"
ADDED_LATER = "the rule is newer than this crawl; superspider audit runs it"
COVERAGE_KEYS = ("code", *map(str, Outcome), "reason")
_NOT_APPLICABLE: Verdict = Outcome.NOT_APPLICABLE, None
_OUTCOMES = tuple(Outcome)
_REASONS_SHOWN = 3
_NO_PROFILE = Profile((), (), (), ())
_STORED = (
    ("findings", "'failed', NULL", "code"),
    ("undecided", "outcome, reason", "code, outcome, reason"),
    ("muted", "'not_applicable', 'muted: ' || reason", "code, reason"),
)
"""Each table of verdicts, with its outcome and reason, and what they vary by."""
_VERDICT = " UNION ALL ".join(
    f"SELECT {verdict} FROM {table} WHERE url_id = ?1 AND code = ?2"
    for table, verdict, _ in _STORED
)


def scope_sql(rule: Rule, profiles: Mapping[int, Profile]) -> str:
    """Selects the URLs that the rule looks at."""
    # Without the +, SQLite may walk the whole list for each row that a rule joins to it.
    only = f"AND +id IN ({rule.only})" if isinstance(rule, SiteRule) and rule.only else ""
    if rule.scope in UNITS:
        return (
            "SELECT id AS url_id, address, origin FROM units JOIN urls ON id = url_id"
            f" WHERE scope = '{rule.scope}' {only}"
        )
    ids = ", ".join(str(id) for id, profile in profiles.items() if not profile.why_not_run(rule))
    return f"SELECT id AS url_id, address, listed FROM urls WHERE profile_id IN ({ids}) {only}"


def rules_not_run(file: CrawlFile) -> dict[str, Verdict]:
    """Those that looked at no URL at all."""
    stored = {code: (Outcome(o), why) for code, (o, why) in file.meta.rules_not_run.items()}
    newer = (code for code in file.rules if code not in file.rule_versions)
    return {**stored, **dict.fromkeys(newer, (Outcome.NOT_MEASURED, ADDED_LATER))}


def coverage_rows(file: CrawlFile) -> Iterator[dict[str, Any]]:
    """What the analysis counted, then the rules that are newer than it."""
    stored = file.db.execute("SELECT * FROM coverage ORDER BY rowid").fetchall()
    newer = [code for code in file.rules if code not in file.rule_versions] if stored else []
    for row in (*stored, *(Outcomes(file).coverage(newer) if newer else ())):
        yield dict(zip(COVERAGE_KEYS, row, strict=True))


class Outcomes:
    def __init__(self, file: CrawlFile) -> None:
        self._file = file
        self._db = file.db
        self._not_run = rules_not_run(file)
        self._profiles = profiles_in(file)
        self._why_not_run = cache(self._find_why_not_run)
        self._narrowed = cache(self._find_narrowed)
        self._standings: dict[object, tuple[Tally, int]] = {}
        self._count = cache(lambda sql: file.scalar(f"SELECT count(*) FROM ({sql})"))
        self._place = lru_cache(len(Scope))(self._find_place)

    def of(self, url_id: int, code: str) -> Verdict:
        return self.standing(url_id, code) or self.stored(url_id, code)

    def standing(self, url_id: int, code: str) -> Verdict | None:
        """Why the rule did not look at the URL; None if it did."""
        scope = self._file.rules[code].scope
        profile_id, is_unit = self._place(scope, url_id)
        if scope in UNITS and not is_unit:
            return Outcome.NOT_APPLICABLE, None
        if verdict := self._why_not_run(profile_id, code):
            return verdict
        narrowed = self._narrowed(code)
        is_out = narrowed is not None and url_id not in narrowed
        return (Outcome.NOT_APPLICABLE, NOTHING_TO_CHECK) if is_out else None

    def stored(self, url_id: int, code: str) -> Verdict:
        row = self._db.execute(_VERDICT, (url_id, code)).fetchone()
        return (Outcome(row[0]), row[1]) if row else (Outcome.PASSED, None)

    def unmeasured_sql(self, code: str) -> str:
        """A test on `urls`: the rule was due there, and reached no verdict."""
        rule = self._file.rules[code]

        def lacks(profile_id: int) -> bool:
            outcome, _ = self._why_not_run(profile_id, code) or (None, None)
            return outcome in (Outcome.NOT_MEASURED, Outcome.ERROR)

        due = f"urls.profile_id IN ({', '.join(str(id) for id in self._profiles if lacks(id))})"
        if rule.scope in UNITS:
            units = f"urls.id IN (SELECT url_id FROM units WHERE scope = '{rule.scope}')"
            due = units if lacks(0) else "0"
        return f"({due} OR urls.id IN (SELECT url_id FROM undecided WHERE code = '{code}'))"

    def coverage(self, codes: Iterable[str]) -> Iterator[tuple[object, ...]]:
        """For each rule, the values of `COVERAGE_KEYS`."""
        for code in codes:
            tally = self._tally(code)
            counts = dict.fromkeys(_OUTCOMES, 0)
            for (outcome, _), urls in tally.items():
                counts[outcome] += urls
            yield (
                code,
                *counts.values(),
                _reasons(tally) or self._not_run.get(code, (None, None))[1],
            )

    def _tally(self, code: str) -> Tally:
        rule = self._file.rules[code]
        if (key := (rule.scope, rule.needs)) not in self._standings:
            self._standings[key] = self._standing(rule)
        by_profile, looked_at = self._standings[key]
        tally = dict(by_profile)
        if verdict := self._not_run.get(code):
            tally[verdict], looked_at = tally.get(verdict, 0) + looked_at, 0
        if looked_at and isinstance(rule, SiteRule) and rule.only:
            kept = self._count(scope_sql(rule, self._profiles))
            tally[_NOT_APPLICABLE] = tally.get(_NOT_APPLICABLE, 0) + looked_at - kept
            looked_at = kept
        stored = self._stored_tallies[code] if code in self._file.rule_versions else {}
        for verdict, urls in stored.items():
            tally[verdict], looked_at = tally.get(verdict, 0) + urls, looked_at - urls
        return tally | {(Outcome.PASSED, None): looked_at}

    def _standing(self, rule: Rule) -> tuple[Tally, int]:
        """Why a rule of this scope and these needs passes URLs over, and how many it looks at."""
        if rule.scope in UNITS:
            return {}, self._file.scalar("SELECT count(*) FROM units WHERE scope = ?", rule.scope)
        counts: Counter[Verdict | None] = Counter()
        for profile_id, urls in self._urls_by_profile.items():
            counts[self._profiles.get(profile_id, _NO_PROFILE).why_not_run(rule)] += urls
        return {verdict: urls for verdict, urls in counts.items() if verdict}, counts[None]

    @cached_property
    def _urls_by_profile(self) -> dict[int, int]:
        sql = "SELECT profile_id, count(*) FROM urls WHERE profile_id NOT NULL GROUP BY 1"
        return dict(self._db.execute(sql))

    @cached_property
    def _stored_tallies(self) -> dict[str, Tally]:
        tallies: dict[str, Tally] = defaultdict(dict)
        for table, verdict, varying in _STORED:
            for code, outcome, reason, urls in self._db.execute(
                f"SELECT code, {verdict}, count(*) FROM {table} GROUP BY {varying}"
            ):
                tallies[code][Outcome(outcome), reason] = urls
        return tallies

    def _find_place(self, scope: Scope, url_id: int) -> tuple[int | None, bool]:
        """A URL's profile, and whether it is a unit of this scope."""
        profile_id, is_unit = self._db.execute(
            "SELECT profile_id, EXISTS (SELECT 1 FROM units WHERE scope = ? AND url_id = id)"
            " FROM urls WHERE id = ?",
            (scope, url_id),
        ).fetchone()
        return profile_id, is_unit

    def _find_why_not_run(self, profile_id: int | None, code: str) -> Verdict | None:
        rule, profile = self._file.rules[code], self._profiles.get(profile_id or 0, _NO_PROFILE)
        return (rule.scope not in UNITS and profile.why_not_run(rule)) or self._not_run.get(code)

    def _find_narrowed(self, code: str) -> set[int] | None:
        rule = self._file.rules[code]
        if isinstance(rule, SiteRule) and rule.only:
            return {url_id for (url_id,) in self._db.execute(rule.only)}
        return None


def _reasons(tally: Tally) -> str | None:
    reasons = sorted([(-count, why) for (_, why), count in tally.items() if why and count])
    shown = [f"{reason} ({-count:,})" for count, reason in reasons[:_REASONS_SHOWN]]
    if rest := reasons[_REASONS_SHOWN:]:
        shown.append(f"other reasons ({-sum(count for count, _ in rest):,})")
    return "; ".join(shown) or None
