"""A system in which some variables are held. States are deviations from equilibrium."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ctdash.analysis.transition import reachable
from ctdash.model import Array, TooLargeError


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
