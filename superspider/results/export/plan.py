"""The action plan as Markdown, as JSON, and as CSV for an issue tracker."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import Protocol

from superspider.results.export import jira, markdown
from superspider.results.export.markdown import code_span, escaped
from superspider.results.export.summary import limit_lines, not_measured_lines
from superspider.results.export.writers import MAX_CELL, cell, printable
from superspider.results.plan.tickets import FORMULA, Plan
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row

_QUICK_WINS = 10
_URLS_IN_A_TICKET = 200
_REMEDIES_TO_READ, _REMEDIES_IN_JSON = 5, 200
_PRIORITIES = {"now": "High", "next": "Medium", "later": "Low"}


class _Markup(Protocol):
    def bold(self, text: str, /) -> str: ...
    def escaped(self, text: str, /) -> str: ...
    def code_span(self, text: str, /) -> str: ...
    def code_block(self, text: str, language: str = "", /) -> str: ...


def gaps_of(crawl: Crawl) -> list[str]:
    summary = crawl.summary()
    cut_short = ["The crawl was stopped early"] * (not crawl.ran_to_end)
    return [
        *cut_short,
        *(text for text, _ in (*limit_lines(summary), *not_measured_lines(summary))),
    ]


def plan_json(
    crawl: Crawl, limit: int | None = None, narration: Sequence[str] = ()
) -> Iterator[str]:
    plan = Plan(crawl)
    items = plan.items()
    ids = {item["id"] for item in items[:limit]}
    about = {
        "target": crawl.summary().target,
        "formula": FORMULA,
        "not_measured": gaps_of(crawl),
        "narration": " ".join(narration) or None,
        "causes": len(items),
        "quick_wins": [item["id"] for item in plan.items("quick_wins") if item["id"] in ids],
    }
    yield json.dumps(about, ensure_ascii=False)[:-1] + ', "items": ['
    for item in items[:limit]:
        ticket = {**plan.ticket(item["id"], _REMEDIES_IN_JSON), "urls": list(plan.urls(item["id"]))}
        yield f"{',' * (item['rank'] > 1)}\n{json.dumps(ticket, ensure_ascii=False)}"
    yield "\n]}\n"


def plan_markdown(
    crawl: Crawl, limit: int | None = None, narration: Sequence[str] = ()
) -> Iterator[str]:
    plan, summary = Plan(crawl), crawl.summary()
    items = plan.items()
    shown = items[:limit]
    findings = sum(summary.totals.values()) - summary.totals["info"]
    first = f" The first {len(shown):,} follow." * (len(shown) < len(items))
    yield f"# Action plan: {code_span(summary.project_name or summary.target)}\n\n"
    yield (
        f"There are {len(items):,} things to fix, behind {findings:,} findings.{first}"
        if items
        else "Nothing to fix in what was measured."
    )
    yield " Findings are measured. Their grouping, priority and effort are inferred."
    yield f" Priority is {FORMULA}.\n"
    if narration:
        yield f"\n## In a model's words\n\n{escaped(printable(' '.join(narration)))}\n"
    quick = [item for item in plan.items("quick_wins") if item["rank"] <= len(shown)][:_QUICK_WINS]
    for heading, listed in (("In order", shown), ("Quick wins", quick)):
        if listed:
            yield f"\n## {heading}\n\n| # | Priority | When | Effort | Fault | Where |\n"
            yield "|--:|--:|---|--:|---|---|\n"
        for item in listed:
            where = code_span(item["where"]).replace("|", "\\|")
            cells = (
                item["rank"],
                item["score"],
                item["urgency"],
                item["effort"],
                escaped(item["title"]),
                where,
            )
            yield f"| {' | '.join(map(str, cells))} |\n"
    if gaps := gaps_of(crawl):
        yield "\n## Not measured\n\n" + "".join(f"- {code_span(gap)}\n" for gap in gaps)
    for item in shown:
        yield f"\n## {item['rank']}. {escaped(item['title'])}\n\n"
        yield _ticket(plan, plan.ticket(item["id"], _REMEDIES_TO_READ), None, markdown)


def plan_csv(crawl: Crawl, limit: int | None = None) -> Iterator[str]:
    """Its headings and its markup are Jira's."""
    plan = Plan(crawl)
    yield "\ufeff" + _line(
        "Summary", "Description", "Priority", "Issue Type", "Labels", "Score", "Effort", "URLs"
    )
    for item in plan.items()[:limit]:
        ticket = plan.ticket(item["id"], _REMEDIES_TO_READ)
        text = _ticket(plan, ticket, _URLS_IN_A_TICKET, jira)
        if len(text) > MAX_CELL // 2:
            text = _ticket(plan, {**ticket, "remedies": []}, 10, jira)[: MAX_CELL // 2]
        kind = "Task" if item["severity"] == "opportunity" else "Bug"
        summary = cell(item["title"][:250])
        yield _line(
            summary,
            text,
            _PRIORITIES[item["urgency"]],
            kind,
            "seo",
            item["score"],
            item["effort"],
            item["url_count"],
        )


def _line(*cells: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _ticket(plan: Plan, ticket: Row, most_urls: int | None, markup: _Markup) -> str:
    bold, escaped = markup.bold, markup.escaped
    code_span, code_block = markup.code_span, markup.code_block
    factors = ticket["factors"]
    parts = [
        f"{bold(ticket['urgency'].capitalize() + '.')} Priority {ticket['score']},"
        f" effort {ticket['effort']} of 5, {ticket['severity']}: {code_span(ticket['where'])}",
        f"{bold('Cost.')} {escaped(ticket['why'])}",
        "\n".join(
            f"- {code_span(e['address'])}: {code_span(e['detail'][:400])}"
            for e in ticket["examples"]
        ),
        f"{bold('Fix.')} {escaped(ticket['fix'])}",
    ]
    for remedy in ticket["remedies"]:
        parts += [f"{code_span(remedy['where'])}:", code_block(remedy["text"], remedy["language"])]
    if ticket["folded"]:
        told = (f"{escaped(each['title'])} ({each['findings']:,})" for each in ticket["folded"])
        parts.append(f"{bold('It also accounts for:')} {'; '.join(told)}.")
    urls = "\n".join(map(printable, plan.urls(ticket["id"], 0, most_urls)))
    rest = ticket["url_count"] - (most_urls or ticket["url_count"])
    if rest > 0:
        urls += f"\nand {rest:,} more, in plan.json under the id {ticket['id']}"
    listing = code_block(urls)
    if most_urls is None and ticket["url_count"] > 10:
        listing = f"<details><summary>Show them</summary>\n\n{listing}\n\n</details>"
    parts += [
        bold("To confirm the repair:"),
        code_block(ticket["verify"], "sh"),
        f"{bold('URLs affected:')} {ticket['url_count']:,}",
        listing,
        f"Factors: severity {factors['severity']:g},"
        f" critical multiplier {factors['critical_multiplier']:g},"
        f" reach {factors['reach']:g}, importance {factors['importance']:g}.",
    ]
    return "\n\n".join(parts) + "\n"
