"""Jobs on Celery workers, as the app sees them.

A job has an id, and two keys under it. `work` holds what to do, until a worker takes it. `beat` holds the
progress, and expires unless the worker renews it. With neither, the job is over: deleting both cancels it.
Celery's messages carry only the id, so users' data is in no queue and no log.
"""

import json
import time
import uuid
from collections.abc import Callable
from typing import Any

import cloudpickle
from celery import Celery
from kombu.exceptions import OperationalError

from ctdash.model import InputError
from ctdash.web.backend.cache import SECONDS_KEPT
from ctdash.web.backend.hosted.store import TIMEOUTS, StoreDownError, connect, delete_under, reaching_redis
from ctdash.web.backend.running import BUSY, Running

# Exists while any worker is alive.
WORKERS = "ctdash/workers"
_RUNNING = "ctdash/running"
_NO_WORKER = "No worker is running on the server. Your model is kept. Try again in a moment."
_SECONDS_BETWEEN_CALLS = 5
_SECONDS_BETWEEN_LOOKS = 0.03
# One script, so that two replicas cannot both take the last place.
_ADMIT = """
local id, most, work, seconds = unpack(ARGV)
for _, other in ipairs(redis.call('SMEMBERS', KEYS[1])) do
    if redis.call('EXISTS', other .. '/work', other .. '/beat') == 0 then redis.call('SREM', KEYS[1], other) end
end
if redis.call('SCARD', KEYS[1]) >= tonumber(most) then return 0 end
redis.call('SET', id .. '/work', work, 'EX', seconds)
redis.call('SADD', KEYS[1], id)
redis.call('EXPIRE', KEYS[1], seconds)
return 1
"""


def celery_app(url: str) -> Celery:
    app = Celery("ctdash", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue="ctdash",
        task_ignore_result=True,
        # Together: a busy worker leaves waiting tasks to the others.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    return app


class Workers:
    def __init__(self, url: str) -> None:
        self._redis, self._celery = connect(url), celery_app(url)
        self._celery.conf.broker_transport_options = {**TIMEOUTS, "max_retries": 0}

    @reaching_redis()
    def find(self, visitor: str, name: str) -> Running | None:
        if not (slot := self._redis.get(_slot(visitor, name))):
            return None
        id, key = json.loads(slot)
        look = self._redis.pipeline().get(f"{id}/beat").exists(f"{id}/work").exists(WORKERS)
        share, is_waiting, has_workers = look.execute()
        if share is not None:
            return Running(key, float(share))
        if is_waiting and has_workers:
            self._call_worker(id)
            return Running(key)
        self._redis.delete(f"{id}/work")
        return Running(key, lost=True)

    @reaching_redis()
    def start(self, visitor: str, name: str, key: str, work: Callable[..., Any], most: int) -> Running:
        if not self._redis.exists(WORKERS):
            raise InputError(_NO_WORKER)
        id = f"ctdash/jobs/{visitor}/{uuid.uuid4().hex}"
        if not self._redis.eval(_ADMIT, 1, _RUNNING, id, most, cloudpickle.dumps((key, work)), SECONDS_KEPT):
            raise InputError(BUSY)
        self._stop(self._redis.set(_slot(visitor, name), json.dumps([id, key]), ex=SECONDS_KEPT, get=True))
        self._call_worker(id)
        return Running(key)

    def wait(self, visitor: str, name: str, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and (current := self.find(visitor, name)) and not current.lost:
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def cancel(self, visitor: str, name: str) -> bool:
        try:
            with reaching_redis():
                return self._stop(self._redis.getdel(_slot(visitor, name)))
        except StoreDownError:
            return False  # Without Redis a job stops by itself, and the edit that cancels it must go on.

    @reaching_redis()
    def forget(self, visitor: str) -> None:
        delete_under(self._redis, f"ctdash/jobs/{visitor}")

    def _stop(self, slot: bytes | None) -> bool:
        if not slot:
            return False
        id, _ = json.loads(slot)
        return bool(self._redis.delete(f"{id}/work", f"{id}/beat"))

    def _call_worker(self, id: str) -> None:
        """Again now and then, since a message can die with a worker. Only one call gets the work."""
        if self._redis.set(f"{id}/called", 1, nx=True, ex=_SECONDS_BETWEEN_CALLS):
            try:
                self._celery.send_task("ctdash.job", [id], ignore_result=True)
            except OperationalError:
                raise StoreDownError from None


def _slot(visitor: str, name: str) -> str:
    return f"ctdash/jobs/{visitor}/{name}"
