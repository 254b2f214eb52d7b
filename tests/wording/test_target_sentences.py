from dataclasses import replace

import numpy as np
from hypothesis import given

import ctdash
from ctdash.wording.targets import TITLES, answer, assumed, disagreement, headline, ranking_sentences
from ctdash.wording.uncertainty import cautions, draws_sentence
from tests.analysis.cases import drifts


def test_stress_discomfort():
    found = ctdash.targets(ctdash.example("stress"), 1.5)
    assert [answer(found, kind) for kind in TITLES] == [
        "Lower Discomfort",
        "Lower Discomfort",
        "Keep Stress steady",
    ]
    assert "lower Discomfort" in headline(found)
    assert "brake" in disagreement(found)
    assert "taken as 1" in assumed(found)[2]


def test_raising_and_who_gets_worse():
    model = ctdash.Model([[-1, 0, 0], [-2, -1, 0], [0.5, 0, -1]], ["Sleep", "Worry", "Guilt"])
    found = ctdash.targets(model, 2, better=["Sleep"])
    assert answer(found, "press") == "Raise Sleep"
    assert ranking_sentences(found, "press") == [
        "Sleep itself is kept 1 spread higher.",
        "But Guilt would get worse.",
        "In no pair does each of the two add to the other.",
    ]
    assert assumed(found)[0].startswith("Higher is better for Sleep; worse for Worry and Guilt.")


def test_doubt_and_no_help():
    assert answer(ctdash.targets(ctdash.example("one-person"), 5), "hold") == "No clear winner"
    assert headline(ctdash.targets(ctdash.Model([[-1, 0.3], [0.3, -1]]), 1)).startswith(
        "No clear winner. Y1 and Y2"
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


def test_cautions():
    person = ctdash.example("one-person")
    assert "group" not in " ".join(cautions(person))
    assert "what-if" in cautions(replace(person, edited=True))[0]
    assert "describes a group" in cautions(replace(person, level="group"))[-1]
    assert "Under 1% of them are unstable" in draws_sentence(1000, 0.001)
