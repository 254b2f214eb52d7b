import importlib
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from ctdash.model import InputError
from ctdash.readers import read_model
from ctdash.readers.data import read_data
from ctdash.readers.formats import isolation
from tests.waiting import PATIENCE

SAMPLES = Path(__file__).parents[1] / "samples"
ROOT = Path(__file__).parents[3]
READERS = """
import os, time

def crash(data):
    os.abort()

def spin(data):
    while True:
        pass

def hang(data):
    time.sleep(600)

def hoard(data):
    kept = b"x" * 300 * 2**20
    time.sleep(600)

def chatter(data):
    os.write(1, b"a library's warning")
    return data[::-1]

def orphan(data):
    open(data, "w").write(str(os.getpid()))
    os.kill(os.getppid(), 9)
    time.sleep(600)
"""


@pytest.fixture
def readers(tmp_path, monkeypatch):
    (tmp_path / "odd_readers.py").write_text(READERS)
    monkeypatch.syspath_prepend(tmp_path)
    before = set(psutil.Process().children())
    yield importlib.import_module("odd_readers")
    del sys.modules["odd_readers"]
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("reader", "limit", "message"),
    [
        ("crash", ("_LEAST_SECONDS", 10), "This odd file is cut short or damaged"),
        ("spin", ("_LEAST_SECONDS", 2), "over 2 seconds"),
        ("hang", ("MAX_READER_SECONDS", 2), "over 2 seconds"),
        ("hoard", ("_LEAST_BYTES", 200 * 2**20), "over 200 MB of memory"),
    ],
)
def test_a_reader_ends_alone(readers, monkeypatch, reader, limit, message):
    monkeypatch.setattr(isolation, *limit)
    with pytest.raises(InputError, match=message):
        isolation.read_isolated(getattr(readers, reader), b"x", "odd file")


def test_threads_get_their_own_results(readers):
    files = [bytes([k]) * 200_000 + b"end" for k in range(6)]
    with ThreadPoolExecutor(6) as threads:
        results = threads.map(lambda data: isolation.read_isolated(readers.chatter, data, "file"), files)
    assert list(results) == [data[::-1] for data in files]


def test_a_file_that_crashes_its_reader_is_refused():
    with pytest.raises(InputError, match="SPSS file is cut short or damaged"):
        read_data(SAMPLES / "damaged.sav")


def test_a_daemonic_worker_can_read():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert len(pool.apply(read_data, [SAMPLES / "frame.rds"])) == len(
            read_model(SAMPLES / "frame.rds").drift
        )


def run_script(folder, code):
    (script := folder / "script.py").write_text(code)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, script], env=environment, capture_output=True, text=True, timeout=PATIENCE
    )


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    code = f"import ctdash\nprint('start')\nctdash.read_data({str(SAMPLES / 'frame.rds')!r})\nprint('end')"
    assert run_script(tmp_path, code).stdout.split() == ["start", "end"]


@pytest.mark.skipif(sys.platform == "win32", reason="There the reader's parent is a launcher.")
def test_a_reader_ends_with_its_parent(tmp_path, readers):
    code = "import odd_readers\nfrom ctdash.readers.formats.isolation import read_isolated\n"
    run_script(tmp_path, f"{code}read_isolated(odd_readers.orphan, {bytes(tmp_path / 'pid')!r}, 'file')")
    with suppress(psutil.NoSuchProcess):
        reader = psutil.Process(int((tmp_path / "pid").read_text()))
        psutil.wait_procs([reader], 10)
        assert reader.status() == psutil.STATUS_ZOMBIE
