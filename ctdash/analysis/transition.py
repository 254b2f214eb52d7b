"""The lagged matrix Φ(Δt) = expm(A·Δt), for a stack of drift matrices at many Δt at once.

Only sums and matrix products are used. So singular and defective matrices need no special case, and an
effect that no path supports is exactly 0. `scipy.linalg.expm` gives neither that nor the sharing of work
between intervals.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ctdash.model import Array, TooLargeError

# With ‖A·Δt‖ ≤ 1/2, the terms of the series past these are below rounding.
_ORDERS = np.arange(1, 17)
# From this many variables on, a trajectory costs much less than its Φ.
_FEWEST_WITHOUT_PHI = 10
# Each plain squaring doubles the rounding error of a slow process, so earlier ones work on Φ − I.
_PLAIN_SQUARINGS = 8
# Numbers per chunk, so that intermediate results stay in the processor's cache.
_CHUNK = 2**17
# A sum this small beside its terms is rounding.
_ROUNDING = 1e-12


def lagged(drift: Array, dts: Array) -> Array:
    """Φ at each of the increasing `dts`: (..., p, p) → (..., dt, p, p)."""

    def evenly(first: float, step: float, count: int) -> Array:
        start, factor = _first_and_step(drift, first, step)
        return powers(start, factor, count)[0]

    return _over_grid(dts, -3, evenly, lambda uneven: _exponentials(drift, uneven))


def lagged_in_parts(drift: Array, dts: Array) -> Iterator[tuple[slice, Array]]:
    """Slices of `dts`, each with its Φ, so that a long grid never fills the memory."""
    return ((part, lagged(drift, dts[part])) for part in chunks(len(dts), drift.shape[-1] ** 2 // 32))


def trajectory(drift: Array, start: Array, dts: Array) -> Array:
    """Y(Δt) = Φ(Δt)·Y(0): (..., p, p) and (..., p) → (..., dt, p)."""
    with np.errstate(over="ignore", invalid="ignore"):
        if drift.shape[-1] >= _FEWEST_WITHOUT_PHI and dts[-1] * _norm(drift) < len(dts) - 1:
            return require_finite(_trajectory_without_phi(drift, start, dts), dts, -2)
        states = [(phi @ start[..., None, :, None])[..., 0] for _, phi in lagged_in_parts(drift, dts)]
    return require_finite(np.concatenate(states, axis=-2), dts, -2)


def cross_effect_sum(drift: Array, dts: Array) -> Array:
    """The sum of Φ's off-diagonal entries: (..., p, p) → (..., dt).

    That is ⟨M, Φ⟩, the sum of the entrywise product with M = 1 − I. Since Φ(a + b) = Φ(a)·Φ(b),

        ⟨M, Φ(a + b)⟩ = ⟨M·Φ(b)ᵀ, Φ(a)⟩

    So on an even grid of T points, √T short intervals a and √T long intervals b give every value.
    """
    p = drift.shape[-1]
    off_diagonal = 1 - np.eye(p)

    def evenly(first: float, step: float, count: int) -> Array:
        start, factor = _first_and_step(drift, first, step)
        n_short = 2 ** (count.bit_length() // 2)
        n_long = math.ceil(count / n_short)
        short, long_factor = powers(start, factor, n_short)
        long, _ = powers(off_diagonal, np.ascontiguousarray(long_factor.mT), n_long)
        flat = (*drift.shape[:-2], -1, p * p)
        sums = long.reshape(flat) @ short.reshape(flat).mT
        return sums.reshape(*drift.shape[:-2], -1)[..., :count]

    def unevenly(uneven: Array) -> Array:
        parts = (_exponentials(drift, uneven[part]) for part in chunks(len(uneven), drift.size // 8))
        return np.concatenate([np.tensordot(part, off_diagonal) for part in parts], axis=-1)

    return _over_grid(dts, -1, evenly, unevenly)


def powers(start: Array, factor: Array, count: int) -> tuple[Array, Array]:
    """start·factorᵏ for k < count, as (..., k, rows, p); and factorⁿ, for the first power of 2 n ≥ count."""
    height, p = start.shape[-2:]
    rows = np.empty((*factor.shape[:-2], count * height, p))
    rows[..., :height, :] = start
    done, end = height, count * height
    while done < end:
        more = min(done, end - done)
        np.matmul(rows[..., :more, :], factor, out=rows[..., done : done + more, :])
        factor = factor @ factor
        done += more
    return rows.reshape(*rows.shape[:-2], count, height, p), factor


def reachable(drift: Array) -> Array:
    """1 at [j, i] where a path leads from i to j, or i is j; else 0."""
    p = drift.shape[-1]
    paths = np.sign(np.abs(drift) + np.eye(p))
    for _ in range((p - 1).bit_length()):
        paths = np.sign(paths @ paths)
    return paths


def chunks(count: int, numbers_each: int) -> Iterator[slice]:
    """Slices over `count` items, sized so that the work on one slice fits in the cache."""
    length = max(1, _CHUNK // max(numbers_each, 1))
    return (slice(start, start + length) for start in range(0, count, length))


def require_finite(values: Array, dts: Array, axis: int) -> Array:
    """`values`, unless they overflowed; `axis` is the one along `dts`."""
    if np.isfinite(values).all():
        return values
    finite = np.moveaxis(np.isfinite(values), axis, 0).reshape(len(dts), -1).all(axis=1)
    raise TooLargeError(
        f"At Δt = {dts[np.argmin(finite)]:g} the effects grow too large to compute (overflow): "
        "the system is unstable, or becomes so when a variable is held. Choose a shorter Δt."
    )


def total(terms: Array) -> Array:
    """The sum along the last axis: exactly 0 where the terms cancel, and NaN where they overflow."""
    return unless_rounding(terms.sum(axis=-1), np.abs(terms).sum(axis=-1))


def unless_rounding(values: Array, sizes: Array) -> Array:
    return np.where(np.isfinite(values), np.where(np.abs(values) <= _ROUNDING * sizes, 0.0, values), np.nan)


def _over_grid(
    dts: Array, axis: int, evenly: Callable[[float, float, int], Array], unevenly: Callable[[Array], Array]
) -> Array:
    """Take the Δt that lie on an even grid from powers of one step, and the others one by one."""
    with np.errstate(over="ignore", invalid="ignore"):
        grid = _even_part(dts)
        if grid is None:
            return require_finite(unevenly(dts), dts, axis)
        step, multiples, on_grid = grid
        values = evenly(float(dts[0]), step, int(multiples[-1]) + 1)
        if on_grid is not None:
            values = np.moveaxis(values, axis, 0)[multiples]
            if not on_grid.all():
                values[~on_grid] = np.moveaxis(unevenly(dts[~on_grid]), axis, 0)
            values = np.moveaxis(values, 0, axis)
        return require_finite(values, dts, axis)


def _even_part(dts: Array) -> tuple[float, np.ndarray, np.ndarray | None] | None:
    """A step, each Δt's nearest multiple of it, and which Δt lie on theirs (None: all do, in a row)."""
    if len(dts) < 8 or dts[-1] == dts[0]:
        return None
    offsets, tolerance = dts - dts[0], 1e-15 * dts
    step, multiples = float(offsets[-1]) / (len(dts) - 1), np.arange(len(dts))
    if (np.abs(offsets - step * multiples) <= tolerance).all():
        return step, multiples, None
    typical = float(np.sort(dts[1:] - dts[:-1])[(len(dts) - 1) // 2])
    if typical * 2 * len(dts) < offsets[-1]:
        return None
    step = float(offsets[-1]) / round(offsets[-1] / typical)
    multiples = np.rint(offsets / step).astype(int)
    on_grid = np.abs(offsets - step * multiples) <= tolerance
    return (step, multiples, on_grid) if on_grid.mean() > 0.5 else None


def _trajectory_without_phi(drift: Array, start: Array, dts: Array) -> Array:
    """Y at the multiples of h = 1/‖A‖, and from the nearest of those by a Taylor series:

        Y(k·h + δ) = Σ Aⁿ·Y(k·h)·δⁿ/n!

    This multiplies matrices by vectors, where a Φ for each Δt would multiply matrices by matrices.
    """
    norm = _norm(drift)
    nearest = np.rint(dts * norm).astype(int)
    # States are rows here, so the matrices are transposed.
    phi_of_step = _exponentials(drift, np.array([1 / norm]))[..., 0, :, :].mT
    unit_drift = drift.mT / norm
    on_grid = powers(start[..., None, :], phi_of_step, int(nearest[-1]) + 1)[0][..., 0, :]
    terms = [on_grid]
    for _ in _ORDERS:
        terms.append(terms[-1] @ unit_drift)
    derivatives = np.stack(terms[1:], axis=-2)[..., nearest, :, :]
    weights = _series_weights(dts * norm - nearest)
    return on_grid[..., nearest, :] + (weights[:, None] @ derivatives)[..., 0, :]


def _norm(drift: Array) -> float:
    return max(float(np.abs(drift).sum(axis=-1).max()), 1e-100)


def _series_weights(lengths: Array) -> Array:
    """xⁿ/n! for each length x and each order n."""
    return np.multiply.accumulate(lengths[:, None] / _ORDERS, axis=1)


def _first_and_step(drift: Array, first: float, step: float) -> tuple[Array, Array]:
    """Φ(first) and Φ(step)."""
    both = _exponentials(drift, np.array(sorted((first, step))))
    shorter, longer = both[..., 0, :, :], both[..., 1, :, :]
    return (shorter, longer) if first <= step else (longer, shorter)


def _exponentials(drift: Array, dts: Array) -> Array:
    """Scaling and squaring, with one set of powers of A for every Δt's Taylor series.

    Φ(Δt) = Φ(Δt/2ˢ) squared s times, with s so large that ‖A·Δt/2ˢ‖ ≤ 1/2.
    """
    p = drift.shape[-1]
    norm = _norm(drift)
    lengths = dts * norm
    squarings = np.maximum(np.frexp(2 * lengths)[1], 0)
    weights = _series_weights(np.ldexp(lengths, -squarings))
    unit = drift / norm
    terms = powers(unit, unit, len(_ORDERS))[0].reshape(*drift.shape[:-2], -1, p * p)
    result = (weights @ terms).reshape(*drift.shape[:-2], len(dts), p, p)

    most = int(squarings[-1])
    for level in range(most, _PLAIN_SQUARINGS, -1):
        part = result[..., np.searchsorted(squarings, level) :, :, :]
        part[...] = part @ part + 2 * part  # Φ² − I, from Φ − I.
    result += np.eye(p)
    for level in range(min(most, _PLAIN_SQUARINGS), 0, -1):
        part = result[..., np.searchsorted(squarings, level) :, :, :]
        part[...] = part @ part
    return result
