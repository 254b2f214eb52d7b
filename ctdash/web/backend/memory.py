"""A flask-caching backend that is bounded in bytes. Its own in-memory one only counts entries."""

import pickle
import threading
from typing import Any

from cachetools import TTLCache
from flask_caching.backends.base import BaseCache


class BoundedMemory(BaseCache):
    """When full, it drops what was used longest ago. CACHE_THRESHOLD is its size in bytes."""

    def __init__(self, most_bytes: int, seconds: int) -> None:
        super().__init__(seconds)
        self._entries: TTLCache[str, bytes] = TTLCache(most_bytes, seconds, getsizeof=len)
        self._lock = threading.Lock()

    @classmethod
    def factory(cls, app: Any, config: dict[str, Any], args: list, kwargs: dict) -> "BoundedMemory":
        return cls(config["CACHE_THRESHOLD"], config["CACHE_DEFAULT_TIMEOUT"])

    def get(self, key: str) -> Any:
        with self._lock:
            self._entries.expire()
            content = self._entries.get(key)
        return None if content is None else pickle.loads(content)

    def set(self, key: str, value: Any, timeout: Any = None) -> bool:
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        if fits := len(content) <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = content
        return fits

    def delete(self, key: str) -> bool:
        with self._lock:
            return self._entries.pop(key, None) is not None

    def forget(self, visitor: str) -> None:
        with self._lock:
            self._entries.expire()
            for key in [key for key in self._entries if key.startswith(f"{visitor}/")]:
                self._entries.pop(key, None)

    def clear(self) -> bool:
        with self._lock:
            self._entries.clear()
        return True
