import numpy as np
import pytest

import ctdash
from ctdash.wording.comparison import comparison_sentences, contrast_sentences


def model(effect=0.0, own=-1.0, **more):
    return ctdash.Model([[own, 0], [effect, -1]], ["Worry", "Sleep"], time_unit="days", **more)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (model(1), model(2), "Worry raises Sleep more strongly (from +1 to +2 per day; change +1)."),
        (model(-2), model(-1), "Worry lowers Sleep less strongly"),
        (model(1), model(-1), "Worry lowers Sleep, which it raises in the first model"),
        (model(0), model(1), "Worry raises Sleep, on which it has no direct effect in the first"),
        (model(1), model(0), "Worry has no direct effect on Sleep"),
        (model(), model(own=-2), "Worry fades faster"),
        (model(), model(own=1), "Worry on itself is higher"),
    ],
)
def test_each_kind_of_change(first, second, words):
    assert words in comparison_sentences(ctdash.compare(first, second, 1))[0]


def test_which_changes_exclude_zero():
    doubt = {"covariance": np.eye(4) / 100}
    lines = comparison_sentences(ctdash.compare(model(1, **doubt), model(2, -1.1, **doubt), 1))
    assert lines[0].startswith("Overall, the dynamics")
    assert "Worry raises Sleep more strongly" in lines[1]
    assert "changes most for Worry, after 1 day" in lines[2]


def test_rounding_is_not_called_a_change():
    stress = ctdash.example("stress")
    found = ctdash.compare(ctdash.convert_time(stress, "months"), stress, np.linspace(0, 50, 2001))
    assert comparison_sentences(found) == [
        "The direct effects among the shared variables are the same in both models."
    ]


def drawn(levels, effect=0.0, own=-1.0, seed=0, spread=1.0):
    """Each level has a standard error of `spread`, and each effect one of 0.1."""
    random, base = np.random.default_rng(seed), model(effect, own)
    errors = random.normal(size=(4000, 2))
    return model(
        effect,
        own,
        draws=random.normal(base.drift, 0.1, (4000, 2, 2)),
        level_draws=levels + spread * (errors - errors.mean(axis=0)),
    )


def said(first, second, **more):
    return contrast_sentences(ctdash.contrast("Arm", first, second, labels=("arm 1", "arm 2"), **more))


def test_levels_come_first_then_the_overall_answer_then_single_effects():
    first, second = drawn([40, 50], 0.5, spread=2), drawn([20, 50], 1.5, seed=1, spread=2)
    lines = said(first, second)
    assert lines[0].startswith("Worry is 20 points lower in arm 2 than in arm 1 (95%: 1")
    assert lines[1] == "For Sleep, a difference is neither shown nor ruled out."
    assert lines[2].endswith("differ between arm 1 and arm 2 (p < 0.01).")
    assert lines[3].startswith("In arm 2, Worry raises Sleep more strongly")
    assert len(lines) == 4
    unnamed = contrast_sentences(ctdash.contrast("Arm", first, second))
    assert comparison_sentences(ctdash.compare(first, second, 1))[:3] == unnamed[:3]


def test_what_is_not_clear_is_not_called_the_same_and_names_no_effect_as_a_finding():
    first, second = drawn([40, 50]), drawn([41, 50], own=-1.3, seed=1)
    for lines in said(first, second), comparison_sentences(ctdash.compare(first, second, 1)):
        assert lines[0].startswith("No level clearly differs")
        assert "not ruled out" in lines[0]
        assert "not clear whether" in lines[1]
        assert "Worry → Worry" in lines[2]
        assert lines[2].endswith("can be chance.")
        assert len(lines) == 3
        assert "same" not in " ".join(lines)


def test_a_difference_of_changes():
    before = drawn([40, 50], seed=2), drawn([45, 50], seed=3)
    lines = said(drawn([41, 50], own=-0.9), drawn([25, 50], own=-2.5, seed=1), before=before)
    assert lines[0].startswith(
        "Worry fell by 20 points in arm 2 and rose by 1 point in arm 1: the changes are 21 points apart (95%: 16.9 to 24.9)"
    )
    assert "changed differently in arm 1 and in arm 2" in lines[2]
    assert lines[3].startswith(
        "The rate at which Worry fades by itself rose by 1.5 per day in arm 2 and fell by 0.1"
    )


def test_without_draws_a_contrast_claims_nothing():
    assert said(model(1), model(2)) == [
        "Without usable draws, nothing can be said on whether the dynamics differ."
    ]
