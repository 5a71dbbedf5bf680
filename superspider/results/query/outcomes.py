"""What each rule made of a URL. Passes are not stored: they are what remains."""

from functools import cache

from superspider.audit.profile import Profile
from superspider.rules.registry import RULES, UNITS, Outcome, SiteRule
from superspider.store.file import CrawlFile

Verdict = tuple[Outcome, str | None]
NOTHING_TO_CHECK = "it has nothing left for the rule to check"
_NO_PROFILE = Profile((), (), (), ())


class Outcomes:
    def __init__(self, file: CrawlFile) -> None:
        self._db = file.db
        self._not_run = file.get("rules_not_run", {})
        rows = file.db.execute("SELECT id, profile FROM profiles")
        self._profiles = {id: Profile.loads(text) for id, text in rows}
        self._excuse = cache(self._find_why_not_run)
        self._narrowed = cache(self._find_narrowed)

    def of(self, url_id: int, code: str) -> Verdict:
        return self.standing(url_id, code) or self.stored(url_id, code)

    def standing(self, url_id: int, code: str) -> Verdict | None:
        """Why the rule did not look at the URL; None if it did."""
        scope = RULES[code].scope
        profile_id, is_unit = self._db.execute(
            "SELECT profile_id, EXISTS (SELECT 1 FROM units WHERE scope = ? AND url_id = id)"
            " FROM urls WHERE id = ?",
            (scope, url_id),
        ).fetchone()
        if scope in UNITS and not is_unit:
            return Outcome.NOT_APPLICABLE, None
        if excuse := self._excuse(profile_id, code):
            return excuse
        narrowed = self._narrowed(code)
        is_out = narrowed is not None and url_id not in narrowed
        return (Outcome.NOT_APPLICABLE, NOTHING_TO_CHECK) if is_out else None

    def stored(self, url_id: int, code: str) -> Verdict:
        where = "WHERE url_id = ?1 AND code = ?2"
        row = self._db.execute(
            f"SELECT 'failed', NULL FROM findings {where}"
            f" UNION ALL SELECT outcome, reason FROM undecided {where}"
            f" UNION ALL SELECT 'not_applicable', 'it is muted: ' || reason FROM muted {where}",
            (url_id, code),
        ).fetchone()
        return (Outcome(row[0]), row[1]) if row else (Outcome.PASSED, None)

    def _find_why_not_run(self, profile_id: int | None, code: str) -> Verdict | None:
        rule, profile = RULES[code], self._profiles.get(profile_id, _NO_PROFILE)
        excuse = (rule.scope not in UNITS and profile.why_not_run(rule)) or self._not_run.get(code)
        return (Outcome(excuse[0]), excuse[1]) if excuse else None

    def _find_narrowed(self, code: str) -> set[int] | None:
        rule = RULES[code]
        if isinstance(rule, SiteRule) and rule.only:
            return {url_id for (url_id,) in self._db.execute(rule.only)}
        return None
