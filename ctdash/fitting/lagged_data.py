"""What the data say about lagged relations without the continuous-time model, to set beside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.prediction import implied_covariance
from ctdash.fitting.result import Fit
from ctdash.fitting.scales import centred
from ctdash.model import Array, DataFrame, InputError
from ctdash.model.display import Tabular
from ctdash.model.series import Series
from ctdash.tidy import tidy_frame

Rows = NDArray[np.intp]

# Rows are paired with at most this many later ones, which keeps the work linear in rows.
_MOST_LAGS = 8
_MOST_BINS = 12
_PAIRS_IN_A_BIN = 60
_FEWEST_PAIRS = 5
_CURVE_POINTS = 121


@dataclass(frozen=True, eq=False, repr=False)
class Var1(Tabular):
    """`lagged` [outcome, cause] comes from `n_pairs` pairs of rows, whose median interval is `interval`."""

    variables: tuple[str, ...]
    lagged: Array
    interval: float
    n_pairs: int

    def to_frame(self) -> DataFrame:
        return tidy_frame({"outcome": self.variables, "cause": self.variables}, {"lagged": self.lagged})


@dataclass(frozen=True, eq=False, repr=False)
class LaggedCorrelations(Tabular):
    """The correlation of each cause with each outcome Δt later.

    Attributes:
        dts, counts: the mean interval and the number of pairs of rows in each bin.
        observed: [bin, outcome, cause]; NaN where hardly any pair has both values.
        implied: [curve_dt, outcome, cause]; None if the model has no stationary covariance.
    """

    variables: tuple[str, ...]
    dts: Array
    observed: Array
    counts: Rows
    curve_dts: Array
    implied: Array | None
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        import pandas as pd

        parts = (("observed", self.dts, self.observed), ("implied", self.curve_dts, self.implied))
        pairs = {"outcome": self.variables, "cause": self.variables}
        frames = [
            tidy_frame({"source": [source], "dt": dts, **pairs}, {"correlation": values})
            for source, dts, values in parts
            if values is not None
        ]
        return pd.concat(frames, ignore_index=True)


def var1(series: Series, fit: Fit | None = None, longest: float | None = None) -> Var1:
    """The ordinary DT-VAR(1): least squares of each row on the one before it, centred within persons.

    As in Ryan and Hamaker's example, time is ignored: a night or a skipped prompt is one step like any
    other, unless it exceeds `longest`. Pairs with a missing value are left out. The units are those of
    `fit`, or else of the data.
    """
    values = centred(series.values / (1 if fit is None else _units(fit)), series.person)
    earlier, later = row_pairs(series, 1)
    intervals, complete = series.times[later] - series.times[earlier], np.isnan(values).sum(axis=1) == 0
    kept = complete[earlier] & complete[later] & (intervals <= (np.inf if longest is None else longest))
    causes = np.column_stack([values[earlier[kept]], np.ones(kept.sum())])
    coefficients, _, rank, _ = np.linalg.lstsq(causes, values[later[kept]])
    if rank < causes.shape[1] or len(causes) == rank:
        raise InputError(
            "A DT-VAR needs more successive rows in which every variable is present and varies. "
            "Leave out variables that are often missing."
        )
    return Var1(series.variables, coefficients[:-1].T, float(np.median(intervals[kept])), len(causes))


def lagged_correlations(fit: Fit, series: Series) -> LaggedCorrelations:
    """Observed, in bins of about equally many pairs of one person's rows, and as the fit implies.

    Both include the stable differences between persons, since centring each person's few rows would bias
    the observed ones. The fitted course of the levels is taken out first.
    """
    series = fit.usable(series)
    values = (series.values - fit.forecaster.course(series)) / _units(fit)
    values = values - np.nanmean(values, axis=0)
    earlier, later, intervals = _nearby_pairs(series)
    bins = _bins(intervals)
    dts = np.array([intervals[pairs].mean() for pairs in bins])
    observed = np.array([_correlations(values[later[pairs]], values[earlier[pairs]]) for pairs in bins])
    curve_dts = np.linspace(0, 1.05 * dts[-1], _CURVE_POINTS)
    counts = np.array([len(pairs) for pairs in bins])
    return LaggedCorrelations(
        series.variables, dts, observed, counts, curve_dts, _implied(fit, curve_dts), series.time_unit
    )


def row_pairs(series: Series, lag: int) -> tuple[Rows, Rows]:
    """The earlier and the later of all rows of one person that are `lag` rows apart."""
    earlier = np.flatnonzero(series.person[lag:] == series.person[:-lag])
    return earlier, earlier + lag


def data_spreads(fit: Fit, series: Series) -> Array:
    """Each variable's SD in the data, in the fit's units."""
    return np.nanstd(series.values, axis=0) / _units(fit)


def _units(fit: Fit) -> Array:
    """Scale points per unit of the model."""
    return np.array([profile.sd or 1.0 for profile in fit.model.profiles])


def _nearby_pairs(series: Series) -> tuple[Rows, Rows, Array]:
    """Pairs of rows, in order of their interval. Those across unusually long gaps are left out."""
    earlier, later = np.hstack([row_pairs(series, lag) for lag in range(1, _MOST_LAGS + 1)])
    intervals = series.times[later] - series.times[earlier]
    order = np.argsort(intervals)
    order = order[intervals[order] <= (_MOST_LAGS + 1e-6) * np.median(series.intervals)]
    return earlier[order], later[order], intervals[order]


def _bins(intervals: Array) -> list[Rows]:
    """Positions in the sorted `intervals`. Equal intervals share a bin, as a panel's waves should."""
    count = min(max(len(intervals) // _PAIRS_IN_A_BIN, 1), _MOST_BINS)
    steps = np.flatnonzero(np.diff(intervals) > 1e-6 * intervals[1:]) + 1
    if len(steps) >= _MOST_BINS:
        wanted = np.arange(1, count) * len(intervals) / count
        steps = np.unique(steps[np.minimum(np.searchsorted(steps, wanted), len(steps) - 1)])
    return np.split(np.arange(len(intervals)), steps)


def _correlations(outcomes: Array, causes: Array) -> Array:
    """[outcome, cause] of values that are already centred, each from the pairs that have both."""
    has_outcome, has_cause = np.isfinite(outcomes).astype(float), np.isfinite(causes).astype(float)
    outcomes, causes = np.nan_to_num(outcomes), np.nan_to_num(causes)
    scale = np.sqrt((outcomes.T**2 @ has_cause) * (has_outcome.T @ causes**2))
    known = (has_outcome.T @ has_cause >= _FEWEST_PAIRS) & (scale > 0)
    return np.divide(outcomes.T @ causes, scale, out=np.full_like(scale, np.nan), where=known)


def _implied(fit: Fit, dts: Array) -> Array | None:
    """`dts` starts at 0."""
    covariances = implied_covariance(fit, dts)
    if covariances is None or not (np.diag(covariances[0]) > 0).all():
        return None
    if fit.trait_covariance is not None:
        covariances = covariances + fit.trait_covariance
    sds = np.sqrt(np.diag(covariances[0]))
    return covariances / np.outer(sds, sds)
