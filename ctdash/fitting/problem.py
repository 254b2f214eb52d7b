"""One model and one data set, as a function to minimise in units of their own."""

import math
from collections.abc import Callable

import numpy as np

from ctdash.fitting.layout import Layout
from ctdash.fitting.likelihood import Likelihood
from ctdash.fitting.options import FitOptions
from ctdash.fitting.scales import standard_scale
from ctdash.fitting.steps import Timeline, elapsed_times
from ctdash.fitting.transitions import ExactIntervals, Intervals, ReplacedIntervals, Transition
from ctdash.model import Array
from ctdash.model.series import Series


class Problem:
    """Time counts in median intervals, and each variable in the size of its typical step.

    Attributes:
        values: (as fitted − centre) / scales, NaN where missing.
        clock: the time that the trend multiplies: (time − clock_zero) / clock_scale.
    """

    def __init__(self, series: Series, options: FitOptions, transition: Transition | None = None) -> None:
        self.series, self.options, self.transition = series, options, transition
        self.layout = Layout(series.variables, options)
        self.raw_means, self.raw_sds = standard_scale(series, options)
        fitted = (series.values - self.raw_means) / self.raw_sds
        # Only a free intercept of the exact model is sure to absorb a shift.
        centred = options.intercept and transition is None
        self.centre = np.nanmean(fitted, axis=0) * centred
        self.scales = np.array([_typical_step(column, series.person) for column in fitted.T])
        self.values = (fitted - self.centre) / self.scales
        self.time_scale = float(np.median(series.intervals))
        self.trend_origin = float(series.times.min() if options.origin is None else options.origin)
        self.clock_zero = float(series.times.mean()) if centred else self.trend_origin
        self.clock_scale = float(series.times.std())
        self.clock = (series.times - self.clock_zero) / self.clock_scale

        missing = np.isnan(fitted)
        self._filled = np.where(missing, 0, self.values)
        self._likelihood = Likelihood(missing, series.person, options.measurement_error)
        self.timeline = Timeline(*elapsed_times(series, options), self.bind)
        # What the scaling takes from −2LL.
        self.offset = 2 * float((~missing).sum(axis=0) @ np.log(self.scales))

    def bind(self, dts: Array) -> Intervals:
        if self.transition is None:
            return ExactIntervals(dts / self.time_scale)
        return ReplacedIntervals(self.transition, dts, self.scales, self.time_scale)

    def __call__(self, vector: Array) -> tuple[float, Array]:
        """−2LL of the scaled data and its gradient; infinite where the model does not exist or overflows."""
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise", under="ignore"):
                value, gradient = self._evaluate(vector)
                slope = gradient()
        except (np.linalg.LinAlgError, FloatingPointError):
            return math.inf, np.zeros_like(vector)
        return (value, slope) if np.isfinite(slope).all() and math.isfinite(value) else (math.inf, 0 * vector)

    def _evaluate(self, vector: Array) -> tuple[float, Callable[[], Array]]:
        system, system_back = self.layout.system(vector)
        steps, steps_back = self.timeline.steps(system)
        values = self._filled - np.outer(self.clock, system.trend) if self.options.trend else self._filled
        value, likelihood_back = self._likelihood(values, steps, system.errors)

        def gradient() -> Array:
            of_values, of_steps, of_errors = likelihood_back()
            of = steps_back(of_steps)
            return system_back(of._replace(errors=of_errors, trend=-self.clock @ of_values))

        return value, gradient


def _typical_step(column: Array, person: np.ndarray) -> float:
    seen = ~np.isnan(column)
    changes = np.diff(column[seen])[np.diff(person[seen]) == 0]
    return math.sqrt(np.mean(changes**2) / 2)
