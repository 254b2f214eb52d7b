import threading

import pytest

from ctdash import InputError
from ctdash.web.app import create_app
from ctdash.web.backend import jobs
from ctdash.web.backend.context import begin


@pytest.fixture(autouse=True)
def visitor(monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_WAITED", 0.05)
    with create_app().server.test_request_context():
        begin("a")
        yield


def endless(label, progress):
    while True:
        progress(0.5)
        threading.Event().wait(0.005)


def finish(*arguments):
    while isinstance(result := jobs.job("work", *arguments), jobs.Running):
        result.done.wait(5)
    return result


def test_a_job_runs_once():
    calls = []

    def double(value, progress):
        calls.append(value)
        return 2 * value

    assert [finish(double, 4), finish(double, 4)] == [8, 8]
    assert calls == [4]


def test_asking_for_other_work_cancels_the_last_and_so_does_cancel():
    first, second = jobs.job("work", endless, 1), jobs.job("work", endless, 2)
    assert first.done.wait(5)
    assert not second.done.is_set()
    jobs.cancel("work")
    assert second.done.wait(5)


def test_a_fault_is_reported_without_its_data(caplog):
    def broken(name, progress):
        raise KeyError(name)

    with pytest.raises(InputError, match="fault in ctdash"):
        finish(broken, "patient 17")
    assert "KeyError" in caplog.text
    assert "patient" not in caplog.text
