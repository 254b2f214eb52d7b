"""Stability and time scales, and the Δt axis that shows them.

That axis is an even grid whose early steps are halved, again and again, to follow fast processes: `reaches[k]`
is the Δt up to which steps are halved k + 1 times.
"""

import math
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.centrality import tec_and_iec
from ctdash.analysis.spectrum import Complex, eigenvalues
from ctdash.analysis.transition import lagged
from ctdash.model import Array, DataFrame, InputError, Model, TooLargeError
from ctdash.model.arrays import as_range_end
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_GRID_POINTS, MAX_MAGNITUDE
from ctdash.model.numbers import round_down
from ctdash.tidy import tidy_frame

_ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
# Time constants in which a process fades to 5%, or grows tenfold.
_FADE, _GROWTH = 3.0, 2.3
# Periods that show an oscillation, and the most that a curve can be drawn with.
_FEW_PERIODS, _MANY_PERIODS = 4, 30
# Effects below this can still be squared and summed.
_LARGEST_EFFECT = 1e100
# With steps of |λ|·Δt = 0.4, straight lines stay within 2% of a curve.
_DRAWING_STEP = 0.4
_CURVE_POINTS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Dynamics(Tabular):
    """The drift's eigenvalues, slowest first, each with a half-life and a period (inf where it has none).

    `kind` is "neutral" when the largest real part is 0 within rounding. `doubling_time` is that of the
    fastest-growing process, and inf unless the system is unstable.
    """

    eigenvalues: Complex
    stable: bool
    kind: Literal["stable", "neutral", "unstable"]
    half_lives: Array
    periods: Array
    doubling_time: float
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        values = self.eigenvalues
        return tidy_frame(
            {"mode": range(1, len(values) + 1)},
            {
                "real": values.real,
                "imaginary": values.imag,
                "half_life": self.half_lives,
                "period": self.periods,
            },
        )


# Ranges, grids and landmarks all start from the eigenvalues. An entry lasts only as long as its model.
_KNOWN: WeakKeyDictionary[Model, Dynamics] = WeakKeyDictionary()


def dynamics(model: Model) -> Dynamics:
    """For each eigenvalue λ, the half-life is ln 2 / −Re λ and the period is 2π / |Im λ|."""
    if model not in _KNOWN:
        values = eigenvalues(model.drift)
        growth = float(values[0].real)
        half_lives, periods = _time_to(math.log(2), -values.real), _time_to(2 * math.pi, np.abs(values.imag))
        for shared in (values, half_lives, periods):
            shared.flags.writeable = False
        _KNOWN[model] = Dynamics(
            eigenvalues=values,
            stable=growth < 0,
            kind="stable" if growth < 0 else "unstable" if growth > 0 else "neutral",
            half_lives=half_lives,
            periods=periods,
            doubling_time=math.log(2) / growth if growth > 0 else math.inf,
            time_unit=model.time_unit,
        )
    return _KNOWN[model]


def own_half_lives(drift: Array) -> Array:
    """ln 2 / −Aᵢᵢ, in which a change in one variable halves by itself; inf if never: (..., p, p) → (..., p)."""
    return _time_to(math.log(2), -np.diagonal(drift, axis1=-2, axis2=-1))


def is_stable(drift: Array) -> NDArray[np.bool_]:
    """Whether every eigenvalue has a negative real part: (..., p, p) → (...)."""
    p = drift.shape[-1]
    if p == 0:
        return np.ones(drift.shape[:-2], dtype=bool)
    stack = drift.reshape(-1, p, p)
    norms = np.maximum(np.abs(stack).sum(axis=-1).max(axis=-1), 1e-100)
    # If small Euler steps shrink every state, it is stable. That takes a tenth of the eigenvalues' time.
    with np.errstate(over="ignore", invalid="ignore"):
        stepped = np.linalg.matrix_power(np.eye(p) + stack / (2 * norms[:, None, None]), 2**10)
        stable = np.abs(stepped).sum(axis=-1).max(axis=-1) < 0.5
    stable[~stable] = np.linalg.eigvals(stack[~stable]).real.max(axis=-1) < -1e-6 * norms[~stable]
    for doubtful in np.flatnonzero(~stable):
        stable[doubtful] = eigenvalues(stack[doubtful])[0].real < 0
    return stable.reshape(drift.shape[:-2])


def natural_range(model: Model) -> float:
    """A round end for the Δt axis, by which the effects have risen and mostly faded."""
    end = _round_up(min(_telling_time(model), MAX_MAGNITUDE))
    while _overflows(model.drift, end):
        end = _round_up(end / 4)
    return end


def first_interval(end: float) -> float:
    """A round Δt at which most effects have not yet faded."""
    return round_down(end / 3)


def curve_grid(model: Model, end: float, steps: int = 200) -> Array:
    """`steps` even steps over [0, end], with more points where straight lines would misdraw the curves."""
    end = as_range_end(end)
    if not 1 <= steps < MAX_GRID_POINTS:
        raise InputError(f"Give between 1 and {MAX_GRID_POINTS - 1:,} steps, not {steps}.")
    even = np.linspace(0, end, steps + 1)
    values = dynamics(model).eigenvalues
    values = values[np.abs(values) * (end / steps) > _DRAWING_STEP]
    if not values.size:
        return even
    # A process needs fewer points as it fades. Those that last set the subdivision of the whole range.
    excess, easing = np.abs(values) * (end / steps) / _DRAWING_STEP, np.maximum(-values.real, 0) / 4
    lasting = excess * np.exp(-easing * end / 20)
    parts = max(1, min(math.ceil(lasting.max()), int(0.8 * _CURVE_POINTS) // steps))
    fine = np.linspace(0, end, steps * parts + 1)
    fine[::parts] = even
    brief = (lasting <= parts) & (excess > parts)
    return _with_early_points(fine, excess[brief] / parts, easing[brief]) if brief.any() else fine


def _with_early_points(grid: Array, excess: Array, easing: Array) -> Array:
    """Halve the steps for as long as they are too long, by excess·exp(−easing·Δt), and points remain."""
    halvings = np.log2(excess) - np.arange(math.ceil(np.log2(excess.max())))[:, None]
    while True:
        reaches = (np.maximum(halvings, 0) * math.log(2) / easing).max(axis=1)
        if count_added(grid, reaches) <= max(_CURVE_POINTS - len(grid), 0):
            return halved_grid(grid, reaches)
        halvings -= 0.5


def _time_to(amount: float, rates: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.divide(amount, rates, where=rates > 0, out=np.full(rates.shape, np.inf))


def _telling_time(model: Model) -> float:
    """How long the slowest process takes to show itself, unless growth or oscillation cuts that short."""
    found = dynamics(model)
    rates, periods = found.eigenvalues.real, np.minimum(found.periods, 1e300)
    fades = _time_to(_FADE, -rates)
    shown = np.minimum(fades, _FEW_PERIODS * periods)[found.eigenvalues != 0]
    if not shown.size:
        # Effects are polynomials in Δt, so only the cross-effects suggest a time scale.
        return 5 / (float(np.abs(model.drift).max()) or 1)
    time = float(shown.max())
    if found.kind == "unstable":
        time = min(time, _GROWTH / float(rates[0]))
    elif time in fades and time < MAX_MAGNITUDE:
        time = max(time, _settling_time(model.drift, time / _FADE))
    return float((_MANY_PERIODS * periods).min(where=fades > _MANY_PERIODS * periods, initial=time))


def _settling_time(drift: Array, time_constant: float) -> float:
    """When the last effect is within a fifth of its swing from its limit. In a chain, that is late."""
    p = len(drift)
    dts = np.arange(min(4 * p + 16, 160), dtype=float)
    dts *= (2 * p + 8) * time_constant / len(dts)
    try:
        phi = lagged(drift, dts).reshape(len(dts), -1)
    except TooLargeError:
        return 0.0
    swing = np.abs(phi / 2 - phi[-1] / 2)
    unsettled = swing > 0.2 * swing.max(axis=0)
    has_limit = ~unsettled[3 * len(dts) // 4 :].any(axis=0)
    return float(dts[1:].max(where=(unsettled[:-1] & has_limit).any(axis=1), initial=0))


def _overflows(drift: Array, end: float) -> bool:
    """Whether Φ, or the Φ of a system with one variable held, gets too large by `end`."""
    # The symmetric part bounds the growth of the system and of every part of it.
    fastest_growth = np.linalg.eigvalsh(drift + drift.T)[-1] / 2
    if fastest_growth * end < math.log(_LARGEST_EFFECT):
        return False
    try:
        return bool(np.abs(tec_and_iec(drift, np.linspace(0, end, 8))).max() > _LARGEST_EFFECT)
    except TooLargeError:
        return True


def _round_up(time: float) -> float:
    exponent = math.floor(math.log10(time))
    candidates = (float(f"{leading}e{exponent}") for leading in _ROUND_NUMBERS)
    return next(candidate for candidate in candidates if candidate >= time * (1 - 1e-9))


def halved_grid(even: Array, reaches: Array) -> Array:
    steps, counts = _steps_and_counts(even, reaches)
    midpoints = [step * np.arange(1, 2 * count, 2) for step, count in zip(steps, counts, strict=True)]
    return np.sort(np.concatenate([even, *midpoints]))


def count_added(even: Array, reaches: Array) -> float:
    """How many points `halved_grid` would add."""
    return float(_steps_and_counts(even, reaches)[1].sum())


def _steps_and_counts(even: Array, reaches: Array) -> tuple[Array, Array]:
    steps = np.ldexp(even[1], -np.arange(1, len(reaches) + 1))
    return steps, np.minimum(np.ceil(reaches / (2 * steps)), np.rint(even[-1] / (2 * steps)))
