"""Betweenness in a large, sparse network without directions or weights.

Paths through the trees that hang from a network can be counted directly. Brandes's algorithm then only
runs on the core, from many sources at once, with each node standing for its whole tree.
"""

from typing import TYPE_CHECKING

import numpy as np

from ctdash.discovery.structure.adjacency import Integers
from ctdash.model import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Sources are taken so many at a time that they walk about this many links, which stays in the cache.
_BATCH_STEPS = 400_000


def skeleton_betweenness(skeleton: "csr_array") -> Array:
    """The number of pairs whose shortest paths pass through each node. Tied paths share their pair."""
    from scipy.sparse.csgraph import connected_components

    labels = connected_components(skeleton, directed=False)[1]
    component_size = np.bincount(labels)[labels]
    core, tree_size, branch_squares = _pruned(skeleton)
    # Taking a node out parts its branches from each other, and from the rest of its component.
    found = ((component_size - 1) ** 2 - branch_squares - (component_size - tree_size) ** 2) / 2
    inner = skeleton[core][:, core]
    batch = 1 + _BATCH_STEPS // max(inner.nnz, 1)
    for start in range(0, len(core), batch):
        sources = np.arange(start, min(start + batch, len(core)))
        found[core] += _dependencies(inner, tree_size[core], sources) / 2
    return found


def _pruned(skeleton: "csr_array") -> tuple[Integers, Array, Array]:
    """The nodes that are left once leaves are cut; the size of each node's tree; Σ size² of its branches."""
    starts, neighbours = skeleton.indptr.tolist(), skeleton.indices
    degree = np.diff(starts).tolist()
    tree_size, branch_squares = [1.0] * len(degree), [0.0] * len(degree)
    leaves = [node for node, links in enumerate(degree) if links == 1]
    while leaves:
        leaf = leaves.pop()
        if not degree[leaf]:
            continue
        stem = next(node for node in neighbours[starts[leaf] : starts[leaf + 1]].tolist() if degree[node])
        degree[leaf] = 0
        degree[stem] -= 1
        tree_size[stem] += tree_size[leaf]
        branch_squares[stem] += tree_size[leaf] ** 2
        if degree[stem] == 1:
            leaves.append(stem)
    return np.flatnonzero(degree), np.array(tree_size), np.array(branch_squares)


def _dependencies(core: "csr_array", weights: Array, sources: Integers) -> Array:
    """[node]: the weight of the pairs that start at `sources` and pass through the node."""
    count, n_nodes = len(sources), len(weights)
    origins = np.arange(count) * n_nodes + sources
    paths, levels = _shortest_paths(core, origins)
    own = (np.tile(weights, count) / np.maximum(paths, 1)).ravel()
    onward = np.zeros_like(paths)
    for tails, heads in reversed(levels[1:]):
        np.add.at(onward, tails, own.take(heads) + onward.take(heads))
    return weights[sources] @ (paths * onward).reshape(count, n_nodes)


def _shortest_paths(core: "csr_array", origins: Integers) -> tuple[Array, list[tuple[Integers, Integers]]]:
    """Their number to each flat [source, node] place, and both ends of their steps, level by level."""
    n_nodes, degrees = core.shape[0], np.diff(core.indptr).astype(np.intp)
    # A step from a place adds the same to its number, whatever its source.
    shifts, ends = core.indices - np.repeat(np.arange(n_nodes), degrees), degrees.cumsum()
    node_at = np.tile(np.arange(n_nodes), len(origins))
    paths, unseen, claim = np.zeros(len(node_at)), np.ones(len(node_at), bool), np.empty_like(node_at)
    paths[origins] = 1
    frontier, levels = origins, []
    while frontier.size:
        unseen[frontier] = False
        nodes = node_at.take(frontier)
        fan = degrees.take(nodes)
        owner = np.repeat(np.arange(len(fan)), fan)
        tails = frontier.take(owner)
        heads = tails + shifts.take((ends.take(nodes) - fan.cumsum()).take(owner) + np.arange(len(owner)))
        new = np.flatnonzero(unseen.take(heads))
        tails, heads = tails.take(new), heads.take(new)
        np.add.at(paths, heads, paths.take(tails))
        levels.append((tails, heads))
        # Of the steps into one place, one is left holding the claim: `unique` without the sorting.
        claim[heads] = new
        frontier = heads.compress(claim.take(heads) == new)
    return paths, levels
