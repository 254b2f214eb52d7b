from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad_vec
from scipy.linalg import expm

from ctdash import InputError, change_parameters, convert_parameters, expected_change
from ctdash.lessons.change_scores import FORMS, PARTS

DRIFTS = [
    [[-0.40, 0.11], [0.17, -0.56]],
    [[0, 0], [0, 0]],
    [[-1, 0], [1, -1]],
    [[0.3, 0], [0.5, -0.3]],
    [[0, -1], [1, 0]],
]
START = np.array([[2, 0.3], [0.3, 1]])


def dual(drift):
    return change_parameters(
        drift,
        intercept=[1, -2],
        error_covariance=[[1, 0.5], [0.5, 2]],
        trait_covariance=[[0.5, 0.1], [0.1, 0.3]],
        start_by_trait_covariance=[[0.2, -0.1], [0.05, 0.1]],
    )


def assert_same(found, expected):
    assert (found.form, found.dt) == (expected.form, expected.dt)
    for part in PARTS:
        assert_allclose(getattr(found, part), getattr(expected, part), atol=1e-9)


def test_the_published_conversions():
    one = change_parameters(-0.41, error_covariance=1)
    step, change = (convert_parameters(one, form, 1) for form in FORMS[1:])
    found = [step.effects, step.error_covariance, change.effects, change.error_covariance]
    assert np.round(found, 2).ravel().tolist() == [0.66, 0.68, -0.34, 0.68]
    two = convert_parameters(change_parameters(DRIFTS[0]), "autoregressive", 1)
    assert two.effects.round(3).tolist() == [[0.676, 0.068], [0.106, 0.577]]


@pytest.mark.parametrize("drift", DRIFTS)
def test_each_part_against_numerical_integrals(drift):
    given, dt = dual(drift), 1.7
    a = given.effects
    h = quad_vec(lambda s: expm(a * s), 0, dt)[0]
    q = quad_vec(lambda s: expm(a * s) @ given.error_covariance @ expm(a * s).T, 0, dt)[0]
    traits, between = h @ given.trait_covariance @ h.T, given.start_by_trait_covariance @ h.T
    expected = {
        "autoregressive": [expm(a * dt), h @ given.intercept, q, traits, between],
        "change score": [
            (expm(a * dt) - np.eye(2)) / dt,
            h @ given.intercept / dt,
            q,
            traits / dt**2,
            between / dt,
        ],
    }
    for form, parts in expected.items():
        for part, values in zip(PARTS, parts, strict=True):
            assert_allclose(getattr(convert_parameters(given, form, dt), part), values, atol=1e-10)


@pytest.mark.parametrize("drift", DRIFTS)
def test_every_route_leads_to_the_same_parameters(drift):
    for first, second, dt in product(FORMS, FORMS, (0.5, 2)):
        by_way_of = convert_parameters(convert_parameters(dual(drift), first, 2), second, dt)
        assert_same(by_way_of, convert_parameters(dual(drift), second, dt))


def test_a_singular_diffusion_comes_back():
    given = change_parameters([[-1, 0], [1, -2]], error_covariance=[[1, 0], [0, 0]])
    assert_same(convert_parameters(convert_parameters(given, "change score", 0.7), "continuous"), given)


def test_a_flip_of_sign_has_discrete_forms_only():
    flipping = change_parameters(-0.5, "change score", 3)
    assert convert_parameters(flipping, "autoregressive").effects == -0.5
    with pytest.raises(InputError, match="No real drift matrix"):
        convert_parameters(flipping, "continuous")


def test_the_memory_example():
    curve = expected_change(change_parameters(-0.09, intercept=6.10), 2.95, [0, 7.5 - 2])
    assert curve.to_frame()["mean"].round(2).tolist() == [2.95, 28.26]


@pytest.mark.parametrize("drift", DRIFTS)
@pytest.mark.parametrize("form", FORMS)
def test_curves_against_a_wave_by_wave_recursion(drift, form):
    step = convert_parameters(dual(drift), "autoregressive", 0.5)
    between, zeros = step.start_by_trait_covariance, np.zeros((2, 2))
    move = np.block([[step.effects, np.eye(2)], [zeros, np.eye(2)]])
    mean = np.r_[3, 1, step.intercept]
    covariance = np.block([[START, between], [between.T, step.trait_covariance]])
    curve = expected_change(convert_parameters(dual(drift), form, 0.5), [3, 1], np.arange(9) / 2, START)
    for means, sds in zip(curve.means, curve.sds, strict=True):
        assert_allclose([means, sds**2], [mean[:2], np.diag(covariance)[:2]], atol=1e-9)
        mean, covariance = move @ mean, move @ covariance @ move.T
        covariance[:2, :2] += step.error_covariance


def test_the_frame_names_each_number_once():
    frame = dual(DRIFTS[0]).to_frame().set_index(["parameter", "row", "column"])["value"]
    assert len(frame) == 16 and frame["effects", "Y2", "Y1"] == 0.17 and frame["intercept", "Y2", ""] == -2


def back(phi, error):
    return convert_parameters(
        change_parameters(phi, "autoregressive", 1, error_covariance=error), "continuous"
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: change_parameters(0.5, "lagged", 1), "must be one of"),
        (lambda: change_parameters(0.5, "autoregressive"), "Give dt"),
        (lambda: change_parameters(0.5, "autoregressive", 0), "above 0"),
        (lambda: change_parameters("a"), "real numbers"),
        (lambda: change_parameters(-1, intercept=[1, 2]), "intercept must be"),
        (lambda: change_parameters(-1, trait_covariance=-1), "negative"),
        (lambda: back([[0.5, 0], [0.9, 0.5]], [[1, 0], [0, 0.01]]), "No continuous-time process"),
        (lambda: back(np.eye(31) / 2, np.eye(31)), "at most 30"),
        (lambda: expected_change(change_parameters(-0.3, "change score", 2), 1, [3]), "between its waves"),
        (lambda: expected_change(change_parameters(-0.3, "change score", 1), 1, [1e8]), "at most"),
        (lambda: expected_change(change_parameters(9, "change score", 1), 1, [999]), "overflow"),
        (lambda: expected_change(dual(DRIFTS[0]), [1, 1], [1]), "start and the traits"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
