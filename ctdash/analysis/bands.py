"""95% bands: the percentiles of any statistic over plausible drift matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.centrality import tec_and_iec
from ctdash.analysis.dynamics import is_stable
from ctdash.analysis.effects import mediator_positions, split_effect
from ctdash.analysis.sampling import covariance_root
from ctdash.analysis.transition import chunks, lagged
from ctdash.model import Array, DataFrame, InputError, Model, TooLargeError
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_DRAW_CELLS
from ctdash.parallel import Progress
from ctdash.tidy import tidy_frame

Statistic = Callable[[Array], Array]
CurveStatistic = Callable[[Array, Array], Array]

_TAIL = 0.025
_NORMAL_QUANTILE = 1.959963984540054
# Results kept at once (128 MB). Longer curves are done a few Δt at a time.
_KEPT_NUMBERS = 2**24
CLEAR_P = 0.05
# Every band of a model starts from the same draws. An entry lasts only as long as its model.
_DRAWN: WeakKeyDictionary[Model, dict[tuple[int, int], Array]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Band:
    """The 2.5th and 97.5th percentiles. Indexing a band indexes both."""

    lower: Array
    upper: Array

    @property
    def holds_zero(self) -> NDArray[np.bool_]:
        return (self.lower <= 0) & (self.upper >= 0)

    def __getitem__(self, index: Any) -> Band:
        return Band(self.lower[index], self.upper[index])

    def columns(self, name: str) -> dict[str, Array]:
        return {f"{name}_lower": self.lower, f"{name}_upper": self.upper}


@dataclass(frozen=True, eq=False)
class Estimated(Band):
    """An estimate, between the ends of its 95% interval."""

    value: Array


@dataclass(frozen=True, eq=False, repr=False)
class CentralityBands(Tabular):
    """`tec` and `iec` are indexed [dt, variable]."""

    variables: tuple[str, ...]
    dts: Array
    tec: Band
    iec: Band
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        axes = {"dt": self.dts, "variable": self.variables}
        return tidy_frame(axes, self.tec.columns("tec") | self.iec.columns("iec"))


@dataclass(frozen=True, eq=False, repr=False)
class LaggedBands(Tabular, Band):
    """`lower` and `upper` are indexed [dt, outcome, cause]."""

    variables: tuple[str, ...]
    dts: Array
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        axes = {"dt": self.dts, "from": self.variables, "to": self.variables}
        return tidy_frame(axes, Band(self.lower.mT, self.upper.mT).columns("lagged"))


@dataclass(frozen=True, eq=False, repr=False)
class EffectBands(Tabular):
    """Each band is indexed [dt]."""

    cause: str
    outcome: str
    mediators: tuple[str, ...]
    dts: Array
    total: Band
    direct: Band
    indirect: Band
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        columns = self.total.columns("total") | self.direct.columns("direct")
        axes = {"from": [self.cause], "to": [self.outcome], "dt": self.dts}
        return tidy_frame(axes, columns | self.indirect.columns("indirect"))


def centrality_bands(model: Model, dts: Any) -> CentralityBands:
    """95% bands of TEC and IEC, over all draws, stable or not."""
    dts = as_intervals(dts)
    both = curve_bands(lambda drift, at: np.stack(tec_and_iec(drift, at), -2), required_draws(model), dts)
    return CentralityBands(model.variables, dts, both[:, 0], both[:, 1], model.time_unit)


def lagged_bands(model: Model, dts: Any) -> LaggedBands:
    """95% bands of every entry of Φ."""
    dts = as_intervals(dts)
    band = curve_bands(lagged, required_draws(model), dts)
    return LaggedBands(band.lower, band.upper, model.variables, dts, model.time_unit)


def effect_bands(
    model: Model,
    dts: Any,
    cause: str | int,
    outcome: str | int,
    mediators: Iterable[str | int] | None = None,
) -> EffectBands:
    """95% bands of the total, direct and indirect effect that `effects` gives."""
    dts, i, j = as_intervals(dts), model.index(cause), model.index(outcome)
    held, names = mediator_positions(model, i, j, mediators), model.variables
    parts = curve_bands(
        lambda drift, at: np.stack(split_effect(drift, at, i, j, held), -1), required_draws(model), dts
    )
    mediator_names = tuple(names[m] for m in held)
    return EffectBands(
        names[i], names[j], mediator_names, dts, parts[:, 0], parts[:, 1], parts[:, 2], model.time_unit
    )


def drift_intervals(model: Model) -> Band | None:
    """A 95% interval for each entry of the drift. One entry at a time needs only its standard error."""
    if model.draws is not None:
        return percentiles(model.draws)
    errors = drift_errors(model)
    return None if errors is None else normal_band(model.drift, errors)


def drift_errors(model: Model) -> Array | None:
    """The standard error of each entry of the drift, from the best source that the model has."""
    if model.draws is not None:
        return model.draws.std(axis=0, ddof=1)
    if model.covariance is not None:
        return np.sqrt(np.diag(model.covariance)).reshape(model.drift.shape)
    return model.drift_se


def normal_band(values: Array, errors: Array) -> Band:
    return Band(values - _NORMAL_QUANTILE * errors, values + _NORMAL_QUANTILE * errors)


def drift_draws(model: Model, n: int = 1000, seed: int = 0) -> Array | None:
    """The model's own draws, or else `n` normal draws with the covariance of its estimates.

    Standard errors alone give none: the estimates are too strongly correlated to be drawn apart.
    """
    if model.draws is not None or model.covariance is None:
        return model.draws
    if not 2 <= n <= MAX_DRAW_CELLS // model.drift.size:
        raise InputError(f"Ask for between 2 and {MAX_DRAW_CELLS // model.drift.size:,} draws, not {n:,}.")
    known = _DRAWN.setdefault(model, {})
    if (n, seed) not in known:
        known[n, seed] = _normal_draws(model.drift, model.covariance, n, seed)
    return known[n, seed]


def _normal_draws(drift: Array, covariance: Array, n: int, seed: int) -> Array:
    free = np.flatnonzero(np.diag(covariance))
    root = covariance_root(covariance[np.ix_(free, free)])
    draws = np.tile(drift.ravel(), (n, 1))
    draws[:, free] += np.random.default_rng(seed).standard_normal((n, len(free))) @ root.T
    draws.flags.writeable = False
    return draws.reshape(n, *drift.shape)


def has_bands(model: Model) -> bool:
    return model.draws is not None or model.covariance is not None


def required_draws(model: Model) -> Array:
    draws = drift_draws(model)
    if draws is None:
        raise InputError(
            "Bands need draws of the drift matrix or the covariance of its estimates; "
            "standard errors alone would give wrong ones. Give the model either."
        )
    return draws


def unstable_share(draws: Array) -> float:
    return float(np.mean(~is_stable(draws)))


def bands(statistic: Statistic, draws: Array) -> Band:
    """The band of a statistic that maps (n, p, p) → (n, ...). See `percentiles` for draws that overflow."""
    return percentiles(over_draws(statistic, draws))


def curve_bands(
    statistic: CurveStatistic, draws: Array, dts: Array, progress: Progress | None = None
) -> Band:
    """The band of a statistic that maps (n, p, p) and Δt → (n, dt, ...), in bounded memory."""
    shape = statistic(draws[:1], np.zeros(1)).shape[2:]
    length = max(1, _KEPT_NUMBERS // (len(draws) * int(np.prod(shape))))
    parts = np.array_split(dts, -(-len(dts) // length))
    kept = np.empty((len(draws), len(parts[0]), *shape))
    found: list[Band] = []
    for at in parts:
        values = kept[:, : len(at)]
        for part in chunks(len(draws), draws[0].size * max(len(at), 32) // 4):
            _fill_curves(values[part], statistic, draws[part], at)
            if progress:
                progress((len(found) + part.start / len(draws)) / len(parts))
        found.append(percentiles(values))
    return Band(
        np.concatenate([part.lower for part in found]), np.concatenate([part.upper for part in found])
    )


def over_draws(statistic: Statistic, draws: Array, numbers_each: int | None = None) -> Array:
    """The statistic of each draw, NaN where it overflows. `numbers_each` is the size of one draw's work."""
    values = None
    for part in chunks(len(draws), numbers_each or 32 * draws[0].size):
        for start, result in _computable(statistic, draws[part], part.start):
            if values is None:
                values = np.full((len(draws), *result.shape[1:]), np.nan)
            values[start : start + len(result)] = result
    if values is None:
        raise _too_wild()
    return values


def percentiles(values: Array) -> Band:
    """`np.percentile` at 2.5 and 97.5 along the first axis, several times faster.

    NaN stands for a draw that overflowed. Its sign is unknown, so it counts as beyond both ends. If that
    leaves the band itself unbounded, it is refused.
    """
    flat = values.reshape(len(values), -1)
    lower, upper = np.empty((2, flat.shape[1]))
    for part in chunks(flat.shape[1], min(len(flat), 2**13)):
        rows = flat[:, part].T.copy()
        # Partitioning puts NaN last, so the lower end is taken as the upper end of the negatives.
        upper[part] = _upper_percentile(rows)
        lower[part] = 0.0 - _upper_percentile(np.negative(rows, out=rows))
    if not (np.isfinite(lower).all() and np.isfinite(upper).all()):
        raise _too_wild()
    return Band(lower.reshape(values.shape[1:]), upper.reshape(values.shape[1:]))


@np.errstate(over="ignore", invalid="ignore")
def _upper_percentile(rows: Array) -> Array:
    """Of each row, which is reordered. Partitioning at one place is vectorised; at several it is not."""
    below, fraction = divmod((rows.shape[1] - 1) * (1 - _TAIL), 1)
    rows.partition(int(below), axis=1)
    low = rows[:, int(below)]
    if not fraction:
        return low
    return low + fraction * (np.fmin.reduce(rows[:, int(below) + 1 :], axis=1) - low)


def _computable(statistic: Statistic, draws: Array, start: int) -> Iterator[tuple[int, Array]]:
    """The position and results of each run of draws that does not overflow."""
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            result = statistic(draws)
    except TooLargeError:
        if half := len(draws) // 2:
            yield from _computable(statistic, draws[:half], start)
            yield from _computable(statistic, draws[half:], start + half)
    else:
        yield start, result


def _fill_curves(values: Array, statistic: CurveStatistic, draws: Array, dts: Array) -> None:
    """A draw that overflows still counts at the Δt before it does; from there on it is NaN."""
    try:
        values[...] = statistic(draws, dts)
    except TooLargeError:
        if half := len(draws) // 2:
            _fill_curves(values[:half], statistic, draws[:half], dts)
            _fill_curves(values[half:], statistic, draws[half:], dts)
            return
        values[...] = np.nan
        if half := len(dts) // 2:
            _fill_curves(values[:, :half], statistic, draws, dts[:half])
            if not np.isnan(values[:, half - 1]).any():
                _fill_curves(values[:, half:], statistic, draws, dts[half:])


def _too_wild() -> TooLargeError:
    return TooLargeError(
        "Too many draws grow too large to compute (overflow), so there is no band. Choose a shorter Δt."
    )


def overall_p(drawn: Array) -> float | None:
    """How often chance alone would give as large a sum of squared z-scores: (draw, ...) of differences → p.

    The centred draws stand for chance. That respects their correlations, and inverts no covariance.
    A draw that overflowed counts as larger, and with too many of those there is no answer.
    """
    flat = drawn.reshape(len(drawn), -1)
    flat = flat[np.isfinite(flat).all(axis=1)]
    overflowed = len(drawn) - len(flat)
    if overflowed >= CLEAR_P * len(drawn):
        return None
    sizes = np.abs(flat).max(axis=0)
    flat = flat[:, sizes > 0] / sizes[sizes > 0]  # So that squares cannot overflow.
    # The median, since one wild draw would drag a mean away from all the others.
    centre, spread = np.median(flat, axis=0), np.maximum(flat.std(axis=0), 1e-12)
    by_chance = np.square((flat - centre) / spread).sum(axis=1)
    as_large = int((by_chance >= np.square(centre / spread).sum()).sum())
    return (1 + as_large + overflowed) / (1 + len(drawn))
