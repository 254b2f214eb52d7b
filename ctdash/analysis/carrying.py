"""Φ, H and Q in Y(t + Δt) = Φ·Y(t) + H·b + N(0, Q), as (dt, p, p) stacks."""

import numpy as np

from ctdash.analysis.residual import residual_covariance
from ctdash.analysis.transition import lagged, powers
from ctdash.model import Array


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
