"""Which scenario to show, and for how long, when the user has not said."""

import math
from collections.abc import Iterable

from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.targets.rankings import Targets
from ctdash.model import InputError, Model
from ctdash.model.scenario import Press, Pulse, Scenario


def best_scenario(found: Targets, kind: str) -> Scenario:
    """The "pulse" or "press" that its ranking advises: one spread, in the direction that helps."""
    ranking = found.rankings[kind]
    if ranking.advised is None:
        raise InputError(
            "No target is known to help, so there is none to try. Choose another horizon or goal."
        )
    name, k = ranking.advised, ranking.order[0]
    size = float(ranking.direction[k] * found.spreads[k])
    if kind == "pulse":
        return Scenario((Pulse(name, size),), name=f"A brief push on {name}")
    return Scenario((Press(name, size),), name=f"{'Lower' if size < 0 else 'Raise'} and hold {name}")


def scenario_range(model: Model, scenarios: Iterable[Scenario]) -> float:
    """Until the last event has played out."""
    events = (_last_event(step) for scenario in scenarios for step in scenario.interventions)
    return float(f"{max(events, default=0) + natural_range(model):.12g}")


def _last_event(step: Pulse | Press) -> float:
    if isinstance(step, Pulse):
        return step.times[-1]
    return step.start if math.isinf(step.end) else step.end
