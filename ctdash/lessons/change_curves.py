"""The trajectories that proportional and dual change models expect."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.residual import continuous_steps, repeated_steps
from ctdash.analysis.transition import require_finite
from ctdash.lessons.change_scores import (
    AUTOREGRESSIVE,
    ChangeParameters,
    as_per_variable,
    as_variances,
    convert_parameters,
)
from ctdash.model import Array, DataFrame, InputError
from ctdash.model.arrays import as_covariance, as_intervals
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_CHANGE_CURVE_CELLS
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class ChangeCurve(Tabular):
    """`means` and `sds` are [time, variable], of the true scores over persons. `times` count from the start."""

    variables: tuple[str, ...]
    times: Array
    means: Array
    sds: Array

    def to_frame(self) -> DataFrame:
        return tidy_frame(
            {"time": self.times, "variable": self.variables}, {"mean": self.means, "sd": self.sds}
        )


def expected_change(
    parameters: ChangeParameters, start: Any, times: Any, start_covariance: Any = None
) -> ChangeCurve:
    """E[Y(t)] = Φ(t)·start + H(t)·b, with the spread that the start, the traits and the errors give.

    Without intercept and traits this is the proportional change model, and with them the dual one. The
    discrete forms say nothing between their waves, so there `times` must be multiples of the interval.
    """
    p, times = len(parameters.variables), as_intervals(times)
    start = as_per_variable(start, "The start", p)
    joint = _start_and_traits(parameters, start_covariance)
    with np.errstate(over="ignore", invalid="ignore"):
        phi, h, error = _steps(parameters, times)
        both = np.concatenate([phi, h], axis=-1)
        means = both @ np.concatenate([start, parameters.intercept])
        variances = np.diagonal(both @ joint @ both.mT + error, axis1=1, axis2=2)
    sds = np.sqrt(np.maximum(require_finite(variances, times, 0), 0))
    return ChangeCurve(parameters.variables, times, require_finite(means, times, 0), sds)


def _start_and_traits(parameters: ChangeParameters, start_covariance: Any) -> Array:
    p, between = len(parameters.variables), parameters.start_by_trait_covariance
    given = np.zeros((p, p)) if start_covariance is None else start_covariance
    start = as_variances(given, "The covariance of the start", p)
    joint = np.block([[start, between], [between.T, parameters.trait_covariance]])
    return as_covariance(joint, "The joint covariance of the start and the traits", 2 * p)


def _steps(parameters: ChangeParameters, times: Array) -> tuple[Array, Array, Array]:
    p = len(parameters.variables)
    if parameters.dt is None:
        _require_few(len(times), p)
        return continuous_steps(parameters.effects, parameters.error_covariance, times)
    counts = np.rint(times / parameters.dt)
    if not np.allclose(times / parameters.dt, counts, rtol=1e-9, atol=1e-9):
        raise InputError(
            f"The {parameters.form} form says nothing between its waves. Give multiples of "
            f"{parameters.dt:g} as times, or convert it to continuous time."
        )
    _require_few(max(counts[-1], len(times)), p)
    step = convert_parameters(parameters, AUTOREGRESSIVE)
    phi, h, error = repeated_steps(step.effects, step.error_covariance, counts)
    # A change score's intercept is a rate, which one step multiplies by its length.
    return phi, h * (1 if step is parameters else parameters.dt), error


def _require_few(steps: float, p: int) -> None:
    if steps > (most := MAX_CHANGE_CURVE_CELLS // p**2):
        raise InputError(f"A curve of this model can have at most {most:,} steps. Ask for fewer times.")
