import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from joblib import cpu_count

from benchmarks.load import Tab
from tests.hosting.cluster import ROOT, has_ended
from tests.waiting import PATIENCE, until

pytestmark = pytest.mark.skipif(os.name == "nt" or cpu_count() < 2, reason="Needs signals and two cores.")
# `ctdash fit`, with a fit that spreads over the cores and never ends.
ENDLESS_FIT = """
import pathlib, runpy, sys
from ctdash.cli.commands import fit
from tests.hosting import work

fit.run = lambda arguments: work.spread_for_ever(pathlib.Path(sys.argv[2]))
runpy.run_module("ctdash", run_name="__main__")
"""


def started(*words, **settings):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, *words], cwd=ROOT, env=os.environ | settings, text=True, **pipes)


def stop(process, sent):
    """What it wrote to stderr. It must have had children, and they must end too."""
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.Signals[sent])
    process.wait(PATIENCE)
    assert children
    until(lambda: all(has_ended(child.pid) for child in children))
    return process.stderr.read()


@pytest.mark.parametrize("sent", ["SIGTERM", "SIGKILL"])
def test_a_stopped_command_leaves_no_process(sent, tmp_path):
    with started("-c", ENDLESS_FIT, "fit", tmp_path) as process:
        until(lambda: len(list(tmp_path.iterdir())) >= 3)
        complaints = stop(process, sent)
    assert sent == "SIGKILL" or (process.returncode, complaints) == (143, "")


def test_a_server_that_is_stopped_during_a_fit_leaves_no_process():
    with started("-m", "ctdash", "serve", "--no-browser", "--port", "0") as process:
        tab = Tab(int(re.search(r":(\d+)/", process.stdout.readline())[1]))
        tab.send("show_page", value="fit")
        tab.send("open_example_data")
        assert tab.send("start_fit")["unfinished"]
        assert stop(process, "SIGTERM") == ""


def test_the_server_prints_its_address_with_the_prefix():
    with started("-m", "ctdash", "--no-browser", "--port", "0", CTDASH_PATH_PREFIX="lab/ctdash") as process:
        line = process.stdout.readline()
        process.terminate()
    assert re.match(r"ctdash is at http://127\.0\.0\.1:\d+/lab/ctdash/ ", line)
