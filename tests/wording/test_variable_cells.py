import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ctdash
from ctdash import Estimates, InputError, Model, Profile
from ctdash.exports.model_file import model_json
from ctdash.exports.script import python_script
from ctdash.model import edits
from ctdash.model.saved.file import from_file_document
from ctdash.results.question import Question
from ctdash.web.dialogs.link import link_fragment
from ctdash.web.protocol.tab import Tab
from ctdash.web.screen import WholeView
from ctdash.wording.variables import findings_columns

WORRY = Estimates(
    level=(41.26, 37.04, 45.51),
    change=(-12.4, -19.6, -5.2),
    changed=True,
    half_life=(36.0, 12.0, 72.0),
    momentary=(0.254, 0.181, 0.332),
    swing=(8.26, 6.0, 11.0),
    rhythmic=True,
    peak_hour=23.7,
)
SLEEP = Estimates(
    level=(3.1, 3.012, 3.188),
    change=(0.2, 0.1, 0.3),
    half_life=(0.75, 0.25, 2.25),
    momentary=(0.6, 0.575, 0.625),
    swing=(0.1, 0, 0.3),
)
MODEL = Model(
    -np.eye(2),
    ["Worry", "Sleep"],
    np.eye(2),
    time_unit="hours",
    findings=["Worry fell.", "Typically, the ups and downs fade by half in about 18 h."],
    profiles=[Profile(41.26, estimates=WORRY), Profile(3.1, estimates=SLEEP)],
)


def test_each_number_shows_two_digits_of_its_intervals_width():
    assert findings_columns(MODEL) == {
        "Latest level": ["41.3 (37.0 to 45.5)", "3.10 (3.01 to 3.19)"],
        "Change": ["−12 (−20 to −5)", "none clear"],
        "Lingers": ["36 h (12 h to 72 h)", "45 min (15 min to 2.2 h)"],
        "Momentary": ["25% (18% to 33%)", "60.0% (57.5% to 62.5%)"],
        "Daily rhythm": ["swings by 8.3, highest at 00:00", "none clear"],
    }


def test_a_large_level_keeps_the_digits_that_its_interval_needs():
    model = Model([[-1]], profiles=[Profile(estimates=Estimates(level=(250448.2, 250388.1, 250512.4)))])
    assert findings_columns(model) == {"Latest level": ["250450 (250390 to 250510)"]}


def test_a_rise_has_its_sign():
    model = edits.with_profile(MODEL, "Sleep", estimates=replace(SLEEP, changed=True))
    assert findings_columns(model)["Change"][1] == "+0.20 (+0.10 to +0.30)"


def test_half_lives_keep_their_length_in_another_unit():
    daily = ctdash.convert_time(MODEL, "days")
    assert daily.profiles[0].estimates.half_life == pytest.approx((1.5, 0.5, 3))
    assert findings_columns(daily)["Lingers"] == ["1.5 days (12 h to 3.0 days)", "45 min (15 min to 2.2 h)"]


def test_a_new_label_reaches_the_cells_and_the_sentence(tmp_path):
    ctdash.save_model(edits.with_time_unit(MODEL, None), tmp_path / "model.json")
    labelled = ctdash.read_model(tmp_path / "model.json", time_unit="days")
    assert findings_columns(labelled)["Lingers"][0] == "36 days (12 days to 72 days)"
    assert labelled.findings[1].endswith("about 18 days.")


def test_scores_stay_in_scale_points_when_the_model_is_standardised():
    assert findings_columns(ctdash.standardize(MODEL)) == findings_columns(MODEL)


def test_cells_stay_with_their_variables_through_edits():
    model = edits.with_variable_added(edits.without_variable(MODEL, "Worry"))
    model = edits.with_name(model, "Sleep", "Rest")
    assert findings_columns(model)["Latest level"] == ["3.10 (3.01 to 3.19)", "–"]


def test_an_item_without_ups_and_downs_says_why_it_has_no_numbers():
    steady = Estimates(level=(0, 0, 0), answers="steady")
    profiles = [Profile(estimates=each) for each in (Estimates(answers="missing"), steady, WORRY)]
    columns = findings_columns(Model(-np.eye(3), profiles=profiles))
    assert columns["Latest level"][:2] == ["not answered", "0 (0 to 0)"]
    assert columns["Lingers"][:2] == ["not answered", "did not vary"]


@pytest.mark.parametrize("version", [2, 3])
def test_the_cells_of_an_older_file_are_shown_after_it_is_saved_again(version):
    model = ctdash.read_model(Path(__file__).parents[1] / "model" / f"version-{version}.json")
    again = from_file_document(json.loads(model_json(model)))
    assert findings_columns(again) == {"Change": ["–", "−2 (−3 to −1)"]}
    assert "−2 (−3 to −1)" in ctdash.report(again, 1)


def test_the_model_to_share_keeps_the_numbers_and_no_sentence():
    shared = ctdash.shareable(MODEL)
    assert (shared.profiles, shared.findings) == (MODEL.profiles, ())
    report = ctdash.report(shared, 1)
    assert "What the data show" in report and "41.3 (37.0 to 45.5)" in report


def test_a_script_builds_the_same_estimates():
    names = {"__name__": "script"}
    exec(python_script(MODEL, Question([1.0])), names)
    assert names["build_model"]().profiles == MODEL.profiles


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"level": (1, 2)}, "three numbers"),
        ({"level": (1, 2, 3)}, "three numbers"),
        ({"change": (0, -np.inf, 1)}, "three numbers"),
        ({"swing": (np.nan, 0, 1)}, "three numbers"),
        ({"half_life": (1, -1, 2)}, "negative"),
        ({"momentary": (25, 18, 33)}, "between 0 and 1"),
        ({"peak_hour": np.nan}, "between 0 and 24"),
        ({"answers": "some"}, "“steady”"),
    ],
)
def test_impossible_estimates_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Estimates(**given)


def test_estimates_do_not_lengthen_a_link():
    bare = replace(MODEL, profiles=[Profile(41.26), Profile(3.1)])
    links = [link_fragment(Tab(model, None, WholeView())) for model in (MODEL, bare)]
    assert links[0] == links[1] != ""
