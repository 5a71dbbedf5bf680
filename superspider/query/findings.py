"""Findings, one by one and summed up, and each rule's outcome on a URL."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from superspider.audit.profile import Profile
from superspider.query.urls import ORDER, Row
from superspider.rules.registry import RULES, UNITS, Outcome, Rule, Severity, SiteRule
from superspider.store.file import CrawlFile

_HITS_IN_DETAIL = 3
_BY_SEVERITY = (
    f"CASE severity {' '.join(f'WHEN {s.value!r} THEN {i}' for i, s in enumerate(Severity))} END"
)


def detail_of(code: str, hits: int, evidence: str) -> str:
    return _detail(RULES[code], hits, json.loads(evidence))


def _detail(rule: Rule, hits: int, kept: list[dict[str, Any]]) -> str:
    sentences = [rule.says.format_map(_spelt(hit)) for hit in kept[:_HITS_IN_DETAIL]]
    if hits > len(sentences):
        sentences.append(f"And {hits - len(sentences):,} more.")
    return " | ".join(sentences)


def finding_rows(file: CrawlFile, codes: Sequence[str] = ()) -> Iterator[Row]:
    where = f"WHERE code IN ({', '.join('?' * len(codes))})" if codes else ""
    for code, severity, address, hits, evidence in file.db.execute(
        "SELECT code, severity, address, hits, evidence FROM findings JOIN urls ON id = url_id"
        f" {where} ORDER BY {_BY_SEVERITY}, code, {ORDER}",
        codes,
    ):
        rule, kept = RULES[code], json.loads(evidence)
        yield {
            "code": code,
            "severity": severity,
            "tab": rule.tab,
            "filter": rule.filter,
            "address": address,
            "detail": _detail(rule, hits, kept),
            "occurrences": hits,
            "evidence": kept,
        }


def summary_rows(file: CrawlFile) -> Iterator[Row]:
    """The gravest first, and among equals the most widespread."""
    for code, severity, urls, passed, example in file.db.execute(
        "SELECT code, severity, count(*), passed, min(address)"
        " FROM findings JOIN urls ON id = url_id JOIN coverage USING (code)"
        f" GROUP BY code ORDER BY {_BY_SEVERITY}, count(*) DESC, code"
    ):
        rule = RULES[code]
        yield {
            "code": code,
            "severity": severity,
            "tab": rule.tab,
            "filter": rule.filter,
            "title": rule.title,
            "urls": urls,
            "percent_of_checked": round(100 * urls / (urls + passed), 1),
            "example": example,
            "why": rule.why,
            "fix": rule.fix,
        }


def outcomes(file: CrawlFile, url_id: int) -> dict[str, Outcome]:
    """What every rule made of one URL."""
    text = file.scalar(
        "SELECT profile FROM urls JOIN profiles ON profiles.id = profile_id WHERE urls.id = ?",
        url_id,
    )
    profile = Profile.loads(text) if text else Profile((), (), (), ())
    units = {
        scope for (scope,) in file.db.execute("SELECT scope FROM units WHERE url_id = ?", (url_id,))
    }
    not_run = file.get("rules_not_run")
    stored = dict(
        file.db.execute(
            "SELECT code, 'failed' FROM findings WHERE url_id = ?1"
            " UNION ALL SELECT code, outcome FROM undecided WHERE url_id = ?1"
            " UNION ALL SELECT code, 'not_applicable' FROM muted WHERE url_id = ?1",
            (url_id,),
        )
    )

    def outcome(rule: Rule) -> Outcome:
        if rule.scope in UNITS and rule.scope not in units:
            return Outcome.NOT_APPLICABLE
        if excuse := (rule.scope not in UNITS and profile.excuse(rule)) or not_run.get(rule.code):
            return Outcome(excuse[0])
        if (
            isinstance(rule, SiteRule)
            and rule.only
            and not file.scalar(f"SELECT ? IN ({rule.only})", url_id)
        ):
            return Outcome.NOT_APPLICABLE
        return Outcome(stored.get(rule.code, Outcome.PASSED))

    return {code: outcome(rule) for code, rule in RULES.items()}


def _spelt(hit: dict[str, Any]) -> dict[str, Any]:
    return {
        key: ", ".join(map(str, value))
        if isinstance(value, list)
        else "?"
        if value is None
        else value
        for key, value in hit.items()
    }
