"""Continuous-time centrality: total effect (TEC) and indirect effect (IEC).

With Φ = expm(A·Δt), and Φ₋ₘ the same after row m and column m of A are set to 0:

    TEC(i) = Σ Φ[j, i]                over j ≠ i
    IEC(m) = Σ (Φ[j, i] − Φ₋ₘ[j, i])  over j ≠ i, neither of which is m

That takes p + 1 matrix exponentials. A large model takes one power series instead, where `walks` finds it accurate.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.transition import chunks, cross_effect_sum, lagged_in_parts, reachable, require_finite
from ctdash.analysis.walks import FEWEST_FOR_WALKS, walks
from ctdash.model import Array, DataFrame, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class Centrality(Tabular):
    """`tec` and `iec` are indexed [dt, variable]."""

    variables: tuple[str, ...]
    dts: Array
    tec: Array
    iec: Array
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        return tidy_frame({"dt": self.dts, "variable": self.variables}, {"tec": self.tec, "iec": self.iec})


def centrality(model: Model, dts: Any) -> Centrality:
    """TEC and IEC of every variable at each Δt.

    TEC of i is Σ Φ[j, i] over j ≠ i. IEC of m is the sum, over ordered pairs of other variables, of the
    part of their total effect that is lost when m is held.
    """
    dts = as_intervals(dts)
    tec, iec = tec_and_iec(model.drift, dts)
    return Centrality(model.variables, dts, tec, iec, model.time_unit)


def total_effect_sum(phi: Array) -> Array:
    """TEC from lagged matrices: (..., p, p) → (..., p)."""
    return np.einsum("...ji,ji->...i", phi, 1 - np.eye(phi.shape[-1]))


@np.errstate(over="ignore", invalid="ignore")
def tec_and_iec(drift: Array, dts: Array) -> tuple[Array, Array]:
    """(..., p, p) → two arrays (..., dt, p)."""
    p = drift.shape[-1]
    found = _from_walks(drift, dts) if p >= FEWEST_FOR_WALKS else None
    if found is None:
        found = _from_definition(drift, dts)
    tec, iec = found
    # A variable that no path runs through has an IEC of exactly 0, not the rounding error of a difference.
    if p < 3 or not drift.all():
        iec = np.where(_can_mediate(drift)[..., None, :], iec, 0.0)
    return require_finite(tec, dts, -2), require_finite(iec, dts, -2)


def _from_definition(drift: Array, dts: Array) -> tuple[Array, Array]:
    """One exponential for the whole model, and one for each held variable m."""
    p = drift.shape[-1]
    off_diagonal = 1 - np.eye(p)
    # Both masks are indexed [m, outcome, cause].
    without_m = off_diagonal[:, :, None] * off_diagonal[:, None, :]
    other_pairs = without_m * off_diagonal

    tec = np.empty((*drift.shape[:-2], len(dts), p))
    iec = np.empty_like(tec)
    for part, phi in lagged_in_parts(drift, dts):
        tec[..., part, :] = total_effect_sum(phi)
        iec[..., part, :] = phi.reshape(*phi.shape[:-2], p * p) @ other_pairs.reshape(p, p * p).T
    for held in chunks(p, 32 * drift.size):
        held_drifts = drift[..., None, :, :] * without_m[held]
        iec[..., held] -= cross_effect_sum(held_drifts, dts).mT
    return tec, iec


def _from_walks(drift: Array, dts: Array) -> tuple[Array, Array] | None:
    """TEC sums the walks that leave a variable, and IEC those that visit it. None if that would lose digits."""
    series = walks(drift, dts)
    if series is None:
        return None
    equal_weights = np.ones(drift.shape[-1])
    iec = series.through(equal_weights, equal_weights)
    if iec is None:
        return None
    return series.at(series.leaving(equal_weights)), iec


def _can_mediate(drift: Array) -> NDArray[np.bool_]:
    """Whether a path between two different other variables runs through each variable."""
    paths = reachable(drift) - np.eye(drift.shape[-1])
    ancestors = paths.sum(axis=-1)
    descendants = paths.sum(axis=-2)
    round_trips = (paths * paths.mT).sum(axis=-1)
    return ancestors * descendants > round_trips
