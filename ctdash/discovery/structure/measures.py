"""Paths, clustering and degrees of a stack of directed networks with equally many nodes and arcs.

A set of nodes is a row of bits, so one pass over the arcs takes a step from every node at once.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ctdash.discovery.structure.adjacency import Integers
from ctdash.model import Array

Bits = NDArray[np.uint64]

_FEWEST_FITTED_DEGREES = 3


@dataclass(frozen=True, eq=False)
class Measures:
    """The first axis is the network. A value that a network does not have is NaN.

    Attributes:
        paths: [network, length]: how many ordered pairs of nodes have a shortest path of that length.
        in_degrees, out_degrees: [network, degree]: how many nodes have that degree.
        clustering: Fagiolo's directed coefficient, averaged over all nodes.
        degree_spread: the standard deviation of in-degree plus out-degree.
    """

    paths: Integers
    in_degrees: Integers
    out_degrees: Integers
    clustering: Array
    degree_spread: Array

    @property
    def reachable_pairs(self) -> Array:
        return self.paths.sum(axis=1).astype(float)

    @property
    def diameter(self) -> Array:
        return np.where(self.reachable_pairs > 0, np.count_nonzero(self.paths, axis=1), np.nan)

    @property
    def path_length(self) -> Array:
        return ratio(self.paths @ np.arange(self.paths.shape[1]), self.reachable_pairs)

    @property
    def in_exponent(self) -> Array:
        return scaling_fit(self.in_degrees).exponent

    @property
    def out_exponent(self) -> Array:
        return scaling_fit(self.out_degrees).exponent


@dataclass(frozen=True, eq=False)
class ScalingFit:
    """nodes = factor · degree ** exponent; each [network]."""

    factor: Array
    exponent: Array
    r_squared: Array


def measure(n_nodes: int, arcs: Integers) -> Measures:
    """`arcs` is [network, arc, (source, target)], with no arc twice in a network."""
    count = len(arcs)
    # The stack is one large network, whose rows of bits only span their own part.
    sources, targets = (arcs + n_nodes * np.arange(count)[:, None, None]).reshape(-1, 2).T
    children = _node_sets(count, n_nodes, sources, arcs[..., 1].ravel())
    parents = _node_sets(count, n_nodes, targets, arcs[..., 0].ravel())
    in_degree, out_degree = _sizes(parents).reshape(count, n_nodes), _sizes(children).reshape(count, n_nodes)
    clustering = _clustering(sources, targets, children, parents).reshape(count, n_nodes)
    return Measures(
        _path_counts(count, n_nodes, sources, targets),
        _histograms(in_degree),
        _histograms(out_degree),
        ratio(clustering.sum(axis=1), np.full(count, n_nodes)),
        (in_degree + out_degree).std(axis=1) if n_nodes else np.full(count, np.nan),
    )


def joined(parts: list[Measures]) -> Measures:
    return Measures(*(_stacked([getattr(part, field.name) for part in parts]) for field in fields(Measures)))


def widened(counts: np.ndarray, width: int) -> np.ndarray:
    """With zeros added to the last axis."""
    return np.pad(counts, [(0, 0)] * (counts.ndim - 1) + [(0, width - counts.shape[-1])])


def ratio(above: np.ndarray, below: np.ndarray) -> Array:
    """NaN where `below` is 0."""
    return above / np.where(below == 0, np.nan, below)


def scaling_fit(histograms: Integers) -> ScalingFit:
    """Least squares on logarithmic axes, through the degrees above 0 that occur. It needs three of them."""
    counts = histograms[:, 1:]
    used = (counts > 0) & (np.count_nonzero(counts, axis=1) >= _FEWEST_FITTED_DEGREES)[:, None]
    x, y = np.log(np.arange(1, histograms.shape[1])), np.log(np.maximum(counts, 1))
    mean_x, mean_y = (ratio((values * used).sum(axis=1), used.sum(axis=1)) for values in (x, y))
    dx, dy = (x - mean_x[:, None]) * used, (y - mean_y[:, None]) * used
    # Equal counts must give a level line, not a slope made of rounding.
    dy[np.abs(dy) < 1e-12] = 0
    xx, xy, yy = (dx * dx).sum(axis=1), (dx * dy).sum(axis=1), (dy * dy).sum(axis=1)
    exponent = ratio(xy, xx)
    return ScalingFit(np.exp(mean_y - exponent * mean_x), exponent, ratio(xy**2, xx * yy))


def _stacked(parts: list[np.ndarray]) -> np.ndarray:
    width = max(part.shape[-1] for part in parts)
    return np.concatenate([widened(part, width) if part.ndim > 1 else part for part in parts])


def _node_sets(count: int, n_nodes: int, rows: Integers, members: Integers) -> Bits:
    sets = np.zeros((count * n_nodes, -(-n_nodes // 64)), np.uint64)
    np.bitwise_or.at(sets, (rows, members // 64), np.uint64(1) << (members % 64).astype(np.uint64))
    return sets


def _sizes(sets: Bits) -> Integers:
    return np.bitwise_count(sets).sum(axis=1, dtype=np.intp)


def _histograms(values: Integers) -> Integers:
    width = values.max(initial=0) + 1
    return np.array([np.bincount(row, minlength=width) for row in values])


def _clustering(sources: Integers, targets: Integers, children: Bits, parents: Bits) -> Array:
    """Each node's triangles of any direction, as a share of those that its arcs could form."""
    either, both = children | parents, children & parents
    kinds = (either, both) if both.any() else (either,)
    closed = sum(_sizes(one[sources] & other[targets]) for one in kinds for other in kinds)
    triangles = np.bincount(np.r_[sources, targets], np.r_[closed, closed], len(children)) / 2
    degree = _sizes(either) + _sizes(both)
    return triangles / np.maximum(degree * (degree - 1) - 2 * _sizes(both), 1)


def _path_counts(count: int, n_nodes: int, sources: Integers, targets: Integers) -> Integers:
    """What a node reaches within k + 1 steps is what it and its children reach within k."""
    nodes = np.arange(count * n_nodes)
    place, layers = _layers(len(nodes), sources, targets)
    reached = _node_sets(count, n_nodes, place, np.tile(np.arange(n_nodes), count))
    totals = [np.full(count, n_nodes)]
    while len(totals) < 2 or (totals[-1] > totals[-2]).any():
        before = reached.copy()
        for children in layers:
            reached[: len(children)] |= before.take(children, axis=0)
        totals.append(np.bitwise_count(reached).take(place, axis=0).reshape(count, -1).sum(1, np.intp))
    return np.diff(totals[:-1], axis=0, prepend=n_nodes).T


def _layers(n_nodes: int, sources: Integers, targets: Integers) -> tuple[Integers, list[Integers]]:
    """Each node's place by falling out-degree; and the places of all first children, second children, ….

    The nodes that have a k-th child then come first, so a layer updates one plain slice.
    """
    degrees = np.bincount(sources, minlength=n_nodes)
    order = np.argsort(-degrees)
    place = np.argsort(order)
    children, starts = place[targets[np.argsort(sources)]], (degrees.cumsum() - degrees)[order]
    with_more = n_nodes - np.bincount(degrees).cumsum()[:-1]
    return place, [children[starts[:many] + k] for k, many in enumerate(with_more)]
