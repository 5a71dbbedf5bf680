"""Add the properties that a block of structured data lacks."""

import json
from collections.abc import Iterator
from typing import Any

from superspider.rules.registry import Hit

FILL_IN = "FILL_IN"
_SHAPES: dict[str, dict[str, Any]] = {
    "offers": {"@type": "Offer", "price": FILL_IN, "priceCurrency": FILL_IN},
    "aggregateRating": {"@type": "AggregateRating", "ratingValue": FILL_IN, "reviewCount": FILL_IN},
    "reviewRating": {"@type": "Rating", "ratingValue": FILL_IN},
    "author": {"@type": "Person", "name": FILL_IN},
    "hiringOrganization": {"@type": "Organization", "name": FILL_IN},
    "address": {"@type": "PostalAddress", "streetAddress": FILL_IN, "addressCountry": FILL_IN},
    "location": {"@type": "Place", "name": FILL_IN, "address": FILL_IN},
}
_SHAPES["review"] = {"@type": "Review", **{k: _SHAPES[k] for k in ("author", "reviewRating")}}


def completed(source: str, hits: list[Hit]) -> Any:
    """None if the block is not the one that lacks them."""
    try:
        data = json.loads(source)
    except (ValueError, RecursionError):
        return None
    added = False
    for hit in hits:
        paths = hit["property"].split(" or ")
        # Of several that would do, an offer is the one that a site can state by itself.
        path = "offers" if "offers" in paths else paths[0]
        for node in list(_nodes(data, hit["type"])):
            if not any(node.get(each) for each in paths):
                added |= _add(node, path.split("."))
    return data if added else None


def _nodes(data: Any, type: str) -> Iterator[dict[str, Any]]:
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            types = _listed(value.get("@type"))
            if any(str(each).rpartition("/")[2] == type for each in types):
                yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _add(node: dict[str, Any], path: list[str]) -> bool:
    name, *rest = path
    absent = not node.get(name) and node.get(name) != 0
    if absent:
        node[name] = json.loads(json.dumps(_SHAPES.get(name, {} if rest else FILL_IN)))
    deeper = [_add(part, rest) for part in _listed(node[name]) if rest and isinstance(part, dict)]
    return absent or any(deeper)
