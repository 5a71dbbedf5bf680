"""The structured data of a page. Each JSON-LD block stands alone, so a bad one hides no other."""

import json
import re
from collections.abc import Iterator

from superspider.extract.dom import MAX_ITEMS, Page
from superspider.facts.page import JsonLd, StructuredData

_SCHEMA_ORG = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")


def read(page: Page) -> StructuredData:
    types: list[str] = []
    blocks = []
    for script in page.elements("script"):
        if (script.attr("type") or "").partition(";")[0].strip().lower() != "application/ld+json":
            continue
        error = None
        try:
            types += _top_level_types(json.loads(script.text, parse_constant=_refuse))
        except ValueError as fault:
            error = str(fault)
        except RecursionError:
            error = "Nested too deeply"
        blocks.append(JsonLd(script.text, error, script.source_line))
    for item in page.select("[itemscope][itemtype]:not([itemprop])"):
        types += (item.attr("itemtype") or "").split()
    for item in page.select("[typeof]:not([property])"):
        in_schema_org = item.closest("[vocab*='schema.org']")
        names = (item.attr("typeof") or "").split()
        types += [name for name in names if in_schema_org or _SCHEMA_ORG.match(name)]
    # A JSON escape can spell half a surrogate pair, which cannot be stored.
    clean = {_SCHEMA_ORG.sub("", name).encode(errors="replace").decode() for name in types}
    return StructuredData(tuple(sorted(clean - {""})), tuple(blocks[:MAX_ITEMS]))


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def _top_level_types(node: object) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _top_level_types(item)
    elif isinstance(node, dict):
        declared = node.get("@type")
        for name in declared if isinstance(declared, list) else [declared]:
            if isinstance(name, str):
                yield name.strip()
        yield from _top_level_types(node.get("@graph"))
