import json

import numpy as np
import pytest

import ctdash

FILES = ("a.json", "b.json", "c.json")
DRIFT = np.array([[-0.5, 0], [0.4, -0.6]])


@pytest.fixture(autouse=True)
def studies(tmp_path, monkeypatch):
    """The last one counts in days."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for file, unit in zip(FILES, ("hours", "hours", "days"), strict=True):
        drift = rng.normal(DRIFT, 0.03)
        draws = rng.normal(drift, 0.05, (200, 2, 2))
        model = ctdash.Model(drift, ["Worry", "Tension"], draws=draws, time_unit="hours", name=file[0])
        ctdash.save_model(ctdash.convert_time(model, unit), file)


def test_studies_in_different_units_are_pooled(printed):
    found = json.loads(printed("pool", *FILES, "--json"), parse_constant=pytest.fail)
    np.testing.assert_allclose(found["drift"], DRIFT, atol=0.06)
    assert np.less(found["band"]["lower"], DRIFT).all() and np.less(DRIFT, found["band"]["upper"]).all()
    assert (found["time_unit"], [each["file"] for each in found["studies"]]) == ("hours", list(FILES))
    text = printed("pool", *FILES, "--output", "all.json")
    assert ctdash.read_model("all.json").drift.tolist() == found["drift"]
    rows = [line.split() for line in text.splitlines()]
    to_tension = next(row for row in rows if row[:1] == ["Tension"])
    typical = next(row for row in rows if row[:3] == ["Worry", "→", "Tension"])
    assert to_tension[1] == typical[3] == f"{found['drift'][1][0]:.2f}"
    assert "Do they agree?" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.json", "between 2 and"),
        ("a.json a.json", "the same data"),
        ("a.json example:stress", "no draws or covariance"),
        ("a.json d.json", "“d.json”"),
        ("a.json b.json --output b.json", "is one of the models"),
        ("a.json b.json --output nowhere/all.json", "no folder"),
    ],
)
def test_refusals(refusal, arguments, message):
    assert message in refusal("pool", *arguments.split())
