import dataclasses

import numpy as np
import pytest

from ctdash import InputError, Model, Profile

DRIFT = [[-1, 0.5], [0, -2]]


def test_a_model_is_a_frozen_copy():
    drift = np.array(DRIFT)
    model = Model(drift)
    drift[0, 0] = 9
    assert model.drift.tolist() == DRIFT
    assert (model.variables, model.size, model.profiles) == (("Y1", "Y2"), 2, (Profile(), Profile()))
    with pytest.raises(ValueError, match="read-only"):
        model.drift[0, 0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.name = "Other"


def test_a_changed_copy_is_checked_again():
    model = Model(DRIFT, ["a", "b"], np.eye(2), [DRIFT, DRIFT], time_unit="h", caveats=["Careful."])
    changed = dataclasses.replace(model, name=" New\nname ")
    assert (changed.name, changed.time_unit, changed.caveats) == ("New name", "hours", ("Careful.",))
    assert changed.draws.shape == (2, 2, 2)
    with pytest.raises(InputError, match="for each of the 1 variables"):
        dataclasses.replace(model, drift=[[-1]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"drift": []}, "is empty"),
        ({"drift": [[1, 2]]}, "must be square"),
        ({"drift": 3}, "must be square"),
        ({"drift": [[1, 2], [3]]}, "rows of equal length"),
        ({"drift": [["a"]]}, "only real numbers"),
        ({"drift": [[1j]]}, "only real numbers"),
        ({"drift": [[10**400]]}, "only real numbers"),
        ({"drift": [[1, None], [0, 1]]}, "nan at row 1, column 2"),
        ({"drift": [[1, 0], [np.inf, 1]]}, "inf at row 2, column 1"),
        ({"drift": [[-2e9]]}, "Give a number between"),
        ({"drift": np.eye(101)}, "at most 100 variables"),
        ({"variables": "ab"}, "one name for each"),
        ({"variables": ["a", " \t"]}, "Variable 2 has no name"),
        ({"variables": ["a", "a "]}, "used twice"),
        ({"variables": ["é", "e\u0301"]}, "used twice"),
        ({"variables": ["a", "b" * 101]}, "too long"),
        ({"diffusion": np.eye(3)}, "must be 2 × 2, but is 3 × 3"),
        ({"diffusion": [[1, 0], [0, -1]]}, "row 2 is negative"),
        ({"diffusion": [[1, 0], [0.5, 1]]}, "not symmetric"),
        ({"diffusion": [[1e-8, 2], [2, 1e8]]}, "not positive semi-definite"),
        ({"diffusion": [[0, 0.1], [0.1, 1]]}, "not positive semi-definite"),
        ({"diffusion": [[0, 1e10], [1e10, 0]]}, "not positive semi-definite"),
        ({"draws": [DRIFT]}, "between 2 and"),
        ({"draws": DRIFT}, "must be n × 2 × 2"),
        ({"draws": [DRIFT, [[0, 0], [0, np.nan]]]}, "draw 2, row 2, column 2"),
        ({"covariance": np.eye(2)}, "must be 4 × 4"),
        ({"drift_se": DRIFT}, "standard error is negative"),
        ({"time_unit": "fortnights"}, "not a time unit"),
        ({"profiles": [Profile()]}, "one profile for each"),
    ],
)
def test_bad_input_is_refused_in_one_line(arguments, message):
    with pytest.raises(InputError, match=message) as refusal:
        Model(**{"drift": DRIFT, **arguments})
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("diffusion", [np.zeros((2, 2)), np.diag([0, 1e-12]), [[1, 1.00001], [1.00001, 1]]])
def test_a_singular_or_rounded_diffusion_is_accepted(diffusion):
    assert np.array_equal(Model(DRIFT, diffusion=diffusion).diffusion, diffusion)


def test_one_caveat_is_not_split_into_letters():
    assert Model(DRIFT, caveats="Careful.").caveats == ("Careful.",)


def test_variables_are_found_by_name_or_position():
    model = Model(-np.eye(4), ["Low mood", "sad", "SAD", "0"])
    asked = ["low  MOOD", "sad", "SAD", "0", 0, np.int64(2)]
    assert [model.index(variable) for variable in asked] == [0, 1, 2, 3, 0, 2]
    for unknown in ("Sad", "other", -1, 4, 0.0, None):
        with pytest.raises(InputError, match="Choose from: Low mood, sad, SAD, 0"):
            model.index(unknown)


def test_a_position_is_two_finite_numbers():
    assert Profile(position=[1, 2]).position == (1.0, 2.0)
    for position in ([1], [1, np.nan]):
        with pytest.raises(InputError, match="A position"):
            Profile(position=position)
