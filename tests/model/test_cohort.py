import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash import InputError

# Never edit or remake this file: users keep theirs, and every later release must open and use them.
VERSION_1 = Path(__file__).with_name("cohort-version-1.json")
ITEMS = ["Worry", "Tension"]


def study(persons):
    model = ctdash.Model([[-0.5, 0], [0.4, -0.6]], ITEMS, np.eye(2))
    waves = ctdash.simulate_waves(model, np.arange(30), persons=persons)
    levels = np.random.default_rng(0).normal(50, 8, (persons, 2))
    frame = pd.DataFrame(levels[waves.person] + 8 * waves.values, columns=ITEMS).round(3)
    return frame.assign(hour=waves.times, id=[f"patient-{k}" for k in waves.person])


def fit(frame, **more):
    return ctdash.fit(frame, "hour", ITEMS, time_unit="hours", **more)


@pytest.fixture
def edited(tmp_path):
    def write(**changes):
        document = json.loads(VERSION_1.read_text("utf-8")) | changes
        path = tmp_path / "cohort.json"
        path.write_text(json.dumps({key: value for key, value in document.items() if value is not ...}))
        return path

    return write


def test_version_1_opens_and_is_a_prior():
    cohort = ctdash.read_cohort(VERSION_1)
    assert (cohort.persons, cohort.variables, cohort.time_unit) == (30, tuple(ITEMS), "hours")
    found = fit(study(1)[:8], cohort=VERSION_1)
    assert found.own_share["links"] < 0.5
    assert found.model.drift[1, 0] == pytest.approx(0.4, abs=0.25)


def test_the_file_reads_back_and_holds_no_persons_data(tmp_path):
    frame = study(6).assign(arm=lambda frame: np.where(frame.index < 90, "secret-a", "secret-b"))
    found = fit(frame, id="id", predictors="arm")
    ctdash.save_cohort(found.group.cohort, path := tmp_path / "cohort.json")
    assert ctdash.read_cohort(path) == found.group.cohort
    text, numbers = path.read_text("utf-8"), []
    document = json.loads(text, parse_float=lambda number: numbers.append(float(number)))
    assert "patient" not in text and "secret" not in text
    personal = [frame[ITEMS], found.group.levels, found.group.sds, found.group.drifts]
    assert not np.isclose(np.c_[numbers], np.concatenate(personal, axis=None), rtol=1e-9, atol=0).any()
    # Nothing in it grows with the persons or their rows.
    ctdash.save_cohort(fit(study(9), id="id").group.cohort, path)
    larger = json.loads(path.read_text("utf-8"))
    assert [np.shape(value) for value in larger.values()] == [np.shape(value) for value in document.values()]


def test_too_few_persons_give_no_cohort(tmp_path):
    with pytest.raises(InputError, match="at least 5 persons"):
        ctdash.save_cohort(fit(study(4), id="id").group.cohort, tmp_path / "cohort.json")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": ...}, "not a cohort file"),
        ({"version": 2}, "newer ctdash"),
        ({"version": "1"}, "must be the number 1"),
        ({"scales": ...}, "lacks “scales”"),
        ({"note": "mine"}, "unknown key, “note”"),
        ({"scales": [1, 0]}, r"“scales\[1\]” must be above 0"),
        ({"centres": [1]}, "must be a list of 2"),
        ({"interval": "soon"}, "“interval” must be a number"),
        ({"interval": float("nan")}, "“interval” must be a finite number"),
        ({"time_unit": "moons"}, "“time_unit” must be null or one of: seconds"),
        ({"variables": ["Worry", "Worry"]}, "used twice"),
        ({"scale_ends": [None]}, "must be a list of 2"),
        ({"scale_ends": [None, [7, 1]]}, "the lowest score and then"),
        ({"chance_of_links": 80}, "“chance_of_links” must be at most 1"),
        ({"parameters": [["rates", 0]]}, "a name, a mean and an SD"),
        ({"parameters": [["rates", 0, 0]]}, r"“parameters\[0\]\[2\]” must be above 0"),
        ({"parameters": [["rates", 0, 1]] * 2}, "twice"),
        ({"parameters": [["rates", 0, 1]]}, "lacks the parameter"),
        ({"variables": ["Worry", "Sleep"]}, "Choose the same items"),
        ({"scale_ends": [[1, 7], None]}, "scores outside that"),
    ],
)
def test_a_faulty_edit_is_named(edited, changes, message):
    with pytest.raises(InputError, match=message):
        fit(study(1), cohort=edited(**changes))


@pytest.mark.parametrize(
    "value", [None, "", "x", "\ud83d", ["\ud83d"] * 2, 0, -1, True, [], [[]], {}, [{}, {}], 1e300]
)
def test_no_value_of_any_key_gives_a_traceback(edited, value):
    for key in json.loads(VERSION_1.read_text("utf-8")):
        try:
            ctdash.read_cohort(edited(**{key: value}))
        except InputError as error:
            assert "\n" not in str(error) and "another value" not in str(error)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    content, path = VERSION_1.read_bytes().rstrip(), tmp_path / "cohort.json"
    for end in range(0, len(content), 37):
        path.write_bytes(content[:end])
        with pytest.raises(InputError, match="cohort"):
            ctdash.read_cohort(path)


def test_text_before_the_json_is_named(tmp_path):
    (path := tmp_path / "cohort.json").write_bytes(b"// Our clinic\n" + VERSION_1.read_bytes())
    with pytest.raises(InputError, match="nothing before it"):
        ctdash.read_cohort(path)


def test_a_model_and_a_cohort_are_not_taken_for_each_other():
    with pytest.raises(InputError, match="not a cohort file"):
        ctdash.read_cohort(VERSION_1.with_name("version-3.json"))
    with pytest.raises(InputError, match="a cohort, and no model"):
        ctdash.read_model(VERSION_1)
