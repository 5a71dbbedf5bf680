"""Give each cause its priority, and store the plan in the crawl file."""

import json
import math

import numpy as np
from xxhash import xxh3_64_hexdigest

from superspider.audit.analysis.edges import Ints
from superspider.results.plan.cause import Cause
from superspider.results.plan.clusters import Clusters
from superspider.results.plan.site import Site
from superspider.results.plan.titles import Titles
from superspider.results.query.findings import finding_counts
from superspider.results.query.rows import Row
from superspider.results.query.selection import usual_order
from superspider.rules.registry import OF_THE_WHOLE, Rule, Severity
from superspider.rules.repair import Effort, Harm
from superspider.store.file import CrawlFile

WEIGHTS = {"error": 1.0, "warning": 0.5, "opportunity": 0.15}
POLISH_WEIGHT = 0.02
CRITICAL_MULTIPLIER = 1.4
_NOW, _NEXT = 25, 8
_EFFORT_STEPS = (3, 20, 100, 1000)
"""Numbers of URLs."""


def store_plan(file: CrawlFile) -> None:
    site = Site(file)
    severities = {code: found[0] for code, found in finding_counts(file).items()}
    places = np.zeros(len(site.importance), np.int64)
    order = np.frombuffer(usual_order(file), "<u4")
    places[order] = np.arange(len(order))

    def ranked(ids: Ints) -> Ints:
        return ids[np.lexsort((places[ids], -site.importance[ids]))]

    rows, titles = [], Titles(file, site)
    causes = Clusters(file, site).causes()
    while causes:  # Each is let go once its ids are packed.
        cause = causes.pop(0)
        own, others = ranked(cause.ids), ranked(np.setdiff1d(cause.reached, cause.ids))
        ids = np.concatenate([own, others])
        first = file.scalar("SELECT address FROM urls WHERE id = ?", int(ids[0]))
        item = _item(cause, file.rules[cause.code], ids, site, severities)
        key = [cause.code, cause.shared, cause.pattern, first]
        item["id"] = xxh3_64_hexdigest(json.dumps(key).encode())[:10]
        item["title"] = titles.of(cause, int(ids[0]))
        rows.append((item, ids.astype("<u4").tobytes()))
    rows.sort(key=lambda row: (-row[0]["impact"], row[0]["code"], row[0]["id"]))
    file.db.execute("DELETE FROM plan")
    file.db.executemany(
        "INSERT INTO plan VALUES (?, ?, ?, ?)",
        ((rank, item["id"], json.dumps(item), ids) for rank, (item, ids) in enumerate(rows, 1)),
    )


def _item(cause: Cause, rule: Rule, ids: Ints, site: Site, severities: dict[str, str]) -> Row:
    code = cause.code
    severity = min(
        (severities[c] for c in (code, *cause.folded)), key=list(map(str, Severity)).index
    )
    is_polish = severity == "opportunity" and rule.harm is Harm.SLIGHT
    affected = max(len(ids), int(site.used_by[cause.ids].max()))
    importance = site.importance_of(ids)
    if cause.among_variants and not cause.component:
        affected, importance = 1, site.importance_of(ids[:0])
    if rule.scope in OF_THE_WHOLE and not rule.about_part_of_file:
        affected, importance = site.pages, site.importance_of(np.flatnonzero(site.is_page))
    is_critical = rule.harm is Harm.CRITICAL and not site.used_by[cause.ids].all()
    factors = {
        "severity": POLISH_WEIGHT if is_polish else WEIGHTS[severity],
        "critical_multiplier": CRITICAL_MULTIPLIER if is_critical else 1.0,
        "reach": float(f"{min(affected / site.pages, 1):.3g}"),
        "importance": round(importance, 2),
    }
    impact = math.prod(math.sqrt(v) if name == "reach" else v for name, v in factors.items())
    score = min(max(round(100 * impact), 1), 100)
    is_now = severity != "opportunity" and (score >= _NOW or (is_critical and score >= _NEXT))
    return {
        "code": code,
        "severity": severity,
        "score": score,
        "impact": round(impact, 5),
        "factors": factors,
        "urgency": "now"
        if is_now
        else "next"
        if score >= _NEXT or severity == "error"
        else "later",
        "effort": effort(rule.effort, len(cause.ids), in_one_place=cause.in_one_place),
        "url_count": len(ids),
        "findings": len(cause.ids),
        "pattern": cause.pattern,
        "shared": cause.shared,
        "position": cause.position,
        "component": cause.component,
        "templates": cause.templates,
        "folded": dict(sorted(cause.folded.items(), key=lambda each: (-each[1], each[0]))),
    }


def effort(kind: Effort, urls: int, *, in_one_place: bool) -> int:
    """From 1, a few minutes, to 5, weeks."""
    size = sum(urls > step for step in _EFFORT_STEPS)
    if kind is Effort.ENGINEERING:
        return 3 if in_one_place or size < 2 else 4
    if kind is Effort.WRITING:
        return min(2 + size, 5)
    if in_one_place and kind is not Effort.LINE_PER_PAGE:
        return 1 + min(size, 1)
    return 1 + (min(size, 2) if kind is Effort.MARKUP else size)
