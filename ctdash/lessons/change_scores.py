"""One process in three notations (Voelkle and Oud): continuous time, autoregression and change scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.analysis.conversions import as_interval, diffusion_from_residual, drift_from_lagged
from ctdash.analysis.residual import continuous_steps, lagged_and_integral
from ctdash.analysis.transition import require_finite
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_covariance, as_finite
from ctdash.model.display import Tabular

FORMS = CONTINUOUS, AUTOREGRESSIVE, CHANGE_SCORE = "continuous", "autoregressive", "change score"
PARTS = ("effects", "intercept", "error_covariance", "trait_covariance", "start_by_trait_covariance")
SYMMETRIC_PARTS = ("error_covariance", "trait_covariance")


@dataclass(frozen=True, eq=False, repr=False)
class ChangeParameters(Tabular):
    """A model of change. Each person's intercept is `intercept` plus their trait S.

    continuous:      dY = (A·Y + b + S) dt + G dW
    autoregressive:  Y(t + Δt) = Φ·Y(t) + b + S + error
    change score:    Y(t + Δt) = Y(t) + Δt·(A*·Y(t) + b + S) + error

    Attributes:
        dt: the interval of the two discrete forms; None in continuous time.
        effects: A, Φ or A*, as [outcome, predictor].
        error_covariance: the diffusion G·Gᵀ, or the covariance of the error over one interval.
        start_by_trait_covariance: [first state, trait].
    """

    form: str
    dt: float | None
    variables: tuple[str, ...]
    effects: Array
    intercept: Array
    error_covariance: Array
    trait_covariance: Array
    start_by_trait_covariance: Array

    def cells(self) -> list[tuple[str, tuple[int, ...]]]:
        """Each distinct number's part, and its place in that."""
        return [
            (part, place)
            for part in PARTS
            for place in np.ndindex(getattr(self, part).shape)
            if part not in SYMMETRIC_PARTS or place[0] <= place[1]
        ]

    def to_frame(self) -> DataFrame:
        import pandas as pd

        names = self.variables
        rows = [
            (part, names[place[0]], names[place[1]] if place[1:] else "", getattr(self, part)[place])
            for part, place in self.cells()
        ]
        return pd.DataFrame(rows, columns=["parameter", "row", "column", "value"])


def change_parameters(
    effects: Any,
    form: str = CONTINUOUS,
    dt: float | None = None,
    *,
    intercept: Any = None,
    error_covariance: Any = None,
    trait_covariance: Any = None,
    start_by_trait_covariance: Any = None,
    variables: Any = None,
) -> ChangeParameters:
    """Checked parameters. What is not given is 0, and with one variable plain numbers will do."""
    model = Model(_at_least(effects, 2), variables)
    p = model.size

    def matrix(values: Any) -> Any:
        return np.zeros((p, p)) if values is None else _at_least(values, 2)

    return ChangeParameters(
        form,
        _interval_of(form, dt),
        model.variables,
        model.drift,
        as_per_variable(np.zeros(p) if intercept is None else intercept, "The intercept", p),
        as_covariance(matrix(error_covariance), "The error covariance", p),
        as_covariance(matrix(trait_covariance), "The trait covariance", p),
        as_finite(matrix(start_by_trait_covariance), "The covariance of start and trait", (p, p)),
    )


def convert_parameters(given: ChangeParameters, form: str, dt: float | None = None) -> ChangeParameters:
    """The same process in another form, at `dt` or else at the given interval.

    A change of interval goes through continuous time, so it needs a lagged matrix with a real logarithm.
    Of several drift matrices that fit, the one that oscillates most slowly is taken.
    """
    dt = _interval_of(form, given.dt if dt is None else dt)
    if (form, dt) == (given.form, given.dt):
        return given
    if given.form == CHANGE_SCORE:
        (phi,), (h,), _ = change_score_steps(given.effects, given.error_covariance, np.array([given.dt]))
        given = _scaled(given, h, AUTOREGRESSIVE, phi)
    if given.dt and given.dt != dt:
        given = _to_continuous(given, given.dt)
    if dt is None:
        return given
    if given.form == CONTINUOUS:
        (phi,), (h,), (error,) = continuous_steps(given.effects, given.error_covariance, np.array([dt]))
        given = _scaled(replace(given, dt=dt, error_covariance=error), h, AUTOREGRESSIVE, phi)
    if form == CHANGE_SCORE:
        identity = np.eye(len(given.variables))
        return _scaled(given, identity / dt, CHANGE_SCORE, (given.effects - identity) / dt)
    return given


def change_score_steps(proportions: Array, error: Array, dts: Array) -> tuple[Array, Array, Array]:
    """Φ, H and Q of one change score over each interval: a straight line, and the same error at any length."""
    lengths, identity = dts[:, None, None], np.eye(len(proportions))
    return identity + proportions * lengths, identity * lengths, error * np.ones_like(lengths)


def as_per_variable(values: Any, what: str, p: int) -> Array:
    return as_finite(_at_least(values, 1), what, (p,))


def as_variances(values: Any, what: str, p: int) -> Array:
    return as_covariance(_at_least(values, 2), what, p)


def _at_least(values: Any, axes: int) -> Any:
    return np.reshape(np.asarray(values), (1,) * axes) if np.isscalar(values) else values


def _interval_of(form: str, dt: float | None) -> float | None:
    if form not in FORMS:
        raise InputError(f"The form must be one of: {', '.join(FORMS)}.")
    if form != CONTINUOUS and dt is None:
        raise InputError(f"The {form} form holds at one interval. Give dt, the time between measurements.")
    return None if form == CONTINUOUS else as_interval(dt)


def _scaled(given: ChangeParameters, factor: Array, form: str, effects: Array) -> ChangeParameters:
    """With every person's intercept multiplied by `factor`."""
    with np.errstate(over="ignore", invalid="ignore"):
        traits = factor @ given.trait_covariance @ factor.T
    return replace(
        given,
        form=form,
        effects=effects,
        intercept=factor @ given.intercept,
        trait_covariance=require_finite(traits[None], np.array([given.dt or 0.0]), 0)[0],
        start_by_trait_covariance=given.start_by_trait_covariance @ factor.T,
    )


def _to_continuous(given: ChangeParameters, dt: float) -> ChangeParameters:
    drift = drift_from_lagged(given.effects, dt)
    h = lagged_and_integral(drift, np.array([dt]))[1][0]
    diffusion = diffusion_from_residual(drift, given.error_covariance, dt, "error covariance")
    return _scaled(replace(given, dt=None, error_covariance=diffusion), np.linalg.inv(h), CONTINUOUS, drift)
