"""Step 3 of CS-CN: how a network falls apart when its central nodes, or random ones, are removed."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ctdash.discovery.structure.adjacency import (
    Integers,
    by_name,
    neighbours_of,
    require_workable,
    undirected,
)
from ctdash.discovery.structure.betweenness import skeleton_betweenness
from ctdash.model import Array, DataFrame
from ctdash.model.display import Tabular
from ctdash.model.network import Network
from ctdash.parallel import Progress, map_in_parallel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Recomputing after every removal takes time in proportion to nodes² · links. Past this, it is done less often.
_MOST_WORK = 6_000_000_000
_ORDERS_IN_BATCH = 20
_TARGETED_SHARE_OF_WORK = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class WeakPoints(Tabular):
    """All on the network without its directions.

    Attributes:
        betweenness, degree: [node], in the whole network.
        order: every node, in the order of removal.
        targeted: [number removed, from 0 to all]: the nodes in the largest component.
        random, random_lower, random_upper: likewise, the mean and the 95% range over random orders.
        stride: betweenness was recomputed after every so many removals; 1 unless the network is very large.
    """

    nodes: tuple[str, ...]
    betweenness: Array
    degree: Integers
    order: Integers
    targeted: Integers
    random: Array
    random_lower: Array
    random_upper: Array
    n_random: int
    stride: int

    def to_frame(self) -> DataFrame:
        """The nodes by falling betweenness. Equal values share the best of their ranks."""
        import pandas as pd

        frame = pd.DataFrame(
            {
                "node": self.nodes,
                "betweenness": self.betweenness,
                "betweenness_rank": _ranks(_comparable(self.betweenness)),
                "degree": self.degree,
                "degree_rank": _ranks(self.degree),
                "removed_at": np.argsort(self.order) + 1,
            }
        )
        return frame.sort_values(["betweenness_rank", "degree_rank", "removed_at"], ignore_index=True)

    def to_frames(self) -> dict[str, DataFrame]:
        import pandas as pd

        removal = {
            "removed": range(len(self.targeted)),
            "node": [None, *(self.nodes[k] for k in self.order)],
            "largest_component": self.targeted,
            "random_mean": self.random,
            "random_lower": self.random_lower,
            "random_upper": self.random_upper,
        }
        return {"Ranking": self.to_frame(), "Removal": pd.DataFrame(removal)}


def weak_points(
    network: Network, n_random: int = 1000, seed: int = 0, progress: Progress | None = None
) -> WeakPoints:
    """Remove the node with the highest betweenness, recompute, and repeat. Ties go by degree, then by name."""
    require_workable(network, n_random)
    report = progress or (lambda share: None)
    named = by_name(network)
    skeleton, place = undirected(network)[named][:, named], np.argsort(named)
    stride = 1 + len(named) ** 2 * (skeleton.nnz // 2) // _MOST_WORK
    betweenness = skeleton_betweenness(skeleton)
    order = _removal_order(skeleton, betweenness, stride, lambda done: report(_TARGETED_SHARE_OF_WORK * done))
    neighbours = [neighbours_of(skeleton, node).tolist() for node in range(len(named))]
    seeds = np.random.default_rng(seed).integers(2**63, size=n_random)
    batches = map_in_parallel(
        partial(_random_removals, neighbours),
        np.split(seeds, range(_ORDERS_IN_BATCH, n_random, _ORDERS_IN_BATCH)),
        lambda done: report(1 - (1 - _TARGETED_SHARE_OF_WORK) * (1 - done)),
    )
    curves = np.concatenate(batches)
    lower, upper = np.percentile(curves, [2.5, 97.5], axis=0)
    return WeakPoints(
        nodes=network.nodes,
        betweenness=betweenness[place],
        degree=np.diff(skeleton.indptr)[place].astype(np.intp),
        order=named[order],
        targeted=np.array(_largest_components(neighbours, order)),
        random=curves.mean(axis=0),
        random_lower=lower,
        random_upper=upper,
        n_random=n_random,
        stride=stride,
    )


def _comparable(betweenness: Array) -> Array:
    """Without the rounding error that would break true ties."""
    return betweenness.round(6)


def _ranks(values: np.ndarray) -> Integers:
    return np.searchsorted(np.sort(-values), -values) + 1


def _removal_order(skeleton: "csr_array", betweenness: Array, stride: int, progress: Progress) -> list[int]:
    n_nodes = len(betweenness)
    score, degree, left = _comparable(betweenness), np.diff(skeleton.indptr), np.ones(n_nodes, bool)
    order: list[int] = []
    stale: list[int] = []
    while left.any():
        if len(stale) == stride or (stale and score.max() <= 0):
            changed = _components_around(skeleton, left, stale)
            score[changed] = _comparable(skeleton_betweenness(skeleton[changed][:, changed]))
            stale = []
        highest = np.flatnonzero(score == score.max())
        node = int(highest[degree[highest].argmax()])
        # Where no node lies between others, only complete components are left, and they stay complete.
        if score[node] > 0:
            stale.append(node)
        order.append(node)
        score[node], left[node] = -1, False
        degree[neighbours_of(skeleton, node)] -= 1
        # The first removals take longest.
        progress(1 - (1 - len(order) / n_nodes) ** 6)
    return order


def _components_around(skeleton: "csr_array", left: np.ndarray, removed: list[int]) -> Integers:
    """The nodes in the components that touch the removed ones. Nowhere else can betweenness have changed."""
    from scipy.sparse.csgraph import connected_components

    nodes = np.flatnonzero(left)
    labels = connected_components(skeleton[nodes][:, nodes], directed=False)[1]
    touching = np.isin(nodes, skeleton[removed].indices)
    return nodes[np.isin(labels, labels[touching])]


def _random_removals(neighbours: list[list[int]], seeds: Integers) -> Integers:
    orders = (np.random.default_rng(seed).permutation(len(neighbours)).tolist() for seed in seeds)
    return np.array([_largest_components(neighbours, order) for order in orders])


def _largest_components(neighbours: list[list[int]], order: list[int]) -> list[int]:
    """After 0, 1, … removals. Putting the nodes back in reverse only ever joins components: union-find."""
    above, size = [-1] * len(order), [1] * len(order)
    largest, n_components = [0], 0
    for node in reversed(order):
        above[node] = root = node
        n_components += 1
        for other in neighbours[node]:
            if above[other] < 0:
                continue
            while above[other] != other:
                other = above[other]
            if other != root:
                if size[other] > size[root]:
                    root, other = other, root
                above[other] = root
                size[root] += size[other]
                n_components -= 1
                if n_components == 1:
                    break
        largest.append(max(largest[-1], size[root]))
    return largest[::-1]
