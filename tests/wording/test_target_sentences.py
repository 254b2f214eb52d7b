from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import ctdash
from ctdash.analysis.targets.rankings import best_scenario
from ctdash.model.edits import with_drift
from ctdash.results.advice.rankings import target_card
from ctdash.wording.targets import (
    TITLES,
    answer,
    assumed,
    disagreement,
    headline,
    ranking_sentences,
)
from ctdash.wording.uncertainty import cautions, draws_sentence
from tests.analysis.cases import diary_model, drifts


def test_stress_discomfort():
    found = ctdash.targets(ctdash.example("stress"), 1.5)
    assert [answer(found, kind) for kind in TITLES] == [
        "Lower Discomfort",
        "Lower Discomfort",
        "Keep Stress steady",
    ]
    assert headline(found).startswith("Lower Discomfort by 1 unit and keep it there")
    assert "brake" in disagreement(found)
    assert "taken as 1" in assumed(found)[2]


def test_raising_and_who_gets_worse():
    model = ctdash.Model([[-1, 0, 0], [-2, -1, 0], [0.5, 0, -1]], ["Sleep", "Worry", "Guilt"])
    found = ctdash.targets(model, 2, better=["Sleep"])
    assert answer(found, "press") == "Raise Sleep"
    assert ranking_sentences(found, "press") == [
        "Sleep itself is kept 1 spread higher.",
        "But Guilt would get worse.",
        "No second target adds to it.",
    ]
    assert assumed(found)[0].startswith("Higher is better for Sleep; worse for Worry and Guilt.")


def test_doubt_and_no_help():
    assert answer(ctdash.targets(ctdash.example("one-person"), 5), "hold") == "No clear winner"
    assert headline(ctdash.targets(ctdash.Model([[-1, 0.3], [0.3, -1]]), 1)) == (
        "No clear winner. For a brief push or for a lasting change, Y1 and Y2 do equally well."
    )
    alone = ctdash.targets(ctdash.Model([[-1]]), 1)
    assert (answer(alone, "pulse"), disagreement(alone)) == ("Nothing helps", "")


@given(drifts())
def test_any_model_gets_whole_sentences(drift):
    found = ctdash.targets(ctdash.Model(drift - np.eye(len(drift))), 2)
    lines = [
        headline(found),
        *assumed(found),
        *(line for kind in TITLES for line in ranking_sentences(found, kind)),
    ]
    for line in filter(None, [*lines, disagreement(found)]):
        assert line.endswith(".")
        assert "None" not in line


def everything_said(found):
    parts = (line for kind in TITLES for line in (answer(found, kind), *ranking_sentences(found, kind)))
    return " ".join([headline(found), disagreement(found), *parts])


def with_winners(p, counts, link=0.5):
    """In `counts[k]` of 100 draws, variable k alone acts on the others. In the rest, all links do harm."""
    draws = np.tile(-np.eye(p), (100, 1, 1))
    for draw, k in zip(draws, np.arange(len(counts)).repeat(counts), strict=False):
        draw[np.arange(p) != k, k] = link
    draws[sum(counts) :] -= 0.1 * (1 - np.eye(p))
    return ctdash.Model(draws.mean(axis=0), draws=draws)


@pytest.mark.parametrize("p", [2, 5, 21])
@pytest.mark.parametrize(("chance", "said"), [(0, "under 1%"), (0.35, "35%"), (0.79, "79%")])
def test_data_that_show_no_links_point_to_no_target(p, chance, said):
    found = ctdash.targets(diary_model(p, chance, link=0.3, n=100), 8)
    assert headline(found) == (
        "These data do not show that any variable acts on another, so they point to no target. "
        f"The chance that any does is {said}."
    )
    assert "Item" not in everything_said(found) and "othing helps" not in everything_said(found)
    assert found.pulse.probability[0] == pytest.approx(chance, abs=0.03)
    assert not found.to_frame().advised.any()


@pytest.mark.parametrize("draws", [True, False])
def test_a_fit_without_advice_gives_its_reason_and_no_name(draws):
    model = diary_model(5, 1, link=0.3, n=100)
    assert "Lower Item 01" in headline(ctdash.targets(model, 8))
    model = replace(
        model, no_advice="The model does not suit these data.", draws=model.draws if draws else None
    )
    found = ctdash.targets(model, 8)
    assert headline(found) == model.no_advice
    assert "Item" not in everything_said(found)
    assert not target_card(found, "pulse").has_chances
    assert [ranking.clear for ranking in found.rankings.values()] == [False] * 3
    assert (found.pulse.best, found.pulse.advised) == ("Item 01", None)


def test_one_variable_has_no_links_to_doubt():
    assert headline(ctdash.targets(diary_model(1, 0), 8)).endswith("takes at least two variables.")


@pytest.mark.parametrize(
    ("p", "counts", "contenders"),
    [
        (5, [35, 50, 5, 5, 5], ("Y2", "Y1")),
        (5, [40, 35, 15, 5, 5], ()),
        (6, [40, 35, 15, 5, 5], ("Y1", "Y2", "Y3")),
        (5, [60, 10], ()),
        (2, [55, 45], ()),
    ],
)
def test_contenders_are_named_only_where_the_choice_narrows(p, counts, contenders):
    found = ctdash.targets(with_winners(p, counts), 2)
    assert found.pulse.contenders == contenders
    said = everything_said(found)
    assert {name for name in found.variables if name in said} == set(contenders)
    assert headline(found).startswith("No clear winner.")
    assert "lower" not in said.lower() and "pair" not in said


def test_nothing_helps_is_a_fact_only_if_the_draws_agree():
    none, few, many = (ctdash.targets(with_winners(3, [count], link=0.01), 2) for count in (0, 15, 40))
    assert [found.pulse.best for found in (none, few, many)] == [None] * 3
    assert [answer(found, "pulse") for found in (none, few, many)] == [
        "Nothing helps",
        "Probably nothing helps",
        "No clear winner",
    ]
    assert "The chance that nothing helps is 60%." in ranking_sentences(many, "pulse")
    assert "No single target helps" not in headline(many)


def test_a_clear_winner_brings_no_doubtful_second_with_it():
    found = ctdash.targets(diary_model(5, 0.95, link=0.3), 8)
    assert found.pulse.second is not None and found.pulse.second_advised is None
    assert "No second target is known to add to it." in ranking_sentences(found, "pulse")
    assert "also" not in everything_said(found)


def test_cautions():
    person = ctdash.example("one-person")
    assert "group" not in " ".join(cautions(person))
    assert "what-if" in cautions(replace(person, edited=True))[0]
    assert "describes a group" in cautions(replace(person, level="group"))[-1]
    assert "Under 1% of them are unstable" in draws_sentence(1000, 0.001)


def sleep_and_worry(mean):
    """Held one spread up, Sleep lowers Worry by a·(1 − exp(−t)) SDs, which over 2 hours averages 0.568·a."""
    profiles = [ctdash.Profile(mean, 2, 0, 10, "better"), ctdash.Profile(50, 10, 0, 100, "worse")]
    draws = [[[-1, 0], [-a, -1]] for a in np.linspace(0.5, 1.5, 201)]
    return ctdash.Model(draws[100], ["Sleep", "Worry"], draws=draws, time_unit="hours", profiles=profiles)


def test_the_headline_is_one_step_in_scale_points_with_its_doubt():
    found = ctdash.targets(sleep_and_worry(5), 2)
    assert headline(found) == (
        "Raise Sleep by 2 points and keep it there: over the next 2 h, Worry would average 5.7 points lower "
        "(95% interval 3.0 to 8.4), with a chance of over 99% that this is the best target."
    )
    assert "Lower" not in " ".join([*TITLES.values(), everything_said(found)])


def test_the_advised_step_stays_on_the_scale():
    found = ctdash.targets(sleep_and_worry(9.5), 2)
    assert "by 0.5 points" in headline(found) and "1.4 points lower" in headline(found)
    assert best_scenario(found, "press").interventions == (ctdash.Press("Sleep", 0.25),)
    assert "already at the end of its scale" in headline(ctdash.targets(sleep_and_worry(10), 2))


def test_an_edited_fit_is_never_told_as_evidence():
    fitted = diary_model(3, 0.3, n=50, no_advice="The model does not suit these data.")
    found = ctdash.targets(with_drift(fitted, fitted.drift + np.eye(3, k=-1)), 8)
    assert headline(found).startswith("A what-if, not evidence.")
    assert all(answer(found, kind).startswith("What-if: ") for kind in TITLES)


def test_neither_a_tie_nor_a_doubtful_score_is_explained_as_a_finding():
    assert disagreement(ctdash.targets(ctdash.Model([[-1, 0.3], [0.3, -1]]), 1)) == ""
    # Y1 drives the chain Y1 → Y2 → Y3. Whether anything runs back through it is not known.
    draws = [[[-1, 0, back], [2, -1, 0], [0, 0.5, -1]] for back in np.linspace(-0.1, 0.09, 101)]
    found = ctdash.targets(ctdash.Model(draws[50], draws=draws), 3)
    assert found.hold.score[0] < 0
    assert "Changing Y1 helps the others most, but it is not known to pass on setbacks." in disagreement(
        found
    )


@pytest.mark.parametrize(
    ("harms", "said"),
    [
        ([0.5], " The drawback: c would average 0.28 units higher."),
        ([0.05], ""),
        (
            np.linspace(0.4, 0.6, 201),
            " The drawback: c would average 0.28 units higher (95% interval 0.23 to 0.34).",
        ),
        (np.linspace(-0.1, 0.7, 201), ""),
    ],
)
def test_the_headline_names_a_clear_and_notable_harm(harms, said):
    """Held one unit down for 2 hours, a moves each of the others by 0.568 times its effect."""
    draws = np.array([[[-1, 0, 0], [1, -1, 0], [-harm, 0, -1]] for harm in harms])
    model = ctdash.Model(draws.mean(0), ["a", "b", "c"], draws=draws if len(draws) > 1 else None)
    found = headline(ctdash.targets(model, 2))
    assert found.startswith("Lower a") and found.endswith(said)
    assert ("drawback" in found) == bool(said)
