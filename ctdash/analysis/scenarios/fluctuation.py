"""Ordinary fluctuation: how far the random input carries a person from a scenario's trajectory."""

from typing import Any

import numpy as np

from ctdash.analysis.residual import residual_covariance
from ctdash.analysis.responses import held_drift
from ctdash.analysis.scenarios.piecewise import overflow_by
from ctdash.analysis.scenarios.schedule import ScenarioLike, as_scenario, schedule_of
from ctdash.analysis.transition import chunks, lagged, require_finite
from ctdash.model import Array, Model
from ctdash.model.arrays import as_intervals


def fluctuation(model: Model, dts: Any, scenario: ScenarioLike = ()) -> Array | None:
    """The SD around the trajectory, [dt, variable]: 0 at the start and while held. None without a diffusion."""
    dts, scenario = as_intervals(dts), as_scenario(model, scenario)
    if model.diffusion is None:
        return None
    schedule = schedule_of(scenario, model.variables).until(dts[-1])
    events, variances = schedule.event_at(dts), np.empty((len(dts), model.size))
    covariance = np.zeros_like(model.drift)
    with overflow_by(dts[-1]):
        # A pulse shifts everyone alike, so only the presses matter.
        for phase in schedule.phases:
            drift, start = held_drift(model.drift, phase.held), schedule.times[phase.first]
            free = np.ones(model.size)
            free[list(phase.held)] = 0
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
