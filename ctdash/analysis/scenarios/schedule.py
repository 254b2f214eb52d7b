"""A scenario as arrays: the moments at which something happens, and what is held in between."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array, InputError, Model
from ctdash.model.scenario import Press, Pulse, Scenario

ScenarioLike = Scenario | Pulse | Press | Iterable[Pulse | Press]

# A time that misses an event by rounding alone, as 0.7 + 0.1 misses 0.8, is at that event.
_ROUNDING = 1e-13
_JUST_BEFORE = 1 - 1e-11


@dataclass(frozen=True, eq=False)
class Phase:
    """The events from `first` up to `stop`, during which the variables `held` stay at `values`."""

    first: int
    stop: int
    held: tuple[int, ...]
    values: Array


@dataclass(frozen=True, eq=False)
class Schedule:
    """`jumps` [event, variable] are added at the increasing `times`. The first, at 0, includes the present."""

    times: Array
    jumps: Array
    phases: tuple[Phase, ...]

    def event_at(self, dts: Array) -> NDArray[np.intp]:
        """The latest event at or before each Δt."""
        return np.searchsorted(self.times, dts * (1 + _ROUNDING), "right") - 1

    def until(self, end: float) -> "Schedule":
        stop = int(self.event_at(np.asarray(end))) + 1
        phases = (replace(phase, stop=min(phase.stop, stop)) for phase in self.phases if phase.first < stop)
        return Schedule(self.times[:stop], self.jumps[:stop], tuple(phases))

    def corners(self, end: float) -> Array:
        """Each event up to `end`, a moment just before each, and `end`."""
        times = np.minimum(self.until(end).times, end)
        return np.unique(np.concatenate([times, times * _JUST_BEFORE, [end]]))


def as_scenario(model: Model, scenario: ScenarioLike, present: Mapping[str, float] | None = None) -> Scenario:
    """A scenario with the model's own spelling of each name. `present` replaces the scenario's."""
    if not isinstance(scenario, Scenario):
        scenario = Scenario(tuple(scenario) if isinstance(scenario, Iterable) else (scenario,))
    if present is not None:
        scenario = replace(scenario, present=present)  # type: ignore[arg-type]
    given = [name for name, _ in scenario.present]
    if all(name in model.variables for name in (*given, *(step.variable for step in scenario.interventions))):
        return scenario
    if len(set(map(model.index, given))) < len(given):
        raise InputError("The present state names a variable twice. Give each one value.")
    return scenario.renamed(lambda name: model.variables[model.index(name)])


def present_state(scenario: Scenario, variables: Sequence[str]) -> Array:
    present = dict(scenario.present)
    return np.array([present.get(name, 0.0) for name in variables])


# One edit asks for the same schedule several times: for the grid, the states, the summary and the bands.
@lru_cache(maxsize=2)
def schedule_of(scenario: Scenario, variables: tuple[str, ...]) -> Schedule:
    pulses = [(step, step.times) for step in scenario.interventions if isinstance(step, Pulse)]
    presses = [step for step in scenario.interventions if isinstance(step, Press)]
    changes = sorted({0.0, *(time for press in presses for time in (press.start, press.end))} - {np.inf})
    times = np.unique(np.concatenate([changes, *(moments for _, moments in pulses)]))

    jumps = np.zeros((len(times), len(variables)))
    jumps[0] = present_state(scenario, variables)
    for pulse, moments in pulses:
        np.add.at(jumps[:, variables.index(pulse.variable)], np.searchsorted(times, moments), pulse.size)

    firsts, phases = np.searchsorted(times, changes).tolist(), []
    for time, first, stop in zip(changes, firsts, [*firsts[1:], len(times)], strict=True):
        levels = {variables.index(on.variable): on.size for on in presses if on.start <= time < on.end}
        held = tuple(sorted(levels))
        phases.append(Phase(first, stop, held, np.array([levels[k] for k in held])))
    return Schedule(times, jumps, tuple(phases))
