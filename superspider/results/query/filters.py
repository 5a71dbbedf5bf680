"""The tabs and their filters, with counts. What was not measured has no count, never a zero."""

from superspider.audit.analysis.logs import has_logs
from superspider.audit.outcomes import COVERAGE_KEYS, coverage_rows, rules_not_run
from superspider.audit.rule_settings import Choices
from superspider.results.query.findings import finding_counts
from superspider.results.query.rows import Row
from superspider.results.query.tabs import View, views_of
from superspider.results.query.urls import JOINS
from superspider.rules.registry import PageRule, Severity, Tab
from superspider.store.file import CrawlFile
from superspider.store.status import Status

AT_THE_END = "it is judged when the crawl ends"
_SPELT = "AMP CSS HTML HTTPS JavaScript JSON LD PDF RDFa URL XML"
_SPELLINGS = {word.lower(): word for word in _SPELT.split()}


def rule_rows(file: CrawlFile) -> dict[str, Row]:
    """Every rule with its outcomes. `urls` is null if it reached no verdict where it was due."""
    choices = Choices(file.config)
    running = file.meta.status == Status.RUNNING
    found = finding_counts(file)
    stored = {} if running else {row["code"]: row for row in coverage_rows(file)}
    not_run = {} if running else rules_not_run(file)
    present = {"needs_map": file.scalar("SELECT 1 FROM map_rows"), "needs_logs": has_logs(file)}
    lacking = [need for need, is_there in present.items() if not is_there]
    rows = {}
    for code, rule in file.rules.items():
        urls: int | None = found[code][1] if code in found else 0
        outcomes = dict(stored.get(code) or {**dict.fromkeys(COVERAGE_KEYS), "code": code})
        if running:
            outcomes["reason"] = choices.why_off(rule) or AT_THE_END
            judged = not choices.why_off(rule) and isinstance(rule, PageRule)
            judged = judged and code in file.rule_versions
        else:
            undecided = outcomes["not_measured"] or outcomes["error"] or code in not_run
            judged = bool(outcomes["passed"] or not undecided)
        rows[code] = {
            **{key: getattr(rule, key) for key in ("code", "tab", "filter", "title", "why", "fix")},
            "severity": choices.severity(rule),
            "urls": urls if urls or judged else None,
            "is_off": bool(choices.why_off(rule))
            or any(getattr(rule, need, False) for need in lacking),
            **outcomes,
        }
    return rows


def tab_rows(file: CrawlFile) -> list[Row]:
    """Each tab with the number of its rules that fired, by severity."""
    rules = rule_rows(file).values()
    rows = []
    for tab in file.declared.tabs.values():
        own = [rule for rule in rules if rule["tab"] == tab.id]
        fired = [rule["severity"] for rule in own if rule["urls"]]
        rows.append(
            {
                "id": tab.id,
                "label": tab.label,
                "columns": views_of(tab, file.config)["all"].keys(file),
                "measured": not own or any(rule["urls"] is not None for rule in own),
                "rules_fired": {severity.value: fired.count(severity) for severity in Severity},
            }
        )
    return rows


def filter_rows(file: CrawlFile, tab: Tab) -> list[Row]:
    views = views_of(tab, file.config, file.rules).values()
    rules = rule_rows(file)
    listing = [view for view in views if not view.is_rule]
    return [
        *(
            {"filter": view.filter, "title": view.name or _label(view.filter), "urls": urls}
            for view, urls in zip(listing, _counts(file, listing), strict=True)
        ),
        *(rules[view.name] for view in views if view.is_rule and view.name),
    ]


def _counts(file: CrawlFile, views: list[View]) -> list[int]:
    """All in one pass."""
    tests = (
        f"({v.where.replace(':name', f'?{n}')}) IS TRUE AS v{n}" for n, v in enumerate(views, 1)
    )
    sums = ", ".join(f"total(v{n})" for n in range(1, len(views) + 1))
    rows = f"SELECT {', '.join(tests)} FROM urls {JOINS} WHERE {file.within()} LIMIT -1"
    sql = f"SELECT {sums}, ?{len(views)} FROM ({rows})"
    return list(map(int, file.db.execute(sql, [view.name for view in views]).fetchone()[:-1]))


def _label(name: str) -> str:
    label = " ".join(_SPELLINGS.get(word, word) for word in name.split("_"))
    return (label[0].upper() + label[1:]).replace("JSON LD", "JSON-LD").replace("Non ", "Non-")
