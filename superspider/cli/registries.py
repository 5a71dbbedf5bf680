"""The `rules`, `tabs`, `columns` and `reports` commands."""

import json
from typing import Any

from superspider.cli import Parser
from superspider.model.errors import Exit

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "text", list: "list"}
_SHOWN = {
    "rules": ("code", "severity", "title"),
    "columns": ("key", "group", "help"),
    "tabs": ("id", "filters"),
    "reports": ("name", "help"),
}


def entries(registry: str) -> list[dict[str, Any]]:
    from superspider.inputs.config.model import Config
    from superspider.results.export.documents import DOCUMENTS
    from superspider.results.query.catalogue import declared_in, reports_of
    from superspider.results.query.columns import columns_of
    from superspider.results.query.tabs import views_of
    from superspider.rules.registry import RULES, TABS

    if registry == "rules":
        keys = ("code", "tab", "filter", "severity", "title", "why", "fix")
        return [{key: getattr(rule, key) for key in keys} for rule in RULES.values()]
    if registry == "tabs":
        filters = {
            name: list(views_of(tab, Config.model_construct())) for name, tab in TABS.items()
        }
        return [
            {"id": name, "label": tab.label, "filters": filters[name]} for name, tab in TABS.items()
        ]
    if registry == "columns":
        return [
            {
                "key": c.key,
                "label": c.label,
                "group": c.group,
                "type": _TYPES[c.type],
                "help": c.help,
                "table": c.table,
            }
            for c in columns_of(Config.model_construct(), declared_in(None)).values()
        ]
    reports = reports_of(declared_in(None)).values()
    tables = [{"name": r.name, "default": r.default, "help": r.help} for r in reports]
    return tables + [{"name": n, "default": False, "help": d.help} for n, d in DOCUMENTS.items()]


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("--json", action="store_true", help="Print a JSON array.")
    as_json = parser.read(arguments).json
    found = entries(command)
    if as_json:
        print(json.dumps(found, indent=1))
        return Exit.FINISHED
    found = [{**entry, "filters": ", ".join(entry.get("filters", ()))} for entry in found]
    widths = {key: max(len(entry[key]) for entry in found) for key in _SHOWN[command]}
    for entry in found:
        print("  ".join(entry[key].ljust(width) for key, width in widths.items()).rstrip())
    return Exit.FINISHED
