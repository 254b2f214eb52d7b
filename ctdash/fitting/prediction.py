"""What a fitted model expects of its data."""

from typing import Any

import numpy as np

from ctdash.analysis.dynamics import is_stable
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.transition import lagged
from ctdash.fitting.result import Fit
from ctdash.fitting.scales import standard_scale
from ctdash.fitting.steps import Steps, System, Timeline, elapsed_times
from ctdash.fitting.transitions import ExactIntervals, Intervals, ReplacedIntervals, Transition
from ctdash.model import Array, InputError
from ctdash.model.arrays import as_intervals
from ctdash.model.series import Series


def implied_covariance(fit: Fit, dts: Any) -> Array | None:
    """Cov(y(t + Δt), y(t)) within a person and around any trend, as [dt, later, earlier].

    Measurement error counts at Δt = 0. None if the model has no stationary distribution; after a free
    start, this is the one that it settles into.
    """
    dts, drift, diffusion = as_intervals(dts), fit.model.drift, fit.model.diffusion
    if diffusion is None or not fit.options.dynamic_error or not is_stable(drift):
        return None
    covariance = lagged(drift, dts) @ stationary_covariance(drift, diffusion)
    if fit.measurement_variances is not None:
        covariance[dts == 0] += np.diag(fit.measurement_variances)
    return covariance


def residuals(fit: Fit, series: Series, *, transition: Transition | None = None) -> Array:
    """Each value minus its prediction from the person's earlier rows, in SDs of that error: [row, variable].

    `series` and `transition` are those that were fitted. NaN where a value is missing.
    """
    if series.variables != fit.model.variables:
        raise InputError("The data has other variables than the fit. Give the data that was fitted.")
    means, sds = standard_scale(series, fit.options)
    values = (series.values - means) / sds
    scales = np.nanstd(values, axis=0)
    system = _system(fit, scales)

    def bind(dts: Array) -> Intervals:
        return ExactIntervals(dts) if transition is None else ReplacedIntervals(transition, dts, scales, 1)

    steps = Timeline(*elapsed_times(series, fit.options), bind).steps(system)[0]
    values = values / scales - np.outer(series.times - fit.trend_origin, system.trend)
    opens = series.is_first
    if not fit.options.measurement_error and not fit.options.traits:
        # A complete row then says all that the past can, so what follows it is a chain of its own.
        opens[1:] |= ~np.isnan(values[:-1]).any(axis=1)
    return _filter(values, steps, system.errors, np.flatnonzero(opens))


def _system(fit: Fit, scales: Array) -> System:
    """The fit for values divided by `scales`."""
    p, drift, squares = len(scales), fit.model.drift, np.outer(scales, scales)

    def given(array: Array | None, dimensions: int = 1) -> Array:
        return np.zeros((p,) * dimensions) if array is None else array

    diffusion, slopes = given(fit.model.diffusion, 2), given(fit.slope_covariance, 2)
    if fit.options.start == "stationary":
        mean, lasting = given(fit.means), given(fit.trait_covariance, 2)
        passing, cross = stationary_covariance(drift, diffusion), -lasting @ drift.T
    else:
        mean, cross = given(fit.initial_means), given(fit.initial_by_slope_covariance, 2)
        lasting, passing = given(fit.initial_covariance, 2), np.zeros((p, p))
    if fit.options.traits:
        effects = _root(np.block([[slopes, cross.T], [cross, lasting]]))
    else:
        effects, passing = np.zeros((2 * p, 0)), passing + lasting
    return System(
        drift * scales / scales[:, None],
        diffusion / squares,
        np.column_stack([given(fit.intercept), effects[:p]]) / scales[:, None],
        np.column_stack([mean, effects[p:]]) / scales[:, None],
        passing / squares,
        given(fit.measurement_variances) / scales**2,
        given(fit.trend) / scales,
    )


def _root(covariance: Array) -> Array:
    """R with R·Rᵀ = covariance, which may be singular and in mixed units."""
    sds = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), 1))
    variances, axes = np.linalg.eigh(covariance / np.outer(sds, sds))
    kept = variances > 1e-13
    return sds[:, None] * axes[:, kept] * np.sqrt(variances[kept])


def _filter(values: Array, steps: Steps, errors: Array, rows: np.ndarray) -> Array:
    """A Kalman filter on (state, ξ), for all the chains that open at `rows` side by side."""
    (n, p), size = values.shape, values.shape[1] + steps.shift.shape[-1] - 1
    lengths = np.diff(rows, append=n)
    order = np.argsort(-lengths, kind="stable")
    rows, alive = rows[order], np.searchsorted(-lengths[order], -np.arange(lengths.max()))
    seen, filled, identity = ~np.isnan(values), np.nan_to_num(values), np.eye(size)
    # A missing cell gets a variance of 1 and no weight.
    noise = np.where(seen, errors, 1)[..., None] * np.eye(p)
    mean, covariance = np.zeros((len(rows), size, 1)), np.tile(identity, (len(rows), 1, 1))
    mean[:, :p, 0], covariance[:, :p, :p] = filled[rows - 1], 0
    move, result = np.tile(identity, (len(rows), 1, 1)), np.empty((n, p))
    for position, count in enumerate(alive):
        at, move = rows[:count] + position, move[:count]
        move[:, :p, :p], move[:, :p, p:] = steps.phi[at], steps.shift[at, :, 1:]
        mean, covariance = move @ mean[:count], move @ covariance[:count] @ move.mT
        mean[:, :p] += steps.shift[at, :, :1]
        covariance[:, :p, :p] += steps.covariance[at]
        error, measured = filled[at] - mean[:, :p, 0], seen[at]
        with_state = covariance[:, :p] * measured[..., None]
        of_error = with_state[..., :p] * measured[:, None] + noise[at]
        result[at] = error / np.sqrt(of_error.diagonal(axis1=1, axis2=2))
        gain = np.linalg.solve(of_error, with_state).mT
        mean, covariance = mean + gain @ error[..., None], covariance - gain @ with_state
        covariance = (covariance + covariance.mT) / 2
    return np.where(seen, result, np.nan)
