"""`map_in_parallel` over the workers.

The job takes items from a list in Redis, and idle workers join in. It never waits for them: once the list is
empty, it does what is still missing itself. So one worker cannot deadlock, and a lost helper loses nothing.
"""

import pickle
import time
import uuid
from collections.abc import Callable
from typing import Any

import cloudpickle

from ctdash.parallel import spreading
from ctdash.web.backend.cache import SECONDS_KEPT
from ctdash.web.backend.running import Running

_MOST_HELPERS = 16
# After this long a helper goes to the back of the queue, so that other visitors' jobs get their turn.
_SECONDS_HELPED = 2


def share_items(
    redis: Any,
    job_id: str,
    current: Running,
    call_helper: Callable[[str], Any],
    function: Callable[[Any], Any],
    items: list,
    keep: Callable[[Any], None],
) -> None:
    id = f"{job_id}/{uuid.uuid4().hex}"
    keys = function_key, items_key, results_key = _keys(id)
    offer = redis.pipeline().set(function_key, cloudpickle.dumps(function), ex=SECONDS_KEPT)
    offer.rpush(items_key, *map(cloudpickle.dumps, enumerate(items))).expire(items_key, SECONDS_KEPT)
    # Helpers add only to a list that exists, so nothing comes back once it is deleted. This entry keeps it.
    offer.rpush(results_key, "").expire(results_key, SECONDS_KEPT).exists(f"{job_id}/beat")
    try:
        current.cancelled |= not offer.execute()[-1]
        for _ in range(min(_MOST_HELPERS, len(items) - 1)):
            call_helper(id)
        results: dict[int, Any] = {}
        for position in range(len(items)):
            while position not in results:
                current.report(current.share)  # Raises if it is cancelled.
                arrived, _ = redis.pipeline().lrange(results_key, 0, -2).ltrim(results_key, -1, -1).execute()
                results.update(map(pickle.loads, arrived))
                if position not in results:
                    taken = redis.lpop(items_key)
                    at = pickle.loads(taken)[0] if taken else position
                    results[at] = _apply(function, items[at])
            keep(results.pop(position))
    finally:
        redis.delete(*keys)


def help_with(redis: Any, id: str) -> bool:
    """Do some of the items. Returns whether any may be left."""
    function_key, items_key, results_key = _keys(id)
    if not redis.exists(items_key) or not (content := redis.get(function_key)):
        return False
    function, end = pickle.loads(content), time.monotonic() + _SECONDS_HELPED
    while taken := redis.lpop(items_key):
        position, item = pickle.loads(taken)
        try:
            result = _apply(function, item)
        except Exception:
            return False  # The job will do this item itself, and report what it raises.
        redis.lpushx(results_key, cloudpickle.dumps((position, result)))
        if time.monotonic() > end:
            return True
    return False


def _keys(id: str) -> tuple[str, str, str]:
    return f"{id}/function", f"{id}/items", f"{id}/results"


def _apply(function: Callable[[Any], Any], item: Any) -> Any:
    with spreading(_in_turn):  # The workers are busy with the outer items already.
        return function(item)


def _in_turn(function: Callable[[Any], Any], items: list, keep: Callable[[Any], None]) -> None:
    for item in items:
        keep(function(item))
