"""How far a scenario moves each variable from where doing nothing would leave it, and for how long."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ctdash.analysis.scenarios.course import ROUNDING, Course, as_curves, first_largest
from ctdash.analysis.scenarios.grid import search_grid
from ctdash.analysis.scenarios.levered import levered_drift
from ctdash.analysis.scenarios.piecewise import Solution, overflow_by
from ctdash.analysis.scenarios.schedule import ScenarioLike, as_scenario, levers_of, schedule_for
from ctdash.analysis.transition import require_finite
from ctdash.model import Array, DataFrame, Model
from ctdash.model.arrays import as_range_end
from ctdash.model.display import Tabular
from ctdash.model.scenario import Press, Scenario
from ctdash.tidy import tidy_frame

MEASURES = ("peak", "peak_time", "cumulative", "recovery_time")
_RECOVERED = 0.1
# After a Newton step this small, as a share of the first bracket, the error is about its square.
_LAST_STEP = 1e-4
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Tabular):
    """The change relative to doing nothing, from 0 to `end`. Each array is indexed [variable].

    Attributes:
        peak: the largest change, with its sign.
        peak_time: when it is first reached; 0 if the variable never moves.
        cumulative: the integral of the change.
        recovery_time: from when the change stays within 10% of its peak; inf if not by `end`, and 0 if
            the variable never moves.
    """

    variables: tuple[str, ...]
    end: float
    peak: Array
    peak_time: Array
    cumulative: Array
    recovery_time: Array
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        return tidy_frame({"variable": self.variables}, {name: getattr(self, name) for name in MEASURES})


def summarize(model: Model, scenario: ScenarioLike, end: float) -> Summary:
    """How much a scenario changes each variable, and for how long, relative to doing nothing."""
    scenario, end = as_scenario(model, scenario), as_range_end(end)
    change = _Change(model, scenario, end, levered_drift(model, levers_of(model, scenario)))
    grid = search_grid(model, change.solution.schedule, end)
    with overflow_by(end):
        course = _ExactCourse(change, grid)
        peak, peak_time = course.peaks()
        recovery_time = course.last_time_above(_RECOVERED * np.abs(peak))
        cumulative = np.where(peak == 0, 0.0, change.integral(end))
    return Summary(model.variables, end, peak, peak_time, cumulative, recovery_time, model.time_unit)


def rough_summaries(model: Model, scenario: Scenario, grid: Array, drifts: Array) -> Array:
    """For a stack of `levered_drift`: [draw, measure, variable]. Peaks and times are interpolated on the grid."""
    change = _Change(model, scenario, grid[-1], drifts)
    values, slopes = map(as_curves, change.at(grid, 2))
    course = Course(grid, values, slopes, change.smooth(grid))
    peak, peak_time = course.rough_peaks()
    recovery_time = course.last_crossings(_RECOVERED * np.abs(peak))[0]
    cumulative = np.where(peak == 0, 0.0, change.integral(grid[-1]).ravel())
    found = np.array([peak, peak_time, cumulative, recovery_time])
    return found.reshape(len(MEASURES), len(drifts), -1).swapaxes(0, 1)


class _Change:
    """The scenario minus doing nothing, exactly, at any time. `drift` is a `levered_drift`, or a stack of them."""

    def __init__(self, model: Model, scenario: Scenario, end: float, drift: Array) -> None:
        if not any(isinstance(step, Press) for step in scenario.interventions):
            scenario = replace(scenario, present=())  # What a pulse adds does not depend on the state.
        self.size = p = model.size
        self.solution = Solution(drift, schedule_for(model, scenario), end)
        self.baseline = None
        if any(value for _, value in scenario.present):
            nothing = Scenario(present=scenario.present)
            self.baseline = Solution(drift[..., :p, :p], schedule_for(model, nothing), end)

    def at(self, dts: Array, orders: int = 3) -> Array:
        """The value, slope and curvature, or the first `orders` of them: [order, ..., dt, variable]."""
        change = _with_derivatives(self.solution, dts, orders)[..., : self.size]
        if self.baseline is not None:
            baseline = _with_derivatives(self.baseline, dts, orders)
            change -= baseline
            change[np.abs(change) <= ROUNDING * np.maximum.accumulate(np.abs(baseline), axis=-2)] = 0
        return require_finite(change, dts, -2)

    def smooth(self, grid: Array) -> np.ndarray:
        return np.diff(self.solution.schedule.event_at(grid)) == 0

    def of_each(self, dts: Array, variables: np.ndarray) -> Array:
        """As `at`, with each variable at its own time: [3, variable]."""
        distinct, rows = np.unique(dts, return_inverse=True)
        return self.at(distinct)[:, rows, variables]

    def integral(self, end: float) -> Array:
        nothing = 0 if self.baseline is None else _integral(self.baseline, end)
        return _integral(self.solution, end)[..., : self.size] - nothing


class _ExactCourse(Course):
    """Its estimates are refined on the exact solution."""

    def __init__(self, change: _Change, grid: Array) -> None:
        values, slopes = change.at(grid, 2)
        super().__init__(grid, values, slopes, change.smooth(grid))
        self.change = change

    def peaks(self) -> tuple[Array, Array]:
        rows, steps = first_largest(np.abs(self.values)), first_largest(self.crests)
        everyone = np.arange(len(rows))
        peak, time = self.values[rows, everyone], self.grid[rows]
        turning = np.flatnonzero(self.crests[steps, everyone] > 0.99 * np.abs(peak))
        if turning.size:
            steps = steps[turning]
            signs = np.sign(self.slopes[steps, turning])
            times = _falling_root(
                lambda dts: signs * self.change.of_each(dts, turning)[1:],
                self.grid[steps],
                self.crest_times[steps, turning],
                self.grid[steps + 1],
            )
            values = self.change.of_each(times, turning)[0]
            excess = np.abs(values) - np.abs(peak[turning])
            tied = np.abs(excess) <= ROUNDING * np.abs(values)
            better = np.where(tied, times < time[turning], excess > 0)
            peak[turning[better]], time[turning[better]] = values[better], times[better]
        return peak + 0.0, time

    def last_time_above(self, levels: Array) -> Array:
        times, fading, low, high = self.last_crossings(levels)

        def excess(dts: Array) -> Array:
            value, slope, _ = self.change.of_each(dts, fading)
            return np.array([np.abs(value) - levels[fading], np.sign(value) * slope])

        if fading.size:
            times[fading] = _falling_root(excess, low, times[fading], high)
        return times


def _with_derivatives(solution: Solution, dts: Array, orders: int) -> Array:
    found = [solution.at(dts)]
    while len(found) < orders:
        found.append(solution.rates(dts, found[-1]))
    return np.array(found)


def _integral(solution: Solution, end: float) -> Array:
    """Give each variable a companion that accumulates it. That needs no inverse of the drift."""
    p, schedule = solution.drift.shape[-1], solution.schedule
    drift = np.tile(np.eye(2 * p, k=-p), (*solution.drift.shape[:-2], 1, 1))
    drift[..., :p, :p] = solution.drift
    jumps, amounts = (np.hstack([each, 0 * each]) for each in (schedule.jumps, schedule.amounts))
    companions = Solution(drift, replace(schedule, jumps=jumps, amounts=amounts), end)
    return companions.at(np.array([end]))[..., 0, p:]


def _falling_root(value_and_slope: Callable[[Array], Array], low: Array, guess: Array, high: Array) -> Array:
    """Where functions fall through 0: Newton's method, with bisection where it would leave the bracket."""
    tolerance = _LAST_STEP * (high - low)
    for _ in range(_MOST_STEPS):
        value, slope = value_and_slope(guess)
        low, high = np.where(value >= 0, guess, low), np.where(value <= 0, guess, high)
        newton = guess - np.divide(value, slope, where=slope != 0, out=np.full_like(value, np.inf))
        previous, guess = guess, np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
        if (np.abs(guess - previous) <= tolerance).all():
            break
    return guess
