from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ctdash import Model, centrality, discrete_centrality, lagged_effects
from ctdash.analysis.discrete import betweenness, expected_influence_2
from tests.analysis.cases import GRIDS, HARD, STRESS, chain, random_drift


def networkx_betweenness(phi, number=float):
    graph = nx.empty_graph(len(phi), nx.DiGraph)
    graph.add_weighted_edges_from((i, j, 1 / number(abs(phi[j, i]))) for j, i in np.argwhere(phi) if i != j)
    return list(nx.betweenness_centrality(graph, normalized=False, weight="weight").values())


@pytest.mark.parametrize("p", [1, 2, 3, 7, 30, 100])
@pytest.mark.parametrize("density", [0.2, 1])
def test_betweenness_matches_networkx(p, density):
    rng = np.random.default_rng(p)
    phi = rng.normal(size=(p, p)) ** 3 * (rng.random((p, p)) < density)
    np.testing.assert_allclose(betweenness(phi), networkx_betweenness(phi), atol=1e-9)


@given(
    arrays(int, (6, 6), elements=st.sampled_from([0, 0, 2, -3, 6, -6]), fill=st.nothing()),
    st.floats(1e-6, 1e6),
)
def test_ties_are_shared_as_in_exact_arithmetic(weights, scale):
    expected = networkx_betweenness(weights, lambda weight: Fraction(int(weight)))
    np.testing.assert_allclose(betweenness(weights * scale), expected, atol=1e-12)


def test_two_equal_routes_share_a_pair_despite_rounding():
    diamond = -np.eye(4)
    diamond[[1, 2, 3, 3], [0, 0, 1, 2]] = 0.3, 0.1 * 3, 0.1 * 3, 0.3
    found = discrete_centrality(Model(diamond), np.linspace(0.01, 1, 100))
    assert (found.betweenness == [0, 0.5, 0.5, 0]).all()


def test_a_loop_behind_a_very_weak_edge_is_not_counted_twice():
    phi = np.zeros((4, 4))
    phi[[1, 2, 1, 3, 2], [0, 1, 2, 2, 3]] = 1e-30, 1, 1, 1, 1
    np.testing.assert_allclose(betweenness(phi), networkx_betweenness(phi, Fraction))


@pytest.mark.parametrize("scale", [1e-310, 1e300])
def test_betweenness_ignores_the_overall_size(scale):
    phi = random_drift(6)
    assert np.array_equal(betweenness(phi * scale), betweenness(phi))


@pytest.mark.parametrize("drift", [*HARD.values(), STRESS, chain(12), random_drift(40)])
def test_betweenness_over_a_grid(drift):
    model, dts = Model(drift), np.linspace(0, 3.9, 60)
    found, phi = discrete_centrality(model, dts), lagged_effects(model, dts).lagged
    for row in (0, 1, 17, 59):
        np.testing.assert_allclose(found.betweenness[row], networkx_betweenness(phi[row]), atol=1e-9)


def test_stacks_keep_their_shape():
    stack = np.random.default_rng(0).normal(size=(2, 3, 5, 5))
    for measure in (betweenness, expected_influence_2):
        np.testing.assert_allclose(measure(stack), [[measure(phi) for phi in row] for row in stack])


def test_expected_influence_is_tec_after_one_and_two_steps():
    model, dts = Model(random_drift(6)), GRIDS["uneven"]
    found, once, twice = discrete_centrality(model, dts), centrality(model, dts), centrality(model, 2 * dts)
    np.testing.assert_allclose([found.ei1, found.ei2], [once.tec, once.tec + twice.tec], atol=1e-12)
    assert found.to_frame().set_index(["dt", "variable"]).loc[(dts[-1], "Y2"), "ei2"] == found.ei2[-1, 1]
