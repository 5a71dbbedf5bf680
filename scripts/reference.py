"""Write the reference pages under docs/ from the registries. A test fails when they drift."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from superspider.cli.registries import entries
from superspider.inputs.config.load import flag
from superspider.inputs.config.model import OPTIONS, Config
from superspider.model.facts.skip import Skip
from superspider.results.export.documents import DOCUMENTS
from superspider.results.query.catalogue import REPORTS
from superspider.rules.registry import RULES, TABS

DOCS = Path(__file__).parent.parent / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        escaped = (
            str(c).replace("|", "\\|").replace("<", "&lt;").replace("*", "\\*") for c in cells
        )
        return f"| {' | '.join(escaped)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def page(title: str, introduction: str, sections: dict[str, str]) -> str:
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"<!-- Written by scripts/reference.py. -->\n# {title}\n\n{introduction}\n{body}"


def settings() -> str:
    def row(name: str) -> list[object]:
        default = Config.model_fields[name].default
        shown = {True: "on", False: "off"}[default] if isinstance(default, bool) else default
        option = f"{flag(name)} {OPTIONS[name].metavar or ''}".strip()
        return [
            f"`{name}`",
            f"`{option}`",
            "" if shown in (None, ()) else shown,
            OPTIONS[name].help,
        ]

    groups = groupby(OPTIONS, lambda name: OPTIONS[name].group)
    header = ("Setting", "Option", "Default", "Meaning")
    return page(
        "Settings",
        "Each setting is an option, a Scrapy `-a` argument, a keyword of `superspider.crawl` and a"
        " key of the `--config` file (JSON or TOML). An option wins over the file. Options that"
        " take several values can be repeated.",
        {group: table(header, map(row, names)) for group, names in groups},
    )


def rules() -> str:
    header = ("Code", "Filter", "Severity", "Finding", "Why it matters", "Fix")
    keys = ("filter", "severity", "title", "why", "fix")
    sections = {}
    for tab in TABS.values():
        rows = [
            [f"`{r['code']}`", *map(r.get, keys)] for r in entries("rules") if r["tab"] == tab.id
        ]
        views = ", ".join(f"`{name}`" for name in ("all", *tab.views))
        text = f"Filters that only list: {views}."
        sections[f"{tab.label} (`{tab.id}`)"] = f"{text}\n\n{table(header, rows)}" if rows else text
    off = ", ".join(f"`{code}`" for code, rule in RULES.items() if rule.off_by_default)
    return page(
        "Rules",
        "[Auditing](auditing.md) explains severities, scopes and outcomes. Thresholds are"
        f" [settings](settings.md#thresholds). Off until `--enable` names them: {off}.",
        sections,
    )


def columns() -> str:
    groups: dict[str, list[list[str]]] = {}
    for column in entries("columns"):
        row = [f"`{column['key']}`", column["label"], column["type"], column["help"]]
        groups.setdefault(column["group"], []).append(row)
    sections = {
        group: table(("Key", "Label", "Type", "Meaning"), rows) for group, rows in groups.items()
    }
    reasons = table(("Code", "Why the URL was not fetched"), ((f"`{s}`", s.text) for s in Skip))
    return page(
        "Columns",
        "The `urls` report has these columns: under their keys in JSON, Python and Scrapy's feeds,"
        " and under their labels in spreadsheets. A null is an absence unless `not_measured` names"
        " a gap.",
        {**sections, "Skip reasons": f"`skip_reason` reads `code: explanation`.\n\n{reasons}"},
    )


def reports() -> str:
    rows = (
        [
            f"`{report.name}`" + " (default)" * report.default,
            report.help,
            "See [columns](columns.md)" if report.name == "urls" else ", ".join(report.keys(None)),
        ]
        for report in REPORTS.values()
    )
    return page(
        "Reports",
        "[Output](output.md) explains how to ask for them, and their formats.",
        {
            "Documents": table(
                ("Name", "File", "Holds"),
                ([f"`{n}`", d.file, d.help] for n, d in DOCUMENTS.items()),
            ),
            "Tables": table(("Name", "Holds", "Keys"), rows),
        },
    )


def pages() -> dict[Path, str]:
    return {DOCS / f"{make.__name__}.md": make() for make in (settings, rules, columns, reports)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
