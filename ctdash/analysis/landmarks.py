"""Where each effect peaks and where it changes sign, on curves that are sampled densely enough to miss no turn."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ctdash.analysis.bands import Band, over_draws, percentiles, required_draws
from ctdash.analysis.dynamics import count_added, curve_grid, dynamics, halved_grid, natural_range
from ctdash.analysis.scenarios.course import Course, as_curves
from ctdash.analysis.transition import chunks, lagged
from ctdash.model import Array, DataFrame, InputError, Model, TooLargeError
from ctdash.model.arrays import as_range_end
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_GRID_POINTS, MAX_PEAK_BAND_CELLS, MAX_SEARCH_CELLS

# Heights that agree to this share are equal.
_SAME_HEIGHT = 1e-9
# Once an effect stays below this share of its largest size, its sign no longer counts.
_FADED = 1e-12
_STEPS = 256
_FEW_SEARCHES = 3
# After this many time constants, a process is below rounding.
_LIFETIME = 35
# Searches stop at this share of Δt.
_PRECISION = 1e-13
# The relative change to the drift's entries that reveals which values are only rounding.
_NUDGE = 1e-12


@dataclass(frozen=True)
class Landmark:
    """The largest absolute value of one effect, with its sign, and each Δt at which the sign changes.

    There is no peak if the effect is always 0, or if it is largest at the end of the range (`growing`).
    """

    peak_dt: float | None
    peak: float | None
    sign_changes: tuple[float, ...]
    growing: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Landmarks(Tabular):
    """The landmarks between Δt = 0 and `end`. `by_pair` is keyed by the names (cause, outcome)."""

    model: Model = field(repr=False)
    end: float
    by_pair: Mapping[tuple[str, str], Landmark]

    def of(self, cause: str | int, outcome: str | int) -> Landmark:
        cause, outcome = (self.model.variables[self.model.index(end)] for end in (cause, outcome))
        if (cause, outcome) not in self.by_pair:
            raise InputError(f"{cause} → {outcome} was not searched. Add it to the pairs.")
        return self.by_pair[cause, outcome]

    def to_frame(self) -> DataFrame:
        import pandas as pd

        rows = [(*pair, m.peak_dt, m.peak, m.growing, m.sign_changes) for pair, m in self.by_pair.items()]
        frame = pd.DataFrame(rows, columns=["from", "to", "peak_dt", "peak", "growing", "sign_changes"])
        return frame.astype({"peak_dt": float, "peak": float})


def landmarks(
    model: Model, end: float | None = None, pairs: Iterable[tuple[str | int, str | int]] | None = None
) -> Landmarks:
    """Search Φ(Δt)[outcome, cause] between Δt = 0 and `end`, for each (cause, outcome) in `pairs`.

    By default, all pairs are searched over the model's natural range. An oscillation is followed for about 1,500
    periods, and above 31 variables for fewer, down to about 150 at 100 variables.
    """
    end = natural_range(model) if end is None else as_range_end(end)
    if pairs is None:
        positions = list(np.ndindex(model.size, model.size))
    else:
        positions = [(model.index(cause), model.index(outcome)) for cause, outcome in pairs]
    causes, outcomes = np.array(positions, dtype=int).reshape(-1, 2).T
    with np.errstate(over="ignore", invalid="ignore"):
        curves = sample_curves(model, end, causes, outcomes)
        found = map(_landmark, _summits(curves), curves.values[:, -1].tolist(), _sign_changes(curves))
    names = [(model.variables[cause], model.variables[outcome]) for cause, outcome in positions]
    return Landmarks(model, end, dict(zip(names, found, strict=True)))


def peak_time_band(model: Model, end: float | None = None) -> Band:
    """The 95% interval of the Δt at which each effect is largest, [outcome, cause].

    A draw in which it still grows at `end` counts as `end`. Each draw's peak is interpolated on the chart's grid.
    """
    draws, grid = (
        required_draws(model),
        curve_grid(model, natural_range(model) if end is None else as_range_end(end)),
    )
    if draws.size * len(grid) > MAX_PEAK_BAND_CELLS:
        raise TooLargeError("There are too many peaks and draws. See the intervals of the lagged effects.")

    def times(drifts: Array) -> Array:
        phi = lagged(drifts, grid)
        course = Course(grid, as_curves(phi), as_curves(drifts[:, None] @ phi), np.ones(len(grid) - 1, bool))
        return course.rough_peaks()[1].reshape(drifts.shape)

    return percentiles(over_draws(times, draws, draws[0].size * len(grid)))


def _landmark(summits: list[tuple[float, float]], last: float, sign_changes: list[float]) -> Landmark:
    highest = max([abs(last), *(abs(value) for _, value in summits)])
    for dt, value in summits:
        if abs(value) >= highest * (1 - _SAME_HEIGHT):
            return Landmark(dt, value, tuple(sign_changes))
    return Landmark(None, None, tuple(sign_changes), growing=last != 0)


def _summits(curves: Curves) -> list[list[tuple[float, float]]]:
    """For each curve, the Δt and value of the local peaks that might be the highest, in order."""
    size = np.abs(curves.values)
    tall = size > 0.8 * size.max(axis=1, keepdims=True)
    tall[:, 1:] &= size[:, 1:] > size[:, :-1]
    tall[:, :-1] &= size[:, :-1] >= size[:, 1:]
    # A curve that levels off has ripples of rounding, but never comes down again.
    lowest_later = np.minimum.accumulate(size[:, ::-1], axis=1)[:, ::-1]
    tall[:, 1:-2] &= lowest_later[:, 1:-2] < size[:, 1:-2] * (1 - _SAME_HEIGHT)
    curve, point = np.nonzero(tall)
    dts, values = curves.turning_points(curve, point, np.sign(curves.values[curve, point]))
    real = (point == 0) | (
        lowest_later[curve, point + (point < size.shape[1] - 1)] < np.abs(values) * (1 - _SAME_HEIGHT)
    )
    return _per_curve(len(size), curve[real], zip(dts[real].tolist(), values[real].tolist(), strict=True))


def _sign_changes(curves: Curves) -> list[list[float]]:
    size = np.abs(curves.values)
    highest_later = np.maximum.accumulate(size[:, ::-1], axis=1)[:, ::-1]
    signs = np.sign(curves.values) * (highest_later > _FADED * highest_later[:, :1])
    brackets = zip(_crossings(curves, signs), *_dips(curves, signs), strict=True)
    curve, start, after, before, sign = map(np.concatenate, brackets)
    return _per_curve(len(size), curve, curves.zeros(curve, start, after, before, sign).tolist())


# A search for one zero each: the curve, a grid point to start from, the Δt between which the zero lies,
# and the sign just before it.
Brackets = tuple[np.ndarray, np.ndarray, Array, Array, Array]


def _crossings(curves: Curves, signs: Array) -> Brackets:
    """Where the next grid point with a definite sign has the opposite one."""
    definite = np.where(signs != 0, np.arange(signs.shape[1], dtype=np.int32), 0)
    previous = np.maximum.accumulate(definite, axis=1)[:, :-1]
    curve, point = np.nonzero(np.take_along_axis(signs, previous, axis=1) * signs[:, 1:] < 0)
    start = previous[curve, point]
    return curve, start, curves.dts[start], curves.dts[point + 1], signs[curve, start]


def _dips(curves: Curves, signs: Array) -> tuple[Brackets, Brackets]:
    """Where a curve crosses 0 and comes back between two grid points: the way in, and the way out."""
    size = np.abs(curves.values)
    left, middle, right = size[:, :-2], size[:, 1:-1], size[:, 2:]
    one_sign = (signs[:, :-2] == signs[:, 1:-1]) & (signs[:, 2:] * signs[:, 1:-1] > 0)
    low = (middle < left) & (middle <= right) & (2 * middle < np.maximum(left, right))
    curve, start = np.nonzero(one_sign & low)
    sign = signs[curve, start]
    bottom, value = curves.turning_points(curve, start + 1, -sign)
    crossed = -sign * value > curves.noise[curve, start + 1]
    curve, start, bottom, sign = curve[crossed], start[crossed], bottom[crossed], sign[crossed]
    return (curve, start, curves.dts[start], bottom, sign), (
        curve,
        start,
        bottom,
        curves.dts[start + 2],
        -sign,
    )


def _per_curve(count: int, curve: np.ndarray, items: Iterable) -> list[list]:
    grouped: list[list] = [[] for _ in range(count)]
    for index, item in zip(curve.tolist(), items, strict=True):
        grouped[index].append(item)
    return [sorted(group) for group in grouped]


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` and their rounding `noise` are indexed [curve, dt]. A value within its noise is 0."""

    drift: Array
    causes: np.ndarray
    outcomes: np.ndarray
    dts: Array
    phi: Array
    values: Array
    noise: Array

    def turning_points(self, curve: np.ndarray, point: np.ndarray, sign: Array) -> tuple[Array, Array]:
        """The Δt and value at which sign × curve is largest, between the neighbours of each grid point."""
        start, stop = np.maximum(point - 1, 0), np.minimum(point + 1, len(self.dts) - 1)
        return self._bisect(self.drift, curve, start, self.dts[start], self.dts[stop], sign)

    def zeros(self, curve: np.ndarray, start: np.ndarray, after: Array, before: Array, sign: Array) -> Array:
        """The Δt between `after` and `before` at which each curve loses `sign`."""
        return self._bisect(np.eye(len(self.drift)), curve, start, after, before, sign)[0]

    def _bisect(
        self, readout: Array, curve: np.ndarray, start: np.ndarray, after: Array, before: Array, sign: Array
    ) -> tuple[Array, Array]:
        """Walk on from the grid point `start` while (readout·Φ)[outcome, cause] keeps its sign.

        Every search tries the same ever-halving strides, so one exponential per stride serves them all.
        """
        dts, values = self.dts[start], np.empty(len(curve))
        if not len(curve):
            return dts, values
        longest = (before - dts).max()
        strides = np.ldexp(
            longest, -np.arange(math.ceil(math.log2(longest / before.min() / _PRECISION)), 0, -1)
        )
        steps = list(zip(strides.tolist(), lagged(self.drift, strides).mT, strict=True))[::-1]
        for part in chunks(len(curve), len(self.drift)):
            outcomes, dt = self.outcomes[curve[part]], dts[part]
            state = self.phi[start[part], :, self.causes[curve[part]]]
            rows, earliest, latest = readout[outcomes] * sign[part, None], after[part], before[part]
            walk = _walk_apart if len(dt) <= _FEW_SEARCHES else _walk_together
            walk(steps, dt, state, rows, earliest, latest)
            values[part] = state[np.arange(len(state)), outcomes]
        return dts, values


def _walk_together(steps: list, dt: Array, state: Array, rows: Array, earliest: Array, latest: Array) -> None:
    for stride, move in steps:
        next_dt, next_state = dt + stride, state @ move
        onward = ((np.vecdot(rows, next_state) > 0) | (next_dt <= earliest)) & (next_dt < latest)
        np.copyto(dt, next_dt, where=onward)
        np.copyto(state, next_state, where=onward[:, None])


def _walk_apart(steps: list, dt: Array, state: Array, rows: Array, earliest: Array, latest: Array) -> None:
    """The same, one search at a time. For the few of an edit on the page, that is much quicker."""
    for k, (at, first, last) in enumerate(zip(dt.tolist(), earliest.tolist(), latest.tolist(), strict=True)):
        now, row = state[k], rows[k]
        for stride, move in steps:
            next_dt, next_state = at + stride, now.dot(move)
            if (row.dot(next_state) > 0 or next_dt <= first) and next_dt < last:
                at, now = next_dt, next_state
        dt[k], state[k] = at, now


def sample_curves(model: Model, end: float, causes: np.ndarray, outcomes: np.ndarray) -> Curves:
    dts = _search_grid(model, end)
    phi = lagged(model.drift, dts)
    values = np.ascontiguousarray(phi[:, outcomes, causes].T)
    # Where paths cancel, what is left is rounding, and changes wholly when the drift changes slightly.
    noise = np.abs(values) * (_NUDGE / 10) + 1e-290
    nudged = model.drift * np.random.default_rng(0).normal(1, _NUDGE, (2, *model.drift.shape))
    for part in chunks(len(nudged), phi.size):
        changes = np.abs(lagged(nudged[part], dts)[..., outcomes, causes].mT - values)
        np.maximum(noise, changes.max(axis=0), out=noise)
    noise[:, 1:-1] = np.maximum(noise[:, 1:-1], np.minimum(noise[:, :-2], noise[:, 2:]))
    values[np.abs(values) <= noise] = 0
    return Curves(model.drift, causes, outcomes, dts, phi, values, noise)


def _search_grid(model: Model, end: float) -> Array:
    """At least 12 points to a period while an oscillation lasts, and ever closer points towards 0."""
    values = dynamics(model).eigenvalues
    lifetimes = _LIFETIME / np.maximum(-values.real, _LIFETIME / end)
    densities = 2 * np.abs(values.imag)
    most = min(MAX_GRID_POINTS, MAX_PEAK_BAND_CELLS, MAX_SEARCH_CELLS // model.size**2)
    steps = math.ceil(end * densities.max(where=lifetimes > end / 2, initial=_STEPS / end))
    even = np.linspace(0, end, min(steps, most) + 1)
    # The steps that each halving starts from, down to well below the fastest process.
    halvings = math.ceil(math.log2(max(16 * even[1] * np.abs(values).max(), 4)))
    widths = np.ldexp(even[1], -np.arange(halvings))
    reaches = np.maximum(4 * widths, (lifetimes * (densities * widths[:, None] > 1)).max(axis=1))
    # A weak direct effect can be overturned by an indirect one almost at once.
    earliest = widths[-1] / 2 * 0.25 ** np.arange(14, 0, -1)
    if len(even) + count_added(even, reaches) + len(earliest) > most:
        raise InputError(
            f"The effects oscillate too often before Δt = {end:g} to list their sign changes. "
            "Choose a shorter range."
        )
    return np.concatenate([[0], earliest, halved_grid(even, reaches)[1:]])
