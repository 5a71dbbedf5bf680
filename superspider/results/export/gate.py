"""The verdict of --fail-on: as a line, as JUnit XML and as Markdown."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from superspider.model.errors import Exit
from superspider.results.compare.comparison import LABELS, Comparison
from superspider.results.export.markdown import code_span, escaped
from superspider.results.export.writers import printable
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.results.query.summary import Summary, at_least
from superspider.rules.registry import RULES, Rule

_EXAMPLES = 5


@dataclass(frozen=True)
class Gate:
    target: str
    fail_on: str | None
    problem: str | None
    """Why the crawl proves nothing."""
    rules: list[Row]
    """Those that fired; with a comparison, those with new findings."""
    comparison: Row | None
    not_measured: dict[str, str] = field(default_factory=dict)
    examples: dict[str, list[Row]] = field(default_factory=dict)
    partial: bool = False
    known: Mapping[str, Rule] = field(default_factory=lambda: RULES)
    """Every rule that may have fired."""

    @property
    def failures(self) -> list[Row]:
        return at_least(self.fail_on, self.rules)

    @property
    def exit_code(self) -> Exit:
        return Exit.FAILED if self.problem else Exit.GATE if self.failures else Exit.FINISHED

    @property
    def verdict(self) -> str:
        if self.problem:
            return f"The gate cannot pass. {self.problem}"
        if self.fail_on is None:
            return "No gate was set."
        count = sum(row["urls"] for row in self.failures)
        findings = f"{'new ' * bool(self.comparison)}finding{'s' * (count > 1)}"
        gravity = f"of severity {self.fail_on}{' or worse' * (self.fail_on != 'error')}"
        if count:
            return f"The gate failed: {count:,} {findings} {gravity}."
        return f"The gate passed: no {findings} {gravity} in what was measured."


def gate_of(summary: Summary) -> Gate:
    comparison = summary.comparison
    rules = comparison["rules"]["introduced"] if comparison else summary.findings
    problem = _problem(summary.status, summary.problem)
    if not problem and summary.fail_on and not at_least(summary.fail_on, rules):
        problem = summary.why_too_little
    return Gate(
        summary.project_name or summary.target,
        summary.fail_on,
        problem,
        rules,
        comparison,
        partial=bool(summary.limits_hit or summary.pages_over_link_limit),
    )


def gate_with_examples(crawl: Crawl) -> Gate:
    gate = gate_of(crawl.summary())
    examples: dict[str, list[Row]] = defaultdict(list)
    if gate.comparison:
        for row in crawl.report("changes"):
            if row["change"] == "introduced" and len(examples[row["code"]]) < _EXAMPLES:
                examples[row["code"]].append(row)
    else:
        examples.update({row["code"]: crawl.examples(row["code"]) for row in gate.rules})
    return replace(
        gate, examples=examples, not_measured=unmeasured_rules(crawl), known=crawl.file.rules
    )


def unmeasured_rules(crawl: Crawl) -> dict[str, str]:
    return {rule["code"]: rule["reason"] or "" for rule in crawl.rules() if rule["urls"] is None}


def gate_of_comparison(comparison: Comparison, fail_on: str | None, later: Crawl) -> Gate:
    summary = comparison.summary()
    rules = summary["rules"]["introduced"]
    return replace(
        gate_of(replace(later.summary(), fail_on=fail_on, comparison=summary)),
        not_measured=unmeasured_rules(later),
        examples={
            row["code"]: list(comparison.rows("introduced", 0, _EXAMPLES, row["code"]))
            for row in rules
        },
    )


def _problem(status: str, problem: str | None) -> str | None:
    return None if status == "finished" else problem or "The crawl did not run to its end."


def junit(gate: Gate) -> str:
    """Without --fail-on, errors are the failures."""
    suite = Element("testsuite", name=printable(f"Super Spider: {gate.target}"))
    ran = SubElement(suite, "testcase", classname="crawl", name="The site could be crawled")
    if gate.problem:
        SubElement(ran, "error", message=printable(gate.problem))
    failures = {row["code"]: row for row in at_least(gate.fail_on or "error", gate.rules)}
    for code, rule in gate.known.items():
        case = SubElement(suite, "testcase", classname=rule.tab, name=code)
        if row := failures.get(code):
            message = f"{rule.title}: {row['urls']:,} URL{'s' * (row['urls'] > 1)}"
            lines = [f"{each['address']}  {each['detail']}" for each in gate.examples[code]]
            failure = SubElement(case, "failure", type=row["severity"], message=message)
            failure.text = "\n".join(map(printable, [*lines, f"Fix: {rule.fix}"]))
        elif gate.problem or code in gate.not_measured:
            reason = gate.not_measured.get(code, "the crawl did not finish")
            SubElement(case, "skipped", message=printable(f"Not measured: {reason}"))
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(suite.findall(f"*/{tag}"))))
    suite.set("tests", str(len(suite)))
    root = Element("testsuites", suite.attrib)
    root.append(suite)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def markdown(gate: Gate) -> str:
    verdict = f"The gate cannot pass: {code_span(gate.problem)}" if gate.problem else gate.verdict
    lines = [f"## Super Spider: {code_span(gate.target)}", "", f"**{verdict}**"]
    if gate.comparison:
        counts = gate.comparison["counts"]
        lines += ["", "| Since the baseline | |", "|---|--:|"]
        lines += [
            f"| {label} | {counts[k]:,} |"
            for k, label in LABELS.items()
            if counts[k] or k in ("introduced", "resolved")
        ]
    if faults := at_least("opportunity", gate.rules):
        lines += ["", f"### {'New findings' if gate.comparison else 'Findings'}", ""]
    for row in faults:
        urls = f"{row['urls']:,} URL{'s' * (row['urls'] > 1)}"
        lines.append(f"- **{escaped(row['title'])}** ({row['severity']}, {urls})")
        for each in gate.examples[row["code"]][:3] if row["severity"] != "opportunity" else ():
            lines.append(
                f"  - {code_span(each['address'][:300])}: {code_span(each['detail'][:300])}"
            )
    gaps = f"{len(gate.not_measured)} of {len(gate.known)} rules were not measured."
    lines += [
        "",
        gaps + " The crawl hit a limit, so it covers part of the site." * gate.partial,
        "",
    ]
    return "\n".join(lines)
