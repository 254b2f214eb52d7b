import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import ctdash
from ctdash.analysis.transition import cross_effect_sum, lagged, reachable, trajectory
from tests.analysis.cases import (
    GRIDS,
    HARD,
    STRESS,
    chain,
    drifts,
    exact_lagged,
    in_other_units,
    random_drift,
)


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("grid", GRIDS)
def test_hard_matrices_match_mpmath(name, grid):
    drift, dts = HARD[name], GRIDS[grid]
    phi, sums = lagged(drift, dts), cross_effect_sum(drift, dts)
    for row in {min(1, len(dts) - 1), len(dts) // 3, len(dts) - 1}:
        exact = exact_lagged(drift, dts[row])
        np.testing.assert_allclose(phi[row], exact, rtol=1e-10, atol=1e-12)
        assert sums[row] == pytest.approx(exact.sum() - exact.trace(), rel=1e-10, abs=1e-11)


@pytest.mark.parametrize("p", [1, 2, 3, 10, 31, 100])
@pytest.mark.parametrize("grid", GRIDS)
def test_every_size_and_grid_matches_scipy(p, grid):
    drift, dts = random_drift(p), GRIDS[grid]
    np.testing.assert_allclose(lagged(drift, dts), expm(drift * dts[:, None, None]), rtol=0, atol=1e-12)


@pytest.mark.parametrize("grid", GRIDS)
def test_a_stack_equals_its_matrices_one_by_one(grid):
    dts = GRIDS[grid]
    stack = np.array([random_drift(3, seed) * 4.0**seed for seed in range(6)])
    start = np.arange(3.0)
    for function in (lagged, cross_effect_sum, lambda drift, dts: trajectory(drift, start, dts)):
        together = function(stack.reshape(2, 3, 3, 3), dts)
        apart = np.array([function(drift, dts) for drift in stack])
        np.testing.assert_allclose(together, apart.reshape(together.shape), rtol=1e-9, atol=1e-11)


def test_a_long_grid_does_not_drift_off():
    dts = np.linspace(0, 100, 20_000)
    np.testing.assert_allclose(lagged(HARD["undamped"], dts)[:, 0, 1], np.sin(7 * dts), rtol=0, atol=1e-10)


def test_the_far_end_of_a_chain_has_relative_accuracy():
    drift = chain(12)
    np.testing.assert_allclose(lagged(drift, np.array([2.0]))[0], exact_lagged(drift, 2), rtol=1e-11)


def test_units_only_rescale_the_effects():
    rescaled, units = in_other_units(STRESS, decades=4)
    dts = GRIDS["even"]
    np.testing.assert_allclose(
        lagged(rescaled, dts) * units / units[:, None], lagged(STRESS, dts), atol=1e-12
    )


@given(drifts(), st.sampled_from(list(GRIDS)))
def test_an_effect_without_a_path_is_exactly_zero(drift, grid):
    closure = nx.transitive_closure(nx.DiGraph(drift.T != 0), reflexive=True)
    paths = nx.to_numpy_array(closure, weight=None).T
    assert np.array_equal(reachable(drift), paths)
    assert not lagged(drift, GRIDS[grid])[:, paths == 0].any()


@given(drifts(), st.floats(0, 1), st.floats(0, 1))
def test_intervals_compose(drift, one, other):
    short, long, both = lagged(drift, np.array([*sorted((one, other)), one + other]))
    np.testing.assert_allclose(short @ long, both, rtol=0, atol=1e-12 * np.abs(both).max())


@pytest.mark.parametrize("grid", ["even", "uneven"])
def test_no_time_is_the_identity(grid):
    assert np.array_equal(lagged(STRESS, np.array([0, *GRIDS[grid][1:]]))[0], np.eye(4))


ANALYSES = {
    "lagged": ctdash.lagged_effects,
    "centrality": ctdash.centrality,
    "discrete": ctdash.discrete_centrality,
    "effects": lambda model, dts: ctdash.effects(model, dts, 0, 1),
    "pulse": lambda model, dts: ctdash.pulse_response(model, dts, 0, 1e9),
    "press": lambda model, dts: ctdash.press_response(model, dts, 0, 1e9),
}


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.parametrize("dts", [[1, 1000], np.linspace(0, 1000, 11)])
def test_overflow_is_refused(name, dts):
    with pytest.raises(ctdash.TooLargeError, match="Choose a shorter Δt"):
        ANALYSES[name](ctdash.Model(np.ones((3, 3))), dts)


@pytest.mark.parametrize("name", ANALYSES)
def test_at_the_edge_of_overflow_results_are_finite_or_refused(name):
    model, outcomes = ctdash.Model(np.full((5, 5), 0.2)), set()
    for dt in [1, *np.arange(354, 357, 0.25), *np.arange(709, 712, 0.25), 2000]:
        try:
            result = ANALYSES[name](model, dt)
        except ctdash.TooLargeError:
            outcomes.add("refused")
        else:
            outcomes.add(
                all(np.isfinite(v).all() for v in vars(result).values() if isinstance(v, np.ndarray))
            )
    assert outcomes == {"refused", True}
