"""The linear increments model: at each wave, every variable's change regressed on earlier values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.transition import lagged
from ctdash.lessons.waves import waves_of
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_FIT_VARIABLES, MAX_WAVES
from ctdash.model.series import Series
from ctdash.tidy import tidy_frame

_COLLINEAR = 1e-8


@dataclass(frozen=True, eq=False, repr=False)
class Increments(Tabular):
    """Arrays are [step, outcome, predictor], for the predictor's value at the wave before.

    Attributes:
        times: of the waves. Step k leads from times[k] to times[k + 1].
        persons: [step], how many have all the values that its regression needs.
        coefficients, standard_errors: NaN for a step that could not be fitted.
        cumulative: the running sum of the coefficients, to which such a step adds nothing.
        cumulative_errors: its standard errors.
        lower, upper: its pointwise 95% band.
    """

    variables: tuple[str, ...]
    time_unit: str | None
    times: Array
    persons: NDArray[np.intp]
    coefficients: Array
    standard_errors: Array
    cumulative: Array
    cumulative_errors: Array
    lower: Array
    upper: Array

    @property
    def fitted(self) -> NDArray[np.bool_]:
        """[step]"""
        return ~np.isnan(self.coefficients[:, 0, 0])

    @property
    def signs(self) -> NDArray[np.intp]:
        """[outcome, predictor]: 1 or −1 where the band ends above or below 0, and otherwise 0."""
        return (self.lower[-1] > 0).astype(np.intp) - (self.upper[-1] < 0)

    def implied_by(self, model: Model) -> Array:
        """What `cumulative` estimates if the data come from this model: the running sum of Φ(Δt) − I."""
        if model.variables != self.variables:
            raise InputError("The model must have the data's variables, in the same order.")
        if model.time_unit and self.time_unit and model.time_unit != self.time_unit:
            raise InputError(
                f"The model must be in {self.time_unit}, as the data are. Convert its time unit."
            )
        dts, which = np.unique(np.diff(self.times) * self.fitted, return_inverse=True)
        return np.cumsum(lagged(model.drift, dts)[which] - np.eye(model.size), axis=0)

    def to_frame(self) -> DataFrame:
        """`time` is the end of each step."""
        columns = {
            "persons": np.broadcast_to(self.persons[:, None, None], self.coefficients.shape),
            "coefficient": self.coefficients,
            "se": self.standard_errors,
            "cumulative": self.cumulative,
            "cumulative_se": self.cumulative_errors,
            "lower": self.lower,
            "upper": self.upper,
        }
        return tidy_frame(
            {"time": self.times[1:], "outcome": self.variables, "predictor": self.variables}, columns
        )


def linear_increments(series: Series, baseline: bool = True) -> Increments:
    """Least squares of Y(t) − Y(t − 1) = a(t) + B(t)·Y(t − 1) + C(t)·Y(0) + error, across persons, at each t.

    A step uses the persons who have every value at both its waves and, with `baseline`, at the first wave.
    It is skipped if they are too few, or if their lagged values are constant or collinear.
    """
    times, wave = waves_of(series)
    _require_panel(series, len(times))
    p, steps = len(series.variables), len(times) - 1
    coefficients, variances = np.full((2, steps, p, p), np.nan)
    persons, freedom = np.zeros(steps, np.intp), np.ones(steps)
    for step, (change, before, start) in enumerate(_steps(series, wave, steps, baseline)):
        persons[step] = len(change)
        if fit := _regress(change, before, start):
            coefficients[step], variances[step], freedom[step] = fit
    if np.isnan(coefficients).all():
        raise InputError(_why_nothing_fits(int(persons.max()), p, baseline))
    cumulative = np.nancumsum(coefficients, axis=0)
    # Each step's error is unpredictable from the past, so the steps are uncorrelated and their variances add.
    total = np.nancumsum(variances, axis=0)
    margin = _t_quantiles(variances, total, freedom) * np.sqrt(total)
    errors, band = np.sqrt([variances, total]), (cumulative - margin, cumulative + margin)
    return Increments(
        series.variables,
        series.time_unit,
        times,
        persons,
        coefficients,
        errors[0],
        cumulative,
        errors[1],
        *band,
    )


def _require_panel(series: Series, waves: int) -> None:
    if len(series.persons) < 2:
        raise InputError(
            "The increments model compares persons, but the data have one. Choose the person column."
        )
    if waves < 2:
        raise InputError("The data have one wave, so nothing changes. Choose a time column with two or more.")
    if waves > MAX_WAVES:
        raise InputError(
            f"The data have {waves:,} different times, and at most {MAX_WAVES:,} waves can be fitted. "
            "Choose a time that the persons share, such as the number of the wave."
        )
    if len(series.variables) > MAX_FIT_VARIABLES:
        raise InputError(f"At most {MAX_FIT_VARIABLES} variables can be fitted. Choose fewer.")


def _steps(
    series: Series, wave: NDArray[np.intp], steps: int, baseline: bool
) -> Iterator[tuple[Array, Array, Array]]:
    """Each step's increments, lagged values and baseline values, as [person, variable]."""
    values, is_first = series.values, series.is_first
    complete, first_row = ~np.isnan(values).any(axis=1), np.flatnonzero(is_first)[series.person]
    usable = complete & np.roll(complete, 1) & ~is_first & (np.diff(wave, prepend=0) == 1)
    if baseline:
        usable &= (complete & (wave == 0))[first_row]
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(wave[rows], kind="stable")]
    starts = values if baseline else values[:, :0]
    for now in np.split(rows, np.searchsorted(wave[rows], np.arange(2, steps + 1))):
        yield values[now] - values[now - 1], values[now - 1], starts[first_row[now]]


def _regress(change: Array, before: Array, start: Array) -> tuple[Array, Array, int] | None:
    """The coefficients of `before` as [outcome, predictor], their variances, and the degrees of freedom."""
    persons, p = before.shape
    if persons < p + 2 or not np.ptp(before, axis=0).all():
        return None
    # A baseline value adds nothing if all share it, or if it still is the lagged one, as at the first step.
    adds = (start != before[:, : start.shape[1]]).any(axis=0) & (np.ptp(start, axis=0) > 0)
    design = np.hstack([before, start[:, adds]])
    freedom = persons - design.shape[1] - 1
    if freedom < 1:
        return None
    # Centring stands for the intercept; scaling makes the test of rank the same in any units.
    design, change = design - design.mean(axis=0), change - change.mean(axis=0)
    scale = np.linalg.norm(design, axis=0)
    left, sizes, right = np.linalg.svd(design / scale, full_matrices=False)
    if sizes[-1] < _COLLINEAR:
        return None
    weights, explained = (right.T / sizes / scale[:, None])[:p], left.T @ change
    residual_variances = np.square(change - left @ explained).sum(axis=0) / freedom
    return (weights @ explained).T, np.outer(residual_variances, np.square(weights).sum(axis=1)), freedom


def _t_quantiles(variances: Array, total: Array, freedom: Array) -> Array:
    """With Satterthwaite's degrees of freedom for each running sum, since late waves can be small."""
    from scipy.special import stdtrit

    spread = np.nancumsum(variances**2 / freedom[:, None, None], axis=0)
    return stdtrit(np.divide(total**2, spread, out=np.ones_like(total), where=spread > 0), 0.975)


def _why_nothing_fits(most_persons: int, p: int, baseline: bool) -> str:
    needed = p + 2
    if most_persons < needed:
        waves = "two successive waves"
        if baseline:
            waves += " and the first"
        return (
            f"No wave can be fitted: it takes {needed} persons with every value at {waves}, and the most is "
            f"{most_persons}. Choose a time that the persons share, such as the number of the wave, or fewer variables."
        )
    return (
        "No wave can be fitted: the earlier values have a singular covariance. "
        "Leave out a variable that is the same for everybody, or that follows from the others."
    )
