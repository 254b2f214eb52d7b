"""What a diary does show, whether or not it shows links."""

from dataclasses import dataclass

import numpy as np

from ctdash.analysis.bands import CLEAR_P, Estimated, overall_p, percentiles
from ctdash.analysis.dynamics import own_half_lives
from ctdash.analysis.stationary import partial_correlations
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.analysis.transition import lagged
from ctdash.fitting.engine.blocks.course import Trend
from ctdash.fitting.engine.clock import RowTimes
from ctdash.fitting.engine.exposures import is_slow, settings_around
from ctdash.fitting.engine.layout import Parts
from ctdash.fitting.engine.posterior.mixture import Drawn
from ctdash.fitting.engine.problem import Problem, course_terms
from ctdash.model import Array, DataFrame
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame

_COURSE_POINTS, _DAY_POINTS = 81, 48
_NEARLY_ALL = 0.95
_TWO_HOURS = 2 / 24
_PER_VARIABLE = ("level", "change", "half_life", "momentary", "swing")


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Tabular):
    """Levels are in the data's own scores. For several persons, all is of the typical one.

    Attributes:
        level: [variable], the latest one, on average over the day.
        change: [variable], from the first level to the latest.
        half_life: [variable], in which a change fades by half if the others stay put.
        momentary: [variable], the share of its variance around the level that does not carry over.
        swing: [variable], from the lowest to the highest point of the daily rhythm.
        together: [variable, variable], the partial correlations within one report, around the levels.
        course: [time, variable], the level at each of `elapsed`, the times since the first report.
        rhythm: [time, variable], the departure from it at each of `phases`, the shares of a day in which
            there are reports. They count from midnight if `has_clock`.
        peak: [variable], the one of `phases` at which the rhythm is highest; NaN if that is not clear.
        day: its length; None if no rhythm could be looked for.
        lingers: whether the data rule out that nearly all variation is momentary.
        changes: whether it is clear that some level changed; None if there are too few reports to look for that.
    """

    variables: tuple[str, ...]
    level: Estimated
    change: Estimated
    half_life: Estimated
    momentary: Estimated
    swing: Estimated
    together: Estimated
    elapsed: Array
    course: Estimated
    phases: Array
    rhythm: Estimated
    peak: Array
    day: float | None
    has_clock: bool
    chance_of_change: float
    chance_of_rhythm: float
    lingers: bool
    changes: bool | None
    time_unit: str | None

    def to_frame(self) -> DataFrame:
        columns: dict[str, Array] = {}
        for name in _PER_VARIABLE:
            columns |= {name: getattr(self, name).value, **getattr(self, name).columns(name)}
        return tidy_frame({"variable": self.variables}, columns)


def findings_of(problem: Problem, posterior: Drawn) -> Findings:
    layout, units, scales = problem.layout, problem.units, problem.raw_sds * problem.units.scales
    moments, spans = problem.clock.read(problem.series), problem.clock.spans
    progress, phases = np.linspace(0, moments.progress.max(), _COURSE_POINTS), _waking_phases(moments.phase)
    assert moments.settings is not None
    settings = settings_around(problem.series, moments.settings, moments.progress, progress)
    over_diary = course_terms(layout, RowTimes(progress, progress, np.nan * progress, settings))
    over_day = course_terms(layout, RowTimes(phases, np.nan * phases, phases))

    elapsed = progress * np.median([spans[id] for id in problem.series.persons])

    def measures(parts: Parts) -> dict[str, Array]:
        levels = parts["levels"][..., None, :, 0] + over_diary @ parts["course"]
        if problem.options.start == "free":  # The persons start elsewhere, and that fades.
            away = (parts["initial"] - parts["levels"])[..., None, :, :1]
            levels += (lagged(parts["drift"], elapsed / units.time_scale) @ away)[..., 0]
        course = problem.scores(levels)
        rhythm, total = scales * (over_day @ parts["course"]), parts["settled"] + parts["errors"]
        return {
            "level": course[..., -1, :],
            "change": course[..., -1, :] - course[..., 0, :],
            "half_life": own_half_lives(units.drift(parts)),
            "momentary": np.einsum("...ii->...i", parts["errors"]) / np.einsum("...ii->...i", total),
            "swing": np.ptp(rhythm, axis=-2),
            "together": partial_correlations(total),
            "course": course,
            "rhythm": rhythm,
        }

    values = measures(layout.parts(posterior.estimate))
    drawn = measures(layout.parts(posterior.mixed))
    bands = {name: percentiles(each) for name, each in drawn.items()}
    ends = np.array([each or (-np.inf, np.inf) for each in problem.series.scale_ends]).T

    def estimated(name: str) -> Estimated:
        # A range over noisy draws exceeds that of their mean, so a swing can fall short of its own band.
        value, band = values[name], bands[name]
        found = np.array([np.minimum(band.lower, value), np.maximum(band.upper, value), value])
        return Estimated(*(found.clip(*ends) if name in ("level", "course") else found))

    return Findings(
        variables=problem.series.variables,
        time_unit=problem.series.time_unit,
        elapsed=elapsed,
        phases=phases,
        peak=_clear_peaks(phases, values["rhythm"], drawn["rhythm"]),
        day=problem.clock.day,
        has_clock=problem.series.dates is not None,
        chance_of_change=1.0
        if any(each.kind != "event" for each in problem.series.exposures)
        else posterior.chance_of_change,
        changes=_changes(problem, posterior, drawn["change"]),
        chance_of_rhythm=posterior.chance_of_rhythm,
        lingers=bool(
            bands["momentary"].upper.min() < _NEARLY_ALL or posterior.chance_of_links >= CLEAR_SHARE
        ),
        **{name: estimated(name) for name in bands},
    )


def _changes(problem: Problem, posterior: Drawn, drawn: Array) -> bool | None:
    """The chance of a slow change decides, but not for what is always in the model: that takes an overall test."""
    series = problem.series
    if Trend not in problem.layout.places:
        return None
    has_steps = any(is_slow(each, series) for each in series.exposures)
    if not has_steps and posterior.chance_of_change >= CLEAR_SHARE:
        return True
    # A group's trend and bends are weighed apart, and each can stand in for the other.
    is_group = bool(problem.options.pooled) and len(series.persons) > 1
    if is_group or problem.options.start == "free" or any(each.kind != "event" for each in series.exposures):
        return (overall_p(drawn) or 1.0) < CLEAR_P
    return False


def _clear_peaks(phases: Array, rhythm: Array, drawn: Array) -> Array:
    """A rhythm can be clear where its peak is not, as when morning and evening are about as high."""
    peaks = phases[rhythm.argmax(axis=-2)]
    apart = np.abs(phases[drawn.argmax(axis=-2)] - peaks)
    is_near = np.minimum(apart, 1 - apart) <= _TWO_HOURS
    return np.where(is_near.mean(axis=0) >= CLEAR_SHARE, peaks, np.nan)


def _waking_phases(phases: Array) -> Array:
    """From the end of the longest pause in the day to its beginning, which may lie past 1."""
    phases = np.sort(phases)
    pauses = np.diff(phases, append=phases[0] + 1)
    first = phases[(pauses.argmax() + 1) % len(phases)]
    return np.linspace(first, first + 1 - pauses.max(), _DAY_POINTS)
