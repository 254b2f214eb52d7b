"""The regressions among measurements that an endless sample would give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.lessons.measurements import Measurement, MeasurementCovariance, When, measurement_covariance
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame

# Below this eigenvalue of the predictors' correlations, rounding would reach the digits that are shown.
_SINGULAR = 1e-10
# The relative rounding error of a computed covariance.
_ROUNDING = 1e-14


@dataclass(frozen=True, eq=False, repr=False)
class ImpliedRegression(Tabular):
    """`coefficients` and `partial_correlations`, given the other predictors, are in the predictors' order."""

    outcome: Measurement
    predictors: tuple[Measurement, ...]
    coefficients: Array
    partial_correlations: Array
    residual_variance: float

    def to_frame(self) -> DataFrame:
        return tidy_frame(
            {"predictor": map(str, self.predictors)},
            {"coefficient": self.coefficients, "partial_correlation": self.partial_correlations},
        )


def implied_regression(
    model: Model, outcome: When, predictors: Iterable[When], start_covariance: Any = None
) -> ImpliedRegression:
    """b = Cov(X)⁻¹·Cov(X, y), where the outcome y and each predictor in X is a (variable, time).

    `start_covariance` is the covariance at time 0: by default the stationary one, where that exists.
    """
    joint = measurement_covariance(model, [outcome, *predictors], start_covariance)
    if len(joint.measurements) == 1:
        raise InputError("Give at least one predictor, as a variable and a time.")
    return regress(joint, 0, range(1, len(joint.measurements)))


def regress(joint: MeasurementCovariance, outcome: int, predictors: Sequence[int]) -> ImpliedRegression:
    """The regression among the measurements at these positions."""
    used = [*predictors, outcome]
    named = tuple(joint.measurements[k] for k in used)
    # As correlations, so that what counts as singular does not depend on the units.
    correlation, sds = _correlations(joint.covariance[np.ix_(used, used)], named)
    among, target = correlation[:-1, :-1], correlation[:-1, -1]
    _require_distinct(among, named)
    inverse, weights = np.linalg.inv(among), np.linalg.solve(among, target)
    unexplained = max(1 - float(weights @ target), 0.0)
    # A weight within its own rounding error is 0, or it would be drawn as an arrow.
    noise = _ROUNDING * np.abs(inverse) @ (np.abs(among) @ np.abs(weights) + np.abs(target))
    weights[np.abs(weights) <= noise] = 0
    lengths = np.hypot(weights, np.sqrt(unexplained * np.diag(inverse)))
    partial = weights / np.where(lengths > 0, lengths, 1)
    return ImpliedRegression(
        named[-1], named[:-1], weights * sds[-1] / sds[:-1], partial, float(unexplained * sds[-1] ** 2)
    )


def _correlations(covariance: Array, named: Sequence[Measurement]) -> tuple[Array, Array]:
    variances = np.diag(covariance)
    if (variances <= 0).any():
        raise InputError(
            f"The covariance is singular: {named[int(variances.argmin())]} is the same for everyone. "
            "Measure it later, leave it out, or give it a diffusion or a variance at the start."
        )
    sds = np.sqrt(variances)
    return covariance / sds / sds[:, None], sds


def _require_distinct(correlation: Array, named: Sequence[Measurement]) -> None:
    values, vectors = np.linalg.eigh(correlation)
    if values[0] < _SINGULAR:
        raise InputError(
            f"The covariance is singular: {named[int(np.abs(vectors[:, 0]).argmax())]} follows from the "
            "other measurements, or very nearly. Leave it out, or change the times."
        )
