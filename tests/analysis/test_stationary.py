import mpmath
import numpy as np
import pytest
from scipy.linalg import solve_continuous_lyapunov

from ctdash import InputError, TooLargeError
from ctdash.analysis.stationary import momentary_share, standardized_drift, stationary_covariance
from tests.analysis.cases import HARD, STRESS, chain, in_other_units, random_drift


def random_diffusion(p):
    root = np.random.default_rng(p).normal(size=(p, p))
    return root @ root.T / p


@pytest.mark.parametrize("p", [1, 2, 5, 30, 100])
def test_a_stack_matches_scipy(p):
    stack, diffusion = np.array([random_drift(p, seed, shift=2) for seed in range(3)]), random_diffusion(p)
    expected = [solve_continuous_lyapunov(drift, -diffusion) for drift in stack]
    np.testing.assert_allclose(stationary_covariance(stack, diffusion), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ["defective chain", "defective loop", "very stiff", "mixed units"])
def test_hard_matrices_match_mpmath(name):
    drift, p = HARD[name], len(HARD[name])
    with mpmath.workdps(50):
        left, right = (
            mpmath.matrix(np.kron(*pair).tolist()) for pair in ((drift, np.eye(p)), (np.eye(p), drift))
        )
        exact = mpmath.lu_solve(left + right, (-random_diffusion(p)).ravel().tolist())
    found = stationary_covariance(drift, random_diffusion(p))
    np.testing.assert_allclose(found.ravel(), np.array(exact.tolist(), float).ravel(), rtol=1e-10)


def test_the_standardized_drift_does_not_depend_on_units():
    diffusion, (rescaled, units) = random_diffusion(4), in_other_units(STRESS, decades=4)
    found = standardized_drift(rescaled, diffusion * np.outer(units, units))
    np.testing.assert_allclose(found, standardized_drift(STRESS, diffusion), rtol=1e-10)


def test_a_variable_without_input_has_exactly_no_variance():
    diffusion = np.diag([0.0, 1, 0])
    assert not stationary_covariance(chain(3), diffusion)[0].any()
    with pytest.raises(InputError, match="Variable 1 never varies"):
        standardized_drift(chain(3), diffusion)


@pytest.mark.parametrize("name", ["singular", "undamped", "unstable"])
def test_only_a_stable_system_has_one(name):
    with pytest.raises(InputError, match="not stable"):
        stationary_covariance(HARD[name], np.eye(3))


def test_overflow_is_refused():
    with pytest.raises(TooLargeError):
        stationary_covariance(1e9 * np.eye(30, k=-1) - np.eye(30), np.eye(30))


def test_the_momentary_share_of_a_stack_is_unknown_only_where_it_is_unstable():
    diffusion, momentary = random_diffusion(4), np.diag([0, 1, 2, 3.0])
    lasting = np.diag(solve_continuous_lyapunov(STRESS, -diffusion))
    found = momentary_share(np.array([STRESS, -STRESS]), diffusion, momentary)
    np.testing.assert_allclose(found, [np.arange(4) / (np.arange(4) + lasting), [np.nan] * 4])
