import os
import time

import joblib
import pytest
from threadpoolctl import threadpool_info

from ctdash import InputError, parallel
from ctdash.parallel import map_in_parallel
from tests.waiting import PATIENCE


@pytest.fixture
def in_workers(monkeypatch):
    monkeypatch.setattr(parallel, "_workers_pay", lambda seconds, done, left: done == 1)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)


def test_short_work_stays_in_this_process():
    shares = []
    results = map_in_parallel(lambda k: (k, os.getpid()), range(2), shares.append)
    assert results == [(0, os.getpid()), (1, os.getpid())]
    assert shares == [0.5, 1]
    assert map_in_parallel(abs, []) == []


@pytest.mark.parametrize(
    ("seconds", "done", "left", "expected"),
    [(0.0, 0, 99, False), (0.3, 1, 99, False), (0.6, 50, 50, False), (0.6, 5, 99, True), (60, 1, 1, False)],
)
def test_workers_start_only_for_long_work(seconds, done, left, expected):
    assert parallel._workers_pay(seconds, done, left) is expected


def test_workers_keep_the_order_and_use_one_thread(in_workers):
    def job(k):
        import numpy  # noqa: F401

        return k, os.getpid(), max(pool["num_threads"] for pool in threadpool_info())

    shares = []
    order, processes, threads = zip(*map_in_parallel(job, range(8), shares.append), strict=True)
    assert order == tuple(range(8))
    assert os.getpid() not in processes[1:]
    assert set(threads[1:]) == {1}
    assert shares == [k / 8 for k in range(1, 9)]


# joblib's manager thread may raise a KeyError after it has killed the workers.
@pytest.mark.filterwarnings("default::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.filterwarnings("error")
def test_cancelling_stops_the_workers(in_workers, tmp_path):
    def job(k):
        if k > 1:
            time.sleep(PATIENCE)
        (tmp_path / str(k)).touch()

    def cancel(share):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        map_in_parallel(job, range(6), cancel)
    assert {path.name for path in tmp_path.iterdir()} == {"0", "1"}


def test_an_error_in_a_worker_reaches_the_caller(in_workers):
    def job(k):
        if k == 2:
            raise InputError("Not this one.")

    with pytest.raises(InputError, match="Not this one"):
        map_in_parallel(job, range(4))


def test_cancelling_one_job_does_not_stop_the_workers_under_another(monkeypatch):
    monkeypatch.setattr("ctdash.parallel._workers_pay", lambda *_: True)

    def run_another(share):
        with pytest.raises(ZeroDivisionError):
            map_in_parallel(abs, range(4), lambda share: 1 / 0)

    assert map_in_parallel(abs, range(-8, 0), run_another) == list(range(8, 0, -1))
