"""The commands that use a model's outside influences."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import ctdash
from tests.analysis.influenced import influenced, made_input

MODEL = influenced(*influenced().inputs, made_input("with = <b>", "condition", [4, 0, 0], latest=0.5))


@pytest.fixture
def file(tmp_path):
    ctdash.save_model(MODEL, tmp_path / "model.json")
    return tmp_path / "model.json"


def test_analyze(analyzed, printed, file):
    found, expected = analyzed(file, "--dt", "2", "--pulse", "WALK"), ctdash.input_effects(MODEL, 2)
    assert [each["kind"] for each in found["inputs"]] == ["event", "condition", "phase", "condition"]
    np.testing.assert_allclose(found["at"][0]["inputs"]["upper"], expected.band.upper[0])
    np.testing.assert_allclose(
        np.multiply(found["at"][0]["pulse"]["state"], [10, 20, 5]), expected.effect[0, 0]
    )
    assert "In phase = 2, Worry is 9 points lower" in printed("analyze", file)


def test_intervene(printed, refusal, file):
    steps = ("--pulse", "walk=2@1x3/2", "--press", "with = <b>=0:4", "--press", "dose=100")
    found = json.loads(printed("intervene", file, *steps, "--dt", "3.5", "--json"))
    plan = [
        ctdash.Pulse("walk", 2, 1, 3, 2),
        ctdash.Press("with = <b>", -0.5, 0, 4),
        ctdash.Press("dose", 50),
    ]
    np.testing.assert_allclose(found["at"][0]["state"], ctdash.intervene(MODEL, 3.5, plan).state[0])
    assert "may be a consequence" in found["warnings"][-1]
    assert "cannot be 1.5" in refusal("intervene", file, "--press", "with = <b>=1.5")
    assert "schedule it as a press" in refusal("intervene", file, "--pulse", "dose=1")
    assert "no variable “walk”" in refusal("intervene", file, "--present", "walk=1")


def test_targets(printed, file):
    found = json.loads(printed("targets", file, "--horizon", "6", "--json"))["levers"]
    np.testing.assert_allclose(found["overall"]["score"], ctdash.levers(MODEL, 6).overall.score)
    assert found["others"] is None
    assert "Events and conditions: dose, 100 higher" in printed("targets", file, "--horizon", "20")


def test_export(printed, refusal, file, tmp_path):
    printed("export", file, "--output", tmp_path / "a.csv", "--table", "inputs")
    row = pd.read_csv(tmp_path / "a.csv").set_index(["input", "variable"]).loc["phase = 2", "Worry"]
    assert (row["effect"], round(row["effect_upper"], 1), row["reference"]) == (-9, -4.2, "phase = 1")
    picture = ("export", file, "--output", tmp_path / "a.svg", "--picture")
    for options in (("ct-network",), ("input", "--input", "with = <b>")):
        printed(*picture, *options)
        assert "with = <b>" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert "Choose from: walk, dose" in refusal(*picture, "input", "--input", "run")
    assert "needs a model with an outside" in refusal(
        "export", "example:stress", "--output", tmp_path / "b.csv", "--table", "inputs"
    )


def test_the_report_leads_with_the_phases(printed, file, tmp_path):
    printed("report", file, "--horizon", "6", "--output", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    first = page[page.index("<section") : page.index("</section>")]
    assert 'class="headline">In phase = 2, Worry is 9 points lower than in phase = 1 (4.2 to 13.8).<' in first
    assert (first.count("<svg"), "with = &lt;b&gt;" in first, "<b>" in first) == (4, True, False)
    assert 'id="overall"' in page
