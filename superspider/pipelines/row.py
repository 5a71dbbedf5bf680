"""Hand the user's pipelines a plain dict for each fetched URL."""

from typing import Any

from superspider.crawler.items import Item, NotARow
from superspider.model.facts import registry
from superspider.model.facts.crawl import Url
from superspider.pipelines.stage import Stage


class RowPipeline(Stage):
    def __init__(self) -> None:
        self._keys = {
            kind: [column.key for column in fact.columns]
            for kind, fact in registry.FACTS.items()
            if fact.stage is registry.Stage.FETCH
        }
        self._blank = dict.fromkeys(key for keys in self._keys.values() for key in keys)

    def process(self, item: Item) -> dict[str, Any]:
        if not (item.is_stored and item.extracted and item.judgement):
            raise NotARow("It is no fetched URL.")
        facts = item.extracted.facts
        row: dict[str, Any] = {
            "address": facts[Url].address,
            "internal": bool(facts[Url].internal),
            **self._blank,
        }
        for kind, fact in facts.by_type.items():
            for key in self._keys.get(kind, ()):
                value = getattr(fact, key)
                row[key] = list(value) if isinstance(value, tuple) else value
        return row | {
            **{custom.name: custom.value for custom in item.extracted.custom},
            "issues": list(item.judgement.hits),
            "gaps": {registry.FACTS[kind].table: why for kind, why in facts.gaps.items()},
            "redirected_from": list(item.visit.redirected_from),
            "copy_of": item.copy_of,
        }
