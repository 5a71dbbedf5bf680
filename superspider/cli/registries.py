"""The `rules`, `columns` and `reports` commands."""

import json
from typing import Any

from superspider.cli import Parser
from superspider.errors import Exit

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "text", list: "list"}
_SHOWN = {
    "rules": ("code", "severity", "title"),
    "columns": ("key", "group", "help"),
    "reports": ("name", "help"),
}


def entries(registry: str) -> list[dict[str, Any]]:
    from superspider.query.urls import COLUMNS
    from superspider.reports.registry import REPORTS
    from superspider.rules.registry import RULES

    if registry == "rules":
        keys = ("code", "tab", "filter", "severity", "title", "why", "fix")
        return [{key: getattr(rule, key) for key in keys} for rule in RULES.values()]
    if registry == "columns":
        return [
            {
                "key": c.key,
                "label": c.label,
                "group": c.group,
                "type": _TYPES[c.type],
                "help": c.help,
            }
            for c in COLUMNS
        ]
    return [{"name": r.name, "default": r.default, "help": r.help} for r in REPORTS.values()]


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("--json", action="store_true", help="Print a JSON array.")
    as_json = parser.read(arguments).json
    found = entries(command)
    if as_json:
        print(json.dumps(found, indent=1))
        return Exit.FINISHED
    widths = {key: max(len(entry[key]) for entry in found) for key in _SHOWN[command]}
    for entry in found:
        print("  ".join(entry[key].ljust(width) for key, width in widths.items()).rstrip())
    return Exit.FINISHED
