import numpy as np
import pytest
from hypothesis import given
from scipy.linalg import expm

from ctdash import Model, TooLargeError, centrality
from ctdash.analysis.centrality import tec_and_iec
from tests.analysis.cases import (
    GRIDS,
    HARD,
    STRESS,
    centrality_by_definition,
    chain,
    drifts,
    exact_lagged,
    random_drift,
)


def scipy_lagged(drift, dt):
    return expm(drift * dt)


def assert_follows_definition(drift, dts, rows, lagged):
    found = centrality(Model(drift), dts)
    for row in rows:
        expected = centrality_by_definition(drift, dts[row], lagged)
        np.testing.assert_allclose([found.tec[row], found.iec[row]], expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("grid", ["even", "uneven", "even and one more"])
def test_hard_matrices_match_mpmath(name, grid):
    assert_follows_definition(HARD[name], GRIDS[grid], [7, -1], exact_lagged)


@pytest.mark.parametrize("p", [1, 2, 3, 5, 12])
@pytest.mark.parametrize("grid", GRIDS)
def test_every_interval_follows_the_definition(p, grid):
    assert_follows_definition(random_drift(p), GRIDS[grid], range(len(GRIDS[grid])), scipy_lagged)


def test_a_hundred_variables():
    assert_follows_definition(random_drift(100), np.linspace(0, 5, 500), [70, 450], scipy_lagged)


@given(drifts())
def test_any_matrix_follows_the_definition(drift):
    assert_follows_definition(drift, np.linspace(0, 1, 9), [3, 8], scipy_lagged)


def test_a_variable_that_no_path_runs_through_has_exactly_no_iec():
    assert not centrality(Model(random_drift(2)), GRIDS["even"]).iec.any()
    ends = centrality(Model(chain(4)), GRIDS["even"])
    assert not ends.iec[:, [0, 3]].any()
    assert not ends.tec[:, 3].any()
    assert (ends.iec[1:, 1:3] > 0).all()


@pytest.mark.parametrize("grid", GRIDS)
def test_a_stack_equals_its_matrices_one_by_one(grid):
    stack = np.array([STRESS, chain(4), random_drift(4)])
    apart = np.stack([tec_and_iec(drift, GRIDS[grid]) for drift in stack], axis=1)
    np.testing.assert_allclose(tec_and_iec(stack, GRIDS[grid]), apart, rtol=0, atol=1e-12)


def test_overflow_with_a_variable_held_does_not_blame_a_stable_system():
    stable = Model([[1, -2, 0], [2, -3, 0], [1, 0, -1]])
    with pytest.raises(TooLargeError, match="when a variable is held"):
        centrality(stable, 1000)


def test_the_frame_has_a_row_for_each_interval_and_variable():
    found = centrality(Model(STRESS, list("abcd")), [0.5, 1])
    row = found.to_frame().set_index(["dt", "variable"]).loc[1, "b"]
    assert row.to_dict() == {"tec": found.tec[1, 1], "iec": found.iec[1, 1]}
