"""The base of our pipelines."""

from abc import ABC, abstractmethod
from typing import Any

from superspider.crawler.component import Component
from superspider.crawler.items import Item


class Stage(Component, ABC):
    def process_item(self, item: object) -> Any:
        """An item that the user's own callback or spider middleware made passes as it is."""
        return self.process(item) if isinstance(item, Item) else item

    @abstractmethod
    def process(self, item: Item) -> Any: ...
