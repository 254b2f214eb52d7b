"""Which blocks each method's model is made of."""

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.sampling import covariance_root
from ctdash.fitting.engine.blocks import course, levels, matrices, process
from ctdash.fitting.engine.clock import Clock
from ctdash.fitting.engine.exposures import is_slow
from ctdash.fitting.engine.layout import Block, Layout
from ctdash.fitting.options import FitOptions
from ctdash.model import Array
from ctdash.model.series import Series

# A slow change gets one bend for this many of a person's rows.
_ROWS_FOR_A_BEND, _MOST_BENDS = 30, 16
# Finer ones, where a bend that is missed would pass for something else: links among many persons, or a phase's effect.
_ROWS_FOR_A_FINE_BEND, _MOST_POOLED_BENDS = 10, 8
_ROWS_FOR_A_TREND = 10
# How much of the items' correlation their rhythms and slow changes are expected to share.
_ALIKE = 0.6
_LEVEL_SD, _TRAIT_SD, _START_SD = 1.0, 1.5, 0.7
# The level without events can lie far from the mean of the reports.
_INPUT_SD, _EVENTLESS_LEVEL_SD = 1.5, 3.0
# In SDs. Without it, a person who always gives the same answer would fit infinitely well.
LEAST_PERSONAL_ERROR = 0.1


def likelihood_layout(series: Series, options: FitOptions) -> Layout:
    p, stationary = len(series.variables), options.start == "stationary"
    each, lower = np.ones(p, bool), np.tri(p, dtype=bool)
    blocks: list[Block] = [
        matrices.Drift(_free_drift(series, options), stationary),
        matrices.Diffusion(lower & options.dynamic_error),
        levels.Level(each & options.intercept, stationary),
        *[levels.Traits(p, stationary)] * bool(options.traits),
    ]
    if stationary:
        blocks.append(levels.StartAtEquilibrium())
    else:
        blocks += [levels.StartAtZero(), levels.InitialMean(each), levels.InitialSpread(lower)]
        blocks += [levels.InitialByTraits(np.ones((p, p), bool))] * bool(options.traits)
    blocks += [matrices.MeasurementError(each)] * bool(options.measurement_error)
    if options.trend:
        zero = series.times.mean() if options.intercept else trend_origin(series, options)
        blocks.append(course.FreeTrend(p, float(zero), float(series.times.std())))
    if series.exposures:
        blocks.append(course.Inputs(series, np.inf))
    return Layout(blocks + [matrices.StationarySpread()] * stationary, p)


def bayes_layout(series: Series, options: FitOptions, clock: Clock, deviations: Array) -> Layout:
    """`deviations` are the scaled values within persons, with 0 where one is missing."""
    p = len(series.variables)
    each, rows = np.ones(p, bool), int(np.median(np.bincount(series.person)))
    personal, kinds = bool(options.pooled or options.cohort), {each.kind for each in series.exposures}
    blocks: list[Block] = [
        process.Rates(p),
        process.Links(_free_drift(series, options)),
        process.Correlations(p),
        process.Shares(p, options.measurement_error),
        process.Spreads(p, LEAST_PERSONAL_ERROR * personal),
        *[process.Together(p)] * personal,
        levels.Level(each, True, _EVENTLESS_LEVEL_SD if "event" in kinds else _LEVEL_SD),
        *[levels.Traits(p, True, _TRAIT_SD)] * (bool(options.traits) and not options.pooled),
        levels.StartAtEquilibrium(),
    ]
    if options.start == "free":
        blocks += [levels.InitialMean(each, _START_SD), levels.InitialStretch(p)]
        blocks += [levels.InitialByTraits(np.ones((p, p), bool), _START_SD)] * bool(options.traits)
    lengths = np.linalg.norm(deviations, axis=0)
    unit = deviations / np.where(lengths > 0, lengths, 1)
    alike = covariance_root(_ALIKE * unit.T @ unit + (1 - _ALIKE) * np.eye(p))
    slow = _slow_axes(series, deviations) if options.pooled else alike
    has_steps = any(is_slow(each, series) for each in series.exposures)
    if options.trend or len(series.times) >= _ROWS_FOR_A_TREND:
        blocks.append(course.Trend(slow, bool(options.trend)))
    fine = min(rows // _ROWS_FOR_A_FINE_BEND, _MOST_POOLED_BENDS if options.pooled else _MOST_BENDS)
    bends = max(min(rows // _ROWS_FOR_A_BEND, _MOST_BENDS), fine * (options.pooled or has_steps))
    if is_panel(series, options):
        bends = _bends_of_a_panel(series)
    if bends > 0:
        blocks.append(course.Wandering(bends, slow))
    for block in blocks:
        if has_steps and isinstance(block, course.SlowChange):
            block.prior = block.wary
    if clock.day:
        blocks.append(course.Rhythm(alike, clock.read(series)))
    if series.exposures:
        inputs = course.Inputs(series, _INPUT_SD)
        reported = np.array([each.kind != "phase" and not each.assigned for each in series.exposures])
        blocks += [*[course.Passing(inputs, reported)] * bool(reported.any()), inputs]
    return Layout(blocks, p)


def is_panel(series: Series, options: FitOptions) -> bool:
    """Whether persons share one model, and have so few rows each that a slow change shows only in all together."""
    counts = np.bincount(series.person)
    return bool(len(counts) > 1 and not options.pooled and np.median(counts) < _ROWS_FOR_A_TREND)


def _bends_of_a_panel(series: Series) -> int:
    """With the level and the trend, they let each wave have a mean of its own, if there are persons enough."""
    counts = np.bincount(series.person)
    waves = int(np.quantile(counts[series.person], 0.9))
    return min(waves - 2, len(series.times) // _ROWS_FOR_A_BEND, _MOST_POOLED_BENDS)


def _slow_axes(series: Series, deviations: Array) -> Array:
    """[variable, axis]: the principal components of the persons' slowest changes, the largest first."""
    firsts, counts = np.flatnonzero(series.is_first), np.bincount(series.person)
    progress = (np.arange(len(deviations)) - firsts[series.person] + 0.5) / counts[series.person]
    scaled = deviations / deviations.std(axis=0)
    changes = np.vstack(
        [np.add.reduceat(scaled * np.cos(k * np.pi * progress)[:, None], firsts) for k in (1, 2)]
    )
    sizes, axes = np.linalg.eigh(changes.T @ changes)
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    return (axes * np.sqrt(_ALIKE * sizes / sizes.mean() + 1 - _ALIKE))[:, ::-1]


def trend_origin(series: Series, options: FitOptions) -> float:
    return float(series.times.min() if options.origin is None else options.origin)


def _free_drift(series: Series, options: FitOptions) -> NDArray[np.bool_]:
    names = series.variables
    free = np.ones((len(names), len(names)), bool)
    for cause, outcome in options.zeros:
        free[names.index(outcome), names.index(cause)] = False
    return free
