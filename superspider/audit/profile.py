"""Which rules apply to a URL. URLs that every rule treats alike share one profile."""

import json
from typing import NamedTuple

from superspider.audit.analysis.indexability import obstacles
from superspider.model.facts.crawl import Fetch, NotIndexable, Redirect, Url
from superspider.model.facts.page import Canonical, Title
from superspider.model.facts.registry import FACTS, Facts
from superspider.rules.registry import Outcome, Rule, Scope
from superspider.store.file import CrawlFile

_HIDDEN_ON_STAGING = (NotIndexable.ROBOTS_BLOCKED, NotIndexable.NOINDEX)
_PAGE_SCOPES = (Scope.FILE, Scope.DOCUMENT, Scope.PAGE, Scope.INDEXABLE_PAGE)


class Profile(NamedTuple):
    scopes: tuple[str, ...]
    doubts: tuple[tuple[str, str], ...]
    """The scopes that it may or may not be in, each with the reason."""
    facts: tuple[str, ...]
    gaps: tuple[tuple[str, str], ...]

    @classmethod
    def loads(cls, text: str) -> "Profile":
        scopes, doubts, facts, gaps = json.loads(text)
        return cls(tuple(scopes), tuple(map(tuple, doubts)), tuple(facts), tuple(map(tuple, gaps)))

    def why_not_run(self, rule: Rule) -> tuple[Outcome, str | None] | None:
        """Why the rule does not run on such a URL; None if it does."""
        for scope, doubt in self.doubts:
            if scope == rule.scope and doubt:
                return Outcome.NOT_MEASURED, doubt
        if rule.scope not in self.scopes:
            return Outcome.NOT_APPLICABLE, None
        is_lacking = False
        for need in rule.needs:
            if gap := self.gaps and dict(self.gaps).get(need):
                return Outcome.NOT_MEASURED, gap
            is_lacking = is_lacking or need not in self.facts
        return (Outcome.NOT_APPLICABLE, None) if is_lacking else None


def profiles_in(file: CrawlFile) -> dict[int, Profile]:
    return {id: Profile.loads(text) for id, text in file.db.execute("SELECT * FROM profiles")}


def profile_of(facts: Facts, *, staging: bool) -> Profile:
    scopes, doubts = _scopes(facts, staging)
    return Profile(
        tuple(scopes),
        tuple(doubts.items()),
        (*(FACTS[kind].table for kind in facts.by_type), *facts.foreign),
        (*((FACTS[kind].table, why) for kind, why in facts.gaps.items()), *facts.named_gaps),
    )


def _scopes(facts: Facts, staging: bool) -> tuple[list[Scope], dict[Scope, str]]:
    if not facts[Url].internal:
        return [Scope.ANY, Scope.EXTERNAL], {}
    scopes = [Scope.ANY, Scope.INTERNAL]
    # On staging, audit the pages that will be indexable once the site is let out.
    hidden = any(not (staging and o in _HIDDEN_ON_STAGING) for o in obstacles(facts))
    response = facts.get(Fetch)
    status = response and response.status_code
    if response is None or status is None or (Title in facts.gaps and not facts.get(Title)):
        blocked = response is None and hidden
        doubted = _PAGE_SCOPES[:-1] if blocked else _PAGE_SCOPES
        return scopes, dict.fromkeys(doubted, facts.gaps[Title])
    if status != 200:
        return scopes, {}
    scopes.append(Scope.FILE)
    if (redirect := facts.get(Redirect)) and redirect.is_stub:
        return scopes, {}
    canonical = facts.get(Canonical)
    if response.kind in ("html", "pdf") or (canonical and canonical.declarations):
        scopes.append(Scope.DOCUMENT)
    if response.kind == "html":
        scopes.append(Scope.PAGE)
        if not hidden:
            scopes.append(Scope.INDEXABLE_PAGE)
    return scopes, {}
