"""What a pulse, a press or a hold does on average over a horizon, and who then ranks first.

Benefits are in aligned units: one unit is one spread, and higher is worse.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.discrete import discrete_centrality
from ctdash.analysis.transition import total, unless_rounding
from ctdash.analysis.walks import FEWEST_FOR_WALKS, walks
from ctdash.model import Array, Model

Positions = NDArray[np.intp]

# With ‖A·Δt‖ ≤ 1/8, the terms of the series past these are below rounding.
_FIRST_STEP, _TERMS = 1 / 8, 10

# Scores that agree to this share are tied.
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Goal:
    """What counts as a benefit. Each array is indexed [variable].

    Attributes:
        scale: aligned units per model unit; negative where higher is better.
        valued: whether the variable has a worse end.
        weights: how much its improvement counts.
    """

    horizon: float
    scale: Array
    valued: NDArray[np.bool_]
    weights: Array

    def aligned(self, drift: Array) -> Array:
        return drift * (self.scale[:, None] / self.scale)


@np.errstate(over="ignore", invalid="ignore")
def mean_lagged(drift: Array, horizon: float) -> Array:
    """The mean of Φ over [0, horizon]: (..., p, p) → (..., p, p). Not finite where it overflows.

    The mean M doubles its range by M(2Δt) = (I + Φ(Δt))·M(Δt) / 2, so A need not have an inverse.
    """
    identity = np.eye(drift.shape[-1])
    doublings = max(int(np.frexp(np.abs(drift).sum(axis=-1).max() * horizon / _FIRST_STEP)[1]), 0)
    step = drift * np.ldexp(horizon, -doublings)
    mean = identity + step / _TERMS
    for order in range(_TERMS - 1, 1, -1):
        mean = step @ mean
        mean /= order
        mean += identity
    # Φ − I keeps the digits of a slow process that Φ itself would round away.
    change = step @ mean
    for _ in range(doublings):
        mean += change @ mean / 2
        change = change @ change + 2 * change
    return mean


def mean_lagged_held(drift: Array, horizon: float, groups: Positions) -> Array:
    """The same with each group of variables held in turn: (..., p, p) and (g, k) → (..., g, p, p)."""
    return mean_lagged(drift[..., None, :, :] * outside(groups, drift.shape[-1])[..., None], horizon)


@np.errstate(over="ignore", invalid="ignore")
def held_benefits(drift: Array, goal: Goal) -> Array | None:
    """The benefits of pressing and of holding each variable: (..., p, p) → (2, ..., p).

    None if `walks` cannot give them, and each variable needs its own `mean_lagged_held`.
    """
    p = drift.shape[-1]
    # Where some effects are absent, a benefit of exactly 0 would come out as rounding.
    if p < FEWEST_FOR_WALKS or not drift.all():
        return None
    times, shares = _quadrature()
    series = walks(drift, times * goal.horizon)
    if series is None:
        return None
    slopes = series.pressing(goal.weights)
    indirect = series.through(goal.weights, goal.valued.astype(float))
    if slopes is None or indirect is None:
        return None
    # With f(0) = 0, the mean of f over [0, H] is H · ∫ (1 − s)·f′(s·H) ds over [0, 1].
    pressed = shares * (1 - times) * goal.horizon @ slopes
    pairs = np.outer(goal.weights > 0, goal.valued) & ~np.eye(p, dtype=bool)
    has_other_pairs = pairs.sum() > pairs.sum(axis=0) + pairs.sum(axis=1)
    held = np.where(has_other_pairs, shares @ indirect, 0.0)
    return np.stack([pressed, held])


@cache
def _quadrature() -> tuple[Array, Array]:
    """Points on [0, 1] and their shares in a mean. They are enough for any curve that walks can give."""
    points, weights = np.polynomial.legendre.leggauss(80)
    return (points + 1) / 2, weights / 2


def outside(groups: Positions, p: int) -> NDArray[np.bool_]:
    """Whether each variable is left out of each group: (g, k) → (g, p)."""
    return (groups[..., None] != np.arange(p)).all(axis=-2)


def push_gains(means: Array, groups: Positions) -> Array:
    """How far every variable falls when one member is lowered by 1: (..., g, p, p) → (..., g, k, p)."""
    return means.mT[..., np.arange(len(groups))[:, None], groups, :]


@np.errstate(over="ignore", invalid="ignore")
def hold_gains(free: Array, held: Array, groups: Positions, goal: Goal) -> Array:
    """The knock-on harm that holding each group keeps from every other variable: → (..., g, p).

    This is IEC by outcome. The harm is that of a worsening by 1 in each of the remaining variables.
    """
    p = held.shape[-1]
    others = outside(groups, p)
    counted = others[:, :, None] & (others & goal.valued)[:, None, :] & ~np.eye(p, dtype=bool)
    blocked = unless_rounding(free - held, np.abs(free))
    return total(np.where(counted, blocked, 0.0))


@np.errstate(over="ignore", invalid="ignore")
def benefit(gains: Array, counted: NDArray[np.bool_], goal: Goal) -> Array:
    """The weighted sum of the counted variables' gains: (..., p) → (...). NaN where it overflows."""
    return total(np.where(counted & (goal.weights > 0), gains * goal.weights, 0.0))


def leaders(scores: Array, allowed: NDArray[np.bool_] | bool = True) -> NDArray[np.bool_]:
    """Which of the allowed scores along the last axis are the highest. Rounding does not break a tie."""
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
