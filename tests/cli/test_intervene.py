import json

import numpy as np
import pytest

import ctdash
from tests.analysis.cases import diary_model


@pytest.fixture
def intervened(printed):
    return lambda *argv: json.loads(printed("intervene", *argv, "--json"), parse_constant=pytest.fail)


def test_the_options_spell_a_scenario(intervened):
    steps = ["--pulse", "anxiety=-1@30minx3/0.25", "--press", "Stress=2@0.1:1", "--press", "Discomfort=-1"]
    found = intervened("example:stress", "--dt", "2,1", "--present", "Anxiety=0.5", *steps)
    scenario = [
        ctdash.Pulse("Anxiety", -1, 0.5, 3, 0.25),
        ctdash.Press("Stress", 2, 0.1, 1),
        ctdash.Press("Discomfort", -1),
    ]
    expected = ctdash.intervene(ctdash.example("stress"), [1, 2], scenario, {"Anxiety": 0.5})
    np.testing.assert_allclose([at["state"] for at in found["at"]], expected.state[::-1])
    assert sum(found["equilibrium"]) + 1 == pytest.approx(-8.25, abs=0.005)
    assert found["summary"]["until"] == 2


def test_an_unstable_press_has_no_equilibrium(intervened, printed, matrix_file):
    argv = (matrix_file([[1, -2], [2, -3]]), "--drift", "--press", "Y2=1")
    found = intervened(*argv)
    assert (found["stable"], found["equilibrium"]) == (False, None)
    assert "makes the system unstable" in printed("intervene", *argv)


def test_a_fitted_model_has_bands(intervened, printed):
    argv = ("example:one-person", "--dt", "1", "--press", "Restless=-1")
    (at,) = intervened(*argv)["at"]
    assert (np.diff([at["band"]["lower"], at["state"], at["band"]["upper"]], axis=0) >= 0).all()
    assert "95% band" in printed("intervene", *argv)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--pulse Sleep=1", "Sleep"),
        ("--press Stress=1 --pulse Stress=1@2", "Stress is held"),
        ("--press Stress=1 --press stress=2", "second press"),
        ("--press Stress=1:-2", "duration"),
        ("--pulse Stress=1x3", "xCOUNT/EVERY"),
        ("--pulse Stress=1x2.5/1", "whole number"),
        ("--pulse Stress=1@", "start"),
        ("--present Stress=1 --present stress=2", "twice"),
        ("--dt=-1", "negative"),
        ("--until 0", "end of the range"),
    ],
)
def test_bad_input_is_named(refusal, options, message):
    assert message in refusal("intervene", "example:stress", *options.split())


def test_a_fitted_diary_says_where_it_starts_and_what_it_leaves_out(printed, tmp_path):
    ctdash.save_model(diary_model(2, 0.3, n=50, levels_at="on 10 May 2024"), path := tmp_path / "model.json")
    text = " ".join(printed("intervene", path, "--pulse", "Item 01=-1").split())
    for words in (
        "start from the latest level, on 10 May 2024.",
        "leave out the momentary",
        "no target",
        "do not show that any other variable would change",
    ):
        assert words in text
