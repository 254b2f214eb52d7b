from dataclasses import replace

import numpy as np
import pytest

import ctdash
from ctdash.analysis.targets.levers import lever_scenario, lever_step
from ctdash.analysis.targets.rankings import NO_LINKS, spreads_of
from ctdash.model.edits import with_drift
from ctdash.wording.levers import experiment_answer, headline
from ctdash.wording.scenarios import lever_warnings
from tests.analysis.influenced import SDS, influenced, made_input


def test_the_score_is_the_mean_response_in_spreads():
    model, dts = influenced(), np.linspace(0, 6, 4001)
    mean = np.trapezoid(ctdash.input_effects(model, dts).effect[:, :2], dts, axis=0) / 6
    found = ctdash.levers(model, 6).overall
    assert found.names == ("walk", "dose")
    np.testing.assert_allclose(found.score, (mean / SDS / spreads_of(model)[0]) @ [-1, -1, 1], rtol=1e-5)
    assert (found.score_band.lower < found.score).all()
    assert (found.score < found.score_band.upper).all()


def test_an_event_that_moves_one_variable_scores_as_a_pulse_on_it():
    size = spreads_of(influenced())[0][0] * SDS[0]
    model = influenced(made_input("calm", "event", [-size, 0, 0], assigned=True, target="Worry"))
    assert ctdash.levers(model, 5).others.score[0] == pytest.approx(ctdash.targets(model, 5).pulse.score[0])


def test_only_a_numeric_condition_is_turned_round():
    bad = [3, 3, -3]
    model = influenced(
        made_input("coffee", "condition", bad, numeric=True, amount=2),
        made_input("alone", "condition", bad),
        made_input("quarrel", "event", bad, numeric=True),
    )
    found = ctdash.levers(model, 5).overall
    assert found.amount.tolist() == [-2, 1, 1]
    assert np.sign(found.score).tolist() == [1, -1, -1]
    assert (found.advised, found.probability[0]) == ("coffee", 1)


@pytest.mark.parametrize(("effect", "latest", "change"), [(-1, 100, 50), (1, 75, -25), (-1, 150, 0)])
def test_a_proposed_dose_stays_within_the_data(effect, latest, change):
    dose = made_input("dose", "condition", [effect, 0, 0], 0.01, numeric=True, amount=100, latest=latest)
    model = influenced(replace(dose, extremes=(50, 150)))
    found, whole = (
        ctdash.levers(model, 5).overall,
        ctdash.levers(influenced(replace(dose, latest=500)), 5).overall,
    )
    assert (found.amount[0], found.advised) == (change, "dose" if change else None)
    assert found.score[0] == pytest.approx(whole.score[0] * abs(change) / 100)
    assert 50 <= latest + lever_step(model.inputs[0]).size <= 150
    assert "only ever" not in " ".join(lever_warnings(model, lever_scenario(found, 0)))
    beyond = ctdash.Scenario((ctdash.Press("dose", 200 - latest),))
    assert "only ever between 50 and 150" in lever_warnings(model, beyond)[0]


def test_being_in_a_category_is_being_in_none_of_the_others():
    model = influenced(
        made_input("place = home", "condition", [8, 0, 0], latest=0.6, reference="place = out"),
        made_input("place = work", "condition", [2, 0, 0], latest=0.3, reference="place = out"),
    )
    home, work = map(lever_step, model.inputs)
    assert ctdash.intervene(model, 1, work).equilibrium[0] * SDS[0] == pytest.approx(2 - 0.6 * 8 - 0.3 * 2)
    assert ctdash.levers(model, 50).overall.best == "place = work"
    in_turn = ctdash.intervene(model, 1, [replace(work, duration=2), replace(home, start=2)])
    assert in_turn.equilibrium[0] * SDS[0] == pytest.approx(8 - 0.6 * 8 - 0.3 * 2)
    with pytest.raises(ctdash.InputError, match="at the same time"):
        ctdash.intervene(model, 1, [replace(work, duration=2), replace(home, start=1)])
    with pytest.raises(ctdash.InputError, match=r"cannot be 1\.6"):
        ctdash.intervene(model, 1, replace(home, size=1))


def test_helping_the_others_is_another_question_and_needs_no_links():
    model = influenced(
        made_input("big", "event", [0, -60, 0], 0.2, assigned=True, target="Tension"),
        made_input("wide", "event", [-3, -20, 2], 0.2, assigned=True, target="Worry"),
        made_input("seen", "event", [-1, 0, 0], target="Worry"),
        chance_of_links=0.1,
    )
    found = ctdash.levers(model, 0.5)
    assert (found.overall.advised, found.others.advised) == ("big", "wide")
    assert found.others.names == ("big", "wide")
    assert found.others.probability[1] > 0.99
    assert len(found.to_frame()) == 5
    assert ctdash.levers(replace(model, no_advice="A poor fit."), 0.5).others.advised is None


def test_with_its_own_target_as_the_goal_an_exercise_gets_one_answer():
    model = influenced(
        made_input("Breathe", "event", [-10, 0, 0], assigned=True, target="Worry"),
        made_input("Stretch", "event", [1, -10, 0], assigned=True, target="Tension"),
    )
    found = ctdash.levers(model, 4, "Worry")
    assert found.others is None
    assert headline(found) == experiment_answer(found)
    assert "“Breathe” helps Worry most" in headline(found)
    assert ctdash.levers(model, 4, "Energy").others is not None


def test_equal_levers_have_no_clear_winner():
    found = ctdash.levers(influenced(*(made_input(name, "event", [-5, 0, 0]) for name in "ab")), 5).overall
    assert (found.clear, found.advised) == (False, None)
    np.testing.assert_allclose(found.probability, 0.5, atol=0.08)


def test_units_and_what_ifs():
    model = influenced()
    scores = ctdash.levers(model, 24, "Energy").overall.score
    other = ctdash.convert_time(ctdash.standardize(model), "days")
    np.testing.assert_allclose(ctdash.levers(other, 1, "Energy").overall.score, scores)
    what_if = ctdash.levers(with_drift(model, model.drift * 2), 5).overall
    assert (what_if.probability, what_if.clear) == (None, None)
    with pytest.raises(ctdash.InputError, match="no events or conditions"):
        ctdash.levers(ctdash.example("stress"), 1)


def test_a_lone_condition_that_is_not_shown_to_do_anything_is_no_winner():
    found = ctdash.levers(influenced(made_input("dose", "condition", [1, 1, -1], numeric=True)), 9).overall
    assert found.probability[0] > 0.8
    assert found.advised is None


def test_a_fit_without_links_still_ranks_its_levers():
    assert ctdash.levers(influenced(no_advice=NO_LINKS), 9).overall.advised == "dose"
