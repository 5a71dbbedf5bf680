"""The things that a page's structured data describes."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from superspider.extract.schema.items import Item, Items
from superspider.model.facts.markup import Block
from superspider.model.urls.address import join


class Entity(NamedTuple):
    key: str
    properties: dict[str, str]
    parent: str | None
    relation: str


def entities(address: str, blocks: Sequence[Block]) -> Iterator[Entity]:
    """Pages share an entity by its @id, or else by its type and name."""
    items = [item for item in Items(list(blocks)).all if item.types]
    keys: dict[int, str] = {}
    for place, item in enumerate(items):
        plain = _plain(item)
        kind, name = " ".join(sorted(item.types)), plain.get("name")
        key = join(address, item.id) if item.id and not item.id.startswith("_:") else None
        if not key and name and kind != "ListItem":
            key = f"{kind}:{sha256(name.encode()).hexdigest()[:16]}"
        keys[id(item)] = f"entity:{key or f'{address}#{kind}-{place}'}"
    for item in items:
        properties = {**_plain(item), "type": " ".join(sorted(item.types))}
        yield Entity(keys[id(item)], properties, keys.get(id(item.parent)), item.role or "")


def _plain(item: Item) -> dict[str, str]:
    return {
        name: ", ".join(str(value)[:1000] for value in plain[:20])
        for name, values in item.properties.items()
        if (plain := [value for value in values if isinstance(value, str | int | float)])
    }
