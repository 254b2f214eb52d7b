import json

import numpy as np
import pandas as pd
import pytest

COLUMNS = ("--time", "time", "--variables", "Worry,Tension")
START = pd.Timestamp("2024-03-01 09:00")
JUMP, SHIFT, STEP = -8, 0.1, -9


def person(id, n=200):
    """Reports 3 hours apart. A walk lowers Worry at once, the dose raises Tension, and so does an exercise."""
    rng, rows = np.random.default_rng(id), np.arange(n)
    walk, planned, dose = rng.random(n) < 0.2, rng.random(n) < 0.2, rng.choice([0, 100], n // 10).repeat(10)
    values = np.zeros((n, 2))
    for k in rows[1:]:
        carried = 0.5 * values[k - 1] + [0, 0.5 * SHIFT * dose[k - 1]]
        values[k] = carried + 2 * rng.normal(size=2) + [JUMP * walk[k], 6 * planned[k]]
    return pd.DataFrame(
        {
            "id": id,
            "time": START + pd.to_timedelta(3 * rows, unit="h"),
            "Worry": 50 + values[:, 0] + STEP * (rows >= n // 2),
            "Tension": 40 + values[:, 1],
            "walk": np.where(walk, "yes", ""),
            "dose": dose,
            "planned": planned * 1,
            "place": rng.choice([1, 2, 3], n),
            "stage": np.where(rows < n // 2, "waiting", "therapy"),
            "never": 0,
        }
    )


@pytest.fixture
def diary(tmp_path):
    person(1).to_csv(tmp_path / "diary.csv", index=False)
    return tmp_path / "diary.csv"


@pytest.fixture
def schedule(tmp_path):
    rows = person(1)
    table = {"timestamp": rows.time, "exercise": np.where(rows.planned, "run", "rest"), "target": "tension"}
    pd.DataFrame(table).to_csv(tmp_path / "schedule.csv", index=False)
    return tmp_path / "schedule.csv"


@pytest.fixture
def fitted(printed):
    return lambda *argv: json.loads(printed("fit", *argv, *COLUMNS, "--json"), parse_constant=pytest.fail)


def test_json_has_each_effect_in_scale_points(fitted, diary, schedule):
    options = ("--event", "walk", "--condition", "dose", "--phase", "stage", "--schedule", schedule)
    found = fitted(diary, *options, "--standardize")
    inputs = found["inputs"]
    truth = {"walk": [JUMP, 0], "dose": [0, SHIFT], "stage = therapy": [STEP, 0], "run": [0, 6]}
    assert inputs.keys() == truth.keys()
    for name, effect in truth.items():
        one = inputs[name]
        assert one["effect"] == pytest.approx(
            effect, abs=(0.45 if "stage" in name else 0.3) * np.abs(effect).max()
        )
        assert (np.diff([one["lower"], one["effect"], one["upper"]], axis=0) > 0).all()
    assert [inputs[name]["kind"] for name in truth] == ["event", "condition", "phase", "event"]
    assert [inputs[name]["assigned"] for name in truth] == [False, False, False, True]
    assert (inputs["run"]["target"], inputs["stage = therapy"]["reference"]) == ("Tension", "stage = waiting")
    assert "did not occur" in inputs["walk"]["note"]
    assert [each["second"] for each in found["contrasts"]] == ["stage = therapy"]


def test_json_without_inputs(fitted, diary):
    found = fitted(diary, "--method", "ml")
    assert (found["inputs"], found["contrasts"]) == ({}, [])


def test_lists_codes_and_assigned_columns(fitted, diary):
    options = ("--event", "walk,planned", "--assigned", "planned", "--condition", "place")
    inputs = fitted(diary, *options, "--categorical", "place")["inputs"]
    assert [one["column"] for one in inputs.values()] == ["walk", "planned", "place", "place"]
    assert [name for name, one in inputs.items() if one["assigned"]] == ["planned"]


def in_order(text, *parts):
    places = [" ".join(text.split()).index(part) for part in parts]
    return places == sorted(places)


def test_text_leads_with_the_levels(printed, diary):
    text = printed("fit", diary, *COLUMNS, "--phase", "stage", "--event", "walk")
    assert in_order(
        text, "In stage = therapy, Worry is", "Overall", "after “walk”", "not a cause", "Drift estimates"
    )
    assert text.count("Overall") == 1


def test_several_phases_get_one_answer_on_the_dynamics(printed, diary):
    starts = ("--phase-start", "2024-03-13 21:00", "--phase-start", "Mar 20, 2024")
    text = printed("fit", diary, *COLUMNS, *starts, "--event", "walk,planned", "--condition", "dose")
    assert in_order(text, "Phases", "from 13 Mar 2024 21:00", "from 20 Mar 2024", "Overall", "after “walk”")
    assert text.count("Overall") == 1


def test_a_pooled_fit_leads_with_its_inputs_too(printed, tmp_path):
    pd.concat(person(id, 60) for id in range(5)).to_csv(tmp_path / "all.csv", index=False)
    text = printed("fit", tmp_path / "all.csv", *COLUMNS, "--id", "id", "--phase", "stage", "--event", "walk")
    assert in_order(text, "In stage = therapy, Worry is", "after “walk”", "The typical person")


def test_refusals(refusal, diary, schedule):
    def said(*options):
        return refusal("fit", diary, *COLUMNS, *options)

    assert "“Worry” is both an event and a variable" in said("--event", "worry")
    assert "“never”" in said("--event", "never")
    assert "needs the columns “timestamp” and “exercise”" in said("--schedule", diary)
    assert "In the schedule" in said("--schedule", schedule.with_name("lost.csv"))
    assert "--output is the schedule" in said("--schedule", schedule, "--output", schedule)
