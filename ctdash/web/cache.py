"""The server's only memory: an expiring, bounded cache, keyed by visitor and content."""

import hashlib
import io
import pickle
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from flask import Flask, current_app, g
from flask_caching import Cache

from ctdash.model import InputError

P = ParamSpec("P")
R = TypeVar("R")

_SECONDS_KEPT = 3600
_MEMORY = "ctdash.web.memory.BoundedMemory"
_RESULT_BYTES = 512 * 2**20
_PART_BYTES = 512 * 2**20


class MissingPartError(Exception):
    """A large part has left the cache, and the tab must send it again."""

    def __init__(self, key: str) -> None:
        self.key = key


def install(server: Flask, enabled: bool = True) -> None:
    """Parts and finished jobs have their own caches, so that a run of edits cannot push them out."""

    def cache(kind: str, most: int) -> Cache:
        config = {
            "CACHE_THRESHOLD": most,
            "CACHE_DEFAULT_TIMEOUT": _SECONDS_KEPT,
            "CACHE_NO_NULL_WARNING": True,
        }
        return Cache(server, config={"CACHE_TYPE": kind, **config})

    server.extensions["results"] = cache(_MEMORY if enabled else "NullCache", _RESULT_BYTES)
    server.extensions["parts"] = cache(_MEMORY, _PART_BYTES)
    server.extensions["finished"] = cache(_MEMORY, _PART_BYTES)


def cached(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Call `function`, unless this visitor already has its result for these arguments."""
    results, key = current_app.extensions["results"], result_key(function, args, kwargs)
    result = results.get(key)
    if result is None:
        result = function(*args, **kwargs)
        results.set(key, result)
    return result


def later(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R | None:
    """Like `cached`, for slow work: None at first, and the tab asks again once it has painted the rest."""
    if g.refining:
        return cached(function, *args, **kwargs)
    result = current_app.extensions["results"].get(result_key(function, args, kwargs))
    g.unfinished |= result is None
    return result


def keep_part(content: bytes) -> str:
    """Keep something too large to travel with each request, and return its key."""
    key = digest(content)
    current_app.extensions["parts"].set(f"{g.visitor}/{key}", content)
    g.new_parts[key] = content
    return key


def load_part(key: str) -> bytes:
    content = current_app.extensions["parts"].get(f"{g.visitor}/{key}")
    if content is None and key in g.lost_parts:
        raise InputError(
            "The server no longer holds this file, and it was too large to keep in the tab. Open it again."
        )
    if content is None:
        raise MissingPartError(key)
    return content


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def result_key(function: Callable[..., Any], *arguments: Any) -> str:
    content = io.BytesIO()
    pickler = pickle.Pickler(content)
    pickler.fast = True  # Equal values then give equal bytes, whichever objects they share.
    pickler.dump(arguments)
    return f"{g.visitor}/{function.__module__}.{function.__qualname__}/{digest(content.getvalue())}"
