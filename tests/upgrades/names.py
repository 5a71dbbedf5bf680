"""The names that users script against, as the manual documents them."""

import re

_TICKED = r"`([^`]+)`"


def documented_names(docs):
    def page(name):
        return (docs / f"{name}.md").read_text(encoding="utf-8")

    def cells(name, column=0):
        rows = (line.split(" | ") for line in page(name).splitlines() if line.startswith("| `"))
        return [found for row in rows for found in re.findall(_TICKED, row[column])]

    def words(written):
        return sorted({re.match(r"[\w-]+", each)[0] for each in written})

    filters = set()
    for section in page("rules").split("\n## ")[1:]:
        tab, *views = re.findall(_TICKED, section.partition("\n\n|")[0])
        rules = re.findall(r"^\| `\w+` \| (\w+)", section, re.MULTILINE)
        filters |= {f"{tab}:{name}" for name in (*views, *rules)}
    tables = re.findall(r"^\| `(\w+)`.* \| ([\w, ]+) \|$", page("reports"), re.MULTILINE)
    return {
        "settings": words(cells("settings")),
        "options": words(cells("settings", 1)),
        "rules": words(cells("rules")),
        "filters": sorted(filters),
        "columns and skip reasons": words(cells("columns")),
        "reports": words(cells("reports")),
        "report keys": sorted(f"{name}:{key}" for name, keys in tables for key in keys.split(", ")),
        "routes": sorted(name for name in cells("api") if " /api/" in name),
        "tools": words(cells("mcp")),
    }
