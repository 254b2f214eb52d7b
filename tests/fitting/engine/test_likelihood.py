from dataclasses import replace

import numpy as np
import pytest

from ctdash.fitting.engine.banded import invert, solve_tridiagonal
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.search import Point
from ctdash.fitting.engine.starts import Starts
from ctdash.fitting.engine.transitions import ExactIntervals, split
from ctdash.fitting.options import FitOptions
from ctdash.fitting.prediction import residuals
from ctdash.fitting.unscaling import likelihood_fit
from tests.fitting.joint_gaussian import minus2ll_and_residuals, over
from tests.fitting.made_up import definition_variables, diaries

MODELS = [
    {"start": start, "traits": traits, "measurement_error": error}
    for start in ("stationary", "free")
    for traits in (False, True)
    for error in (False, True)
] + [
    {"start": "stationary", "traits": True, "trend": True, "zeros": (("V1", "V2"),)},
    {"start": "stationary", "traits": False, "trend": True, "intercept": False},
    {"start": "free", "traits": True, "origin": 7.0, "trend": True, "measurement_error": True},
    {"start": "free", "traits": True, "zeros": (("V1", "V1"), ("V2", "V1"), ("V3", "V1"))},
    {"start": "free", "traits": True, "origin": 7.0, "dynamic_error": False, "measurement_error": True},
    {"start": "free", "traits": False, "intercept": False, "dynamic_error": False, "measurement_error": True},
]


def small_problem(model, missing=0.25, transition=None):
    """Persons of unequal length, one with a single row, and a point that is no optimum."""
    rng, series = np.random.default_rng(1), diaries(1, 3, 9, 7)
    values = np.where(rng.random(series.values.shape) < missing, np.nan, series.values * [1, 30, 0.1])
    kept = ~np.isnan(values).all(axis=1) & (rng.random(63) < 0.9) & (np.arange(63) <= 56)
    series = replace(series.rows(kept), values=values[kept])
    problem = Problem(series, FitOptions(**model, method="ml"), transition)
    vector = next(iter(Starts(problem))).vector
    return problem, vector + rng.normal(0, 0.03, len(vector))


@pytest.mark.parametrize("missing", [0, 0.05, 0.4])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_likelihood_and_residuals_equal_the_joint_gaussian(model, missing):
    problem, vector = small_problem(model, missing)
    fit = likelihood_fit(problem, Point(vector, *problem(vector), np.eye(len(vector))), False, "")
    minus2ll, errors = minus2ll_and_residuals(fit, problem.series)
    assert fit.minus2ll == pytest.approx(minus2ll, rel=1e-9)
    np.testing.assert_allclose(residuals(fit, problem.series), errors, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "transition"), [*((model, None) for model in MODELS), (MODELS[7], definition_variables)]
)
def test_gradient_equals_differences(model, transition):
    problem, vector = small_problem(model, transition=transition)
    steps = 1e-6 * np.eye(len(vector))
    expected = [(problem(vector + step)[0] - problem(vector - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(problem(vector)[1], expected, rtol=1e-5, atol=1e-5)


def test_an_unstable_drift_has_no_stationary_likelihood():
    problem, vector = small_problem(MODELS[0])
    vector[0] = 5
    assert problem(vector)[0] == np.inf


@pytest.mark.parametrize(
    "drift",
    [[[-1, 0], [1, -1]], [[0, 0], [1, 0]], [[0, 0], [0, 0]], [[-300, 2], [1, -0.01]], [[0.02, -3], [3, 0]]],
)
def test_transitions_for_defective_singular_stiff_and_unstable_drifts(drift):
    drift, diffusion = np.array(drift, float), np.array([[1, 0.3], [0.3, 2]])
    dts = np.array([1e-6, 0.25, 1, 1.7, 42, 500])
    for dt, blocks in zip(dts, ExactIntervals(dts)(drift, diffusion)[0], strict=True):
        for found, expected in zip(split(blocks), over(drift, diffusion, dt), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-8 * np.abs(expected).max() + 1e-200)


@pytest.mark.parametrize("n", [1, 2, 3, 8, 61])
def test_cyclic_reduction_equals_a_dense_inverse(n):
    rng, rows = np.random.default_rng(n), np.arange(n)
    factor = np.zeros((n, 2, n, 2))
    factor[rows, :, rows] = rng.normal(0, 0.3, (n, 2, 2)) + 2 * np.eye(2)
    factor[rows[1:], :, rows[:-1]] = rng.normal(size=(n - 1, 2, 2))
    dense = factor.reshape(2 * n, -1) @ factor.reshape(2 * n, -1).T

    def bands(matrix):
        blocks = matrix.reshape(n, 2, n, 2)
        return blocks[rows, :, rows], blocks[rows, :, rows - 1] * (rows > 0)[:, None, None]

    right = rng.normal(size=(n, 2, 3))
    solved = solve_tridiagonal(*bands(dense), right, 2)
    np.testing.assert_allclose(dense @ solved.solution.reshape(-1, 3), right.reshape(-1, 3))
    np.testing.assert_allclose([solved.diagonal, solved.lower], bands(np.linalg.inv(dense)), atol=1e-12)
    assert solved.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1])


@pytest.mark.parametrize("n", [2, 100])
def test_an_indefinite_covariance_is_noticed(n):
    with pytest.raises(np.linalg.LinAlgError):
        invert(np.tile([[1.0, 2], [2, 1]], (n, 1, 1)))
