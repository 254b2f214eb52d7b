"""Redis. Whatever belongs to a visitor is under `ctdash/KIND/VISITOR/`, and expires."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flask import has_request_context
from flask_caching.backends.rediscache import RedisCache
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from ctdash.model import InputError
from ctdash.web.backend.context import context

TIMEOUTS: dict[str, Any] = {"socket_connect_timeout": 1, "socket_timeout": 5}


class StoreDownError(InputError):
    def __init__(self) -> None:
        super().__init__("The server's storage does not answer. Your model is kept. Try again in a moment.")


def connect(url: str) -> Any:
    return Redis.from_url(url, retry=Retry(NoBackoff(), 0), **TIMEOUTS)


@contextmanager
def reaching_redis() -> Iterator[None]:
    """After one failure a request stops trying, or it would wait for a timeout at each use."""
    if has_request_context() and context().store_down:
        raise StoreDownError
    try:
        yield
    except RedisError:
        if has_request_context():
            context().store_down = True
        raise StoreDownError from None


def delete_under(redis: Any, prefix: str) -> None:
    if keys := list(redis.scan_iter(f"{prefix}/*", count=1000)):
        redis.delete(*keys)


class SharedMemory(RedisCache):
    """A flask-caching backend that is merely empty while Redis is down, so that editing goes on."""

    def __init__(self, url: str, kind: str, seconds: int) -> None:
        super().__init__(connect(url), default_timeout=seconds, key_prefix=f"ctdash/{kind}/")

    @classmethod
    def factory(cls, app: Any, config: dict[str, Any], args: list, kwargs: dict) -> "SharedMemory":
        return cls(config["CACHE_REDIS_URL"], config["CACHE_KEY_PREFIX"], config["CACHE_DEFAULT_TIMEOUT"])

    def get(self, key: str) -> Any:
        with suppress(StoreDownError), reaching_redis():
            return super().get(key)
        return None

    def set(self, key: str, value: Any, timeout: Any = None) -> Any:
        with suppress(StoreDownError), reaching_redis():
            return super().set(key, value, timeout)
        return False

    def forget(self, visitor: str) -> None:
        with reaching_redis():
            delete_under(self._write_client, f"{self.key_prefix}{visitor}")
