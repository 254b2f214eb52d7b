"""What a lagged regression estimates when unequal intervals are treated as equal."""

from dataclasses import dataclass

import numpy as np

from ctdash.analysis.conversions import as_interval, drift_from_lagged
from ctdash.analysis.transition import lagged
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_finite
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class Blend(Tabular):
    """Matrices are indexed [outcome, cause].

    Attributes:
        intervals: the shortest, the mean and the longest interval.
        at_mean: Φ at the mean interval, which the estimate is taken for.
        estimate: the mean of Φ over the intervals, which it is.
        suggested_drift: logm(estimate) / mean interval; None if there is none, and `problem` says why.
    """

    variables: tuple[str, ...]
    intervals: Array
    at_mean: Array
    estimate: Array
    suggested_drift: Array | None
    problem: str

    def to_frame(self) -> DataFrame:
        drift = np.full_like(self.estimate, np.nan) if self.suggested_drift is None else self.suggested_drift
        columns = {"at_mean": self.at_mean.T, "estimate": self.estimate.T, "suggested_drift": drift.T}
        return tidy_frame({"from": self.variables, "to": self.variables}, columns)


def blend(model: Model, mean: float, spread: float, pattern: str = "uniform") -> Blend:
    """E[Φ(Δt)], for intervals within mean·(1 ± spread) that do not depend on the state.

    For a stable process this is what a VAR(1) fit tends to. With the pattern "uniform" an interval lies
    anywhere in that range; with "ends" it is the shortest or the longest, equally often.
    """
    if pattern not in ("uniform", "ends"):
        raise InputError("The pattern of intervals is “uniform” or “ends”.")
    intervals = interval_range(mean, spread)
    first, at_mean, last = lagged(model.drift, intervals)
    if spread == 0:
        estimate = at_mean
    elif pattern == "ends":
        estimate = (first + last) / 2
    else:
        estimate = first @ _mean_lagged(model.drift, intervals[2] - intervals[0])
    try:
        suggested, problem = drift_from_lagged(estimate, mean), ""
    except InputError as error:
        suggested, problem = None, str(error)
    return Blend(model.variables, intervals, at_mean, estimate, suggested, problem)


def interval_range(mean: float, spread: float) -> Array:
    """The shortest, the mean and the longest of intervals that vary by the share `spread` of their mean."""
    share = float(as_finite(spread, "The spread of the intervals", ()))
    if not 0 <= share <= 1:
        raise InputError("The spread of the intervals is a share of their mean. Give a number from 0 to 1.")
    return as_interval(mean) * np.array([1 - share, 1, 1 + share])


def _mean_lagged(drift: Array, end: float) -> Array:
    """The mean of Φ over [0, end], from a block exponential, because A need not have an inverse."""
    p = len(drift)
    block = np.zeros((2 * p, 2 * p))
    block[:p] = np.hstack([drift * end, np.eye(p)])
    return lagged(block, np.ones(1))[0, :p, p:]
