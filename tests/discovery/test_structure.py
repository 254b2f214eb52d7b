"""Steps 2 and 3, against networkx and brute force."""

import pickle
from collections import Counter
from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import stats

from ctdash.discovery.structure import betweenness, robustness
from ctdash.discovery.structure.adjacency import arcs_of
from ctdash.discovery.structure.measures import measure, scaling_fit
from ctdash.discovery.structure.modules import find_modules
from ctdash.discovery.structure.properties import network_properties
from ctdash.discovery.structure.random_networks import matched_null, plain_null
from ctdash.discovery.structure.robustness import weak_points
from ctdash.exports.drawing import chart_svg
from ctdash.figures.charts import untyped
from ctdash.figures.graph_charts import degree_figure, path_length_figure, removal_figure
from ctdash.model import InputError
from ctdash.model.network import Network
from ctdash.results.causal_network import central_table, properties_table
from ctdash.wording import discovery as words

SHAPES = {
    "sparse": nx.gnm_random_graph(70, 90, 1),
    "dense": nx.gnm_random_graph(25, 150, 2),
    "tree": nx.barabasi_albert_graph(40, 1, 3),
    "grid": nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 6)),
    "pieces": nx.disjoint_union_all([nx.cycle_graph(8), nx.lollipop_graph(5, 4), nx.complete_graph(4)]),
}


def network_of(graph, how="given", **known):
    return Network(
        tuple(f"n{k:03}" for k in range(len(graph))), list(graph.edges), (how,) * graph.size(), **known
    )


def largest(graph):
    return max(map(len, nx.connected_components(graph)), default=0)


def path_lengths(graph):
    return [far for _, row in nx.all_pairs_shortest_path_length(graph) for far in row.values() if far]


@pytest.mark.parametrize(("nodes", "links"), [(5, 3), (12, 80), (64, 100), (130, 260)])
def test_measures_of_a_stack_equal_those_of_networkx(nodes, links):
    graphs = [nx.gnm_random_graph(nodes, links, seed, directed=True) for seed in range(3)]
    found = measure(nodes, np.array([list(graph.edges) for graph in graphs]))
    for k, graph in enumerate(graphs):
        lengths = path_lengths(graph)
        assert {far: n for far, n in enumerate(found.paths[k]) if n} == Counter(lengths)
        assert found.diameter[k] == max(lengths)
        assert found.path_length[k] == pytest.approx(np.mean(lengths))
        assert found.clustering[k] == pytest.approx(nx.average_clustering(graph))
        assert found.degree_spread[k] == pytest.approx(np.std([d for _, d in graph.degree]))
        for counts, degrees in ((found.in_degrees, graph.in_degree), (found.out_degrees, graph.out_degree)):
            assert {d: n for d, n in enumerate(counts[k]) if n} == Counter(d for _, d in degrees)


def test_links_of_unknown_direction_count_both_ways():
    graph = SHAPES["sparse"]
    found = network_properties(network_of(graph, "unknown"), 5)
    assert found.observed.path_length[0] == pytest.approx(np.mean(path_lengths(graph)))
    assert found.observed.clustering[0] == pytest.approx(nx.average_clustering(graph))
    assert set(found.matched.paths[:, 1]) == set(found.random.paths[:, 1]) == {2 * graph.size()}


def test_scaling_fit_is_a_regression_on_logarithms():
    fit = scaling_fit(np.array([[9, 40, 11, 0, 3, 1], [9, 4, 2, 0, 0, 0]]))
    line = stats.linregress(np.log([1, 2, 4, 5]), np.log([40, 11, 3, 1]))
    expected = [np.exp(line.intercept), line.slope, line.rvalue**2]
    assert [fit.factor[0], fit.exponent[0], fit.r_squared[0]] == pytest.approx(expected)
    assert np.isnan(fit.exponent[1])


def test_kolmogorov_smirnov_distance_equals_scipys():
    found = network_properties(network_of(SHAPES["sparse"]), 50)
    ours, pooled = (
        np.repeat(np.arange(m.paths.shape[1]), m.paths.sum(0)) for m in (found.observed, found.random)
    )
    assert found.path_test(found.random).distance == pytest.approx(stats.ks_2samp(ours, pooled).statistic)


def test_published_random_networks_and_the_trap_of_acyclic_ones():
    found = network_properties(network_of(nx.gnm_random_graph(111, 167, 4)))
    assert found.compare("diameter", found.random).mean == pytest.approx(18.11, abs=0.4)
    assert found.compare("path_length", found.random).mean == pytest.approx(6.58, abs=0.12)
    # A node with two or more neighbours expects half the chance that two of them are linked.
    expected = stats.hypergeom.sf(1, 6105, 110, 167) * 165 / 6103 / 2
    assert found.compare("clustering", found.random).mean == pytest.approx(expected, abs=6e-4)
    assert found.compare("path_length", found.random).side == -1
    assert "does not differ clearly" in words.verdict_sentence(found)
    assert any("enough to explain" in sentence for sentence in words.property_sentences(found))


def test_verdict_finds_hubs_and_clustering():
    found = network_properties(network_of(nx.powerlaw_cluster_graph(100, 2, 0.8, 1)), 200)
    assert "more clustering and stronger hubs" in words.verdict_sentence(found)


def test_matched_links_follow_epoque_then_rank():
    rng = np.random.default_rng(0)
    epoques, ranks = rng.integers(3, size=25).tolist(), rng.permutation(25).tolist()
    null = matched_null(network_of(SHAPES["dense"], epoques=(None, *epoques[1:]), ranks=tuple(ranks)), rng)
    arcs = null.draw(rng).tolist()
    assert len({frozenset(arc) for arc in arcs}) == len(arcs) == 150
    for a, b in arcs:
        assert ranks[a] < ranks[b] if 0 in (a, b) else (epoques[a], ranks[a]) < (epoques[b], ranks[b])


def test_an_edge_list_is_matched_in_its_cycles():
    rng = np.random.default_rng(0)
    acyclic = network_of(nx.gnm_random_graph(100, 250, 0))
    assert nx.is_directed_acyclic_graph(nx.DiGraph(matched_null(acyclic, rng).draw(rng).tolist()))
    assert matched_null(replace(acyclic, links=plain_null(acyclic).draw(rng)), rng).reversed_share > 0.2


def test_repeated_links_count_once():
    assert arcs_of(Network(("a", "b"), [(0, 1), (0, 1)], ("given",) * 2)).tolist() == [[0, 1]]


@pytest.mark.parametrize("shape", SHAPES)
def test_removal_equals_recomputing_with_networkx(shape, monkeypatch):
    monkeypatch.setattr(betweenness, "_BATCH_STEPS", 1000)
    graph = SHAPES[shape].copy()
    found = weak_points(network_of(graph), 2)
    expected = nx.betweenness_centrality(graph, normalized=False)
    assert found.betweenness == pytest.approx([expected[k] for k in range(len(graph))])
    assert found.degree.tolist() == [graph.degree[k] for k in range(len(graph))]
    for step, node in enumerate(found.order):
        assert found.targeted[step] == largest(graph)
        score = nx.betweenness_centrality(graph, normalized=False)
        assert node == max(graph, key=lambda k: (round(score[k], 6), graph.degree[k], -k))
        graph.remove_node(node)
    assert len(graph) == found.targeted[-1] == 0


def test_random_removal_approaches_the_mean_over_all_orders():
    graph = nx.lollipop_graph(3, 3)
    exact = np.mean(
        [[largest(graph.subgraph(order[k:])) for k in range(7)] for order in permutations(graph)], 0
    )
    assert weak_points(network_of(graph), 4000).random == pytest.approx(exact, abs=0.06)


def test_a_very_large_network_says_that_it_recomputes_less_often(monkeypatch):
    monkeypatch.setattr(robustness, "_MOST_WORK", 200_000)
    found = weak_points(network_of(SHAPES["sparse"]), 2)
    assert sorted(found.order) == list(range(70))
    assert found.betweenness[found.order[:3]].tolist() == sorted(found.betweenness)[:-4:-1]
    assert "every 3 removals" in words.weak_points_sentence(found)


def test_modules_are_the_planted_groups_and_may_overlap():
    assert find_modules(network_of(nx.ring_of_cliques(3, 4))).members == (
        (0, 1, 2, 3),
        (4, 5, 6, 7),
        (8, 9, 10, 11),
    )
    sharing = nx.compose(nx.complete_graph(8), nx.complete_graph(range(7, 14)))
    sharing.add_edges_from(nx.complete_graph([0, *range(14, 20)]).edges)
    found = find_modules(network_of(sharing))
    assert set(found.members) == {tuple(range(8)), tuple(range(7, 14)), (0, *range(14, 20))}
    assert found.to_frame()["node"].value_counts()["n007"] == 2
    assert find_modules(network_of(nx.star_graph(20))).members == ()


def test_the_order_of_the_nodes_does_not_matter():
    network = network_of(SHAPES["sparse"])
    flipped = Network(network.nodes[::-1], 69 - network.links, network.oriented_by)
    assert (69 - weak_points(flipped, 1).order).tolist() == weak_points(network, 1).order.tolist()
    modules = find_modules(network).members
    assert modules and [{69 - k for k in group} for group in find_modules(flipped).members] == [
        *map(set, modules)
    ]


@pytest.mark.parametrize("how", ["given", "unknown"])
@pytest.mark.parametrize(
    "graph",
    [*map(nx.empty_graph, (0, 1, 5)), *map(nx.complete_graph, (2, 9)), nx.path_graph(3), SHAPES["sparse"]],
)
def test_every_network_has_words_tables_and_charts(graph, how):
    network = network_of(graph, how)
    found, weak = pickle.loads(pickle.dumps((network_properties(network, 130), weak_points(network, 30))))
    text = [words.verdict_sentence(found), words.property_sentences(found), properties_table(found).shown()]
    text += [words.weak_points_sentence(weak), words.removal_sentences(weak), central_table(weak).shown()]
    assert "nan" not in str(text).lower()
    assert len(words.removal_sentences(weak)) == len(weak.to_frames()["Removal"]) == len(graph) + 1
    assert found.to_frames()["Shortest paths"]["observed"].sum() == found.observed.reachable_pairs[0]
    assert len(find_modules(network).to_frame().columns) == 2
    for figure in (path_length_figure(found), degree_figure(found), removal_figure(weak)):
        assert all(trace.type == "scatter" for trace in go.Figure(figure).data)
        assert all(np.isfinite(untyped(trace["y"])).all() for trace in figure["data"])
        assert "nan" not in chart_svg(figure).lower()


@pytest.mark.parametrize("step", [network_properties, weak_points])
def test_progress_seed_and_limits(step):
    network, shares = network_of(SHAPES["sparse"]), []
    first, again, other = (step(network, 150, seed, shares.append if seed else None) for seed in (0, 0, 1))
    assert shares == sorted(shares) and shares[-1] == 1
    same = [
        all(a.equals(b) for a, b in zip(first.to_frames().values(), x.to_frames().values(), strict=True))
        for x in (again, other)
    ]
    assert same == [True, False]
    with pytest.raises(InputError, match="1 or more"):
        step(network, 0)
    with pytest.raises(InputError, match="over the limit"):
        step(network_of(nx.gnm_random_graph(5000, 20_001, 0)))
