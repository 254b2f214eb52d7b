import threading
from concurrent.futures import ThreadPoolExecutor

from ctdash.web.server import turns


def test_quick_work_never_overlaps(monkeypatch):
    monkeypatch.setattr(turns, "_QUICK_SECONDS", 60)
    queue, log = turns.Turns(), []

    def work(_):
        with queue.take():
            log.append("in")
            threading.Event().wait(0.001)
            log.append("out")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(40)))
    assert log == ["in", "out"] * 40


def test_slow_work_holds_nobody_up():
    queue = turns.Turns()

    def quick():
        with queue.take():
            return "done"

    with ThreadPoolExecutor(1) as pool, queue.take():
        assert pool.submit(quick).result(timeout=30) == "done"
