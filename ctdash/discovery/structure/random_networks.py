"""Random networks with the nodes of a given one, and as many linked pairs."""

from dataclasses import dataclass, replace

import numpy as np

from ctdash.discovery.structure.adjacency import Integers, adjacency, arcs_of, undirected
from ctdash.model import Array
from ctdash.model.network import Network

_CHANCE = 0.5
_HALVINGS = 6
_TRIAL_NETWORKS = 20


@dataclass(frozen=True, eq=False)
class Null:
    """Pairs are linked at random. A link points to the later époque, or else to the higher rank.

    Nodes that these do not tell apart are put in a random order, anew for each network.

    Attributes:
        n_two_way: so many of the pairs are linked both ways; tied pairs are the first to be.
        epoques: [node], NaN where unknown.
        reversed_share: of the links that time does not orient, this share points against the order.
    """

    n_pairs: int
    n_two_way: int
    epoques: Array
    ranks: Array
    reversed_share: float

    def draw(self, rng: np.random.Generator) -> Integers:
        """[arc, (source, target)]."""
        n_nodes = len(self.ranks)
        pairs = _random_pairs(rng, n_nodes, self.n_pairs)
        lot = rng.permutation(n_nodes)
        by_time, by_rank, by_lot = (
            key[pairs[:, 1]] - key[pairs[:, 0]] for key in (self.epoques, self.ranks, lot)
        )
        timed = np.abs(by_time) > 0
        against = rng.random(self.n_pairs) < self.reversed_share
        forward = np.where(timed, by_time > 0, (np.where(by_rank != 0, by_rank, by_lot) > 0) != against)
        arcs = np.where(forward[:, None], pairs, pairs[:, ::-1])
        two_way = np.lexsort((by_rank != 0, timed))[: self.n_two_way]
        return np.concatenate([arcs, arcs[two_way, ::-1]])


def plain_null(network: Network) -> Null:
    """Each direction is the toss of a coin, as in Saxe and others."""
    n_pairs, alike = undirected(network).nnz // 2, np.zeros(len(network.nodes))
    return Null(n_pairs, len(arcs_of(network)) - n_pairs, alike, alike, _CHANCE)


def matched_null(network: Network, rng: np.random.Generator) -> Null:
    """Oriented as the network is, so that it is no more open to long paths by construction."""
    plain = plain_null(network)
    ordered = replace(
        plain,
        epoques=np.array(network.epoques, float) if network.epoques else plain.epoques,
        ranks=np.array(network.ranks, float) if network.ranks else plain.ranks,
        reversed_share=0.0,
    )
    on_cycles = _nodes_on_cycles(len(network.nodes), arcs_of(network))
    return _with_cycles(ordered, on_cycles, rng) if on_cycles else ordered


def _with_cycles(null: Null, on_cycles: int, rng: np.random.Generator) -> Null:
    """With the share of reversed links that puts about as many nodes on cycles, by bisection."""
    low, high = 0.0, _CHANCE
    for _ in range(_HALVINGS):
        null = replace(null, reversed_share=(low + high) / 2)
        found = np.mean([_nodes_on_cycles(len(null.ranks), null.draw(rng)) for _ in range(_TRIAL_NETWORKS)])
        low, high = (null.reversed_share, high) if found < on_cycles else (low, null.reversed_share)
    return null


def _nodes_on_cycles(n_nodes: int, arcs: Integers) -> int:
    """Cycles of one-way links only: a two-way link is no feedback."""
    from scipy.sparse.csgraph import connected_components

    matrix = adjacency(n_nodes, arcs)
    sizes = np.bincount(connected_components(matrix > matrix.T, connection="strong")[1])
    return int(sizes[sizes > 1].sum())


def _random_pairs(rng: np.random.Generator, n_nodes: int, count: int) -> Integers:
    """Different pairs, in random order. Pair number k lies in the row of a triangle that starts at or before k."""
    numbers = rng.choice(n_nodes * (n_nodes - 1) // 2, count, replace=False)
    row = ((1 + np.sqrt(1 + 8 * numbers)) / 2).astype(np.intp)
    return np.column_stack([row, numbers - row * (row - 1) // 2])
