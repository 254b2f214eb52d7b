"""Entries of Φ(Δt) as curves: sampled densely enough to miss no turn, and searchable between samples."""

import math
from dataclasses import dataclass

import numpy as np

from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.grids import count_added, halved_grid
from ctdash.analysis.transition import chunks, lagged
from ctdash.model import Array, InputError, Model
from ctdash.model.limits import MAX_GRID_POINTS, MAX_SEARCH_CELLS

_STEPS = 256
# After this many time constants, a process is below rounding.
_LIFETIME = 35
# Searches stop at this share of Δt.
_PRECISION = 1e-13
# The relative change to the drift's entries that reveals which values are only rounding.
_NUDGE = 1e-12


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` and their rounding `noise` are indexed [curve, dt]. A value within its noise is 0."""

    drift: Array
    causes: np.ndarray
    outcomes: np.ndarray
    dts: Array
    phi: Array
    values: Array
    noise: Array

    def turning_points(self, curve: np.ndarray, point: np.ndarray, sign: Array) -> tuple[Array, Array]:
        """The Δt and value at which sign × curve is largest, between the neighbours of each grid point."""
        start, stop = np.maximum(point - 1, 0), np.minimum(point + 1, len(self.dts) - 1)
        return self._bisect(self.drift, curve, start, self.dts[start], self.dts[stop], sign)

    def zeros(self, curve: np.ndarray, start: np.ndarray, after: Array, before: Array, sign: Array) -> Array:
        """The Δt between `after` and `before` at which each curve loses `sign`."""
        return self._bisect(np.eye(len(self.drift)), curve, start, after, before, sign)[0]

    def _bisect(
        self, readout: Array, curve: np.ndarray, start: np.ndarray, after: Array, before: Array, sign: Array
    ) -> tuple[Array, Array]:
        """Walk on from the grid point `start` while (readout·Φ)[outcome, cause] keeps its sign.

        Every search tries the same ever-halving strides, so one exponential per stride serves them all.
        """
        dts, values = self.dts[start], np.empty(len(curve))
        if not len(curve):
            return dts, values
        longest = (before - dts).max()
        strides = np.ldexp(
            longest, -np.arange(math.ceil(math.log2(longest / before.min() / _PRECISION)), 0, -1)
        )
        moves = lagged(self.drift, strides).mT
        for part in chunks(len(curve), len(self.drift)):
            outcomes, dt = self.outcomes[curve[part]], dts[part]
            state = self.phi[start[part], :, self.causes[curve[part]]]
            rows, earliest, latest = readout[outcomes] * sign[part, None], after[part], before[part]
            for stride, move in zip(strides[::-1].tolist(), moves[::-1], strict=True):
                next_dt, next_state = dt + stride, state @ move
                onward = ((np.vecdot(rows, next_state) > 0) | (next_dt <= earliest)) & (next_dt < latest)
                np.copyto(dt, next_dt, where=onward)
                np.copyto(state, next_state, where=onward[:, None])
            values[part] = state[np.arange(len(state)), outcomes]
        return dts, values


def sample_curves(model: Model, end: float, causes: np.ndarray, outcomes: np.ndarray) -> Curves:
    dts = _search_grid(model, end)
    phi = lagged(model.drift, dts)
    values = np.ascontiguousarray(phi[:, outcomes, causes].T)
    # Where paths cancel, what is left is rounding, and changes wholly when the drift changes slightly.
    noise = np.abs(values) * (_NUDGE / 10) + 1e-290
    for nudge in np.random.default_rng(0).normal(1, _NUDGE, (2, *model.drift.shape)):
        np.maximum(noise, np.abs(lagged(model.drift * nudge, dts)[:, outcomes, causes].T - values), out=noise)
    noise[:, 1:-1] = np.maximum(noise[:, 1:-1], np.minimum(noise[:, :-2], noise[:, 2:]))
    values[np.abs(values) <= noise] = 0
    return Curves(model.drift, causes, outcomes, dts, phi, values, noise)


def _search_grid(model: Model, end: float) -> Array:
    """At least 12 points to a period while an oscillation lasts, and ever closer points towards 0."""
    values = dynamics(model).eigenvalues
    lifetimes = _LIFETIME / np.maximum(-values.real, _LIFETIME / end)
    densities = 2 * np.abs(values.imag)
    most = min(MAX_GRID_POINTS, MAX_SEARCH_CELLS // model.size**2)
    steps = math.ceil(end * densities.max(where=lifetimes > end / 2, initial=_STEPS / end))
    even = np.linspace(0, end, min(steps, most) + 1)
    # The steps that each halving starts from, down to well below the fastest process.
    halvings = math.ceil(math.log2(max(16 * even[1] * np.abs(values).max(), 4)))
    widths = np.ldexp(even[1], -np.arange(halvings))
    reaches = np.maximum(4 * widths, (lifetimes * (densities * widths[:, None] > 1)).max(axis=1))
    # A weak direct effect can be overturned by an indirect one almost at once.
    earliest = widths[-1] / 2 * 0.25 ** np.arange(14, 0, -1)
    if len(even) + count_added(even, reaches) + len(earliest) > most:
        raise InputError(
            f"The effects oscillate too often before Δt = {end:g} to list their sign changes. "
            "Choose a shorter range."
        )
    return np.concatenate([[0], earliest, halved_grid(even, reaches)[1:]])
