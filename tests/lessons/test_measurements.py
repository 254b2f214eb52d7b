from dataclasses import replace

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad_vec
from scipy.linalg import expm, solve_continuous_lyapunov

import ctdash
from ctdash import InputError, Model
from ctdash.examples.mechanisms import (
    PUBLISHED_SHARES,
    TRIAL_START,
    aspirin_trial,
    integrating_chain,
    trial_share,
)

CHAIN, AT_ZERO = integrating_chain(), np.zeros((4, 4))
EARLIER = [("X1", 2), ("X2", 5), ("X3", 5)]
PAIR = Model([[-1, 0], [0.8, -1]], ["a", "b"], np.eye(2))
PUBLISHED_SAMPLE = 1000


def random_model(seed, p=3):
    rng = np.random.default_rng(seed)
    root, start = rng.normal(size=(2, p, p))
    drift = rng.normal(0, 0.6, (p, p)) - 0.5 * np.eye(p)
    return Model(drift, diffusion=root @ root.T + 0.1 * np.eye(p)), start @ start.T + 0.1 * np.eye(p)


def by_quadrature(model, start, first, second):
    (i, t), (j, s) = first, second

    def shared(u):
        return expm(model.drift * (t - u)) @ model.diffusion @ expm(model.drift * (s - u)).T

    noise = quad_vec(shared, 0, min(s, t))[0]
    return (expm(model.drift * t) @ start @ expm(model.drift * s).T + noise)[i, j]


def test_aspirin_lagged_effects_include_one_that_the_drift_lacks():
    phi = ctdash.lagged_effects(ctdash.example("aspirin"), [3]).lagged[0]
    assert (round(phi[1, 0], 2), round(phi[2, 0], 4), round(phi[2, 1], 6)) == (-21.80, -0.0947, 0.000138)
    assert not np.triu(phi, 1).any()


@pytest.mark.parametrize(
    ("row", "total", "shares"),
    [
        ([-500, -2.1], -0.425, [15.9, 21.6]),
        ([-80, -1 / 3], -0.287, [53.1, 74.6]),
        ([-40, -1 / 6], -0.187, [59.6, 88.4]),
    ],
)
def test_exact_mediated_shares(row, total, shares):
    model = Model([[0, 0, 0], [*row, 0], [0, 0.001, -0.5]], ["E", "M", "D"], np.diag([0, 100**2, 0.01**2]))
    for time, share in zip((2.5, 5), shares, strict=True):
        found = trial_share(aspirin_trial(-row[1], row[0]), time)
        assert (round(found.total, 3), round(100 * found.share, 1)) == (total, share)
        regression = ctdash.implied_regression(
            model, outcome=("D", 5), predictors=[("E", 0), ("M", time)], start_covariance=TRIAL_START
        )
        assert regression.coefficients[0] == pytest.approx(found.direct)


@pytest.mark.parametrize(("effect", "speed", "published"), PUBLISHED_SHARES)
def test_published_shares_lie_within_simulation_error(effect, speed, published):
    model, rng = aspirin_trial(speed, effect), np.random.default_rng(1)
    for time, share in published.items():
        joint = ctdash.measurement_covariance(model, [(0, 0), (1, time), (2, 5)], TRIAL_START).covariance
        root = np.linalg.cholesky(joint)
        data = rng.normal(size=(400, PUBLISHED_SAMPLE, 3)) @ root.T
        moments = data.mT @ data
        direct = np.linalg.solve(moments[:, :2, :2], moments[:, :2, 2:])[:, 0, 0]
        sampled = 1 - direct / (moments[:, 0, 2] / moments[:, 0, 0])
        assert abs(share - trial_share(model, time).share) < 2.5 * sampled.std()


def test_share_nears_the_truth_as_the_mediator_is_measured_more_often():
    shares = [trial_share(aspirin_trial(), 5, count).share for count in (1, 2, 5, 20, 150)]
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1, abs=0.002)


def test_chain_coefficients_exact_and_as_published():
    found = ctdash.implied_regression(CHAIN, ("X4", 10), EARLIER, AT_ZERO)
    assert found.coefficients.round(3).tolist() == [-2.540, 21.539, 4.823]
    assert (abs(found.coefficients - [-3.93, 20.93, 4.87]) < 2 * np.array([1.19, 0.41, 0.20])).all()
    fisher_z = np.arctanh(found.partial_correlations[:2]) - np.arctanh([-0.104, 0.853])
    assert (abs(fisher_z) < 2 / PUBLISHED_SAMPLE**0.5).all()
    assert found.to_frame()["predictor"].tolist() == ["X1(2)", "X2(5)", "X3(5)"]


@pytest.mark.parametrize("seed", range(3))
def test_covariance_and_regression_match_quadrature_in_any_order(seed):
    model, start = random_model(seed)
    taken = [(1, 1.5), (0, 2.0), (2, 0.0), (0, 0.3), (2, 1.5)]
    expected = np.array([[by_quadrature(model, start, a, b) for b in taken] for a in taken])
    joint = ctdash.measurement_covariance(model, taken, start)
    np.testing.assert_allclose(joint.covariance, expected, rtol=1e-8)
    assert len(joint.to_frame()) == 25

    found, precision = ctdash.implied_regression(model, taken[0], taken[1:], start), np.linalg.inv(expected)
    np.testing.assert_allclose(found.coefficients, -precision[0, 1:] / precision[0, 0], rtol=1e-7)
    partial = -precision[0, 1:] / np.sqrt(precision[0, 0] * np.diag(precision)[1:])
    np.testing.assert_allclose(found.partial_correlations, partial, rtol=1e-7)
    assert found.residual_variance == pytest.approx(1 / precision[0, 0])


def test_close_measurements_of_a_smooth_process_keep_their_digits():
    taken = [(3, 9.75), (2, 9.875), (3, 9.875), (3, 10)]

    def entry(i, t, j, s):
        def kernel(u):
            terms = ((t - u) ** (i - k) * (s - u) ** (j - k) for k in range(min(i, j) + 1))
            return sum(x / mpmath.factorial(i - k) / mpmath.factorial(j - k) for k, x in enumerate(terms))

        return mpmath.quad(kernel, [0, min(s, t)])

    with mpmath.workdps(40):
        joint = mpmath.matrix([[entry(*a, *b) for b in taken] for a in taken])
        expected = list(map(float, mpmath.lu_solve(joint[:3, :3], joint[:3, 3])))
    found = ctdash.implied_regression(CHAIN, taken[3], taken[:3], AT_ZERO)
    np.testing.assert_allclose(found.coefficients, expected, rtol=1e-6)


def test_start_is_stationary_by_default():
    gamma = solve_continuous_lyapunov(PAIR.drift, -PAIR.diffusion)
    for time in (0, 7):
        found = ctdash.measurement_covariance(PAIR, [("a", time), ("b", time + 1)]).covariance
        assert found[1].tolist() == pytest.approx([(expm(PAIR.drift) @ gamma)[1, 0], gamma[1, 1]])


def test_an_outcome_may_follow_wholly_from_its_predictors():
    model = replace(PAIR, diffusion=np.zeros((2, 2)))
    found = ctdash.implied_regression(model, ("b", 1), [("a", 0), ("b", 0)], np.eye(2))
    np.testing.assert_allclose(found.coefficients, expm(PAIR.drift)[1])
    np.testing.assert_allclose(found.partial_correlations, 1)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.floats(0.01, 2))
def test_a_full_wave_screens_off_the_past_exactly(seed, dt):
    model, start = random_model(seed)
    waves = [(k, time) for time in (0.5, 0.5 + dt) for k in range(3)]
    found = ctdash.implied_regression(model, (1, 0.5 + 2 * dt), waves, start)
    assert not found.coefficients[:3].any()
    rates = ctdash.wave_arrows(model, [dt]).rates[0]
    np.testing.assert_allclose(found.coefficients[3:], (np.eye(3) + dt * rates)[1], rtol=1e-6)


def test_chain_dag_marks_the_arrows_that_skip_a_link():
    dag = ctdash.measurement_dag(CHAIN, [("X4", 10), *reversed(EARLIER)], AT_ZERO)
    assert dag.measurements == (*EARLIER, ("X4", 10))
    assert {str(arrow): arrow.false for arrow in dag.arrows} == {
        "X1(2) → X2(5)": False,
        "X1(2) → X3(5)": True,
        "X2(5) → X3(5)": False,
        "X1(2) → X4(10)": True,
        "X2(5) → X4(10)": True,
        "X3(5) → X4(10)": False,
    }
    assert dag.to_frame()["coefficient"][3:].round(3).tolist() == [-2.540, 21.539, 4.823]


def test_dag_can_point_against_the_mechanism_and_omits_screened_arrows():
    backwards = ctdash.measurement_dag(PAIR, [("b", 0), ("a", 1)]).arrows
    assert [(str(arrow), arrow.false) for arrow in backwards] == [("b(0) → a(1)", True)]
    own = ctdash.measurement_dag(PAIR, [("a", 0), ("a", 1), ("a", 2)]).arrows
    assert [(str(arrow), arrow.false) for arrow in own] == [("a(0) → a(1)", False), ("a(1) → a(2)", False)]


def test_false_arrows_shrink_with_the_interval():
    found = ctdash.wave_arrows(CHAIN, [0, 0.1, 2])
    np.testing.assert_allclose(found.rates[:, 3, :3], [[dt**2 / 6, dt / 2, 1] for dt in found.dts])
    assert (found.false == np.tri(4, k=-2)).all()
    assert found.to_frame()["false"].sum() == 9


@pytest.mark.parametrize(
    ("model", "predictors", "start", "words"),
    [
        (PAIR, [("a", 1), ("A", 1.0)], None, "a is measured twice at time 1"),
        (PAIR, [("b", 5)], None, "b is measured twice"),
        (PAIR, [], None, "at least one predictor"),
        (PAIR, ("a", 1), None, "as a list"),
        (PAIR, [("c", 1)], None, "no variable “c”"),
        (PAIR, [("a", -1)], None, "before the start"),
        (PAIR, [("a", np.nan)], None, "a is measured is nan"),
        (PAIR, [("a", k) for k in range(200)], None, "between 1 and 200"),
        (PAIR, [("a", 1)], np.eye(3), "must be 2 × 2"),
        (PAIR, [("a", 0)], np.zeros((2, 2)), r"singular: a\(0\) is the same"),
        (PAIR, [("a", 0), ("b", 0)], np.ones((2, 2)), "singular: .* follows from"),
        (replace(PAIR, diffusion=None), [("a", 1)], None, "no diffusion"),
        (CHAIN, [("X1", 1)], None, "Give start_covariance"),
        (Model(np.eye(2), diffusion=np.eye(2)), [(0, 300), (0, 600)], np.eye(2), "overflow"),
    ],
)
def test_bad_regressions_are_refused(model, predictors, start, words):
    with pytest.raises(InputError, match=words):
        ctdash.implied_regression(model, (1, 5), predictors, start)


def test_bad_mediation_is_refused():
    with pytest.raises(InputError, match="between the treatment and the outcome"):
        ctdash.mediated_share(PAIR, ("b", 2), ("a", 0), [("a", 3)])
    with pytest.raises(InputError, match="no total effect"):
        ctdash.mediated_share(replace(PAIR, drift=-np.eye(2)), ("b", 2), ("a", 0), [("a", 1)])
