"""Guo, Yang and Zhou's recursive ranking: a guess at the directions that nothing else settles."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ctdash.discovery.search.arrows import Pair


def recursive_ranks(n_nodes: int, arrows: Iterable[Pair]) -> tuple[int, ...]:
    """Each node's rank, from 0 for the most upstream. Nodes that the arrows cannot tell apart share one.

    A group is sorted by in-degree minus out-degree over the arrows inside it, and split near its middle.
    Equal scores keep their order from the larger group, and a split never parts a tie.
    """
    ranks = np.zeros(n_nodes, dtype=np.intp)
    groups = [(np.arange(n_nodes), np.array(list(arrows), dtype=np.intp).reshape(-1, 2), 0)]
    while groups:
        nodes, inside, lowest = groups.pop()
        balance = np.bincount(inside[:, 1], minlength=n_nodes) - np.bincount(inside[:, 0], minlength=n_nodes)
        places = _places(balance[nodes] * n_nodes + ranks[nodes])
        ranks[nodes] = lowest + places
        cuts = np.unique(places)[1:]
        if len(inside) and len(cuts):
            cut = int(cuts[np.abs(cuts - len(nodes) / 2).argmin()])
            for part, start in ((nodes[places < cut], lowest), (nodes[places >= cut], lowest + cut)):
                groups.append((part, inside[np.isin(inside, part).all(axis=1)], start))
    return tuple(ranks.tolist())


def _places(scores: NDArray[np.intp]) -> NDArray[np.intp]:
    """How many scores lie below each."""
    return np.searchsorted(np.sort(scores), scores)
