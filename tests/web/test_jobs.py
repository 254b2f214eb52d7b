"""What a page gets from `job`. tests/hosting/test_jobs.py runs jobs with and without Redis."""

import subprocess
import sys

import pytest
from flask import current_app

from ctdash import InputError
from ctdash.web.app import create_app
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import BoundedMemory
from ctdash.web.backend.context import begin
from ctdash.web.backend.local import LocalRunner
from ctdash.web.backend.running import WithBulk
from tests.hosting import work
from tests.waiting import PATIENCE

# Like many a user's script, it has no test of __name__.
SCRIPT = """
from ctdash.web.app import create_app
from ctdash.web.backend import context, jobs

def double(value, progress):
    return 2 * value

with create_app().server.test_request_context():
    context.begin("a", refining=True)
    while isinstance(result := jobs.job("work", double, 21), jobs.Running):
        pass
print(result)
"""


@pytest.fixture(autouse=True)
def visitor():
    with create_app().server.test_request_context():
        begin("a", refining=True)
        yield


def finish(*arguments):
    while isinstance(result := jobs.job("work", *arguments), jobs.Running):
        pass
    return result


def test_a_job_runs_once(tmp_path):
    def double(value, progress):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(str(value))
        return 2 * value

    assert [finish(double, 4), finish(double, 4)] == [8, 8]
    assert (tmp_path / "calls").read_text() == "4"


def test_a_script_can_run_its_own_function_as_a_job(tmp_path):
    (tmp_path / "mine.py").write_text(f"import sys; sys.path[:] = {sys.path}\n{SCRIPT}")
    run = subprocess.run(
        [sys.executable, tmp_path / "mine.py"], capture_output=True, text=True, timeout=PATIENCE
    )
    assert (run.stdout, run.stderr) == ("42\n", "")


def test_the_bulk_of_a_result_is_fetched_only_when_asked_for():
    def divided(progress):
        return WithBulk("small", "large")

    assert (finish(divided), jobs.bulk_of(divided)) == ("small", "large")
    entries = current_app.extensions["finished"].cache._entries
    del entries[next(key for key in entries if key.endswith("bulk"))]
    with pytest.raises(InputError, match="Fit again"):
        jobs.bulk_of(divided)
    assert (finish(divided), jobs.bulk_of(divided)) == ("small", "large")


def test_a_result_that_is_too_large_to_keep_is_not_computed_for_ever():
    current_app.extensions["finished"] = BoundedMemory(1000, 60)
    current_app.extensions["runner"] = LocalRunner(current_app.extensions["finished"])
    with pytest.raises(InputError, match="could not keep"):
        finish(large)


def large(progress):
    return bytes(2000)


def test_a_fault_is_reported_without_its_data(caplog):
    secret = "patient 17"
    with pytest.raises(InputError, match="fault in ctdash"):
        finish(work.broken, secret)
    assert "KeyError" in caplog.text
    assert "patient" not in caplog.text
