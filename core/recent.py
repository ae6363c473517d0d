"""A bounded memory that threads share."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Forgets what was used longest ago, once the sizes add up to more than `limit`."""

    def __init__(self, limit: int) -> None:
        self._room = limit
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: T, size: int = 1) -> None:
        with self._lock:
            self._room += self._entries.pop(key, (value, 0))[1] - size
            self._entries[key] = (value, size)
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
