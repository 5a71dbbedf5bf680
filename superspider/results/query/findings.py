"""Findings, one by one and summed up."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic_core import from_json

from superspider.results.query.cache import cached_in_file
from superspider.results.query.rows import Field, Record, Row, RowsInParts, in_parts
from superspider.results.query.urls import ORDER
from superspider.rules.registry import CAVEAT, INFERRED, Hit, Severity
from superspider.store.file import CrawlFile
from superspider.store.status import Status

_HITS_IN_DETAIL = 3
_EXAMPLES = 5
_EARLIEST = 1000
_SHORT = 2000
BY_SEVERITY = (
    f"CASE severity {' '.join(f'WHEN {s.value!r} THEN {i}' for i, s in enumerate(Severity))} END"
)


def detail_of(says: str, hits: int, evidence: str) -> str:
    """`says` is the rule's sentence."""
    return " | ".join(sentences_of(says, hits, from_json(evidence)))


def sentences_of(says: str, count: int, hits: Sequence[Hit]) -> list[str]:
    sentences = [sentence(says, hit) for hit in hits[:_HITS_IN_DETAIL]]
    if count > len(sentences):
        sentences.append(f"And {count - len(sentences):,} more.")
    return sentences


_often_said = lru_cache(maxsize=256)(detail_of)


def sentence(says: str, hit: Hit) -> str:
    """Evidence that another version of the rule wrote may not fit it, and is then listed."""
    if inferred := hit.get(INFERRED):
        return str(inferred)
    spelt = _spelt(hit)
    try:
        said = says.format_map(spelt)
    except (LookupError, ValueError, TypeError, AttributeError):
        said = ""
    if said and CAVEAT in hit:
        return f"{said}{'' if said.endswith('.') else ' –'} {hit[CAVEAT]}"
    return said or "; ".join(f"{key}: {value}" for key, value in spelt.items())


def finding_rows(file: CrawlFile, codes: Sequence[str] = ()) -> Iterator[Row]:
    """The most severe first, then by code, then in the URLs' usual order."""
    rules = file.rules

    def parts() -> Iterator[tuple[str, str, str]]:
        where = f"WHERE code IN ({', '.join('?' * len(codes))})" if codes else ""
        kinds = f"SELECT DISTINCT code, severity FROM findings {where} ORDER BY {BY_SEVERITY}, code"
        ordered = (
            "SELECT group_concat(id) FROM (SELECT id FROM findings JOIN urls ON id = url_id"
            f" WHERE code = ? AND severity = ? AND {file.within()} ORDER BY {ORDER} LIMIT -1)"
        )
        for code, severity in file.db.execute(kinds, codes).fetchall():
            for ids in in_parts(file.scalar(ordered, code, severity)):
                yield ids, code, severity

    def records(part: tuple[str, str, str]) -> Iterator[Record]:
        _, code, severity = part
        sql = (
            "SELECT hits, evidence, address FROM json_each(?) CROSS JOIN findings ON url_id = value"
            " CROSS JOIN urls ON urls.id = url_id WHERE code = ? AND severity = ? ORDER BY key"
        )
        return ((severity, code, *record) for record in file.db.execute(sql, part))

    def detail(stored: tuple[str, int, str]) -> str:
        code, hits, evidence = stored
        said = _often_said if len(evidence) < _SHORT else detail_of
        return said(rules[code].says, hits, evidence)

    fields = {
        "code": Field(1),
        "severity": Field(0),
        "tab": Field(1, lambda code: rules[code].tab),
        "filter": Field(1, lambda code: rules[code].filter),
        "address": Field(4),
        "detail": Field(slice(1, 4), detail),
        "occurrences": Field(2),
        "evidence": Field(3, from_json),
    }
    return RowsInParts(parts(), records, fields)


def findings_on(file: CrawlFile, addresses: Sequence[str]) -> Iterator[Row]:
    for address in addresses:
        for code, severity, *evidence in file.db.execute(
            "SELECT code, severity, hits, evidence FROM findings JOIN urls ON id = url_id"
            f" WHERE address = ? ORDER BY {BY_SEVERITY}, code",
            (address,),
        ):
            detail = detail_of(file.rules[code].says, *evidence)
            yield {"code": code, "severity": severity, "address": address, "detail": detail}


@cached_in_file
def finding_counts(file: CrawlFile) -> dict[str, tuple[str, int, list[int]]]:
    """By code: the severity, the URLs, and the first few. The most severe and widest come first."""
    db, within = file.db, file.within()
    earliest = cache(
        lambda: file.scalar(
            "SELECT json_group_array(id) FROM"
            f" (SELECT id FROM urls WHERE {within} ORDER BY {ORDER} LIMIT {_EARLIEST})"
        )
    )

    def examples(code: str, urls: int) -> list[int]:
        """A rule that fires widely mostly has enough among the earliest, which spares a sort."""
        found = []
        if urls > _EARLIEST:
            found = db.execute(
                "SELECT url_id FROM json_each(?) CROSS JOIN findings ON url_id = value"
                f" WHERE code = ? ORDER BY key LIMIT {_EXAMPLES}",
                (earliest(), code),
            ).fetchall()
        if len(found) < _EXAMPLES:
            found = db.execute(
                "SELECT id FROM findings JOIN urls ON id = url_id WHERE code = ?"
                f" AND {within} ORDER BY {ORDER} LIMIT {_EXAMPLES}",
                (code,),
            ).fetchall()
        return [url_id for (url_id,) in found]

    counted = db.execute(
        f"SELECT code, severity, count(*) FROM findings WHERE {file.within('url_id')}"
        f" GROUP BY code ORDER BY {BY_SEVERITY}, count(*) DESC, code"
    )
    return {code: (severity, urls, examples(code, urls)) for code, severity, urls in counted}


def _causes(file: CrawlFile) -> dict[str, list[str]]:
    """By code, the rules that fired, are at least as severe, and that it would follow from."""
    order = list(map(str, Severity))
    rank = {code: order.index(counted[0]) for code, counted in finding_counts(file).items()}
    causes = {
        code: [c for c in file.rules[code].folds_into if rank.get(c, len(order)) <= rank[code]]
        for code in rank
    }
    return {code: found for code, found in causes.items() if found}


def is_repeat(file: CrawlFile) -> str:
    """SQL: this row of `findings` follows from one on the same URL that is at least as severe.

    A title that is too long and too wide is in both filters, and one fault in every total.
    """
    cases = [
        f"WHEN '{code}' THEN EXISTS (SELECT 1 FROM findings AS cause WHERE cause.url_id"
        f" = findings.url_id AND cause.code IN ({', '.join(map(repr, causes))}))"
        for code, causes in _causes(file).items()
    ]
    return f"CASE code {' '.join(cases)} ELSE 0 END" if cases else "0"


@cached_in_file
def severity_counts(file: CrawlFile) -> dict[str, int]:
    """Each fault once."""
    counts, following = dict.fromkeys(map(str, Severity), 0), _causes(file)
    repeats = f"SELECT count(*) FROM findings WHERE code = ? AND {file.within('url_id')} AND "
    repeats += is_repeat(file)
    for code, (severity, urls, _) in finding_counts(file).items():
        counts[severity] += urls - (file.scalar(repeats, code) if code in following else 0)
    return counts


def examples(file: CrawlFile, code: str, ids: Sequence[int]) -> list[Row]:
    sql = (
        "SELECT address, hits, evidence FROM findings JOIN urls ON id = url_id"
        " WHERE url_id = ? AND code = ?"
    )
    found = (file.db.execute(sql, (url_id, code)).fetchone() for url_id in ids)
    says = file.rules[code].says
    return [example(address, says, hits, json.loads(kept)) for address, hits, kept in found]


def example(address: str, says: str, count: int, hits: Sequence[Hit]) -> Row:
    sentences = sentences_of(says, count, hits)
    return {"address": address, "detail": " | ".join(sentences), "sentences": sentences}


def link_detail(file: CrawlFile, source_id: int, target_id: int) -> str | None:
    """Where in a page its first link to a URL stands."""
    found = file.db.execute(
        "SELECT line, anchor, address FROM links JOIN urls ON id = ?2"
        " WHERE source_id = ?1 AND +target_id = ?2 AND line",
        (source_id, target_id),
    ).fetchone()
    line, anchor, address = found or (None, None, None)
    return f"Link{f' “{anchor}”' if anchor else ''} to {address}, on line {line}" if found else None


def summary_rows(file: CrawlFile) -> Iterator[Row]:
    analysed = file.meta.status != Status.RUNNING
    passes = dict(file.db.execute("SELECT code, passed FROM coverage"))
    for code, (severity, urls, first) in finding_counts(file).items():
        address = file.scalar("SELECT address FROM urls WHERE id = ?", first[0])
        rule = file.rules[code]
        yield {
            "code": code,
            "severity": severity,
            "tab": rule.tab,
            "filter": rule.filter,
            "title": rule.title,
            "urls": urls,
            "percent_of_checked": round(100 * urls / (urls + passes[code]), 1)
            if analysed and file.view is None
            else None,
            "example": address,
            "why": rule.why,
            "fix": rule.fix,
        }


def _spelt(hit: dict[str, Any]) -> dict[str, Any]:
    return {
        key: ", ".join(map(str, value))
        if isinstance(value, list)
        else "?"
        if value is None
        else value
        for key, value in hit.items()
    }
