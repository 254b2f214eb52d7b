"""A Celery worker. `backend/hosted/runner.py` describes the keys that it shares with the app."""

import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from celery.signals import worker_ready
from joblib import cpu_count
from redis import RedisError
from threadpoolctl import threadpool_limits

import ctdash.web.screen  # noqa: F401  # Loads the jobs' code once, before the processes fork.
from ctdash.parallel import spreading
from ctdash.web.backend.cache import SECONDS_KEPT
from ctdash.web.backend.faults import log_fault
from ctdash.web.backend.hosted.runner import WORKERS, celery_app
from ctdash.web.backend.hosted.sharing import help_with, share_items
from ctdash.web.backend.hosted.store import SharedMemory, connect
from ctdash.web.backend.running import Running, run

_SECONDS_BETWEEN_BEATS = 0.25
_SECONDS_UNTIL_LOST = 8


def work(url: str, processes: int | None = None) -> None:
    """Run jobs until interrupted."""
    app, redis, finished = celery_app(url), connect(url), SharedMemory(url, "finished", SECONDS_KEPT)

    @app.task(name="ctdash.job")
    def job(id: str) -> None:
        with _task():
            _run_job(redis, id, finished, helper.delay)

    @app.task(name="ctdash.helper")
    def helper(id: str) -> None:
        with _task():
            if help_with(redis, id):
                helper.delay(id)

    @worker_ready.connect(weak=False)
    def announce(**_: Any) -> None:
        threading.Thread(target=_stay_known, args=[redis], daemon=True).start()
        print("The worker is ready.  (Ctrl+C stops it)", flush=True)

    app.conf.worker_redirect_stdouts = False
    options = ["--loglevel=WARNING", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--concurrency={processes or max(2, cpu_count())}", *options])


@contextmanager
def _task() -> Iterator[None]:
    """Celery would log an error's text, which may hold the user's data."""
    try:
        with threadpool_limits(1):
            yield
    except Exception as error:
        log_fault(error)


def _run_job(redis: Any, id: str, finished: SharedMemory, call_helper: Callable[[str], Any]) -> None:
    beat = f"{id}/beat"
    if not redis.exists(f"{id}/work") or not redis.set(beat, 0, nx=True, ex=_SECONDS_UNTIL_LOST):
        return
    current = Running("")
    threading.Thread(target=_keep_beating, args=[redis, beat, current], daemon=True).start()
    try:
        if content := redis.getdel(f"{id}/work"):
            current.key, function = pickle.loads(content)
            with spreading(partial(share_items, redis, id, current, call_helper)):
                run(current, function, finished, lambda: redis.exists(beat))
    finally:
        current.done.set()
        redis.delete(beat)


def _keep_beating(redis: Any, beat: str, current: Running) -> None:
    with suppress(RedisError):
        while redis.set(beat, float(current.share), xx=True, ex=_SECONDS_UNTIL_LOST):
            if current.done.wait(_SECONDS_BETWEEN_BEATS):
                return
    current.cancelled = True


def _stay_known(redis: Any) -> None:
    while True:
        with suppress(RedisError):
            redis.set(WORKERS, 1, ex=_SECONDS_UNTIL_LOST)
        time.sleep(_SECONDS_BETWEEN_BEATS)
