"""What events, conditions and phases do over time.

After an event the response is Φ(t)·jump, under a condition (I − Φ(t))·shift, and in a phase the shift at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.bands import CLEAR_P, Band, curve_bands, drift_draws, normal_band, overall_p, percentiles
from ctdash.analysis.dynamics import curve_grid, natural_range
from ctdash.analysis.scenarios.levered import effect_draws, points_per_unit, with_effects
from ctdash.analysis.transition import lagged_in_parts, require_finite
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.model.inputs import Input
from ctdash.tidy import tidy_frame

_DRAWS_FOR_P = 4000
# A response is smooth, so all its times together count as about this many separate looks.
_LOOKS = 3
# From here on, two inputs widen each other's intervals by 15% or more.
_OVERLAP = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class InputEffects(Tabular):
    """In scale points, for the usual amount of each input.

    Attributes:
        effect: [dt, input, variable].
        band: None if the model has neither draws nor a covariance of its estimates.
    """

    variables: tuple[str, ...]
    inputs: tuple[Input, ...]
    time_unit: str | None
    dts: Array
    effect: Array
    band: Band | None

    def to_frame(self) -> DataFrame:
        axes = {"dt": self.dts, "input": [each.name for each in self.inputs], "variable": self.variables}
        return tidy_frame(axes, {"effect": self.effect} | (self.band.columns("effect") if self.band else {}))


@dataclass(frozen=True, eq=False)
class Peak:
    """The largest effect of an event on one variable, in scale points, `dt` after it."""

    variable: int
    dt: float
    effect: float
    band: Band


def input_effects(model: Model, dts: Any) -> InputEffects:
    """The effect of each event, condition and phase on each variable, `dts` after it begins."""
    dts, inputs = as_intervals(dts), model.inputs
    if not inputs:
        raise InputError("This model has no events, conditions or phases. Name some when you fit it.")
    points = np.outer([each.amount for each in inputs], points_per_unit(model))

    def responses(joined: Array, at: Array) -> Array:
        with np.errstate(over="ignore"):  # An unstable draw grows without bound.
            return points * _responses(joined, at, inputs)

    draws = drift_draws(model)
    band = None if draws is None else curve_bands(responses, with_effects(model, inputs, draws), dts)
    effect = responses(with_effects(model, inputs), dts)
    return InputEffects(model.variables, inputs, model.time_unit, dts, effect + 0.0, band)


def input_band(input: Input) -> Band:
    """The 95% interval of `effect`, in scale points for each unit."""
    return normal_band(input.effect, input.se) if input.draws is None else percentiles(input.draws)


def input_p(model: Model, input: Input) -> float:
    """How often chance alone would give effects as large, in this or any other category of its column."""
    drawn = effect_draws(model, input, _DRAWS_FOR_P) if input.draws is None else input.draws
    return min(1.0, _siblings(model, input) * (overall_p(drawn) or 1.0))


def _siblings(model: Model, input: Input) -> int:
    return sum(each.column == input.column and each.kind == input.kind for each in model.inputs)


def is_shown(model: Model, input: Input) -> bool:
    """Whether the overall answer is clear: that it goes with a difference in some variable."""
    return input_p(model, input) < CLEAR_P


def makes_a_difference(model: Model, input: Input) -> bool:
    """As `is_shown`, but a phase also counts if its plain means differ. That second look must clear half the bar."""
    if input.means_p is not None and input.means_p * _siblings(model, input) < CLEAR_P / 2:
        return True
    return is_shown(model, input)


def doubtful_effects(model: Model) -> NDArray[np.bool_]:
    """[input, variable]: its interval holds zero, or the overall answer for that input is not clear."""
    return np.array([input_band(each).holds_zero | (not is_shown(model, each)) for each in model.inputs])


def later_peaks(model: Model, event: Input) -> list[Peak]:
    """The clear effects that peak only some time after an event, largest first.

    A peak is picked among many times and variables, so it must clear a stricter bar than its 95% interval.
    """
    draws = drift_draws(model)
    if draws is None:
        return []
    points, dts = event.amount * points_per_unit(model), curve_grid(model, natural_range(model))
    curves = points * _responses(with_effects(model, [event]), dts, [event])[:, 0]
    joined, peaks = with_effects(model, [event], draws), []
    for k, row in enumerate(np.abs(curves).argmax(axis=0)):
        if 0 < row < len(dts) - 1:
            drawn = points[k] * _responses(joined, dts[[row]], [event])[:, 0, 0, k]
            if 2 * np.mean(drawn * curves[row, k] <= 0) * _LOOKS * max(model.size - 1, 1) < CLEAR_P:
                peaks.append(Peak(k, float(dts[row]), float(curves[row, k]), percentiles(drawn)))
    return sorted(peaks, key=lambda peak: -abs(peak.effect))


def overlaps(condition: Input, phases: Sequence[Input]) -> bool:
    """Whether they share so much time that their effects trade off: the multiple correlation of their draws."""
    others = [each.draws for each in phases if each.draws is not None]
    if condition.draws is None or not others or len(condition.draws) < 10 * len(others):
        return False
    centred = np.stack([each - each.mean(axis=0) for each in (condition.draws, *others)]).T
    explained = [
        np.square(each[:, 1:] @ np.linalg.lstsq(each[:, 1:], each[:, 0])[0]).sum() / total
        for each in centred
        if (total := np.square(each[:, 0]).sum())
    ]
    return bool(explained and np.median(explained) >= _OVERLAP**2)


@np.errstate(over="ignore", invalid="ignore")
def _responses(joined: Array, dts: Array, inputs: Sequence[Input]) -> Array:
    """(..., p, p + m) → (..., dt, m, p), for one unit of each."""
    p = joined.shape[-2]
    effects = joined[..., None, :, p:]
    carried = np.concatenate([phi @ effects for _, phi in lagged_in_parts(joined[..., :p], dts)], axis=-3)
    lasting = np.array([each.kind != "event" for each in inputs])
    fading = np.array([{"event": 1, "condition": -1, "phase": 0}[each.kind] for each in inputs])
    return require_finite((lasting * effects + fading * carried).mT, dts, -3)
