"""Voelkle and Oud's comparison: one panel with unequal intervals, fitted with four treatments of time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.residual import continuous_steps, repeated_steps
from ctdash.analysis.sampling import require_simulable, sample_at
from ctdash.fitting.engine.transitions import Transition
from ctdash.fitting.estimate import fit_series
from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.lessons.change_scores import as_per_variable, as_variances, change_score_steps
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_finite, as_intervals
from ctdash.model.design import as_seed
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_PHANTOM_STEPS
from ctdash.model.series import Series
from ctdash.tidy import tidy_frame

PUBLISHED_INTERVALS = (1, 2, 3, 1, 4, 2, 3, 1, 2, 1)
_PROPORTIONAL_CHANGE = FitOptions(traits=False, intercept=False, start="free")


def ignoring_time(proportions: Array, error: Array, dts: Array) -> tuple[Array, Array, Array]:
    """Every interval counts as 1."""
    return change_score_steps(proportions, error, np.ones_like(dts))


def phantom_variables(proportions: Array, error: Array, dts: Array) -> tuple[Array, Array, Array]:
    """An unmeasured wave at every unit of time. Intervals are rounded to fit, to at least one step."""
    counts = np.maximum(np.rint(dts), 1)
    if counts.max() > MAX_PHANTOM_STEPS:
        raise InputError(
            f"Phantom variables can bridge at most {MAX_PHANTOM_STEPS:,} units of time, not "
            f"{counts.max():g}. Give the times in a larger unit."
        )
    return repeated_steps(np.eye(len(proportions)) + proportions, error, counts)


WAYS: dict[str, Transition] = {
    "ignoring time": ignoring_time,
    "definition variables": change_score_steps,
    "phantom variables": phantom_variables,
    "continuous time": continuous_steps,
}


@dataclass(frozen=True, eq=False, repr=False)
class FourFits(Tabular):
    """`fits` has one `Fit` for each of `WAYS`. In the first three, the drift is A* and the diffusion Q*."""

    fits: Mapping[str, Fit]

    def lagged(self, way: str, dts: Any) -> Array:
        """The lagged matrices that one of the fits expects: [dt, outcome, predictor]."""
        if way not in WAYS:
            raise InputError(f"The way must be one of: {', '.join(WAYS)}.")
        drift = self.fits[way].model.drift
        return WAYS[way](drift, np.zeros_like(drift), as_intervals(dts))[0]

    def to_frame(self) -> DataFrame:
        fits = list(self.fits.values())
        names = fits[0].model.variables
        unknown = np.full((len(names), len(names)), np.nan)
        columns = {
            "effect": [fit.model.drift for fit in fits],
            "se": [unknown if fit.model.drift_se is None else fit.model.drift_se for fit in fits],
            "error_covariance": [fit.model.diffusion for fit in fits],
            "minus2ll": np.repeat([fit.minus2ll for fit in fits], unknown.size),
            "converged": np.repeat([fit.converged for fit in fits], unknown.size),
        }
        return tidy_frame({"way": self.fits, "outcome": names, "predictor": names}, columns)


def fit_four_ways(series: Series) -> FourFits:
    """The proportional change model (no intercept, no traits, a free start), by maximum likelihood."""
    # The engine's own continuous-time step has an exact gradient.
    return FourFits(
        {
            way: fit_series(
                series,
                _PROPORTIONAL_CHANGE,
                transition=None if step is continuous_steps else step,
                quick=True,
                clustered=False,
            )
            for way, step in WAYS.items()
        }
    )


def draw_panel(
    model: Model,
    intervals: Any = PUBLISHED_INTERVALS,
    persons: int = 500,
    seed: int = 0,
    *,
    individual: bool = False,
    start_mean: Any = None,
    start_covariance: Any = None,
) -> Series:
    """Everybody is measured at time 0 and after each interval. What is not given of the start is stationary.

    With `individual`, each interval of each person is uniform between the shortest and the longest given.
    """
    intervals = as_finite(intervals, "The list of intervals", (-1,))
    if not intervals.size or intervals.min() <= 0:
        raise InputError("Give at least one interval, and make each longer than 0.")
    if not isinstance(persons, int | np.integer) or persons < 1:
        raise InputError("The number of persons must be a whole number, at least 1.")
    require_simulable(model, int(persons) * (len(intervals) + 1))
    rng, shape, p = np.random.default_rng(as_seed(seed)), (persons, len(intervals)), model.size
    gaps = (
        rng.uniform(intervals.min(), intervals.max(), shape)
        if individual
        else np.tile(intervals, (persons, 1))
    )
    times = np.pad(gaps, ((0, 0), (1, 0))).cumsum(axis=1).ravel()
    person = np.arange(persons).repeat(len(intervals) + 1)
    mean = None if start_mean is None else as_per_variable(start_mean, "The mean of the start", p)
    spread = (
        None if start_covariance is None else as_variances(start_covariance, "The covariance of the start", p)
    )
    values = sample_at(model, times, person, rng, mean, spread)
    ids = tuple(str(k + 1) for k in range(persons))
    return Series(
        model.variables, times, values, person, ids, model.time_unit, name=f"Simulated from {model.name}"
    )
