import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag

import ctdash
from ctdash import InputError, Model, dynamics, natural_range
from ctdash.analysis.dynamics import curve_grid, is_stable
from ctdash.analysis.transition import lagged
from tests.analysis.cases import HARD, STRESS, chain, drifts, in_other_units, mixed, random_drift

ROTATION = np.array([[0.0, 1], [-1, 0]])


def assert_same_values(found, expected, rtol=1e-9, atol=0):
    def ordered(values):
        return sorted(np.asarray(values, complex), key=lambda z: (round(z.real, 6), round(z.imag, 6)))

    np.testing.assert_allclose(ordered(found), ordered(expected), rtol=rtol, atol=atol)


def exact_eigenvalues(drift):
    with mpmath.workdps(120):
        values = mpmath.eig(mpmath.matrix(drift.tolist()), left=False, right=False)
        return np.array([complex(mpmath.chop(value, 1e-20)) for value in values])


@pytest.mark.parametrize("name", [name for name in HARD if name != "one variable"])
@pytest.mark.parametrize("rescale", [False, True])
def test_hard_matrices_match_mpmath(name, rescale):
    drift = HARD[name]
    seen = in_other_units(drift / 1e3, decades=1.5)[0] if rescale else drift / 1e3
    assert_same_values(dynamics(Model(seen)).eigenvalues * 1e3, exact_eigenvalues(drift))


def test_half_lives_and_periods():
    found = dynamics(Model(block_diag(-0.5 * np.eye(2) + 3 * ROTATION, -2, 0)))
    np.testing.assert_allclose(found.eigenvalues, [0, -0.5 + 3j, -0.5 - 3j, -2])
    np.testing.assert_allclose(found.half_lives, np.array([np.inf, 2, 2, 0.5]) * math.log(2))
    np.testing.assert_allclose(found.periods, np.array([np.inf, 2, 2, np.inf]) * math.pi / 3)
    assert (found.kind, found.stable, found.doubling_time) == ("neutral", False, math.inf)
    assert found.to_frame().loc[1, ["real", "imaginary"]].tolist() == pytest.approx([-0.5, 3])


def test_an_unstable_system_has_a_doubling_time():
    found = dynamics(Model(np.diag([0.25, -1, 0.1])))
    assert (found.kind, found.stable, found.doubling_time) == ("unstable", False, 4 * math.log(2))


@pytest.mark.parametrize("p", [2, 3, 5, 10, 30, 100])
@pytest.mark.parametrize(
    ("auto", "kind"), [(-1, "stable"), (-1e-3, "stable"), (0, "neutral"), (1e-3, "unstable")]
)
def test_a_disguised_chain_neither_oscillates_nor_changes_its_kind(p, auto, kind):
    order = np.random.default_rng(p).permutation(p)
    disguises = [chain(p, auto)[order][:, order], *(mixed(chain(p, auto), seed) for seed in range(3))]
    for drift in [*disguises, in_other_units(disguises[-1])[0]]:
        found = dynamics(Model(drift))
        assert (found.kind, is_stable(drift)) == (kind, kind == "stable")
        assert np.isinf(found.periods).all()
        np.testing.assert_allclose(found.eigenvalues, auto, rtol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_repeated_eigenvalues_stay_apart_from_the_others(seed):
    resonance = np.kron(np.eye(2), 2 * ROTATION) + np.eye(4, k=-2)
    drift = mixed(block_diag(chain(3), chain(4, -2), resonance, -0.9, 0.01 * ROTATION - 3 * np.eye(2)), seed)
    found = dynamics(Model(drift))
    assert_same_values(
        found.eigenvalues, [-1] * 3 + [-2] * 4 + [2j, -2j] * 2 + [-0.9, -3 + 0.01j, -3 - 0.01j]
    )
    assert found.kind == "neutral"
    assert np.isfinite(found.periods).sum() == 6


def test_a_chain_with_weak_feedback_does_not_oscillate():
    p = 40
    found = dynamics(Model(chain(p) + 0.01 * np.eye(p, k=1)))
    assert_same_values(found.eigenvalues, -1 + 0.2 * np.cos(np.arange(1, p + 1) * np.pi / (p + 1)))
    assert np.isinf(found.periods).all()


@pytest.mark.parametrize(
    ("drift", "kind", "oscillates"),
    [
        ([[-0.3, 0.1, 0.2], [0.1, -0.3, 0.2], [0.7, 0.1, -0.8]], "neutral", False),
        ([[0.3, 1.7], [-2.9, -0.3]], "neutral", True),
        ([[0, 1], [-1, -2]], "stable", False),
        ([[-1, 1], [-1e-10, -1]], "stable", True),
        ([[-1e-9, 1], [-1, -1e-9]], "stable", True),
        ([[1e-9, 1], [-1, 1e-9]], "unstable", True),
        ([[-1e9, 1], [1, -1e-6]], "stable", False),
        ([[-1e9, 1], [1, 1e-6]], "unstable", False),
        ([[-1e9, 1, 1], [1, -1e-3, 1e-2], [1, -1e-2, -1e-3]], "stable", True),
        ([[-1e-300]], "stable", False),
    ],
)
def test_borderline_systems(drift, kind, oscillates):
    found = dynamics(Model(drift))
    assert (found.kind, np.isfinite(found.periods).any()) == (kind, oscillates)
    assert is_stable(np.array(drift, float)) == found.stable


@given(drifts(2, 4).map(np.rint), st.integers(0, 100))
def test_the_verdict_is_the_exact_one_in_any_units(drift, seed):
    exact, found = exact_eigenvalues(drift), dynamics(Model(in_other_units(drift, seed, 4)[0]))
    assert found.kind == {-1: "stable", 0: "neutral", 1: "unstable"}[np.sign(exact.real.max())]
    assert np.isfinite(found.periods).sum() == np.count_nonzero(exact.imag)
    assert_same_values(found.eigenvalues, exact)


def test_is_stable_takes_stacks():
    stack = np.array([random_drift(4, seed, shift=0.7) for seed in range(40)]).reshape(5, 8, 4, 4)
    expected = np.linalg.eigvals(stack).real.max(axis=-1) < 0
    assert 0 < expected.mean() < 1
    assert np.array_equal(is_stable(stack), expected)
    assert is_stable(np.empty((3, 0, 0))).tolist() == [True] * 3


@pytest.mark.parametrize(
    ("drift", "shortest", "longest"),
    [
        (STRESS, 1.5, 2),
        (STRESS / 60, 80, 150),
        (in_other_units(STRESS)[0], 1.5, 2),
        (ctdash.example("one-person").drift, 5, 8),
        (chain(30), 40, 60),
        (2 * np.pi * ROTATION, 3, 6),
        ([[0.5]], 3, 8),
        ([[-1, 0], [1, 0]], 3, 6),
        (np.zeros((2, 2)), 1, 10),
        ([[-1e-300]], 1e9, 1e9),
    ],
)
def test_the_natural_range_suits_the_model(drift, shortest, longest):
    assert shortest <= natural_range(Model(drift)) <= longest


EXTREME = [chain(40) + 1e9 * np.eye(40, k=-1) / 2, block_diag(1e3 * HARD["defective loop"], -1e-3), [[1e9]]]


def assert_range_is_round_and_computable(model):
    end = natural_range(model)
    assert float(f"{end:e}".split("e")[0]) in (1, 1.5, 2, 3, 4, 5, 6, 8)
    dts = curve_grid(model, end)
    assert np.isfinite([ctdash.centrality(model, dts).iec, ctdash.discrete_centrality(model, dts).ei2]).all()


@pytest.mark.parametrize("drift", [*HARD.values(), *EXTREME])
def test_the_natural_range_never_overflows(drift):
    assert_range_is_round_and_computable(Model(drift))


@given(drifts(), st.data())
def test_the_natural_range_never_overflows_at_any_speeds(drift, data):
    speeds = data.draw(st.lists(st.integers(-8, 8), min_size=len(drift), max_size=len(drift)))
    assert_range_is_round_and_computable(Model(drift * 10.0 ** np.array(speeds)[:, None]))


def test_a_tame_model_keeps_the_even_grid():
    assert np.array_equal(curve_grid(Model(STRESS), 2), np.linspace(0, 2, 201))


@pytest.mark.parametrize(
    ("drift", "end"),
    [
        (HARD["stiff"], 20),
        (HARD["very stiff"], 10),
        (HARD["undamped"], 40),
        (STRESS, 1000),
        (block_diag(200 * ROTATION - 20 * np.eye(2), -0.1), 30),
    ],
)
def test_straight_lines_on_the_grid_follow_the_curves(drift, end):
    dts = curve_grid(Model(drift), end)
    assert len(dts) <= 1000
    assert (np.diff(dts) > 0).all()
    assert np.isin(np.linspace(0, end, 201), dts).all()
    phi, halfway = lagged(drift, dts), lagged(drift, (dts[1:] + dts[:-1]) / 2)
    assert (np.abs((phi[1:] + phi[:-1]) / 2 - halfway) <= 0.05 * np.abs(phi).max(axis=0)).all()


@pytest.mark.parametrize("damping", [0, 1, 1e3])
def test_the_grid_stays_small_when_the_curves_cannot_be_drawn(damping):
    assert len(curve_grid(Model(1e6 * ROTATION - damping * np.eye(2)), 1000)) <= 1000


@pytest.mark.parametrize(
    ("end", "steps"), [(0, 200), (-1, 200), (math.nan, 200), ([1, 2], 200), (1, 0), (1, 10**6)]
)
def test_a_bad_range_is_refused(end, steps):
    with pytest.raises(InputError):
        curve_grid(Model(STRESS), end, steps)
