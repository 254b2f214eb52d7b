import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ctdash


def test_simulate_writes_the_data_of_the_python_function(printed, tmp_path):
    path = tmp_path / "data.csv"
    printed(
        "simulate", "example:one-person", "--output", path, "--days", 2, "--first-hour", "7,5", "--seed", 4
    )
    expected = ctdash.simulate(ctdash.example("one-person"), ctdash.Design(days=2, first_hour=7.5), 4)
    written = pd.read_csv(path)
    assert written.timestamp.tolist() == expected.timestamp.tolist()
    assert_allclose(written.iloc[:, 1:], expected.iloc[:, 1:])


def test_simulate_keeps_names_as_text_and_says_what_it_assumed(printed, tmp_path):
    source, path = tmp_path / "model.json", tmp_path / "data.csv"
    ctdash.save_model(ctdash.Model([[-1]], ["=1+1"]), source)
    out = printed("simulate", source, "--output", path)
    assert list(pd.read_csv(path)) == ["timestamp", "'=1+1"]
    assert "no diffusion" in out and "per hour" in out


def test_simulate_takes_a_momentary_share(printed, tmp_path):
    path = tmp_path / "data.csv"
    assert "about 40%" in printed("simulate", "example:stress", "--output", path)
    clean = pd.read_csv(path).Stress.var()
    assert "75%" in printed("simulate", "example:stress", "--output", path, "--momentary", "0,75")
    assert pd.read_csv(path).Stress.var() / clean == pytest.approx(4, rel=0.25)


def test_simulate_refuses_bad_requests(refusal, matrix_file, tmp_path):
    source, path = matrix_file([[-1, 0], [0, -1]]), tmp_path / "data.csv"
    assert "own file" in refusal("simulate", source, "--output", source)
    assert "end in .csv" in refusal("simulate", source, "--output", tmp_path / "data.xlsx")
    assert "--days" in refusal("simulate", source, "--output", path, "--days", "ten")
    assert "between 0 and 1" in refusal("simulate", source, "--output", path, "--compliance", 80)
    assert not path.exists()


def test_plan_prints_each_effect_from_its_cause(printed, matrix_file):
    command = (
        "plan",
        matrix_file([[-0.5, 0], [0.6, -0.7]]),
        "--days",
        150,
        "--refits",
        3,
        "--horizon",
        "90 min",
    )
    document = json.loads(printed(*command, "--json"), parse_constant=pytest.fail)
    assert (document["design"]["days"], document["horizon"], document["true_best"]["pulse"]) == (
        150,
        1.5,
        "Y1",
    )
    assert (document["truth"][1][0], document["power"][1][0]) == (0.6, 1)
    out = printed(*command)
    assert ["Y1", "→", "Y2", "0.600"] in [line.split()[:4] for line in out.splitlines()]
    assert all(sentence in " ".join(out.split()) for sentence in document["sentences"] + document["notes"])
