"""The two edits of the extending guide, made in a copy of the package, reach all five outputs."""

import base64
import io
import json
import re
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm

import ctdash

ROOT = Path(__file__).parents[2]
DRIFT = np.array([[-1, 0.1], [0.8, -0.5]])
DRAWS = np.random.default_rng(0).normal(DRIFT, 0.1, (200, 2, 2))
# All that comes into the second variable at Δt = 1 is from the first.
VALUE = expm(DRIFT)[1, 0]
LOWER, UPPER = np.percentile(expm(DRAWS)[:, 1, 0], [2.5, 97.5])

USE_EACH_OUTPUT = """
import contextlib, json, pathlib
import ctdash
from ctdash.cli import main
from ctdash.web.app import create_app
from tests.web.conftest import Client

assert pathlib.Path(ctdash.__file__).parents[1] == pathlib.Path.cwd()
for name, options in {"analyze.txt": [], "analyze.json": ["--json"]}.items():
    with open(name, "w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
        main(["analyze", "model.json", "--dt", "1", *options])
main(["report", "model.json", "--horizon", "2", "--path", "a", "b", "--dt", "1", "--output", "report.html"])
main(["export", "model.json", "--dt", "1", "--output", "tables.xlsx"])
main(["export", "model.json", "--dt", "1", "--output", "paper.zip"])
tab = Client(create_app(ctdash.read_model("model.json")))
tab.send("refresh")
pathlib.Path("page.json").write_text(json.dumps(tab.send("show_measure", value="incoming")["panels"]))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    for name in ("ctdash", "assets", "tests/web"):
        shutil.copytree(ROOT / name, folder / name)
    guide = (ROOT / "docs/develop/extending.md").read_text(encoding="utf-8")
    function, entry = map(textwrap.dedent, re.findall(r"```py\n(.*?) *```", guide, re.DOTALL))
    file = folder / "ctdash/results/statistics.py"
    extended = file.read_text(encoding="utf-8").replace(
        "STATISTICS = (\n", f"{function}STATISTICS = ({entry},"
    )
    file.write_text(extended, encoding="utf-8")
    ctdash.save_model(ctdash.Model(DRIFT, ["a", "b"], np.eye(2), DRAWS), folder / "model.json")
    subprocess.run([sys.executable, "-c", USE_EACH_OUTPUT], cwd=folder, check=True)
    return folder


def test_the_page_draws_it(folder):
    panels = json.loads((folder / "page.json").read_text())
    assert "Incoming" in json.dumps(panels["measure"])
    [curve] = [each for each in panels["centrality-curves"]["figure"]["data"] if each["name"] == "b"]
    x, y = (np.frombuffer(base64.b64decode(curve[axis]["bdata"]), curve[axis]["dtype"]) for axis in "xy")
    assert np.interp(1, x, y) == pytest.approx(VALUE, abs=1e-3)


def test_the_command_line_prints_it(folder):
    [at] = json.loads((folder / "analyze.json").read_text())["at"]
    band = at["bands"]["incoming"]
    assert [at["incoming"][1], band["lower"][1], band["upper"][1]] == pytest.approx([VALUE, LOWER, UPPER])
    text = (folder / "analyze.txt").read_text(encoding="utf-8")
    assert f"{VALUE:.2f} [{LOWER:.2f}, {UPPER:.2f}]" in text.partition("Incoming")[2]


def test_the_report_has_it(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert f"{VALUE:.2f}<small>{LOWER:.2f} to {UPPER:.2f}</small>" in page.partition("<th>Incoming</th>")[2]


def test_the_workbook_has_it(folder):
    sheet = pd.read_excel(folder / "tables.xlsx", "Centrality", engine="openpyxl").set_index("variable")
    found = sheet.loc["b", ["incoming", "incoming_lower", "incoming_upper"]]
    assert found.tolist() == pytest.approx([VALUE, LOWER, UPPER])


def test_the_bundle_has_its_figure_and_its_column(folder):
    with zipfile.ZipFile(folder / "paper.zip") as bundle:
        assert "figures/double/incoming.pdf" in bundle.namelist()
        tables = docx.Document(io.BytesIO(bundle.read("tables/tables.docx"))).tables
    columns = [[cell.text for cell in column.cells] for table in tables for column in table.columns]
    [column] = [column for column in columns if column[0] == "Incoming [95% interval]"]
    assert column[2] == f"{VALUE:.2f} [{LOWER:.2f}, {UPPER:.2f}]"
