"""The two ways to see a network: without directions, and as arcs that paths can follow."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ctdash.model import InputError
from ctdash.model.limits import MAX_NODES_TIMES_LINKS
from ctdash.model.network import Network

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Integers = NDArray[np.intp]


def adjacency(n_nodes: int, arcs: Integers) -> "csr_array":
    """[source, target], true where there is an arc."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(arcs), bool), tuple(arcs.T)), shape=(n_nodes, n_nodes))


def undirected(network: Network) -> "csr_array":
    """The skeleton. Two nodes that are linked both ways, or twice, are neighbours once."""
    return adjacency(len(network.nodes), np.concatenate([network.links, network.links[:, ::-1]]))


def arcs_of(network: Network) -> Integers:
    """[arc, (source, target)], each once. A link of unknown direction is an arc each way."""
    unknown = np.array([how == "unknown" for how in network.oriented_by], bool)
    return np.unique(np.concatenate([network.links, network.links[unknown, ::-1]]), axis=0)


def neighbours_of(skeleton: "csr_array", node: int) -> Integers:
    return skeleton.indices[skeleton.indptr[node] : skeleton.indptr[node + 1]]


def by_name(network: Network) -> Integers:
    """The nodes in the order of their names. Ties are broken in this order, so that of a file never matters."""
    return np.array(sorted(range(len(network.nodes)), key=network.nodes.__getitem__), np.intp)


def require_workable(network: Network, n_random: int) -> None:
    if n_random < 1:
        raise InputError(f"The number of random draws must be 1 or more, not {n_random}.")
    nodes, links = len(network.nodes), len(network.links)
    if nodes * links > MAX_NODES_TIMES_LINKS:
        raise InputError(
            f"{nodes:,} nodes times {links:,} links is over the limit of {MAX_NODES_TIMES_LINKS:,}. "
            "Choose a part of the network."
        )
