"""One model and one data set, as a function to minimise in units of their own."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from ctdash.fitting.engine.blocks.course import Course, Inputs
from ctdash.fitting.engine.clock import Clock, RowTimes
from ctdash.fitting.engine.cohorts import adopt_prior, cohort_units
from ctdash.fitting.engine.exposures import kicks_of, settings_around
from ctdash.fitting.engine.layout import Layout, Units
from ctdash.fitting.engine.likelihood import Likelihood
from ctdash.fitting.engine.models import bayes_layout, likelihood_layout, trend_origin
from ctdash.fitting.engine.persons import Persons
from ctdash.fitting.engine.steady import steady_items
from ctdash.fitting.engine.steps import Timeline
from ctdash.fitting.engine.transitions import ExactIntervals, Intervals, ReplacedIntervals, Transition
from ctdash.fitting.options import FitOptions
from ctdash.fitting.scales import centred, person_moments, standard_scale
from ctdash.model import Array
from ctdash.model.series import Series

# A batch's derivatives should fit in the processor's cache, and few of its positions be empty.
_NUMBERS_IN_A_BATCH, _SHORTEST_IN_A_BATCH = 2**16, 0.6
_ROUNDING = 1e-12


class Problem:
    """Time counts in median intervals. Each variable counts in its SD within persons, or, for maximum
    likelihood, in the size of its typical step.

    Attributes:
        values: (as fitted − centre) / scales, NaN where missing.
        moments: of the values.
        steady: [person, variable], the items that the likelihood sets aside, where a group lends its dynamics.
        terms: [row, term], of the course of the levels.
        latest_settings: [1, input], of the conditions and phases, at which the levels are reported.
    """

    def __init__(self, series: Series, options: FitOptions, transition: Transition | None = None) -> None:
        _keep_freed_memory()
        self.options, self.transition = options, transition
        self.raw_means, self.raw_sds = standard_scale(series, options)
        fitted = (series.values - self.raw_means) / self.raw_sds
        self.clock, time_scale = Clock.of(series, options.pooled), float(np.median(series.intervals))
        # Only a free intercept of the exact model is sure to absorb a shift.
        centre = np.nanmean(fitted, axis=0) * (options.intercept and transition is None)
        if options.method == "bayes":
            deviations = np.nan_to_num(centred(fitted, series.person) if options.traits else fitted - centre)
            scales = np.sqrt(np.square(deviations).sum(axis=0) / np.isfinite(fitted).sum(axis=0))
            self.layout = bayes_layout(series, options, self.clock, deviations)
        else:
            scales = np.array([_typical_step(column, series.person) for column in fitted.T])
            self.layout = likelihood_layout(series, options)
        if options.cohort:
            scales, time_scale = cohort_units(options.cohort, series)
            scales = scales / self.raw_sds
            adopt_prior(self.layout, options.cohort, series.variables)
        self.units = Units(centre, scales, time_scale, np.zeros(0))
        self._take(series)

    def of_persons(self, kept: Any) -> Self:
        """The same model and units, for the persons at these positions."""
        part = copy(self)
        part._take(self.series.rows(np.isin(self.series.person, kept)))
        return part

    def _take(self, series: Series) -> None:
        options, units, moments = self.options, self.units, self.clock.read(series)
        if options.method == "bayes":
            reported = RowTimes(series.times[-1:], moments.progress.max(keepdims=True), np.full(1, np.nan))
        else:
            reported = RowTimes(np.array([trend_origin(series, options)]), np.zeros(1), np.zeros(1))
        assert moments.settings is not None
        self.latest_settings = settings_around(
            series, moments.settings, moments.progress, moments.progress.max(keepdims=True)
        )
        reference = course_terms(self.layout, reported._replace(settings=self.latest_settings))[0]
        self.series, self.units = series, replace(units, reference=reference)
        self.values = ((series.values - self.raw_means) / self.raw_sds - units.centre) / units.scales
        self.terms, self.moments = (
            course_terms(self.layout, moments),
            person_moments(self.values, series.person),
        )
        self.steady = steady_items(self.moments, options)
        self._informative = np.where(self.steady[series.person], np.nan, self.values)
        missing = np.isnan(self._informative)
        self._filled = np.where(missing, 0, self.values)
        noisy = options.measurement_error or options.method == "bayes"
        self._likelihood = Likelihood(missing, series.person, noisy)
        self.timeline = timeline_of(
            series, series.times, self.layout, self.clock, options, units, self.transition
        )
        # What the scaling takes from −2LL.
        self.offset = 2 * float((~missing).sum(axis=0) @ np.log(units.scales))

    def scores(self, scaled: Array) -> Array:
        scores = self.raw_means + self.raw_sds * (self.units.centre + self.units.scales * scaled)
        # An item that is always 0 must come back as 0, and not as a rounding error.
        return np.where(np.abs(scores) < _ROUNDING * self.raw_sds * self.units.scales, 0.0, scores)

    def batches(self, persons: np.ndarray) -> dict[tuple[int, ...], Persons]:
        """These persons in batches of about equally many rows each, by their positions."""
        firsts, counts = np.flatnonzero(self.series.is_first), np.bincount(self.series.person)
        waiting = persons[np.argsort(-counts[persons], stable=True)]
        most, found = max(_NUMBERS_IN_A_BATCH // (self.layout.size * self.values.shape[1] ** 2), 1), {}
        while len(waiting):
            count = np.count_nonzero(counts[waiting[:most]] >= _SHORTEST_IN_A_BATCH * counts[waiting[0]])
            batch, waiting = np.split(waiting, [count])
            found[tuple(batch.tolist())] = Persons.of(
                self._informative,
                self.terms,
                self.timeline,
                self.units.time_scale,
                firsts[batch],
                counts[batch],
            )
        return found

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
        values = self._filled - self.terms @ system.course
        value, likelihood_back = self._likelihood(values, steps, system.errors)

        def gradient() -> Array:
            of_values, of_steps, of_errors = likelihood_back()
            of = steps_back(of_steps)._replace(strain=2 * system.strain)
            return system_back(of._replace(errors=of_errors, course=of.course - self.terms.T @ of_values))

        return value + float(system.strain @ system.strain), gradient


def timeline_of(
    series: Series,
    times: Array,
    layout: Layout,
    clock: Clock,
    options: FitOptions,
    units: Units,
    transition: Transition | None,
) -> Timeline:
    """`times` are those of the series, counted from the same zero as the fitted ones."""
    since_start = 0 if options.origin is None else times - options.origin
    elapsed = np.where(series.is_first, since_start, np.diff(times, prepend=0))
    kicks = None
    if clock.inputs and len((found := kicks_of(series, clock.inputs)).rows):
        kicks = found._replace(sizes=found.sizes / layout.block(Inputs).units)
    return Timeline(elapsed, series.is_first, partial(_bound, transition, units), kicks)


def _bound(transition: Transition | None, units: Units, dts: Array) -> Intervals:
    if transition is None:
        return ExactIntervals(dts / units.time_scale)
    return ReplacedIntervals(transition, dts, units.scales, units.time_scale)


def course_terms(layout: Layout, moments: RowTimes) -> Array:
    """[row, term]. Where the progress or the phase is NaN, its terms are 0, as they are on average."""
    terms = [block.terms(moments) for block in layout.blocks if isinstance(block, Course)]
    return np.nan_to_num(np.hstack([np.zeros((len(moments.times), 0)), *terms]))


def _keep_freed_memory() -> None:
    """glibc hands freed memory back to the system unless it has seen a block this large freed.

    Each evaluation would then fault all its arrays in again, which takes as long as the arithmetic.
    """
    np.empty(31 * 2**20, np.uint8)


def _typical_step(column: Array, person: np.ndarray) -> float:
    seen = ~np.isnan(column)
    changes = np.diff(column[seen])[np.diff(person[seen]) == 0]
    return math.sqrt(np.mean(changes**2) / 2)
