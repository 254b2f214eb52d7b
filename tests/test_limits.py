import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from ctdash.model import InputError, limits
from ctdash.web.app import create_app
from ctdash.web.backend import jobs
from ctdash.web.backend.context import begin
from ctdash.web.backend.jobs import MOST_RUNNING
from ctdash.web.server.guards import MOST_REQUEST_BYTES

ROOT = Path(__file__).parents[1]
UNDER_A_CAP = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
from benchmarks.refusals import cases
for name, words, refuse in cases():
    print(name, words, refuse(), sep="\\t")
"""


def test_the_docs_state_each_limit_once_as_the_code_has_it():
    rows = re.findall(
        r"\| ([\d,]+)( MB)? \| `(\w+)` \|", (ROOT / "docs/reference/limits.md").read_text("utf-8")
    )
    stated = [(name, int(number.replace(",", "")) * (2**20 if unit else 1)) for number, unit, name in rows]
    in_code = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    in_code |= {"MOST_REQUEST_BYTES": MOST_REQUEST_BYTES, "MOST_RUNNING": MOST_RUNNING}
    assert sorted(stated) == sorted(in_code.items())


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on a process's memory.")
def test_input_past_a_limit_is_refused_under_a_memory_cap():
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP], cwd=ROOT, env=environment, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    refusals = [line.split("\t") for line in run.stdout.splitlines()]
    assert len(refusals) > 40
    assert [(name, message) for name, words, message in refusals if words not in message] == []


def test_one_job_too_many_is_refused(monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_WAITED", 0)
    release = threading.Event()

    def waiting(label, progress):
        return release.wait(30)

    with create_app().server.test_request_context():
        begin("a")
        try:
            for k in range(MOST_RUNNING):
                jobs.job(f"work {k}", waiting, k)
            with pytest.raises(InputError, match="busy"):
                jobs.job("one more", waiting, -1)
        finally:
            release.set()
