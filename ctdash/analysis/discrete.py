"""The centrality measures of discrete-time networks, applied to Φ(Δt)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.betweenness import betweenness
from ctdash.analysis.centrality import total_effect_sum
from ctdash.analysis.tidy import tidy_frame
from ctdash.analysis.transition import lagged_in_parts, require_finite
from ctdash.model import Array, Model
from ctdash.model.arrays import as_intervals

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["DiscreteCentrality", "betweenness", "discrete_centrality", "expected_influence_2"]


@dataclass(frozen=True, eq=False)
class DiscreteCentrality:
    """`ei1`, `ei2` and `betweenness` are indexed [dt, variable]."""

    variables: tuple[str, ...]
    dts: Array
    ei1: Array
    ei2: Array
    betweenness: Array

    def to_frame(self) -> pd.DataFrame:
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
    return DiscreteCentrality(model.variables, dts, ei1, ei2, between)


def expected_influence_2(phi: Array) -> Array:
    """EI2 of i is Σ (Φ + Φ²)[j, i] over j ≠ i: (..., p, p) → (..., p)."""
    return total_effect_sum(phi + phi @ phi)
