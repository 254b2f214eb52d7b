"""A network's properties, modules and weak points, against the same work in networkx.

Run `python -m benchmarks.structure`. The exit status is 1 if a target is missed. networkx is timed on a few
random networks, random orders and removals, and scaled to all of them.
"""

import sys
import time
from functools import partial

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import Targets, seconds
from ctdash.discovery.structure.modules import find_modules
from ctdash.discovery.structure.properties import network_properties
from ctdash.discovery.structure.robustness import weak_points
from ctdash.model.network import Network

# Nodes, links, and how many times faster than networkx.
TARGETS = ((111, 167, 5), (1500, 2250, 10))
PUBLISHED = {"diameter": (18.11, 0.4), "path_length": (6.58, 0.12), "clustering": (0.01, 0.005)}
DRAWS, SAMPLES = 1000, 4


def measure_with_networkx(graph: nx.DiGraph) -> None:
    np.bincount([far for _, row in nx.all_pairs_shortest_path_length(graph) for far in row.values()])
    nx.average_clustering(graph)


def remove_with_networkx(graph: nx.Graph, order: np.ndarray) -> None:
    joined = nx.utils.UnionFind()
    for node in order.tolist():
        joined.union(node, *(other for other in graph[node] if other in joined.parents))


def networkx_seconds(graph: nx.Graph, order: np.ndarray, rng: np.random.Generator) -> float:
    """Both nulls are taken to cost as much as acyclic networks do, which favours networkx."""
    acyclic = nx.DiGraph(list(graph.edges))
    total = 0.0
    for removed in np.linspace(0, len(graph), 4 * SAMPLES, endpoint=False) + len(graph) / (8 * SAMPLES):
        left = graph.subgraph(order[int(removed) :].tolist()).copy()
        total += seconds(partial(nx.betweenness_centrality, left)) * len(graph) / (4 * SAMPLES)
    for _ in range(SAMPLES):
        total += seconds(partial(measure_with_networkx, acyclic)) * 2 * DRAWS / SAMPLES
        total += seconds(partial(remove_with_networkx, graph, rng.permutation(len(graph)))) * DRAWS / SAMPLES
    return total


def main(seed: int | None = None) -> int:
    rng, targets = np.random.default_rng(seed), Targets()
    weak_points(Network(("a", "b"), np.array([[0, 1]]), ("given",)), 1)  # Pays for the late imports.
    for nodes, links, target in TARGETS:
        graph = nx.gnm_random_graph(nodes, links, int(rng.integers(2**31)))
        network = Network(tuple(map(str, graph)), np.array(graph.edges), ("given",) * links)
        marks = [time.perf_counter()]
        found = network_properties(network, DRAWS, int(rng.integers(2**31)))
        marks.append(time.perf_counter())
        find_modules(network)
        marks.append(time.perf_counter())
        weak = weak_points(network, DRAWS)
        marks.append(time.perf_counter())
        fast, slow = marks[-1] - marks[0], networkx_seconds(graph, weak.order, rng)
        print(f"{nodes:,} nodes, {links:,} links")
        print("  properties {:.2f} s, modules {:.3f} s, weak points {:.2f} s".format(*np.diff(marks)))
        against = f"{target}x {targets.verdict(slow / fast >= target)}"
        print(f"  ctdash {fast:.2f} s, networkx {slow:.1f} s, {slow / fast:.0f}x  {against}")
        for name, (value, slack) in PUBLISHED.items() if nodes == 111 else ():
            mean = found.compare(name, found.random).mean
            print(
                f"  random {name}: {mean:.4g}, published {value}  {targets.verdict(abs(mean - value) <= slack)}"
            )
    return targets.exit_status


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
