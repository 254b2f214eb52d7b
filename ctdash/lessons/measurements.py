"""The joint distribution of measurements: any variables, each taken at any times."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ctdash.analysis.dynamics import is_stable
from ctdash.analysis.residual import residual_covariance
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.transition import lagged, require_finite
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_covariance, as_finite
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_MEASUREMENTS
from ctdash.model.numbers import format_number
from ctdash.tidy import tidy_frame

# A variable, by name or position, and a time.
When = tuple[str | int, float]


class Measurement(NamedTuple):
    variable: str
    time: float

    def __str__(self) -> str:
        return f"{self.variable}({format_number(self.time, 12)})"


@dataclass(frozen=True, eq=False, repr=False)
class MeasurementCovariance(Tabular):
    """`covariance` has one row and one column for each of the `measurements`."""

    measurements: tuple[Measurement, ...]
    covariance: Array

    def to_frame(self) -> DataFrame:
        labels = list(map(str, self.measurements))
        return tidy_frame({"first": labels, "second": labels}, {"covariance": self.covariance})


def measurement_covariance(
    model: Model, measurements: Iterable[When], start_covariance: Any = None
) -> MeasurementCovariance:
    """Cov(Y(t), Y(s)) = Φ(t − s)·V(s) for s ≤ t, with V(s) = Φ(s)·V(0)·Φ(s)ᵀ + Q(s).

    `start_covariance` is V(0): by default the stationary covariance, which only a stable model has.
    """
    if model.diffusion is None:
        raise InputError(
            "The model has no diffusion, so it implies no covariances. Give it one, or fit it to data."
        )
    taken = as_measurements(model, measurements)
    state = _start(model.drift, model.diffusion, start_covariance)
    variables = np.array([model.index(each.variable) for each in taken])
    times, wave = np.unique([each.time for each in taken], return_inverse=True)
    gaps, steps = np.unique(np.diff(times, prepend=0), return_inverse=True)
    phis, residuals = lagged(model.drift, gaps), residual_covariance(model.drift, model.diffusion, gaps)

    # Walking through time, `carried` is the covariance of the state with each measurement taken so far.
    carried, rows = np.zeros((model.size, len(taken))), np.zeros((len(taken), len(taken)))
    with np.errstate(over="ignore", invalid="ignore"):
        for number, step in enumerate(steps):
            now, phi = wave == number, phis[step]
            state, carried = phi @ state @ phi.T + residuals[step], phi @ carried
            carried[:, now] = state[:, variables[now]]
            rows[now] = carried[variables[now]]
    order = np.argsort(wave, kind="stable")
    require_finite(rows[order], times[wave[order]], 0)
    rank = np.argsort(order)
    return MeasurementCovariance(taken, np.where(rank[:, None] >= rank, rows, rows.T))


def as_measurements(model: Model, measurements: Iterable[When]) -> tuple[Measurement, ...]:
    """Checked, and with the variables spelled as in the model."""
    pairs = list(measurements)
    if not 1 <= len(pairs) <= MAX_MEASUREMENTS:
        raise InputError(f"Give between 1 and {MAX_MEASUREMENTS} measurements, not {len(pairs):,}.")
    taken = tuple(_as_measurement(model, pair) for pair in pairs)
    for position, each in enumerate(taken):
        if each in taken[:position]:
            raise InputError(
                f"{each.variable} is measured twice at time {each.time:g}. Give the two different times."
            )
    return taken


def _as_measurement(model: Model, pair: Any) -> Measurement:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(
            f"Give each measurement as a variable and a time, such as ({model.variables[0]!r}, 2), "
            "and several of them as a list."
        )
    variable = model.variables[model.index(pair[0])]
    time = float(as_finite(pair[1], f"The time at which {variable} is measured", ()))
    if time < 0:
        raise InputError(f"{variable} is measured before the start. Give a time of 0 or more, not {time:g}.")
    return Measurement(variable, time)


def _start(drift: Array, diffusion: Array, given: Any) -> Array:
    if given is not None:
        return as_covariance(given, "The covariance of the start", len(drift))
    if not is_stable(drift):
        raise InputError(
            "The model is not stable, so it has no stationary covariance to start from. "
            "Give start_covariance, the covariance at time 0; zeros if everyone starts alike."
        )
    return stationary_covariance(drift, diffusion)
