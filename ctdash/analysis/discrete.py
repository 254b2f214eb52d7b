"""The centrality measures of discrete-time networks, applied to Φ(Δt).

Betweenness is found for a whole stack of networks at once. Floyd-Warshall gives the distances. Few edges then
lie on a shortest path, so Brandes's path counting runs on one flat list of such steps.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.centrality import total_effect_sum
from ctdash.analysis.transition import chunks, lagged_in_parts, require_finite
from ctdash.model import Array, DataFrame, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame

__all__ = ["DiscreteCentrality", "betweenness", "discrete_centrality", "expected_influence_2"]
# Paths whose lengths agree to this share are tied: far above the rounding in Φ, far below any real gap.
_TIE = 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class DiscreteCentrality(Tabular):
    """`ei1`, `ei2` and `betweenness` are indexed [dt, variable]."""

    variables: tuple[str, ...]
    dts: Array
    ei1: Array
    ei2: Array
    betweenness: Array
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        columns = {"ei1": self.ei1, "ei2": self.ei2, "betweenness": self.betweenness}
        return tidy_frame({"dt": self.dts, "variable": self.variables}, columns)


def discrete_centrality(model: Model, dts: Any) -> DiscreteCentrality:
    """One-step and two-step expected influence, and betweenness, in the network of Φ at each Δt."""
    dts = as_intervals(dts)
    measures = np.empty((3, len(dts), model.size))
    for part, phi in lagged_in_parts(model.drift, dts):
        with np.errstate(over="ignore", invalid="ignore"):
            measures[:, part] = total_effect_sum(phi), expected_influence_2(phi), betweenness(phi)
    ei1, ei2, between = require_finite(measures, dts, 1)
    return DiscreteCentrality(model.variables, dts, ei1, ei2, between, model.time_unit)


def expected_influence_2(phi: Array) -> Array:
    """EI2 of i is Σ (Φ + Φ²)[j, i] over j ≠ i: (..., p, p) → (..., p)."""
    return total_effect_sum(phi + phi @ phi)


def betweenness(phi: Array) -> Array:
    """The number of shortest paths through each variable: (..., p, p) → (..., p).

    The edge i → j has length 1/|Φ[j, i]|. Tied paths share their pair's count. Not normalised.
    """
    p = phi.shape[-1]
    stack = phi.reshape(-1, p, p)
    result = np.empty((len(stack), p))
    with np.errstate(divide="ignore", over="ignore"):
        for part in chunks(len(stack), 2 * p * p):
            result[part] = _dependencies(_lengths(stack[part])).sum(axis=-1)
    return result.reshape(phi.shape[:-1])


def _lengths(phi: Array) -> Array:
    """[network, to, from], in units of the shortest edge; infinite where there is no edge."""
    weights = np.abs(phi) * (1 - np.eye(phi.shape[-1]))
    return np.maximum(weights.max(axis=(1, 2), keepdims=True), np.finfo(float).tiny) / weights


def _distances(lengths: Array) -> Array:
    """[network, to, from]."""
    count, p, _ = lengths.shape
    distances = np.where(np.eye(p, dtype=bool), 0.0, lengths)
    if count > p:
        # NumPy is fastest when the longest axis is innermost in memory.
        distances = np.asfortranarray(distances)
    detour = np.empty_like(distances)
    for via in range(p):
        np.add(distances[:, :, via, None], distances[:, None, via, :], out=detour)
        np.minimum(distances, detour, out=distances)
    return np.ascontiguousarray(distances)


def _dependencies(lengths: Array) -> Array:
    """[network, variable, source]: how many of the source's shortest paths pass through the variable."""
    sources = np.broadcast_to(np.eye(lengths.shape[-1]), lengths.shape).ravel()
    tails, heads = _shortest_steps(lengths, sources)
    paths = sources + _carried(sources, tails, heads)
    onward = _carried(1 / np.maximum(paths, 1), heads, tails)
    return (paths * onward * (1 - sources)).reshape(lengths.shape)


def _shortest_steps(lengths: Array, sources: Array) -> tuple[np.ndarray, np.ndarray]:
    """Both ends of each edge on a shortest path from a source, as flat [network, variable, source] places."""
    p = lengths.shape[-1]
    distances = _distances(lengths)
    network, head, tail = np.nonzero(lengths * (1 - _TIE) < distances)
    length = lengths[network, head, tail]
    edge, source = np.nonzero(
        (distances[network, tail] + length[:, None]) * (1 - _TIE) < distances[network, head]
    )
    tails, heads = ((network * p + end)[edge] * p + source for end in (tail, head))
    # After a very long edge, short ones vanish in the tolerance, and a loop of them would look free.
    negligible = length[edge] <= p * _TIE * distances.ravel()[heads]
    if negligible.any():
        hops = _fewest_hops(sources, tails, heads)
        kept = ~negligible | (hops[tails] < hops[heads])
        return tails[kept], heads[kept]
    return tails, heads


def _fewest_hops(sources: Array, tails: np.ndarray, heads: np.ndarray) -> Array:
    hops = np.where(sources > 0, 0.0, np.inf)
    level = 0
    while (reached := heads[(hops[tails] == level) & np.isinf(hops[heads])]).size:
        level += 1
        hops[reached] = level
    return hops


def _carried(amounts: Array, tails: np.ndarray, heads: np.ndarray) -> Array:
    """What reaches each place when `amounts` travel along every path of one or more steps."""
    total = np.zeros_like(amounts)
    while (moving := amounts[tails]).any():
        amounts = np.bincount(heads, moving, len(total)).astype(float, copy=False)
        total += amounts
    return total
