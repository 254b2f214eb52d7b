"""One long job on two workers, each with two cores."""

import base64
import json

import pytest

from ctdash.web.backend import jobs
from ctdash.web.backend.running import JOBS_PER_CORE
from tests.hosting import work
from tests.hosting.cluster import SECRET, Visitor, has_ended, replicas
from tests.waiting import until

POWERS = [[k**2 for k in range(40)], [k**3 for k in range(40)]]


@pytest.fixture
def workers(cluster, redis):
    """Their names, by process id."""
    names = ("worker", "other-worker")
    cluster.keep_running(*names)
    return {cluster.processes[name].pid: name for name in names}


@pytest.fixture
def visitor(cluster, workers, tmp_path):
    """Whose job has spread over all four cores, and waits there."""
    visitor = Visitor(replicas(cluster.url))
    until(lambda: visitor.ask(work.two_rounds, tmp_path, SECRET) and len(processes(tmp_path)) == 4)
    yield visitor
    visitor.post("/forget")


def processes(folder):
    """(worker, process), the job's own first."""
    paths = sorted(folder.glob("*-*"), key=lambda path: path.stat().st_mtime_ns)
    return [tuple(map(int, path.name.split("-"))) for path in paths]


def finish(visitor, folder):
    """The values of each round, and the workers that gave them."""
    (folder / "gate").touch()
    rounds = visitor.finish(work.two_rounds, folder, SECRET)
    return [[value for value, _ in each] for each in rounds], {by for each in rounds for _, by in each}


def test_both_workers_give_results_and_messages_hold_only_the_id(cluster, redis, workers, visitor, tmp_path):
    with redis.monitor() as monitor:
        assert finish(visitor, tmp_path) == (POWERS, set(workers))
        redis.echo("over")
        commands = list(iter(lambda: monitor.next_command()["command"], "ECHO over"))
    sent = [each for each in commands if each.startswith("LPUSH ctdash") and "ctdash.help" in each]
    assert sent
    for message in sent:
        arguments, named, _ = json.loads(base64.b64decode(message.split('"body": "')[1].split('"')[0]))
        assert (len(arguments), named) == (1, {})
        assert arguments[0].startswith(f"ctdash/jobs/{visitor.id}/")
        assert '"priority": 9' in message
        assert SECRET not in message


def test_a_lost_helper_loses_nothing(cluster, workers, visitor, tmp_path):
    own = processes(tmp_path)[0][0]
    cluster.kill(*(name for pid, name in workers.items() if pid != own))
    assert finish(visitor, tmp_path) == (POWERS, {own})


@pytest.mark.parametrize("forgets", [False, True])
def test_cancel_and_forget_remove_the_items_and_end_the_helpers(redis, visitor, tmp_path, forgets):
    assert redis.keys(f"*{visitor.id}*/items")
    visitor.post("/forget") if forgets else visitor.ask(call=jobs.cancel)
    until(lambda: all(has_ended(pid) for _, pid in processes(tmp_path)))
    assert not [key for key in redis.keys(f"*{visitor.id}*") if forgets or not key.endswith(b"/called")]


def test_helpers_give_their_places_to_whole_jobs(cluster, visitor, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_WAITED", 0)
    other, names = Visitor(replicas(cluster.url)), [f"job{k}" for k in range(4 * JOBS_PER_CORE - 1)]
    try:
        until(lambda: not max(other.ask(work.gated, tmp_path / name, name=name).place for name in names))
    finally:
        other.post("/forget")
    assert finish(visitor, tmp_path)[0] == POWERS
