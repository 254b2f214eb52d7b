import os
import subprocess
import sys
from pathlib import Path

import pytest

from ctdash import read_model
from ctdash.cli import main

ROOT = Path(__file__).parents[2]


def python(*argv, **options):
    return subprocess.run([sys.executable, *argv], cwd=ROOT, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("argv", [["frobnicate"], ["analyze"], ["analyze", "a", "b\nc"], ["--nonsense"]])
def test_usage_errors_are_one_line(argv, refusal):
    assert "--help" in refusal(*argv)


@pytest.mark.parametrize(
    ("argv", "text"), [(["-h"], "analyze"), (["analyze", "-h"], "--dt"), (["--version"], "ctdash ")]
)
def test_help_and_version(argv, text, capsys):
    with pytest.raises(SystemExit) as stop:
        main(argv)
    assert stop.value.code == 0
    assert text in capsys.readouterr().out


@pytest.mark.parametrize(("dt", "status"), [("1", 0), ("Δt", 2)])
def test_output_is_utf8_under_a_windows_code_page(dt, status):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = python(
        "-m", "ctdash", "analyze", "example:stress", "--dt", dt, stdout=subprocess.PIPE, env=environment
    )
    assert done.returncode == status
    assert "Δt" in (done.stdout + done.stderr).decode("utf-8")


def into_a_closed_pipe(*command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = python("-m", "ctdash", *command, stdout=closed)
    return done.returncode, done.stderr


def test_a_closed_pipe_is_silent():
    assert into_a_closed_pipe("analyze", "example:stress") == (1, b"")


def test_a_closed_pipe_loses_no_file(tmp_path):
    diary, model = tmp_path / "diary.csv", tmp_path / "model.json"
    diary.write_text("time,mood\n" + "".join(f"{k},{k * k % 7}\n" for k in range(60)))
    command = ["fit", diary, "--time", "time", "--variables", "mood", "--output", model]
    assert into_a_closed_pipe(*command) == (1, b"")
    assert read_model(model).variables == ("mood",)


def test_analyze_loads_no_heavy_library():
    script = (
        "import sys; from ctdash.cli import main; main(['analyze', 'example:stress']); "
        "print(sorted({'dash', 'pandas', 'plotly', 'scipy'} & set(sys.modules)), end='', file=sys.stderr)"
    )
    assert python("-c", script, stdout=subprocess.DEVNULL).stderr == b"[]"
