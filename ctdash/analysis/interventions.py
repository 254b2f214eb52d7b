"""What any mix of pulses, presses, events and conditions does. States are deviations from equilibrium.

Two kinds of doubt surround a trajectory. Estimation error is found by running the same scenario under every
plausible drift matrix. Ordinary fluctuation is how far the random input carries a person from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, bands, curve_bands, drift_draws, over_draws, percentiles
from ctdash.analysis.dynamics import dynamics, is_stable
from ctdash.analysis.residual import residual_covariance
from ctdash.analysis.responses import free_drift, held_drift, press_equilibrium
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.levered import levered_drift
from ctdash.analysis.scenarios.piecewise import Solution, overflow_by
from ctdash.analysis.scenarios.schedule import (
    ScenarioLike,
    as_scenario,
    lever_names,
    levers_of,
    present_state,
    schedule_for,
    schedule_of,
)
from ctdash.analysis.scenarios.summary import MEASURES, rough_summaries
from ctdash.analysis.transition import chunks, lagged, require_finite, trajectory
from ctdash.model import Array, DataFrame, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class Trajectories(Tabular):
    """The course of every variable under a scenario.

    Attributes:
        state: [dt, variable]; at the moment of an event, the value just after it.
        baseline: [dt, variable], after doing nothing from the same present.
        stable: whether the system is stable under the presses that last.
        equilibrium: [variable], where it then ends; None if it is not stable.
        unstable_presses: each set of variables, held for a while or for good, whose others are not stable.
    """

    variables: tuple[str, ...]
    dts: Array
    state: Array
    baseline: Array
    stable: bool
    equilibrium: Array | None
    unstable_presses: tuple[tuple[str, ...], ...]
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        axes = {"dt": self.dts, "variable": self.variables}
        return tidy_frame(axes, {"state": self.state, "baseline": self.baseline})


def intervene(
    model: Model, dts: Any, scenario: ScenarioLike = (), present: Mapping[str, float] | None = None
) -> Trajectories:
    """Follow a `Scenario`, a `Pulse`, a `Press` or a list of those. `present` replaces the scenario's.

    A `Pulse` may name an event, with its amount, and a `Press` a condition, with its change from `latest`.
    """
    dts, scenario = as_intervals(dts), as_scenario(model, scenario, present)
    drift = levered_drift(model, levers_of(model, scenario))
    state = scenario_states(drift, dts, scenario, model.variables, lever_names(model, scenario))
    start = present_state(scenario, model.variables)
    baseline = trajectory(model.drift, start, dts) if start.any() else np.zeros_like(state)

    phases = schedule_for(model, scenario).phases
    held_sets, last = dict.fromkeys(phase.pressed for phase in phases), phases[-1]
    unstable = [held for held in held_sets if held and not is_stable(free_drift(model.drift, held))]
    stable = last.pressed not in unstable if last.pressed else dynamics(model).stable
    equilibrium = press_equilibrium(drift, last.held, last.values)[: model.size] if stable else None
    names = tuple(tuple(model.variables[k] for k in held) for held in unstable)
    return Trajectories(model.variables, dts, state, baseline, stable, equilibrium, names, model.time_unit)


def scenario_states(
    drift: Array, dts: Array, scenario: Scenario, variables: Sequence[str], levers: Sequence[str] = ()
) -> Array:
    """(..., p, p) → (..., dt, p). The scenario spells its names as `variables` does.

    With `levers`, the matrices are those of `levered_drift`.
    """
    p, schedule = drift.shape[-1], schedule_of(scenario, tuple(variables), tuple(levers)).until(dts[-1])
    stack = drift.reshape(-1, p, p)
    states = np.empty((len(stack), len(dts), p))
    for part in chunks(len(stack), (schedule.jumps.size + (len(dts) + len(schedule.phases)) * p * p) // 32):
        states[part] = Solution(stack[part], schedule, dts[-1]).at(dts)
    return states.reshape(*drift.shape[:-2], len(dts), p)[..., : len(variables)]


def pulse_response(model: Model, dts: Any, variable: str | int, size: float = 1.0) -> Trajectories:
    """Add `size` to the variable once, at Δt = 0."""
    return intervene(model, dts, Pulse(model.variables[model.index(variable)], size))


def press_response(model: Model, dts: Any, variable: str | int, size: float = 1.0) -> Trajectories:
    """Hold the variable at `size` from Δt = 0 on."""
    return intervene(model, dts, Press(model.variables[model.index(variable)], size))


@dataclass(frozen=True, eq=False, repr=False)
class ScenarioBands(Tabular):
    """`state` [dt, variable] is over all draws. `equilibrium` [variable] is over the `n_stable` draws that
    are stable under the lasting presses, and None without any."""

    variables: tuple[str, ...]
    dts: Array
    state: Band
    equilibrium: Band | None
    n_stable: int
    n_draws: int
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        return tidy_frame({"dt": self.dts, "variable": self.variables}, self.state.columns("state"))


def scenario_bands(model: Model, dts: Any, scenario: ScenarioLike = ()) -> ScenarioBands | None:
    """95% bands; None if the model has neither draws nor a covariance of its estimates."""
    dts, plan, draws = as_intervals(dts), as_scenario(model, scenario), drift_draws(model)
    if draws is None:
        return None
    draws, names = levered_drift(model, levers_of(model, plan), draws), lever_names(model, plan)
    state = curve_bands(
        lambda drift, at: scenario_states(drift, at, plan, model.variables, names), draws, dts
    )
    last, equilibrium = schedule_for(model, plan).phases[-1], None
    stable = draws[is_stable(free_drift(draws, last.held))]
    if len(stable):
        equilibrium = bands(lambda drift: press_equilibrium(drift, last.held, last.values), stable)[
            : model.size
        ]
    return ScenarioBands(model.variables, dts, state, equilibrium, len(stable), len(draws), model.time_unit)


@dataclass(frozen=True, eq=False, repr=False)
class SummaryBands(Tabular):
    """The 95% interval of each measure of a `Summary`, over all draws. Times are sought up to its `end`."""

    variables: tuple[str, ...]
    peak: Band
    peak_time: Band
    cumulative: Band
    recovery_time: Band
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        columns = {key: ends for name in MEASURES for key, ends in getattr(self, name).columns(name).items()}
        return tidy_frame({"variable": self.variables}, columns)


def summary_bands(model: Model, scenario: ScenarioLike, end: float) -> SummaryBands | None:
    """None if the model has neither draws nor a covariance of its estimates."""
    plan, draws = as_scenario(model, scenario), drift_draws(model)
    if draws is None:
        return None
    grid, draws = scenario_grid(model, plan, end), levered_drift(model, levers_of(model, plan), draws)
    found = over_draws(partial(rough_summaries, model, plan, grid), draws, draws[0].size * len(grid) // 8)
    # Percentiles need finite values, so a far later time stands in for "not worn off by the end".
    found[:, -1] = np.minimum(found[:, -1], 1e6 * grid[-1])
    band = percentiles(found)
    for times in (band.lower[-1], band.upper[-1]):
        times[times > grid[-1]] = np.inf
    return SummaryBands(model.variables, band[0], band[1], band[2], band[3], model.time_unit)


def fluctuation(model: Model, dts: Any, scenario: ScenarioLike = ()) -> Array | None:
    """The SD around the trajectory, [dt, variable]: 0 at the start and while held. None without a diffusion."""
    dts, scenario = as_intervals(dts), as_scenario(model, scenario)
    if model.diffusion is None:
        return None
    schedule = schedule_for(model, scenario).until(dts[-1])
    events, variances = schedule.event_at(dts), np.empty((len(dts), model.size))
    covariance = np.zeros_like(model.drift)
    with overflow_by(dts[-1]):
        # Pulses and levers shift everyone alike, so only the presses matter.
        for phase in schedule.phases:
            drift, start = held_drift(model.drift, phase.pressed), schedule.times[phase.first]
            free = np.ones(model.size)
            free[list(phase.pressed)] = 0
            diffusion, covariance = (
                matrix * np.outer(free, free) for matrix in (model.diffusion, covariance)
            )
            rows = np.arange(*np.searchsorted(events, (phase.first, phase.stop)))
            for part in chunks(len(rows), drift.size // 8):
                later = _carried(drift, diffusion, covariance, np.maximum(dts[rows[part]] - start, 0))
                variances[rows[part]] = np.diagonal(later, axis1=-2, axis2=-1)
            if phase.stop < len(schedule.times):
                covariance = _carried(drift, diffusion, covariance, schedule.times[[phase.stop]] - start)[0]
        return np.sqrt(np.maximum(require_finite(variances, dts, 0), 0))


def _carried(drift: Array, diffusion: Array, covariance: Array, dts: Array) -> Array:
    phi = lagged(drift, dts)
    return phi @ covariance @ phi.mT + residual_covariance(drift, diffusion, dts)
