"""What an interval adds: H and the residual covariance Q in Y(t + Δt) = Φ·Y(t) + H·b + N(0, Q)."""

import math

import numpy as np

from ctdash.analysis.transition import lagged, powers, require_finite
from ctdash.model import Array

# With ‖A·Δt‖ ≤ 1/4, the terms of the series past these are below rounding.
_ORDERS = np.arange(1, 17)
_FACTORIALS = np.array([math.factorial(order) for order in _ORDERS], dtype=float)


def residual_covariance(drift: Array, diffusion: Array, dts: Array) -> Array:
    """Q(Δt) = ∫ Φ·Q·Φᵀ from 0 to each of the increasing `dts`: (..., p, p) → (..., dt, p, p).

    A series gives a short step, and Q(2Δt) = Q(Δt) + Φ·Q(Δt)·Φᵀ doubles it. Only covariances are added, so
    nothing cancels over long gaps as it does in Van Loan's block exponential. Any drift will do.
    """
    norm = max(float(np.abs(drift).sum(axis=-1).max()), 1e-100)
    doublings = np.where(dts > 0, np.maximum(np.frexp(4 * norm * dts)[1], 0), 0)
    covariance = _over_short_steps(drift / norm, diffusion, np.ldexp(dts, -doublings), norm)
    with np.errstate(over="ignore", invalid="ignore"):
        for level in range(int(doublings[-1]), 0, -1):
            first = np.searchsorted(doublings, level)
            phi, part = lagged(drift, np.ldexp(dts[first:], -level)), covariance[..., first:, :, :]
            part += phi @ part @ phi.mT
        return require_finite((covariance + covariance.mT) / 2, dts, -3)


def _over_short_steps(unit: Array, diffusion: Array, steps: Array, norm: float) -> Array:
    """Σ Δtᵏ/k!·Lᵏ⁻¹(Q), with L(X) = A·X + X·Aᵀ and A = norm·unit."""
    terms = [diffusion + np.zeros_like(unit)]
    for _ in _ORDERS[1:]:
        terms.append(unit @ terms[-1] + terms[-1] @ unit.mT)
    *stack, p, _ = terms[0].shape
    weights = steps[:, None] * (norm * steps[:, None]) ** (_ORDERS - 1) / _FACTORIALS
    return (weights @ np.stack(terms, axis=-3).reshape(*stack, -1, p * p)).reshape(*stack, -1, p, p)


def lagged_and_integral(drift: Array, dts: Array) -> tuple[Array, Array]:
    """Φ and H = ∫Φ. With the intercept as p more variables that never change, H needs no inverse of A."""
    p = len(drift)
    both = lagged(np.block([[drift, np.eye(p)], [np.zeros((p, 2 * p))]]), dts)
    return both[:, :p, :p], both[:, :p, p:]


def continuous_steps(drift: Array, diffusion: Array, dts: Array) -> tuple[Array, Array, Array]:
    """Of a continuous-time process, at each of the increasing `dts`."""
    return *lagged_and_integral(drift, dts), residual_covariance(drift, diffusion, dts)


def repeated_steps(phi: Array, error: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Of one autoregressive step that is taken each of `counts` times."""
    taken = counts.astype(np.intp)
    each = powers(np.eye(len(phi)), phi, int(taken.max()) + 1)[0]

    def sum_before(terms: Array) -> Array:
        return np.concatenate([np.zeros_like(terms[:1]), terms[:-1].cumsum(axis=0)])[taken]

    return each[taken], sum_before(each), sum_before(each @ error @ each.mT)
