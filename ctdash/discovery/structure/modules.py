"""Modules by ClusterONE (Nepusz, Yu and Paccanaro, 2012), on the network without its directions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ctdash.discovery.structure.adjacency import Integers, adjacency, by_name, neighbours_of, undirected
from ctdash.model import Array, DataFrame
from ctdash.model.display import Tabular
from ctdash.model.network import Network

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Each member is taken to have this many links to the outside that were not found.
PENALTY = 2
MERGING_OVERLAP = 0.8
LEAST_SIZE = 3
LEAST_DENSITY = 0.3


@dataclass(frozen=True, repr=False)
class Modules(Tabular):
    """`members` holds each module's positions in `nodes`, the largest module first. Modules may overlap."""

    nodes: tuple[str, ...]
    members: tuple[tuple[int, ...], ...]

    def to_frame(self) -> DataFrame:
        import pandas as pd

        rows = [(number, self.nodes[k]) for number, group in enumerate(self.members, 1) for k in group]
        return pd.DataFrame(rows, columns=["module", "node"])


def find_modules(network: Network) -> Modules:
    """Grow cohesive groups, merge those that overlap strongly, and drop the small and the sparse."""
    order = by_name(network)
    skeleton = undirected(network)[order][:, order]
    groups = [group for group in _merged(_groups(skeleton), len(order)) if _is_module(skeleton, group)]
    groups.sort(key=lambda group: (-len(group), group.tolist()))
    return Modules(network.nodes, tuple(tuple(sorted(order[group].tolist())) for group in groups))


def _groups(skeleton: "csr_array") -> list[Integers]:
    """Each grows from the node with the most links that is in no group yet."""
    degrees = np.diff(skeleton.indptr)
    covered = degrees == 0
    groups = []
    for seed in np.argsort(-degrees, kind="stable"):
        if not covered[seed]:
            groups.append(_grown(skeleton, degrees, seed))
            covered[groups[-1]] = True
    return groups


def _grown(skeleton: "csr_array", degrees: Integers, seed: int) -> Integers:
    """Add or remove the one node that raises cohesiveness most, until none does."""
    member, links_to_group = np.zeros(len(degrees), bool), np.zeros(len(degrees), np.intp)
    node, inner, degree_sum, size = seed, 0, 0, 0
    while True:
        step = -1 if member[node] else 1
        member[node] = step > 0
        links_to_group[neighbours_of(skeleton, node)] += step
        inner += step * links_to_group[node]
        degree_sum += step * degrees[node]
        size += step
        moves = np.flatnonzero((links_to_group > 0) | (member & (size > 1)))
        steps = np.where(member[moves], -1, 1)
        after = _cohesiveness(
            inner + steps * links_to_group[moves], degree_sum + steps * degrees[moves], size + steps
        )
        if after.max() <= _cohesiveness(inner, degree_sum, size):
            return np.flatnonzero(member)
        node = moves[after.argmax()]


def _cohesiveness(inner: Integers | int, degree_sum: Integers | int, size: Integers | int) -> Array:
    """inner / (inner + boundary + penalty · size), where the degrees add up to 2 · inner + boundary."""
    return np.divide(inner, degree_sum - inner + PENALTY * size)


def _merged(groups: list[Integers], n_nodes: int) -> list[Integers]:
    """Groups are joined, directly or through others, where |A ∩ B|² / (|A| |B|) is high."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if not groups:
        return []
    sizes = np.array([len(group) for group in groups])
    holds = csr_array(
        (np.ones(sizes.sum()), np.concatenate(groups), np.r_[0, sizes.cumsum()]), (len(groups), n_nodes)
    )
    shared = (holds @ holds.T).tocoo()
    strong = shared.data**2 / (sizes[shared.row] * sizes[shared.col]) > MERGING_OVERLAP
    pairs = np.column_stack([shared.row, shared.col])[strong]
    count, labels = connected_components(adjacency(len(groups), pairs), directed=False)
    return [np.unique(holds[labels == label].indices) for label in range(count)]


def _is_module(skeleton: "csr_array", group: Integers) -> bool:
    size = len(group)
    return size >= LEAST_SIZE and skeleton[group][:, group].nnz / (size * (size - 1)) >= LEAST_DENSITY
