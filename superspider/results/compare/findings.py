"""What became of each finding. One that was not looked at again is never resolved."""

import json
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from superspider.audit.jev_overrides import OVERRULED, RETRACTED
from superspider.audit.outcomes import NOTHING_TO_CHECK, Outcomes
from superspider.model.facts.crawl import Cut
from superspider.results.compare.coverage import CrawlCoverage
from superspider.results.compare.targets import LLMS_LINKS, Targets
from superspider.rules.accessibility import LEFT_TO_A_PERSON
from superspider.rules.registry import (
    CAVEAT,
    INFERRED,
    RULES,
    UNITS,
    Hit,
    Outcome,
    Rule,
    Scope,
    SiteRule,
)
from superspider.store.file import CrawlFile

NEEDS_WHOLE_CRAWL = "it takes a crawl of the whole site to decide"
# These move with any edit above them, or with the clock.
_INCIDENTAL = {
    "line",
    "lines",
    "where",
    "place",
    "milliseconds",
    "attempts",
    "days",
    "map_line",
    CAVEAT,
}
_OF_THE_TEXT = {"content", "prose", "readability", "duplicates"}
OTHER_TEXT_METHOD = "the two crawls found the main text by different methods"
_OTHER_SCOPE = "the crawls differ in scope, and one did not read all the links that the other did"
# A link on any page of the site can turn these.
_OF_ALL_LINKS = {"page_too_deep", "inlinks_mixed_follow"} | {
    code
    for code, rule in RULES.items()
    if isinstance(rule, SiteRule) and rule.needs_whole_site and not rule.is_event
}
_LINKER_FAILS = "a page that led to it now fails, so its links are unknown"
_FAILED = "the URL failed in the earlier crawl"
_TARGET_FAILS = "what it pointed to now fails"
_TARGET_FAILED = "what it points to failed in the earlier crawl"
_LINKER_FAILED = "a page that leads to it failed in the earlier crawl, so its links were unknown"
_OTHER_SIZE_LIMIT = "the crawls had different size limits"
_OVER_THE_LIMIT = Cut.TOO_LARGE.capitalize()
_SAME_HOSTS = """
    SELECT was.url_id, now.url_id FROM old.units AS was
    JOIN main.units AS now ON now.scope = 'host' AND now.origin = mapped(was.origin)
    WHERE was.scope = 'host'
"""
_EVENTS = ", ".join(f"'{c}'" for c, r in RULES.items() if isinstance(r, SiteRule) and r.is_event)
# At the address that a page has left, only a fault of the way onward is news.
_OF_A_REDIRECT = ", ".join(
    f"'{code}'"
    for code, rule in RULES.items()
    if rule.tab in ("response_codes", "sitemaps") and code != "internal_permanent_redirect"
)


class Change(StrEnum):
    INTRODUCED = "introduced"
    RESOLVED = "resolved"
    CHANGED = "changed"
    NOT_RECHECKED = "not_rechecked"
    NEWLY_MEASURED = "newly_measured"
    BY_SETTINGS = "by_settings"


_COMES_OR_GOES = Change.INTRODUCED, Change.RESOLVED


class Finding(NamedTuple):
    change: Change
    code: str
    severity: str
    address: str
    hits: int
    evidence: str
    reason: str | None = None
    hits_before: int | None = None
    evidence_before: str | None = None


class FindingChanges:
    def __init__(
        self, old: CrawlFile, new: CrawlFile, coverage: CrawlCoverage, *, with_events: bool
    ) -> None:
        """The two are paired already. `with_events` counts the new crawl's baseline findings."""
        self._db = new.db
        self._old, self._new = Outcomes(old), Outcomes(new)
        self._coverage, self._targets = coverage, Targets(new)
        # A host's findings stand on its first URL, which may be another one in each crawl.
        self._hosts_now: dict[int, int] = dict(new.db.execute(_SAME_HOSTS))
        self._hosts_before = {now: was for was, now in self._hosts_now.items()}
        self.rules = {**old.rules, **new.rules}
        self._only_old, self._only_new = (
            self.rules.keys() - new.rules,
            self.rules.keys() - old.rules,
        )
        self._once_undecided = {c for (c,) in old.db.execute("SELECT DISTINCT code FROM undecided")}
        self._not_ours = "" if with_events else _EVENTS

    def __iter__(self) -> Iterator[Finding]:
        for found in chain(self._earlier_ones(), self._later_ones()):
            if reason := self._why_ours(found):
                found = found._replace(change=Change.BY_SETTINGS, reason=reason)
            elif found.change in _COMES_OR_GOES:
                found = self._allowing_for_failures(found)
            yield found

    def _allowing_for_failures(self, found: Finding) -> Finding:
        """A page that fails hides its own faults, and takes its links with it."""
        before, now, rule = self._coverage.before, self._coverage.now, self.rules[found.code]
        if not (now.failures or before.failures) or _tells_of_a_change(rule):
            return found
        targets = {str(hit.get("target")) for hit in json.loads(found.evidence)}
        is_new = found.change is Change.INTRODUCED
        if found.code in _OF_ALL_LINKS:
            targets.add(found.address)
            if targets & now.behind_failures:
                return found._replace(change=Change.NOT_RECHECKED, reason=_LINKER_FAILS)
            if targets & before.behind_failures:
                change = Change.NEWLY_MEASURED if is_new else found.change
                return found._replace(change=change, reason=_LINKER_FAILED)
        elif is_new and found.address in before.failures:
            return found._replace(change=Change.NEWLY_MEASURED, reason=_FAILED)
        elif is_new and targets <= before.failures:
            return found._replace(change=Change.NEWLY_MEASURED, reason=_TARGET_FAILED)
        elif not is_new and targets & now.failures:
            return found._replace(change=Change.NOT_RECHECKED, reason=_TARGET_FAILS)
        return found

    def _why_ours(self, found: Finding) -> str | None:
        """Why the way that we crawled, and not the site, may have made the difference."""
        coverage, rule = self._coverage, self.rules[found.code]
        if not coverage.same_text_method and (
            rule.tab == "content" or not _OF_THE_TEXT.isdisjoint(rule.needs)
        ):
            return OTHER_TEXT_METHOD
        if not coverage.scope_changes or found.change not in _COMES_OR_GOES:
            return None
        if found.code == "response_truncated" and "max_page_bytes" in coverage.scope_changes:
            return _OTHER_SIZE_LIMIT if _OVER_THE_LIMIT in found.evidence else None
        if found.code in _OF_ALL_LINKS and (
            coverage.now.lacks_pages or coverage.before.lacks_pages
        ):
            return _OTHER_SCOPE
        return None

    def _stored(self, schema: str, url_id: int, code: str) -> tuple[int, str] | None:
        sql = f"SELECT hits, evidence FROM {schema}.findings WHERE url_id = ? AND code = ?"
        row: tuple[int, str] | None = self._db.execute(sql, (url_id, code)).fetchone()
        return row

    def _earlier_ones(self) -> Iterator[Finding]:
        # With a LEFT JOIN, SQLite would first copy the whole view.
        now = "FROM main.findings WHERE url_id = new_id AND code = was.code"
        for old_id, new_id, address, code, severity, *before, hits, evidence in self._db.execute(
            f"""
            SELECT old_id, new_id, address, code, severity, hits, mapped(evidence),
                   (SELECT hits {now}), (SELECT evidence {now})
            FROM old.findings AS was CROSS JOIN pairs ON old_id = url_id
            WHERE code NOT IN ({_EVENTS})
            AND NOT EXISTS (SELECT 1 {now} AND hits = was.hits AND evidence = was.evidence)
            ORDER BY url_id
            """
        ):
            if evidence is None and self.rules[code].scope is Scope.HOST:
                new_id = self._hosts_now.get(old_id, new_id)
                hits, evidence = self._stored("main", new_id, code) or (hits, evidence)
            if evidence is None:
                change, reason = self._fate(old_id, new_id, code, *before)
                yield Finding(change, code, severity, address, *before, reason)  # type: ignore[call-arg]
            elif before[0] != hits or _gist(before[1]) != _gist(evidence):
                yield Finding(
                    Change.CHANGED, code, severity, address, hits, evidence, None, *before
                )

    def _later_ones(self) -> Iterator[Finding]:
        for old_id, new_id, code, *rest in self._db.execute(
            f"""
            SELECT (SELECT old_id FROM pairs WHERE new_id = url_id ORDER BY internal DESC), url_id,
                   code, severity, address, hits, evidence
            FROM main.findings AS now CROSS JOIN main.urls ON id = url_id
            WHERE code NOT IN ({self._not_ours})
            AND (code IN ({_EVENTS}, {_OF_A_REDIRECT}) OR id NOT IN (SELECT url_id FROM vacated))
            AND (code IN ({_EVENTS}) OR NOT EXISTS (
                SELECT 1 FROM pairs CROSS JOIN old.findings AS was ON was.url_id = old_id
                WHERE new_id = now.url_id AND was.code = now.code))
            ORDER BY url_id
            """
        ):
            if self.rules[code].scope is Scope.HOST and new_id in self._hosts_before:
                old_id = self._hosts_before[new_id]
                if self._stored("old", old_id, code):
                    continue
            reason = self._why_unseen_before(old_id, new_id, code, evidence=rest[-1])
            change = Change.NEWLY_MEASURED if reason else Change.INTRODUCED
            yield Finding(change, code, *rest)._replace(reason=reason)

    def _why_unseen_before(
        self, old_id: int | None, new_id: int, code: str, evidence: str
    ) -> str | None:
        rule = self.rules[code]
        if _tells_of_a_change(rule):
            return None
        if code in self._only_new:
            return "the earlier crawl was made without this rule"
        if old_id is None or not self._coverage.was_a_row(old_id):
            return self._coverage.why_unfound_before(new_id)
        outcome, reason = self._old.standing(old_id, code) or (None, None)
        if outcome is None and (code in OVERRULED.values() or code in self._once_undecided):
            outcome, reason = self._old.stored(old_id, code)
            if outcome is Outcome.NOT_MEASURED and self._is_news(old_id, rule, reason, evidence):
                outcome = None
        if outcome in (Outcome.NOT_MEASURED, Outcome.ERROR) or RETRACTED in (reason or ""):
            return reason
        compares = isinstance(rule, SiteRule) and (rule.compares or rule.scope in UNITS)
        return self._coverage.why_unknown_before if compares else None

    def _is_news(self, old_id: int, rule: Rule, why: str | None, evidence: str) -> bool:
        """The earlier crawl left the rule open there. Was that for something else than this?"""
        if getattr(rule, "is_outside", False) or (rule.scope in UNITS and rule.code != LLMS_LINKS):
            return False
        coverage, hits = self._coverage, json.loads(evidence)
        if rule.tab == "custom":
            return any((old_id, hit.get("name")) not in coverage.unchecked_before for hit in hits)
        # Where axe-core was unsure of one element, it judged all the others.
        return why == LEFT_TO_A_PERSON or not self._targets.were_unsettled(old_id, rule.code, hits)

    def _is_denied(self, new_id: int, code: str) -> bool:
        question = next(question for question, its in OVERRULED.items() if its == code)
        sql = "SELECT 1 FROM main.decisions WHERE url_id = ? AND instr(denied, ?)"
        return bool(self._db.execute(sql, (new_id, question)).fetchone())

    def _fate(
        self, old_id: int, new_id: int | None, code: str, hits: int, evidence: str
    ) -> tuple[Change, str | None]:
        coverage, rule = self._coverage, self.rules[code]
        if code in self._only_old:
            return Change.NOT_RECHECKED, "the later crawl was made without this rule"
        if new_id is None or not coverage.is_a_row(new_id):
            if coverage.is_provably_unlinked(old_id) and not getattr(rule, "is_outside", False):
                return Change.RESOLVED, "nothing leads to the broken URL any more"
            return Change.NOT_RECHECKED, coverage.why_unknown_now(old_id)
        if problem := coverage.why_not_working(new_id):
            return Change.NOT_RECHECKED, problem
        standing = self._new.standing(new_id, code)
        outcome, reason = standing or self._new.stored(new_id, code)
        if INFERRED in json.loads(evidence)[0] and not self._is_denied(new_id, code):
            return Change.NOT_RECHECKED, "Jev raised it, and has not decided against it"
        if outcome is Outcome.NOT_MEASURED and standing is None:
            if getattr(rule, "is_outside", False):
                return Change.NOT_RECHECKED, reason
            kept = json.loads(evidence)
            if len(kept) == hits and self._targets.are_mended(new_id, code, kept):
                return Change.RESOLVED, "what it pointed to works, or is no longer named"
        elif outcome is Outcome.PASSED or reason == NOTHING_TO_CHECK:
            needs_all = isinstance(rule, SiteRule) and (rule.compares or reason)
            if needs_all and not coverage.covers_the_old:
                return Change.NOT_RECHECKED, NEEDS_WHOLE_CRAWL
            return Change.RESOLVED, reason or "the rule ran and passed"
        return Change.NOT_RECHECKED, reason or coverage.why_out_of_scope(new_id, rule)


def settings_changes(judged: CrawlFile, as_stored: CrawlFile) -> Iterator[Finding]:
    """The findings that come or go when the same crawl is judged under other settings."""
    judged.attach(as_stored, "stored")
    for one, other, reason in (
        ("main", "stored", "only the later settings or rules raise it"),
        ("stored", "main", "only the earlier settings or rules raised it"),
    ):
        for row in judged.db.execute(
            f"""
            SELECT code, severity, mapped(address), hits, mapped(evidence)
            FROM {one}.findings AS one JOIN {one}.urls ON id = url_id
            WHERE code NOT IN ({_EVENTS}) AND NOT EXISTS (
                SELECT 1 FROM {other}.findings WHERE url_id = one.url_id AND code = one.code)
            """
        ):
            if row[0] in judged.rules:
                yield Finding(Change.BY_SETTINGS, *row)._replace(reason=reason)


def _tells_of_a_change(rule: Rule) -> bool:
    return isinstance(rule, SiteRule) and (rule.is_event or rule.needs_map)


def _gist(evidence: str) -> list[str]:
    def gist(hit: Hit) -> str:
        return str({key: value for key, value in hit.items() if key not in _INCIDENTAL})

    return sorted(map(gist, json.loads(evidence)))
