"""JSON-LD, Microdata and RDFa as one kind of item."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from superspider.extract.dom import MAX_ITEMS, Page
from superspider.extract.schema.attributes import follow_rel, honour_content
from superspider.extract.schema.terms import in_its_case
from superspider.model.facts.markup import Block, Problem

_SCHEMA_ORG = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")
_GOOGLES_SPELLINGS = {"xPath": "xpath"}
_MAX_DEPTH = 50
_MAX_NODES = 10_000


@dataclass(eq=False)
class Item:
    types: list[str]
    line: int | None
    in_schema_org: bool
    """Its terms are schema.org's, and its context has not renamed any."""
    id: str | None = None
    parent: "Item | None" = None
    role: str | None = None
    """The property of its parent that it is the value of."""
    properties: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "/".join(self.types) or self.role or "item"

    def problem(self, kind: str, property: str, message: str) -> Problem:
        return Problem(kind, self.name[:100], property[:100], message[:300], self.line)


def short(term: str) -> str:
    return _SCHEMA_ORG.sub("", term.strip()) if ":" in term else term.strip()


def blocks_of(page: Page) -> list[Block]:
    blocks = [
        Block("json_ld", script.text, script.source_line)
        for script in page.elements("script")
        if (script.attr("type") or "").partition(";")[0].strip().lower() == "application/ld+json"
        and script.text.strip()
    ]
    if page.document and (roots := page.select("[itemscope]:not([itemprop])")):
        honour_content(page)
        items = page.document.microdata(page.address)
        lines = [root.source_line for root in roots] if len(roots) == len(items) else []
        for place, item in enumerate(items):
            if item.type:
                blocks.append(_block("microdata", item, lines[place] if lines else None))
    if page.document and (first := page.select_one("[typeof]")):
        follow_rel(page)
        # Content systems put RDFa of other vocabularies on every image and date.
        ours = [i for i in page.document.rdfa(page.address) if any(map(_SCHEMA_ORG.match, i.type))]
        blocks += [
            _block("rdfa", item, first.source_line if len(ours) == 1 else None) for item in ours
        ]
    return blocks[:MAX_ITEMS]


def _block(syntax: str, item: Any, line: int | None) -> Block:
    def node(value: Any, depth: int) -> Any:
        if isinstance(value, str) or depth > _MAX_DEPTH:
            return value if isinstance(value, str) else None
        types = value.type if isinstance(value.type, list) else (value.type or "").split()
        properties = {
            k: [node(v, depth + 1) for v in values] for k, values in value.properties.items()
        }
        identifier = getattr(value, "id", None) or getattr(value, "resource", None)
        return {"@type": types, **({"@id": identifier} if identifier else {}), **properties}

    data = node(item, 0)
    context = "https://schema.org" if any(map(_SCHEMA_ORG.match, data["@type"])) else {}
    return Block(syntax, json.dumps({"@context": context, **data}, ensure_ascii=False), line)


class Items:
    """Each block stands alone, so that a bad one hides no other."""

    def __init__(self, blocks: list[Block]) -> None:
        self.all: list[Item] = []
        self.problems: list[Problem] = []
        for block in blocks:
            self._read(block)
        self.by_id: dict[str, list[Item]] = {}
        for item in self.all:
            if item.id and item.properties:
                self.by_id.setdefault(item.id, []).append(item)

    def values(self, item: Item, name: str) -> list[Any]:
        """A property's values that are not blank, also from other mentions of the same @id."""
        mentions = self.by_id.get(item.id or "", [item])[:20]
        found = [value for mention in mentions for value in mention.properties.get(name, ())]
        return [v for v in found if v is not None and not (isinstance(v, str) and not v.strip())]

    def _read(self, block: Block) -> None:
        repeated: list[str] = []

        def pairs(found: list[tuple[str, Any]]) -> dict[str, Any]:
            if len(node := dict(found)) < len(found):
                repeated.extend(dict.fromkeys(key for key, value in found if value != node[key]))
            return node

        def fault(kind: str, property: str, message: str) -> None:
            self.problems.append(Problem(kind, "", property, message, block.line))

        # A JSON escape can spell half a surrogate pair, which cannot be stored.
        source = (
            _LONE_SURROGATE.sub(lambda m: m[1] or "?", block.source)
            if "\\u" in block.source
            else block.source
        )
        try:
            data = json.loads(source, parse_constant=_refuse, object_pairs_hook=pairs)
        except RecursionError:
            fault("parse_error", "", "It is nested too deeply")
            return
        except ValueError as error:
            fault("parse_error", "", str(error))
            return
        for key in repeated:
            fault("duplicate_key", key, f"“{key}” occurs twice in one object")
        for node, context in _top_level(data, None, 0):
            if not node:
                continue
            in_schema_org = _is_schema_org(context)
            item = self._item(node, block.line, in_schema_org, None, None, 0)
            if context is None and not any(
                ":" in str(name) for name in _as_list(node.get("@type"))
            ):
                self.problems.append(item.problem("no_context", "@context", "It has no @context"))
            elif not item.types and not item.id and "@graph" not in node:
                self.problems.append(item.problem("no_context", "@type", "It has no @type or @id"))

    def _item(
        self,
        node: dict[str, Any],
        line: int | None,
        ours: bool,
        parent: Item | None,
        role: str | None,
        depth: int,
    ) -> Item:
        ours = _is_schema_org(node["@context"]) if "@context" in node else ours
        declared = [
            name for name in _as_list(node.get("@type")) if isinstance(name, str) and name.strip()
        ]
        identifier = node.get("@id")
        types = list(map(short, declared))
        item = Item(
            # Google forgives "person" for the author, and the item around it stands.
            list(map(in_its_case, types)) if parent else types,
            line,
            ours,
            identifier if isinstance(identifier, str) else None,
            parent,
            role,
        )
        self.all.append(item)
        for key, value in node.items():
            if not key.startswith("@") and depth < _MAX_DEPTH:
                name = _GOOGLES_SPELLINGS.get(short(key), short(key))
                item.properties[name] = [self._value(v, item, name, depth) for v in _as_list(value)]
        return item

    def _value(self, value: Any, parent: Item, role: str, depth: int) -> Any:
        if not isinstance(value, dict):
            return value
        if "@value" in value or len(self.all) >= _MAX_NODES:
            return value.get("@value", True)
        return self._item(value, parent.line, parent.in_schema_org, parent, role, depth + 1)


_LONE_SURROGATE = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, dict) and ("@list" in value or "@set" in value):
        value = value.get("@list", value.get("@set"))
    return value if isinstance(value, list) else [value]


def _top_level(data: Any, context: Any, depth: int) -> Iterator[tuple[dict[str, Any], Any]]:
    for node in _as_list(data) if depth < _MAX_DEPTH else ():
        if isinstance(node, list):
            yield from _top_level(node, context, depth + 1)
        elif isinstance(node, dict):
            own = node.get("@context", context)
            if "@graph" not in node or "@type" in node:
                yield node, own
            yield from _top_level(node.get("@graph"), own, depth + 1)


def _is_schema_org(context: Any) -> bool:
    def names_it(part: Any) -> bool:
        if isinstance(part, dict):
            return all(key.startswith("@") for key in part) and "schema.org" in str(
                part.get("@vocab", "schema.org")
            )
        return "schema.org" in str(part)

    parts = _as_list(context)
    return "schema.org" in str(context) and all(map(names_it, parts))
