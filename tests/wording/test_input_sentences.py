from dataclasses import replace

import numpy as np

import ctdash
from ctdash import Press, Pulse, Scenario
from ctdash.analysis.inputs import later_peaks
from ctdash.exports.report import report
from ctdash.wording import levers as words
from ctdash.wording.inputs import about_input, input_answers, input_headline, input_sentences
from ctdash.wording.scenarios import describe_step, lever_warnings
from ctdash.wording.targets import assumed
from tests.analysis.influenced import SDS, influenced, made_input


def test_phases_come_first_then_the_dynamics_the_levers_and_the_notes():
    phase, dynamics, walk, dose, *notes = input_sentences(influenced())
    assert phase.startswith("In phase = 2, Worry is 9 points lower than in phase = 1 (4.2 to 13.8).")
    assert "trend that was already there. Overall, it is not clear whether the dynamics" in dynamics
    assert walk.startswith(
        "Right after “walk”, Worry is 6 points lower (4.2 to 8) and Energy is 2 points higher"
    )
    assert dose.startswith("With “dose” higher by 100, Worry settles 8 points lower")
    assert "A blank in “walk” counts as no walk." in notes
    assert (
        notes[-1]
        == "“walk” and “dose” were not assigned at random, so they may be a consequence, and not a cause."
    )
    assert input_sentences(ctdash.example("stress")) == []


def test_one_interval_is_no_finding_without_a_clear_overall_answer():
    model = influenced(made_input("walk", "event", [2.2, 0, 0], draws=0, assigned=True))
    answer, *notes = input_sentences(model)
    assert "it is not clear" in answer
    assert "excludes zero for Worry, but with no clear overall answer that can be chance" in answer
    assert "consequence" not in " ".join(notes)
    assert input_headline(model).endswith("made a difference. That does not rule one out.")


def test_not_clear_says_what_is_still_possible():
    model = influenced(made_input("alone", "condition", [1, 0, 0], 5, draws=0))
    assert "Worry could be from 9 points lower to 11 points higher" in input_sentences(model)[0]
    assert "neither shown nor ruled out" in lever_warnings(model, Scenario((Press("alone", 1),)))[0]


def test_several_phases_get_one_answer_on_the_dynamics_that_allows_for_their_number():
    second = made_input("phase = 2", "phase", [-9, 0, 0], dynamics_p=0.03)
    assert "Overall, the dynamics" in " ".join(input_sentences(influenced(second)))
    text = " ".join(input_sentences(influenced(second, replace(second, name="phase = 3", dynamics_p=0.5))))
    assert text.count("Overall") == 1
    assert "not clear whether the dynamics" in text


def test_unclear_phases_share_one_answer_with_the_widest_range_and_no_p():
    phases = [
        made_input(f"phase = {k}", "phase", [0, shift, 0], 5, draws=0, reference="phase = 1", dynamics_p=0.9)
        for k, shift in ((2, 1), (3, -3), (4, 0))
    ]
    lines = input_sentences(influenced(*phases))
    assert lines[0] == (
        "In phase = 2, 3 and 4, it is not clear whether anything is higher or lower than in phase = 1. "
        "A difference is not ruled out: at the widest, Tension could be from 13 points lower to 11 points higher."
    )
    assert lines[1].startswith("This allows for")
    assert "(p " not in " ".join(lines)


def test_categories_are_gathered_in_running_text_and_ranked_as_a_lasting_choice():
    places = [
        made_input(f"place = {name}", "condition", [-0.1, 0, 0], reference="place = out") for name in "ab"
    ]
    model = influenced(*places)
    assert input_sentences(model)[0].startswith("With “place = a” and “place = b”, it is not clear")
    assert len(input_answers(model)) == 2
    assert words.label(ctdash.levers(model, 9).overall, 0) == "place = a, always"


def test_a_phase_and_a_condition_that_trade_off_are_said_to_overlap():
    phase, dose = made_input("phase = 2", "phase", [0, 0, 0]), made_input("dose", "condition", [0, 0, 0])
    overlap = "The phases and “dose” overlap in time, so their effects are hard to tell apart."
    assert overlap not in " ".join(input_sentences(influenced(phase, dose)))
    model = influenced(phase, replace(dose, draws=0.5 * dose.draws - phase.draws))
    assert " ".join(input_sentences(model)).count(overlap) == 1
    assert overlap in about_input(model, model.inputs[1])[1]


def test_an_event_names_its_later_peak_as_its_chart_shows_it():
    model = influenced(made_input("walk", "event", [-20, 0, 0], [1, 1, 4]))
    (peak,) = later_peaks(model, model.inputs[0])
    found = ctdash.input_effects(model, [0.9 * peak.dt, peak.dt, 1.1 * peak.dt])
    assert found.effect[:, 0, 1].argmin() == 1
    np.testing.assert_allclose(
        [peak.effect, peak.band.upper], [found.effect[1, 0, 1], found.band.upper[1, 0, 1]]
    )
    answer = input_sentences(model)[0]
    assert f"Later, Tension is {-peak.effect:.2g} points lower after {peak.dt:.2g} h (" in answer
    assert "the peak among many times looked at" in answer
    assert answer.endswith("For Energy, a difference at the moment itself is neither shown nor ruled out.")


def test_the_report_of_an_experiment_opens_with_its_answer():
    tried = (
        made_input(name, "event", [jump, 0, 0], assigned=True, target="Worry")
        for name, jump in (("a", -20), ("b", -4))
    )
    page = report(influenced(*tried), 9)
    assert page.split('class="headline">')[1].startswith(
        "Of the exercises, “a” helps the other variables most"
    )
    assert "<p>Right after “a”, Worry is 20 points lower" in page


def test_spreads_are_given_in_scale_points():
    found = ctdash.targets(influenced(), 9)
    points = found.spreads[0] * SDS[0]
    assert assumed(found)[2].startswith(f"Usual spreads in scale points, from the model: Worry {points:.3g},")


def test_steps_on_levers():
    model = influenced(*influenced().inputs, made_input("alone", "condition", [1, 0, 0], latest=0.25))
    assert [
        describe_step(model, step) for step in (Pulse("walk", 1), Press("dose", 25), Press("alone", -0.25))
    ] == [
        "“walk” occurs once, now.",
        "Keep “dose” at 75 (at present 50) from now on.",
        "“alone” applies 0% of the time (at present 25%) from now on.",
    ]


def test_a_reported_winner_carries_its_doubt_and_an_experiment_comes_first():
    def headlines(model):
        return words.headlines(ctdash.targets(model, 9), ctdash.levers(model, 9))

    assert headlines(influenced())[1].endswith("but it was not assigned at random.")
    tried = (
        made_input(name, "event", effect, assigned=True, target="Worry")
        for name, effect in (("a", [-9, -9, 4]), ("b", [-4, 0, 0]))
    )
    assert headlines(influenced(*tried))[0].startswith("Of the exercises, “a” helps the other variables most")
