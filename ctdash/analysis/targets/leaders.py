"""Who ranks first, when rounding must not break a tie."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.discrete import discrete_centrality
from ctdash.model import Array, Model

# Scores that agree to this share are tied.
_TIE = 1e-9


def leaders(scores: Array, allowed: NDArray[np.bool_] | bool = True) -> NDArray[np.bool_]:
    """Which of the allowed scores along the last axis are the highest."""
    top = scores.max(axis=-1, keepdims=True, where=allowed, initial=-np.inf)
    return allowed & (scores >= top - _TIE * np.abs(top))


def best_first(scores: Array) -> list[int]:
    """Positions by falling score; tied ones in their own order, and NaN last."""
    order, left = [], ~np.isnan(scores)
    while left.any():
        first = leaders(scores, left)
        order += np.flatnonzero(first).tolist()
        left &= ~first
    return order + np.flatnonzero(np.isnan(scores)).tolist()


def discrete_picks(model: Model, dts: Any) -> dict[str, list[tuple[str, ...]]]:
    """For each discrete-time measure and each Δt, the variables that it ranks first; none if all tie."""
    found = discrete_centrality(model, dts)
    return {
        measure: [
            () if first.all() else tuple(model.variables[k] for k in np.flatnonzero(first))
            for first in leaders(getattr(found, measure))
        ]
        for measure in ("ei1", "ei2", "betweenness")
    }
