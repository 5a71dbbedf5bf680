"""A graph as JSON lines, Cypher and GraphML."""

import json
import re
from collections.abc import Callable, Iterator
from xml.sax.saxutils import escape, quoteattr

from superspider.results.knowledge_graph.store import Node, SiteGraph

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ATTRIBUTES = {
    **dict.fromkeys("kind url title description language indexability".split(), "string"),
    **dict.fromkeys("heading trail text type name properties".split(), "string"),
    **dict.fromkeys(("word_count", "depth", "level"), "int"),
    "link_score": "double",
}


def jsonl(graph: SiteGraph) -> Iterator[str]:
    for record, items in (("node", graph.nodes()), ("edge", graph.edges())):
        yield from (json.dumps({"record": record, **item._asdict()}) + "\n" for item in items)


def cypher(graph: SiteGraph) -> Iterator[str]:
    yield "CREATE CONSTRAINT site_node IF NOT EXISTS FOR (n:SiteNode) REQUIRE n.id IS UNIQUE;\n"
    for node in graph.nodes():
        values = ", ".join(f"{name}: {_literal(value)}" for name, value in _flat(node).items())
        merge = f"MERGE (n:SiteNode {{id: {_literal(node.id)}}})"
        yield f"{merge} SET n:{node.kind}, n += {{{values}}};\n"
    for source, kind, target, label in graph.edges():
        ends = f"(a:SiteNode {{id: {_literal(source)}}}), (b:SiteNode {{id: {_literal(target)}}})"
        yield f"MATCH {ends} MERGE (a)-[r:{kind}]->(b) SET r.label = {_literal(label)};\n"


def graphml(graph: SiteGraph) -> Iterator[str]:
    def data(values: dict[str, object]) -> str:
        return "".join(f'<data key="{n}">{escape(str(v))}</data>' for n, v in values.items())

    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in {**_ATTRIBUTES, "relation": "string", "label": "string"}.items():
        owner = "node" if name in _ATTRIBUTES else "edge"
        yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for node in graph.nodes():
        values = data({"kind": node.kind, **_flat(node)})
        yield _NOT_XML.sub("\ufffd", f"<node id={quoteattr(node.id)}>{values}</node>\n")
    for source, kind, target, label in graph.edges():
        ends = f"source={quoteattr(source)} target={quoteattr(target)}"
        values = data({"relation": kind, "label": label})
        yield _NOT_XML.sub("\ufffd", f"<edge {ends}>{values}</edge>\n")
    yield "</graph>\n</graphml>\n"


def _flat(node: Node) -> dict[str, object]:
    """A site chooses its entities' property names, so they go into one JSON text."""
    values = node.properties
    if node.kind == "Entity":
        values = {
            "type": values["type"],
            "name": values.get("name"),
            "properties": json.dumps(values),
        }
    return {name: value for name, value in values.items() if value is not None}


def _literal(value: object) -> str:
    """JSON's escapes are Cypher's, but Neo4j undoes \\uXXXX before it reads a string's ends."""
    pieces = re.split(r"(?<=\\)(?=u)", value) if isinstance(value, str) else [value]
    return " + ".join(json.dumps(piece, ensure_ascii=False) for piece in pieces)


FORMATS: dict[str, Callable[[SiteGraph], Iterator[str]]] = {
    "jsonl": jsonl,
    "cypher": cypher,
    "graphml": graphml,
}
