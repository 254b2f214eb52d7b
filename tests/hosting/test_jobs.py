"""What holds for jobs both with Redis and without."""

import base64
import os

import psutil
import pytest

from ctdash import InputError
from ctdash.web.backend import jobs, local, running
from ctdash.web.backend.context import context
from tests.hosting import work
from tests.hosting.cluster import SECRET, Visitor, has_ended, replicas
from tests.waiting import until

PLACES = 2 * running.JOBS_PER_CORE


@pytest.fixture(params=["local", "hosted"])
def servers(request, monkeypatch):
    """With two cores for jobs."""
    if request.param == "hosted":
        request.getfixturevalue("redis")
        return replicas(request.getfixturevalue("cluster").url)
    monkeypatch.setattr(local._processes(), "cores", 2)
    return replicas("")


@pytest.fixture
def new_visitor(servers):
    visitors = []
    yield lambda: visitors.append(Visitor(servers)) or visitors[-1]
    for visitor in visitors:
        visitor.post("/forget")


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


def test_a_job_runs_in_another_process_and_prints_nothing(visitor, capfd):
    assert visitor.finish(work.whereabouts, SECRET) != os.getpid()
    assert SECRET not in "".join(capfd.readouterr())


def test_items_spread_over_the_cores(visitor, tmp_path):
    assert visitor.finish(work.squares, tmp_path, None) == [k * k for k in range(12)]
    with pytest.raises(InputError, match="Item 7 is bad"):
        visitor.finish(work.squares, tmp_path, 7)


def test_cancelling_ends_every_process_of_a_job(visitor, tmp_path):
    until(lambda: visitor.ask(work.spread_for_ever, tmp_path) and len(list(tmp_path.iterdir())) >= 2)
    assert visitor.ask(call=jobs.cancel)
    until(lambda: all(has_ended(int(path.name)) for path in tmp_path.iterdir()))
    assert not visitor.ask(call=jobs.cancel)


def test_asking_for_other_work_ends_the_last_and_so_does_forgetting(visitor, tmp_path):
    first, second = visitor.under_way(tmp_path / "first"), visitor.under_way(tmp_path / "second")
    until(lambda: has_ended(first))
    assert not has_ended(second)
    assert visitor.post("/forget") == {}
    until(lambda: has_ended(second))


def test_two_long_jobs_do_not_hold_up_a_short_one(new_visitor, tmp_path):
    long = [new_visitor().under_way(tmp_path / name) for name in "ab"]
    assert new_visitor().finish(work.whereabouts, "") not in long
    assert not any(map(has_ended, long))


def test_the_queue_gives_places_puts_first_jobs_first_and_has_a_limit(new_visitor, tmp_path, monkeypatch):
    def place(visitor, name="work"):
        return visitor.ask(work.gated, tmp_path / name, name=name, pressed=True).place

    monkeypatch.setattr(jobs, "_SECONDS_WAITED", 0)
    first, *others = (new_visitor() for _ in range(PLACES))
    for each in (first, *others):
        until(lambda each=each: place(each) == 0)
    monkeypatch.setattr(jobs, "MOST_WAITING", 3)
    early, late = new_visitor(), new_visitor()
    assert [place(first, "more"), place(early), place(late), place(first, "more")] == [1, 1, 2, 3]
    with pytest.raises(InputError, match="busy"):
        place(new_visitor())

    assert late.ask(call=lambda name: jobs.job(name, work.gated, tmp_path / name) and context().pause) > 1

    others[0].ask(call=jobs.cancel)
    until(lambda: place(early) == 0)
    assert [place(late), place(first, "more")] == [1, 2]
    late.post("/forget")
    assert place(first, "more") == 1


def test_a_job_goes_with_its_tab_and_comes_back_with_it(new_visitor, tmp_path, monkeypatch):
    gone, reloaded = new_visitor(), new_visitor()
    dropped, kept = gone.under_way(tmp_path / "a"), reloaded.under_way(tmp_path / "b")
    monkeypatch.setitem(running.SECONDS_WANTED, "left", 2)
    assert reloaded.post("/tab/left") == reloaded.post("/tab/open") == {"working": True}
    gone.post("/tab/left")
    until(lambda: has_ended(dropped))
    assert not has_ended(kept)
    assert gone.post("/tab/open") == {"working": False}
    (tmp_path / "a").touch()
    assert gone.finish(work.gated, tmp_path / "a") == "done"


def test_a_job_whose_process_is_killed_says_so_and_runs_again(visitor, tmp_path):
    psutil.Process(visitor.under_way(gate := tmp_path / "gate")).kill()
    with pytest.raises(InputError, match="was stopped"):
        visitor.finish(work.gated, gate)
    gate.touch()
    visitor.ask(work.gated, gate, pressed=True)
    assert visitor.finish(work.gated, gate) == "done"


def test_an_upload_that_arrives_after_forgetting_is_not_kept(servers, new_visitor):
    def upload(visitor):
        """The answer, and whether the server then holds the file."""
        action, file = {"type": "open_data", "filename": "diary.csv"}, b"time,a,b\n1,2,3\n2,3,1\n3,1,1\n"
        request = {"visitor": visitor.id, "action": action, "parts": [base64.b64encode(file).decode()]}
        answer = servers[-1].test_client().post("/exchange", json=request).json
        (key,) = answer["parts"]
        return answer.get("forgotten"), servers[0].extensions["parts"].get(f"{visitor.id}/{key}") == file

    forgotten = new_visitor()
    forgotten.post("/forget")
    assert [upload(forgotten), upload(new_visitor())] == [(True, False), (None, True)]
