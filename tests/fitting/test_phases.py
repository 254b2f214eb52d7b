"""What is said of phases agrees with the means that a user would work out by hand."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel

import ctdash
from benchmarks.truths import patient, study
from ctdash.analysis.bands import CLEAR_P
from ctdash.analysis.comparing.differences import mean_difference
from ctdash.analysis.inputs import makes_a_difference
from ctdash.exports.model_file import model_json
from ctdash.exports.report import report
from ctdash.fitting.shown.phase_means import with_phase_means
from ctdash.model.inputs import Input
from ctdash.model.saved.file import from_file_document
from ctdash.readers.data import DataChoices, to_series
from ctdash.results.of_model.phases import phase_table
from ctdash.wording.inputs import input_sentences
from tests.analysis.influenced import made_input

ITEMS = ["Item 1", "Item 2"]


def diary(seed=0, days=30, share=0.6):
    made = patient(seed, days, "none", p=2).diary
    made[ITEMS] = 50 + 15 * made[ITEMS]
    return made.assign(phase=np.where(made.index < share * len(made), "A", "B"))


def fitted(frame, **options):
    return ctdash.fit(frame, "hours", ITEMS, time_unit="hours", phase="phase", **options)


def shown_means(phase):
    found = mean_difference(phase)
    return np.array([found.first, found.second])


@pytest.mark.parametrize("standardize", [False, True])
def test_the_means_are_her_own_and_the_jump_is_named_apart(standardize):
    frame = diary()
    frame["Item 1"] += 40 * frame.hours / frame.hours.max()
    fit, by_hand = fitted(frame, standardize=standardize), frame.groupby("phase")[ITEMS].mean().to_numpy()
    (found,), (phase,) = fit.contrasts, fit.model.inputs
    np.testing.assert_allclose([found.levels.first, found.levels.second], by_hand)
    np.testing.assert_array_equal(found.jumps.value, phase.effect)
    assert found.means_p < CLEAR_P < found.levels_p
    rows = found.to_frame().set_index(["measure", "from"]).sort_index()
    assert rows.loc[("level", "Item 1"), "second"].item() == pytest.approx(by_hand[1, 0])
    assert rows.loc[("jump", "Item 1"), "difference"].item() == phase.effect[0]

    answer = input_sentences(fit.model)[0]
    assert f"Item 1 is {by_hand[1, 0] - by_hand[0, 0]:.0f} points higher" in answer
    assert answer.endswith("or is part of a slow change.")
    saved = from_file_document(json.loads(model_json(fit.model)))
    table = phase_table(saved.variables, saved.inputs[0])
    assert table.headings["own"] == "Mean in phase = B"
    np.testing.assert_allclose([table.columns["reference"], table.columns["own"]], by_hand)
    assert f"<td>{by_hand[0, 1]:.0f}</td><td>{by_hand[1, 1]:.0f}</td>" in report(saved, 24)


@pytest.mark.parametrize(("size", "share"), [(35, 0.2), (35, 0.5), (-35, 0.8), (100, 0.5)])
def test_a_step_on_a_wandering_level_gets_one_answer(size, share):
    frame = diary(1, share=share)
    frame[ITEMS] += 12 * np.sin(frame.hours.to_numpy()[:, None] / [23, 31])
    frame["Item 1"] += size * (frame.phase == "B")
    model = fitted(frame).model
    difference = frame.groupby("phase")["Item 1"].mean().diff().iloc[1]
    words = f"Item 1 is {float(f'{abs(difference):.2g}'):.0f} points {'higher' if size > 0 else 'lower'}"
    assert words in input_sentences(model)[0]
    assert model.findings[0] != "No level clearly changed."


def test_means_that_differ_by_chance_seldom_count():
    phase = made_input("phase = B", "phase", [0, 0], reference="phase = A")
    model, choices = (
        ctdash.Model(-np.eye(2), ITEMS, inputs=[phase]),
        DataChoices("hours", ITEMS, phase="phase"),
    )
    found = [with_phase_means(model, to_series(diary(seed), choices)) for seed in range(200)]
    assert np.mean([makes_a_difference(each, each.inputs[0]) for each in found]) <= 0.07
    assert np.mean([mean_difference(each.inputs[0]).band.holds_zero for each in found]) >= 0.9


def test_persons_who_drop_out_make_no_difference():
    frame = study(0, 8, 12, "none", p=2).diaries
    frame["phase"] = np.where(frame.hours > 6 * 24, "B", "A")
    frame.loc[frame.id < 2, ITEMS] += 5
    frame = frame[(frame.id >= 2) | (frame.phase == "A")]
    fit = fitted(frame, id="id")
    stayed = frame[frame.groupby("id").phase.transform("nunique") == 2]
    own = stayed.groupby(["phase", "id"])[ITEMS].mean()
    (phase,) = fit.model.inputs
    np.testing.assert_allclose(shown_means(phase), own.groupby("phase").mean())
    interval = ttest_rel(own.loc["B"], own.loc["A"]).confidence_interval()
    np.testing.assert_allclose([each.lower for each in phase.means], interval.low)
    np.testing.assert_allclose(shown_means(fit.persons[3].inputs[0]), own.xs(3, level="id"))
    assert fit.persons[0].inputs[0].means is None


def test_an_item_that_was_not_asked_in_a_phase_has_no_means():
    frame = diary()
    frame.loc[frame.phase == "A", "Item 2"] = np.nan
    model = fitted(frame).model
    asked, not_asked = phase_table(model.variables, model.inputs[0]).cells("own")
    assert float(asked.value) == pytest.approx(frame["Item 1"][frame.phase == "B"].mean(), abs=0.5)
    assert not_asked.value == "–"


SHAPES = {
    "skewed": lambda values, later: np.exp(values / 15),
    "floored": lambda values, later: np.maximum(values - 55 - 15 * later, 0).round(),
    "constant afterwards": lambda values, later: np.where(later, 0, values),
    "constant but once": lambda values, later: 1 + 3 * later + (values == values.max()),
}


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from(list(SHAPES)), st.floats(0.25, 0.75))
def test_the_means_are_plain_for_any_shape_of_data(seed, shape, share):
    frame = diary(seed, 15, share)
    frame["Item 1"] = SHAPES[shape](frame["Item 1"], frame.phase == "B")
    model = fitted(frame).model
    np.testing.assert_allclose(shown_means(model.inputs[0]), frame.groupby("phase")[ITEMS].mean())
    if shape.startswith("constant"):
        assert "Item 1 is " in input_sentences(model)[0]


def test_an_item_that_only_follows_the_phases_is_refused():
    frame = diary()
    with pytest.raises(ctdash.InputError, match="“Item 1” changes only with the phases"):
        fitted(frame.assign(**{"Item 1": np.where(frame.phase == "A", 150, 75)}))


@pytest.mark.parametrize(
    "given", [{"means": [(1, 2, 0, 2)]}, {"means_p": 0.5}, {"means": [(1, 2)], "means_p": 0.5}]
)
def test_incomplete_means_are_refused(given):
    with pytest.raises(ctdash.InputError, match="means"):
        Input(name="B", kind="phase", column="phase", effect=[1], se=[1], **given)
