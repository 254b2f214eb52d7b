import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest

import ctdash
from ctdash.exports.pictures import PICTURES


def test_a_table(printed, tmp_path):
    output = tmp_path / "a.csv"
    path = ["--path", "Anxiety", "Discomfort", "--through", "Stress"]
    printed("export", "example:stress", "--output", output, "--table", "path", "--dt", "1,0.5", *path)
    expected = ctdash.effects(ctdash.example("stress"), [0.5, 1], "Anxiety", "Discomfort", ["Stress"])
    assert pd.read_csv(output)["direct"].tolist() == pytest.approx(expected.direct)


def test_the_goal_reaches_the_workbook_and_the_script(printed, tmp_path):
    for name in ("a.xlsx", "a.py"):
        printed(
            "export", "example:stress", "--output", tmp_path / name, "--horizon", "2", "--fixed", "Stress"
        )
    assert (
        pd.read_excel(tmp_path / "a.xlsx", "Targets", engine="openpyxl")["reason"][0] == "cannot be changed"
    )
    assert "changeable=False" in (tmp_path / "a.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("picture", [key for key in PICTURES if key != "input"])
def test_pictures(printed, tmp_path, picture):
    printed("export", "example:stress", "--output", tmp_path / "a.svg", "--picture", picture, "--dt", "1")
    assert "Anxiety" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


@pytest.mark.parametrize(("name", "start"), [("a.pdf", b"%PDF"), ("a.PNG", b"\x89PNG")])
def test_the_ending_chooses_a_pictures_format(printed, tmp_path, name, start):
    printed("export", "example:stress", "--output", tmp_path / name, "--picture", "lagged")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("name", "options", "fix"),
    [
        ("a.gif", [], "must end in"),
        ("a.png", [], "Add --picture"),
        ("a.csv", [], "Add --table"),
        ("a.csv", ["--table", "targets"], "needs a horizon"),
        ("a.xlsx", ["--table", "drift"], "Drop it"),
        ("a.xlsx", ["--better", "Stress"], "Add --horizon"),
        ("a.xlsx", ["--horizon", "0"], "above 0"),
        ("a.py", ["--horizon", "1", "--outcome", "Nobody"], "no variable"),
        ("a.svg", ["--picture", "dt-network"], "--dt 1"),
    ],
)
def test_refusals_write_nothing(refusal, tmp_path, name, options, fix):
    assert fix in refusal("export", "example:stress", "--output", tmp_path / name, *options)
    assert not list(tmp_path.iterdir())


def test_the_model_file_is_never_replaced(refusal, matrix_file):
    path = matrix_file([[-1, 0], [1, -1]])
    assert "own file" in refusal("export", path, "--output", path, "--table", "drift")


@pytest.mark.parametrize("picture", ["ct-network", "dt-network"])
def test_the_choice_of_arrows_reaches_a_network(printed, refusal, matrix_file, tmp_path, picture):
    path = matrix_file([[-1 if i == j else 0.01 * (i + j) for j in range(6)] for i in range(6)])
    command = ["export", path, "--output", tmp_path / "a.svg", "--picture", picture, "--dt", "1", "--arrows"]
    for arrows, hides in {"strongest": True, "all": False}.items():
        printed(*command, arrows)
        text = " ".join(" ".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext()).split())
        assert ("20 of 30 shown" in text) == hides
    assert "needs intervals" in refusal(*command, "clear")


def test_a_bundle_is_at_the_interval_given(printed, matrix_file, tmp_path):
    printed("export", matrix_file([[-1]]), "--output", tmp_path / "a.zip", "--dt", "0.7", "--arrows", "all")
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        assert b">0.50<" in bundle.read("figures/single/dt-network.svg")  # exp(−0.7)
        assert len(pd.read_csv(bundle.open("tables/full/lagged.csv"))) > 20
