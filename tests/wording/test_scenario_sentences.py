from dataclasses import replace

import numpy as np

from ctdash import Model, Press, Profile, Pulse, intervene, summarize
from ctdash.analysis.interventions import scenario_bands, summary_bands
from ctdash.results.advice.scenarios import summary_table
from ctdash.wording.scenarios import describe_step, off_scale_warnings, scenario_sentences

SCALE = Profile(mean=4, sd=2, minimum=1, maximum=7)
SCORED = Model([[-1, 0], [1, -1]], ["Worry", "Tension"], time_unit="hours", profiles=[SCALE] * 2)


def sentences(model, step):
    found, bands = intervene(model, 1, step), scenario_bands(model, 1, step)
    return scenario_sentences(
        model, step, found, summarize(model, step, 5), bands, summary_bands(model, step, 5)
    )


def test_steps_are_told_in_scale_scores():
    assert describe_step(SCORED, Press("Worry", -1, 2, 0.5)) == "Hold Worry at 2 from 2 h for 30 min."
    assert (
        describe_step(SCORED, Pulse("Worry", -1, 0, 3, 24))
        == "Lower Worry by 2 points, 3 times, 24 h apart, starting now."
    )


def test_knock_on_changes_and_the_equilibrium():
    assert sentences(SCORED, Pulse("Worry", -1))[0].endswith(
        "Tension is up to 0.74 points lower (after 1 h)."
    )
    assert sentences(SCORED, Press("Worry", -1))[1].endswith("Tension at 2 (usually 4).")
    assert sentences(SCORED, Pulse("Tension", 1))[0] == "Within 5 h, no other variable changes."


def test_instability_is_blamed_on_the_press_only_if_it_is_the_cause():
    model = Model([[1, -2], [2, -3]], draws=[[[1, -2], [2, -3]], -np.eye(2)])
    assert "Holding Y2 makes the system unstable" in sentences(model, Press("Y2", 1))[1]
    assert sentences(model, Press("Y2", 1))[2] == "The system settles in 1 of 2 draws."
    assert "for as long as that lasts" in sentences(model, Press("Y2", 1, 0, 1))[1]
    assert "leaves the system unstable" in sentences(Model(np.eye(2)), Press("Y2", 1))[1]


def test_scores_off_the_scale_are_flagged_even_if_only_in_the_end():
    assert off_scale_warnings(SCORED, intervene(SCORED, 1, Press("Worry", -1.5))) == []
    warnings = off_scale_warnings(SCORED, intervene(SCORED, 0, Press("Worry", -2)))
    assert warnings[1].startswith("Tension falls to 0, below its minimum of 1.")


def test_a_change_has_its_interval_and_no_direction_that_the_draws_doubt():
    def linked(weakest):
        return replace(SCORED, draws=[[[-1, 0], [link, -1]] for link in np.linspace(weakest, 1.5, 201)])

    # Tension peaks after 1 h, at 2·link / e points.
    step, sure = Pulse("Worry", -1), linked(0.5)
    assert sentences(sure, step)[0].endswith("0.74 points lower (95% interval 0.39 to 1.09) after 1 h.")
    assert sentences(linked(-0.5), step)[0] == "It is not clear whether Tension would rise or fall."
    table = summary_table(sure, summarize(sure, step, 5), summary_bands(sure, step, 5))
    assert [column.heading for column in table.shown()][1:4] == [
        "Peak change, in points",
        "Peak after",
        "Cumulative, in points × hours",
    ]
    assert [cell.text for cell in table.cells("peak")] == ["−2", "−0.74 [−1.09, −0.39]"]
    assert table.cells("peak_time")[1].text == "1 h"
