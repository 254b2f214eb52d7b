import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ctdash


@pytest.mark.parametrize("name", ["model.json", "model.CSV"])
def test_convert_writes_what_reads_back(printed, tmp_path, name):
    printed(
        "convert", "example:one-person", "--to-unit", "days", "--standardize", "--output", tmp_path / name
    )
    expected = 24 * ctdash.standardize(ctdash.example("one-person")).drift
    assert_allclose(ctdash.read_model(tmp_path / name).drift, expected)


def test_convert_refuses_and_writes_nothing(refusal, matrix_file, tmp_path):
    path = matrix_file([[-1, 0], [2, -3]])
    assert "own file" in refusal("convert", path, "--output", path)
    assert ".json" in refusal("convert", path, "--output", tmp_path / "a.txt")
    assert "--time-unit" in refusal("convert", path, "--to-unit", "days", "--output", tmp_path / "a.json")
    assert "Cannot write" in refusal("convert", path, "--output", tmp_path / "no" / "a.json")
    assert list(tmp_path.iterdir()) == [path]


def test_compare_labels_only_the_model_without_a_unit(printed, refusal, matrix_file):
    path = matrix_file([["", "Anxiety", "stress"], ["Anxiety", -60, 144], ["stress", 30, -144]])
    command = ("compare", "example:stress", path, "--time-unit", "days", "--dt", "0.5,0")
    found = json.loads(printed(*command, "--json"))
    assert (found["variables"], [at["dt"] for at in found["at"]]) == (["Anxiety", "stress"], [0.5, 0])
    assert found["drift"]["difference"] == [[0, 12], [0, 0]]
    assert "stress → Anxiety 132 144 12" in " ".join(printed(*command).split())
    assert "second is not known" in refusal("compare", "example:stress", path)
    assert "The first model:" in refusal("compare", "example:none", path)


def test_compare_leads_with_the_levels(printed, tmp_path):
    errors = np.linspace(-1, 1, 201)[:, None]
    for name, level in ("a", 40), ("b", 31):
        draws = errors[:, None] / 10 - 1
        model = ctdash.Model(
            [[-1]], ["Worry"], None, draws, level_draws=level + level * errors / 9, pairing="fit"
        )
        ctdash.save_model(model, tmp_path / f"{name}.json")
    command = ("compare", tmp_path / "a.json", tmp_path / "b.json")
    found = json.loads(printed(*command, "--json"))
    assert_allclose([found["levels"]["difference"], found["levels"]["band"]["upper"]], [[-9], [-8.05]])
    assert (found["levels_p"], found["dynamics_p"]) == (1 / 202, 1)
    assert printed(*command).split("\n\n")[1].startswith("Worry is 9 points lower in the second model")


def test_a_lagged_matrix_is_converted_with_its_second_files(printed, tmp_path):
    for name, text in {"phi": "0.5", "vcov": "0.0025", "residual": "0.75"}.items():
        (tmp_path / name).write_text(text)
    files = ("--covariance", tmp_path / "vcov", "--residual", tmp_path / "residual")
    reading = (tmp_path / "phi", "--lagged", "120 mins", "--time-unit", "hours")
    assert "delta method" in printed("convert", *reading, *files, "--output", tmp_path / "a.json")
    model = ctdash.read_model(tmp_path / "a.json")
    assert_allclose(
        [model.drift, model.drift_se, model.diffusion], [[[np.log(0.5) / 2]], [[0.05]], [[np.log(2)]]]
    )
