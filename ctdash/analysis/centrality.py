"""Continuous-time centrality: total effect (TEC) and indirect effect (IEC)."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ctdash.analysis.transition import (
    chunks,
    cross_effect_sum,
    lagged,
    lagged_in_parts,
    reachable,
    require_finite,
)
from ctdash.analysis.walks import FEWEST_FOR_WALKS, walks
from ctdash.model import Array, DataFrame, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame

# With at most this many entries in all their Φ, the cost lies in the number of NumPy calls.
_FEW_NUMBERS = 2**15


@dataclass(frozen=True, eq=False, repr=False)
class Centrality(Tabular):
    """`tec` and `iec` are indexed [dt, variable]."""

    variables: tuple[str, ...]
    dts: Array
    tec: Array
    iec: Array

    def to_frame(self) -> DataFrame:
        return tidy_frame({"dt": self.dts, "variable": self.variables}, {"tec": self.tec, "iec": self.iec})


def centrality(model: Model, dts: Any) -> Centrality:
    """TEC and IEC of every variable at each Δt.

    TEC of i is Σ Φ[j, i] over j ≠ i. IEC of m is the sum, over ordered pairs of other variables, of the
    part of their total effect that is lost when m is held.
    """
    dts = as_intervals(dts)
    tec, iec = tec_and_iec(model.drift, dts)
    return Centrality(model.variables, dts, tec, iec)


def total_effect_sum(phi: Array) -> Array:
    """TEC from lagged matrices: (..., p, p) → (..., p)."""
    return np.einsum("...ji,ji->...i", phi, 1 - np.eye(phi.shape[-1]))


@np.errstate(over="ignore", invalid="ignore")
def tec_and_iec(drift: Array, dts: Array) -> tuple[Array, Array]:
    """(..., p, p) → two arrays (..., dt, p)."""
    p = drift.shape[-1]
    if drift.size * (p + 1) * len(dts) <= _FEW_NUMBERS and p < FEWEST_FOR_WALKS:
        tec, iec = _in_one_stack(drift, dts)
    else:
        tec, iec = (p >= FEWEST_FOR_WALKS and _from_walks(drift, dts)) or _one_by_one(drift, dts)
    if p < 3 or not drift.all():
        iec = np.where(_can_mediate(drift)[..., None, :], iec, 0.0)
    return require_finite(tec, dts, -2), require_finite(iec, dts, -2)


def _one_by_one(drift: Array, dts: Array) -> tuple[Array, Array]:
    p = drift.shape[-1]
    kept, pairs_without = _knock_out_masks(p)
    tec, iec = np.empty((2, *drift.shape[:-2], len(dts), p))
    for part, phi in lagged_in_parts(drift, dts):
        tec[..., part, :] = total_effect_sum(phi)
        iec[..., part, :] = phi.reshape(*phi.shape[:-2], p * p) @ pairs_without
    for part in chunks(p, 32 * drift.size):
        iec[..., part] -= cross_effect_sum(drift[..., None, :, :] * kept[part], dts).mT
    return tec, iec


def _in_one_stack(drift: Array, dts: Array) -> tuple[Array, Array]:
    p = drift.shape[-1]
    whole_and_held, sums = _all_at_once(p)
    phi = lagged(drift[..., None, :, :] * whole_and_held, dts)
    both = (phi.reshape(*phi.shape[:-2], p * p) @ sums).sum(axis=-3)
    return both[..., :p], both[..., p:]


def _from_walks(drift: Array, dts: Array) -> tuple[Array, Array] | None:
    found, everyone = walks(drift, dts), np.ones(drift.shape[-1])
    if found is None or (iec := found.through(everyone, everyone)) is None:
        return None
    return found.at(found.leaving(everyone)), iec


@lru_cache(maxsize=4)
def _knock_out_masks(p: int) -> tuple[Array, Array]:
    """For each m: the cells outside m's row and column (m, p, p); the off-diagonal ones of them (p², m)."""
    others = 1 - np.eye(p)
    kept = others[:, :, None] * others[:, None, :]
    return kept, (kept * others).reshape(p, p * p).T


@lru_cache(maxsize=4)
def _all_at_once(p: int) -> tuple[Array, Array]:
    """Masks for the whole drift and then for each held variable; what each of their Φ adds to TEC and IEC."""
    kept, pairs_without = _knock_out_masks(p)
    sums = np.zeros((p + 1, p * p, 2 * p))
    sums[0] = np.hstack([total_effect_sum(np.eye(p * p).reshape(-1, p, p)), pairs_without])
    sums[1:, :, p:] = -pairs_without * np.eye(p)[:, None, :]
    return np.concatenate([np.ones((1, p, p)), kept]), sums


def _can_mediate(drift: Array) -> np.ndarray:
    """Whether a path between two different other variables runs through each variable."""
    paths = reachable(drift) - np.eye(drift.shape[-1])
    return paths.sum(axis=-1) * paths.sum(axis=-2) > (paths * paths.mT).sum(axis=-1)
