"""The effects that pass through each variable, for all variables at once, from the powers of the drift.

Write A = cI + B, with c the lowest diagonal entry. Then

    Φ(Δt) = e^(cΔt) · Σ Bⁿ·Δtⁿ/n!

and Bⁿ[j, i] sums the walks of n steps from i to j. Their generating function is R(x) = Σ Bⁿxⁿ. A walk that visits m
is a walk to its first visit, R[m, i] / R[m, m], followed by any walk from m. So the walks from i to j that visit m are

    R[j, m] · R[m, i] / R[m, m]

and replacing each xⁿ by e^(cΔt)·Δtⁿ/n! gives the part of Φ[j, i] that is lost when m is held.

One set of powers so replaces an exponential for each held variable, which makes 100 variables about 100 times as quick.
But terms of both signs can cancel. Each result is therefore checked, and is None where rounding could show.

A "series" below is an array (..., m, n): for each variable m, the coefficients of xⁿ.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ctdash.analysis.transition import powers
from ctdash.model import Array

# With fewer variables, an exponential for each is as quick.
FEWEST_FOR_WALKS = 10
_MOST_TERMS = 240
# How far the terms may exceed their sum. This leaves twelve digits.
_MOST_CANCELLED = 1e4


@dataclass(frozen=True, eq=False)
class Walks:
    """Φ(Δt) = Σ weights[Δt, n] · steps[n].

    Attributes:
        steps: (B / rate)ⁿ, as (..., n, p, p).
        weights: e^(cΔt)·(rate·Δt)ⁿ/n!, as (dt, n).
        rate: about the spectral radius of B. Dividing by it keeps the powers from overflowing.
    """

    steps: Array
    weights: Array
    rate: float

    def at(self, series: Array) -> Array:
        """The value of a series at each Δt: (..., m, n) → (..., dt, m)."""
        return self.weights @ series.mT

    def leaving(self, outcome_weights: Array) -> Array:
        """The series Σ u[j]·R[j, m] over j ≠ m, for outcome weights u."""
        return (outcome_weights @ self.steps).mT - outcome_weights[:, None] * self._returning

    def through(self, outcome_weights: Array, cause_weights: Array) -> Array | None:
        """The indirect effects through m, as (..., dt, m). For outcome weights u and cause weights v:

        Σ u[j]·v[i] · R[j, m]·R[m, i] / R[m, m]  over j ≠ i, neither of which is m
        """
        all_pairs = _product(self.leaving(outcome_weights), self._arriving(cause_weights))
        same_variable = self._round_trips(outcome_weights * cause_weights)
        return self._divided_by_returning(all_pairs - same_variable)

    def pressing(self, outcome_weights: Array) -> Array | None:
        """How fast the weighted sum of the others rises while m is held at 1, as (..., dt, m).

        These are the walks that leave m and never return, less their first step:

        Σ u[j]·R[j, m] / (x·R[m, m])  over j ≠ m
        """
        # No walk of 0 steps leaves, so dividing by x only shifts the coefficients.
        shifted = np.roll(self.leaving(outcome_weights), -1, axis=-1)
        per_step = self._divided_by_returning(shifted)
        return None if per_step is None else self.rate * per_step

    def _arriving(self, cause_weights: Array) -> Array:
        """The series Σ v[i]·R[m, i] over i ≠ m."""
        return (self.steps @ cause_weights).mT - cause_weights[:, None] * self._returning

    def _round_trips(self, weights: Array) -> Array:
        """The series Σ w[j]·R[m, j]·R[j, m] over j ≠ m. With W = diag(w), the sum over all j is (R·W·R)[m, m]."""
        count = self.steps.shape[-3]
        if (weights == weights[0]).all():
            # R² = Σ (n + 1)·Bⁿxⁿ
            over_all = weights[0] * self._returning * np.arange(1, count + 1)
        else:
            # The coefficients of R·W·R follow Sₙ = Bⁿ·W + Sₙ₋₁·B.
            sums = self.steps * weights
            for n in range(1, count):
                sums[..., n, :, :] += sums[..., n - 1, :, :] @ self.steps[..., 1, :, :]
            over_all = _diagonals(sums)
        return over_all - weights[:, None] * _product(self._returning, self._returning)

    @np.errstate(all="ignore")
    def _divided_by_returning(self, series: Array) -> Array | None:
        """The value of series / R[m, m] at each Δt. None if rounding or truncation could show in it."""
        values = self.at(_product(self._reciprocal, series))

        # The same product in absolute values bounds the terms that were summed, for all m.
        largest = np.maximum(np.abs(series), np.abs(self._returning)).max(axis=-2)
        bounds = _product(np.abs(self._reciprocal).max(axis=-2), largest)
        # Both errors are in units of the machine's precision.
        rounding = bounds @ self.weights.T
        truncation = bounds[..., -1:] * self.weights[:, -1] / np.finfo(float).eps
        scale = np.maximum(np.abs(values), np.abs(self.at(self._returning))).max(axis=-1)
        is_accurate = np.isfinite(scale) & (rounding + truncation <= _MOST_CANCELLED * scale)
        return values if is_accurate.all() else None

    @cached_property
    def _returning(self) -> Array:
        """The series R[m, m]."""
        return np.ascontiguousarray(_diagonals(self.steps))

    @cached_property
    def _reciprocal(self) -> Array:
        """The series q = 1 / r for r = R[m, m]: q₀ = 1, and qₙ = −Σ qₖ·rₙ₋ₖ over k < n."""
        minus_reversed = -self._returning[..., ::-1]
        reciprocal = np.zeros_like(self._returning)
        reciprocal[..., 0] = 1
        for n in range(1, reciprocal.shape[-1]):
            np.vecdot(reciprocal[..., :n], minus_reversed[..., -n - 1 : -1], out=reciprocal[..., n])
        return reciprocal


@np.errstate(all="ignore")
def walks(drift: Array, dts: Array) -> Walks | None:
    """The series for a stack of drift matrices. None if the last Δt would take too many terms."""
    identity = np.eye(drift.shape[-1])
    last_dt = float(dts[-1]) or 1.0
    shift = float(np.einsum("...ii->...i", drift).min())
    shifted = (drift - shift * identity) * last_dt

    # ‖M⁸‖^(1/8), in the Frobenius norm, is a close upper bound on the spectral radius of M.
    eighth_power = np.linalg.matrix_power(shifted, 8)
    squared_norm = float(np.einsum("...ij,...ij->...", eighth_power, eighth_power).max())
    radius = max(squared_norm ** (1 / 16), 1.0)
    # The terms fall as Poisson probabilities with this mean do, so nine standard deviations reach rounding.
    needed = radius + 9 * radius**0.5 + 14
    if not np.isfinite(needed) or needed > _MOST_TERMS or abs(shift) * last_dt > _MOST_TERMS:
        return None

    count = int(needed)
    rate = radius / last_dt
    ratios = np.empty((len(dts), count))  # Of each weight to the one before.
    ratios[:, 0] = np.exp(shift * dts)
    ratios[:, 1:] = dts[:, None] * (rate / np.arange(1, count))
    steps, _ = powers(identity, shifted / radius, count)
    return Walks(steps, np.multiply.accumulate(ratios, axis=1), rate)


def _diagonals(matrices: Array) -> Array:
    """(..., n, p, p) → the series (..., m, n) of their entries [m, m]."""
    return np.einsum("...nmm->...mn", matrices)


def _product(first: Array, second: Array) -> Array:
    """The product of two power series a and b: its n-th coefficient is Σ aₙ₋ₖ·bₖ over k ≤ n."""
    count = first.shape[-1]
    padded = np.zeros((*first.shape[:-1], 2 * count - 1))
    padded[..., :count] = first[..., ::-1]
    windows = sliding_window_view(padded, count, axis=-1)  # The last coefficient's comes first.
    coefficients = np.vecdot(windows, np.ascontiguousarray(second)[..., None, :])
    return coefficients[..., ::-1]
