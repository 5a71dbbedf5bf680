"""Keep the ids of recent tables, so that scrolling never sorts again."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")
_KEPT = 16


@dataclass
class _Entry(Generic[T]):
    lock: Lock = field(default_factory=Lock)
    ids: T | None = None


class IdCache(Generic[T]):
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, _Entry[T]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, select: Callable[[], T]) -> T:
        """Requests that want the same table wait for one selection."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            if len(self._entries) > _KEPT:
                self._entries.popitem(last=False)
        with entry.lock:
            if entry.ids is None:
                entry.ids = select()
            return entry.ids
