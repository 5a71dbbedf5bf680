"""Findings, one by one and summed up, and what each rule covered."""

import json
from collections.abc import Iterator
from typing import Any

from superspider.audit.profile import Profile
from superspider.query.urls import ORDER, Row
from superspider.rules.registry import RULES, Outcome, Severity
from superspider.store.file import CrawlFile

_HITS_IN_DETAIL = 3
_BY_SEVERITY = (
    f"CASE severity {' '.join(f'WHEN {s.value!r} THEN {i}' for i, s in enumerate(Severity))} END"
)


def finding_rows(file: CrawlFile) -> Iterator[Row]:
    for code, severity, address, hits, evidence in file.db.execute(
        "SELECT code, severity, address, hits, evidence FROM findings JOIN urls ON id = url_id"
        f" ORDER BY {_BY_SEVERITY}, code, {ORDER}"
    ):
        rule, kept = RULES[code], json.loads(evidence)
        sentences = [rule.says.format_map(_spelt(hit)) for hit in kept[:_HITS_IN_DETAIL]]
        if hits > len(sentences):
            sentences.append(f"And {hits - len(sentences)} more.")
        yield {
            "code": code,
            "severity": severity,
            "tab": rule.tab,
            "filter": rule.filter,
            "address": address,
            "detail": " ".join(sentences),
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
    sql = "SELECT profile FROM urls JOIN profiles ON profiles.id = profile_id WHERE urls.id = ?"
    profile = Profile.loads(file.scalar(sql, url_id))
    not_run = file.get("rules_not_run")
    stored = dict(
        file.db.execute(
            "SELECT code, 'failed' FROM findings WHERE url_id = ?1"
            " UNION ALL SELECT code, outcome FROM undecided WHERE url_id = ?1",
            (url_id,),
        )
    )
    return {
        code: Outcome(
            (profile.excuse(rule) or not_run.get(code) or [stored.get(code, "passed")])[0]
        )
        for code, rule in RULES.items()
    }


def _spelt(hit: dict[str, Any]) -> dict[str, Any]:
    return {k: ", ".join(map(str, v)) if isinstance(v, list) else v for k, v in hit.items()}
