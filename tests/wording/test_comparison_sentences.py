import numpy as np
import pytest

import ctdash
from ctdash.wording.comparison import comparison_sentences


def model(effect=0.0, own=-1.0, **more):
    return ctdash.Model([[own, 0], [effect, -1]], ["Worry", "Sleep"], time_unit="days", **more)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (model(1), model(2), "Worry raises Sleep more strongly (from +1 to +2 per day; change +1)."),
        (model(-2), model(-1), "Worry lowers Sleep less strongly"),
        (model(1), model(-1), "Worry lowers Sleep, which it raises in the first"),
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
    assert ["could be zero" in line for line in lines[:2]] == [False, True]
    assert lines[2].endswith("excludes zero for Worry → Sleep.")
    assert "changes most for Worry, after 1 day" in lines[3]


def test_rounding_is_not_called_a_change():
    stress = ctdash.example("stress")
    found = ctdash.compare(ctdash.convert_time(stress, "months"), stress, np.linspace(0, 50, 2001))
    assert comparison_sentences(found) == [
        "The direct effects among the shared variables are the same in both models."
    ]
