"""Other real drift matrices with the same lagged matrix at one interval."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.conversions import as_interval
from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.transition import lagged, reachable
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_ALIAS_TURNS
from ctdash.tidy import tidy_frame

# Lagged matrices that agree to this share of their largest entry, or of 1, are the same.
_SAME = 1e-9
# Frequencies this close to the highest move with it, because a repeated one cannot be taken apart.
_SAME_FREQUENCY = 0.99


@dataclass(frozen=True, eq=False, repr=False)
class Alias(Tabular):
    """Two models whose lagged matrices agree at `interval` and all its multiples."""

    original: Model
    model: Model
    interval: float

    def gaps(self, dts: Any) -> Array:
        """The largest difference between the two lagged matrices at each Δt; 0 where they agree."""
        both = lagged(np.stack([self.original.drift, self.model.drift]), as_intervals(dts))
        gaps = np.abs(both[0] - both[1]).max(axis=(-2, -1))
        return np.where(gaps <= _SAME * np.abs(both[0]).max(axis=(-2, -1), initial=1), 0.0, gaps)

    def to_frame(self) -> DataFrame:
        names = self.model.variables
        columns = {"drift": self.original.drift.T, "alias": self.model.drift.T}
        return tidy_frame({"from": names, "to": names}, columns)


def aliasing_limit(model: Model) -> float:
    """Half the shortest period: logm(Φ)/Δt is the model's drift only at shorter Δt. inf without a cycle."""
    return float(dynamics(model).periods.min()) / 2


def alias(model: Model, interval: float, turns: int = -1) -> Alias:
    """The model whose fastest cycle makes `turns` more whole turns in each interval.

    With P the projector on that cycle's eigenvalue, its drift is A + (2π·turns / Δt)·i·(P − conj P).
    """
    interval = as_interval(interval)
    if not isinstance(turns, int | np.integer) or abs(turns) > MAX_ALIAS_TURNS:
        raise InputError(f"Give the turns as a whole number within ±{MAX_ALIAS_TURNS}, such as −1 or 1.")
    frequency = math.pi / aliasing_limit(model)
    if not frequency:
        raise InputError(
            "This model has no cycle to speed up or slow down: its eigenvalues are all real, so the "
            "logarithm of its lagged matrix leads back to it. Use a model that oscillates."
        )
    drift = model.drift - 4 * math.pi * turns / interval * _projector(model.drift, frequency).imag
    other = Model(
        drift,
        model.variables,
        name=f"Alias of {model.name}",
        time_unit=model.time_unit,
        profiles=model.profiles,
    )
    found = Alias(model, other, interval)
    if found.gaps(interval).any():
        raise InputError(
            "No alias can be computed accurately: this model barely oscillates. Use one with a clearer cycle."
        )
    return found


def _projector(drift: Array, frequency: float) -> np.ndarray:
    """On the eigenvalues with this imaginary part. A Schur form needs no eigenvectors, which may be missing."""
    from scipy.linalg import schur, solve_sylvester

    form, basis, n = schur(drift, "complex", sort=lambda value: value.imag > _SAME_FREQUENCY * frequency)
    coupling = solve_sylvester(form[:n, :n], -form[n:, n:], form[:n, n:])
    projector = basis[:, :n] @ np.hstack([np.eye(n), coupling]) @ basis.conj().T
    # It is a polynomial in A, so it is exactly 0 where no path leads.
    return projector * reachable(drift)
