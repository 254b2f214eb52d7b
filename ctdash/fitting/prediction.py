"""What a fitted model expects of its data."""

from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.dynamics import is_stable
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.transition import lagged
from ctdash.fitting.engine.steady import steady_items
from ctdash.fitting.result import Fit
from ctdash.fitting.scales import person_moments
from ctdash.model import Array, InputError
from ctdash.model.arrays import as_intervals
from ctdash.model.scales import has_scores, origins_and_units
from ctdash.model.series import Series


def implied_covariance(fit: Fit, dts: Any) -> Array | None:
    """Cov(y(t + Δt), y(t)) within a person and around the course of the levels, as [dt, later, earlier].

    The momentary part counts at Δt = 0. None if the model has no stationary distribution; after a free
    start, this is the one that it settles into.
    """
    dts, drift, diffusion = as_intervals(dts), fit.model.drift, fit.model.diffusion
    if diffusion is None or not fit.options.dynamic_error or not is_stable(drift):
        return None
    covariance = lagged(drift, dts) @ stationary_covariance(drift, diffusion)
    if fit.model.momentary is not None:
        covariance[dts == 0] += fit.model.momentary
    return covariance


def with_latest(fit: Fit, series: Series) -> Fit:
    """Its model knows where one person stood at their last report. `series` is the one that was fitted."""
    if len(series.persons) > 1 or not has_scores(fit.model):
        return fit
    origins, units = origins_and_units(fit.model)
    try:
        return replace(
            fit, model=replace(fit.model, latest=(fit.forecaster.latest(series) - origins) / units)
        )
    except (InputError, np.linalg.LinAlgError):  # A degenerate fit, whose verdict says so.
        return fit


def residuals(fit: Fit, series: Series) -> Array:
    """Each value minus its prediction from the person's earlier rows, in SDs of that error: [row, variable].

    `series` is the one that was fitted. NaN where a value is missing, and 0 for an item that the model holds still.
    """
    if series.variables != fit.model.variables:
        raise InputError("The data has other variables than the fit. Give the data that was fitted.")
    mean, covariance = fit.forecaster(series)
    errors = (series.values - mean) / np.sqrt(covariance.diagonal(axis1=1, axis2=2))
    steady = steady_items(person_moments(series.values / fit.forecaster.scales, series.person), fit.options)
    return np.where(steady[series.person], 0 * errors, errors)
