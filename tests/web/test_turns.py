import threading
from concurrent.futures import ThreadPoolExecutor

from ctdash.web.server import turns
from tests.waiting import PATIENCE, until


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
        assert pool.submit(quick).result(timeout=PATIENCE) == "done"


def test_turns_are_given_in_the_order_of_arrival(monkeypatch):
    monkeypatch.setattr(turns, "_QUICK_SECONDS", 60)
    queue, order = turns.Turns(), []

    def work(k):
        with queue.take():
            order.append(k)

    with ThreadPoolExecutor(20) as pool:
        with queue.take():
            for k in range(20):
                last = queue._last
                pool.submit(work, k)
                until(lambda last=last: queue._last is not last)
        work(20)  # It is running already, but must not jump the queue.
    assert order == list(range(21))
