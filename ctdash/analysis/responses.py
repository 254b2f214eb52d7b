"""What a pulse or a press on one variable does. States are deviations from equilibrium."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.dynamics import dynamics, is_stable
from ctdash.analysis.tidy import tidy_frame
from ctdash.analysis.transition import reachable, trajectory
from ctdash.model import Array, Model, TooLargeError
from ctdash.model.arrays import as_finite, as_intervals

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Response:
    """`state` is indexed [dt, variable]. If the system is `stable`, it ends at `equilibrium` [variable]."""

    variables: tuple[str, ...]
    dts: Array
    state: Array
    stable: bool
    equilibrium: Array | None

    def to_frame(self) -> pd.DataFrame:
        return tidy_frame({"dt": self.dts, "variable": self.variables}, {"state": self.state})


def pulse_response(model: Model, dts: Any, variable: str | int, size: float = 1.0) -> Response:
    """Add `size` to the variable once, at Δt = 0: Y(t) = Φ(t)·Y(0)."""
    dts, start, stable = as_intervals(dts), _start(model, variable, size), dynamics(model).stable
    state = trajectory(model.drift, start, dts)
    return Response(model.variables, dts, state, stable, np.zeros(model.size) if stable else None)


def press_response(model: Model, dts: Any, variable: str | int, size: float = 1.0) -> Response:
    """Hold the variable at `size` from Δt = 0 on. Stability is that of the other variables."""
    dts, start, held = as_intervals(dts), _start(model, variable, size), [model.index(variable)]
    state = trajectory(held_drift(model.drift, held), start, dts)
    stable = bool(is_stable(free_drift(model.drift, held)))
    equilibrium = press_equilibrium(model.drift, held, start[held]) if stable else None
    return Response(model.variables, dts, state, stable, equilibrium)


def held_drift(drift: Array, held: Sequence[int]) -> Array:
    """The drift under a press: nothing moves the `held` variables, and they still act on the others."""
    pressed = drift.copy()
    pressed[..., list(held), :] = 0
    return pressed


def free_drift(drift: Array, held: Sequence[int]) -> Array:
    """A_RR, the drift among the variables that are not `held`."""
    return np.delete(np.delete(drift, list(held), axis=-1), list(held), axis=-2)


def press_equilibrium(drift: Array, held: Sequence[int], values: Any) -> Array:
    """Where all variables end when `held` stay at `values`: −A_RR⁻¹·A_RM·c. (..., p, p) → (..., p).

    Every A_RR must be stable: select the matrices with `is_stable(free_drift(drift, held))`.
    """
    held = list(held)
    free = np.delete(np.arange(drift.shape[-1]), held)
    state = np.zeros(drift.shape[:-1])
    state[..., held] = values
    moved = reachable(held_drift(drift, held)) @ np.abs(state[..., None]) > 0
    push = (drift @ state[..., None])[..., free, :]
    try:
        state[..., free] = np.linalg.solve(free_drift(drift, held), -push)[..., 0]
    except np.linalg.LinAlgError:  # A stable matrix is singular only when a pivot underflows.
        state[..., free] = np.inf
    if not np.isfinite(state).all():
        raise TooLargeError("The new equilibrium is too large to compute (overflow). Change the units.")
    return np.where(moved[..., 0], state, 0.0)


def _start(model: Model, variable: str | int, size: float) -> Array:
    start = np.zeros(model.size)
    start[model.index(variable)] = as_finite(size, "The size", ())
    return start
