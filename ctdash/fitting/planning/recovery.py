"""How near repeated fits to simulated data come to the drift behind those data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from ctdash.analysis.bands import Band, drift_intervals, percentiles
from ctdash.model import Array, Model


@dataclass(frozen=True, eq=False)
class Recovery:
    """Arrays are indexed [outcome, cause]. All but `truth` and `power` are NaN with under two usable fits.

    Attributes:
        bias, sd: the mean error and the SD of the usable fits' estimates.
        lower, upper: the range of the middle 95% of those estimates.
        coverage: the share of usable fits whose 95% interval holds the truth.
        power: the share of all fits whose interval excludes 0 on the right side; 0 where the truth is 0.
    """

    truth: Array
    bias: Array
    sd: Array
    lower: Array
    upper: Array
    coverage: Array
    power: Array


@dataclass(frozen=True, eq=False)
class Estimate:
    """All that is kept of a fit, so that thousands of them take little memory."""

    drift: Array
    interval: Band

    @classmethod
    def of(cls, fitted: Model) -> "Estimate":
        return cls(fitted.drift, cast(Band, drift_intervals(fitted)))


def recovery(truth: Array, estimates: Sequence[Estimate], attempts: int) -> Recovery:
    """`estimates` come from the usable ones of `attempts` fits."""
    found = [(each.drift, each.interval.lower, each.interval.upper) for each in estimates]
    drifts, lowers, uppers = np.reshape(found, (-1, 3, *truth.shape)).swapaxes(0, 1)
    power = np.where(truth > 0, lowers > 0, (truth < 0) & (uppers < 0)).sum(axis=0) / attempts
    if len(estimates) < 2:
        unknown = np.full(truth.shape, np.nan)
        return Recovery(truth, unknown, unknown, unknown, unknown, unknown, power)
    bias, sd = drifts.mean(axis=0) - truth, drifts.std(axis=0, ddof=1)
    coverage = ((lowers <= truth) & (truth <= uppers)).mean(axis=0)
    middle = percentiles(drifts)
    return Recovery(truth, bias, sd, middle.lower, middle.upper, coverage, power)
