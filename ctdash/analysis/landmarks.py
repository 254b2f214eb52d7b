"""Where each effect peaks and where it changes sign."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ctdash.analysis.curves import Curves, sample_curves
from ctdash.analysis.dynamics import natural_range
from ctdash.model import Array, InputError, Model
from ctdash.model.arrays import as_range_end

if TYPE_CHECKING:
    import pandas as pd

# Heights that agree to this share are equal.
_SAME_HEIGHT = 1e-9
# Once an effect stays below this share of its largest size, its sign no longer counts.
_FADED = 1e-12


@dataclass(frozen=True)
class Landmark:
    """The largest absolute value of one effect, with its sign, and each Δt at which the sign changes.

    There is no peak if the effect is always 0, or if it is largest at the end of the range (`growing`).
    """

    peak_dt: float | None
    peak: float | None
    sign_changes: tuple[float, ...]
    growing: bool = False


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The landmarks between Δt = 0 and `end`. `by_pair` is keyed by the names (cause, outcome)."""

    model: Model = field(repr=False)
    end: float
    by_pair: Mapping[tuple[str, str], Landmark]

    def of(self, cause: str | int, outcome: str | int) -> Landmark:
        cause, outcome = (self.model.variables[self.model.index(end)] for end in (cause, outcome))
        if (cause, outcome) not in self.by_pair:
            raise InputError(f"{cause} → {outcome} was not searched. Add it to the pairs.")
        return self.by_pair[cause, outcome]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        rows = [(*pair, m.peak_dt, m.peak, m.growing, m.sign_changes) for pair, m in self.by_pair.items()]
        frame = pd.DataFrame(rows, columns=["from", "to", "peak_dt", "peak", "growing", "sign_changes"])
        return frame.astype({"peak_dt": float, "peak": float})


def landmarks(
    model: Model, end: float | None = None, pairs: Iterable[tuple[str | int, str | int]] | None = None
) -> Landmarks:
    """Search Φ(Δt)[outcome, cause] between Δt = 0 and `end`, for each (cause, outcome) in `pairs`.

    By default, all pairs are searched over the model's natural range.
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
