"""The plain mean of the reports in each phase, and how surely it differs from that in the first."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.engine.exposures import settings_of
from ctdash.model import Array, Model
from ctdash.model.inputs import Input, PhaseMeans
from ctdash.model.series import Series

Mask = NDArray[np.bool_]

_FEWEST_IN_A_PHASE = 3


class _Compared(NamedTuple):
    """Two means, with the standard error of their difference and its degrees of freedom."""

    first: float
    second: float
    error: float
    freedom: int


def phase_rows(series: Series, phases: list[Input]) -> dict[str, Mask]:
    """The rows of each phase by its name, starting with the one that the others count from."""
    inside = settings_of(series, [each.name for each in phases]).T > 0.5
    later = {each.name: rows for each, rows in zip(phases, inside, strict=True)}
    return {phases[0].reference: np.sum(inside, axis=0) == 0} | later


def with_phase_means(model: Model, series: Series) -> Model:
    phases = [each for each in model.inputs if each.kind == "phase"]
    if not phases:
        return model
    rows = phase_rows(series, phases)
    done = {each: _with_means(each, series, rows[each.reference], rows[each.name]) for each in phases}
    return replace(model, inputs=tuple(done.get(each, each) for each in model.inputs))


def _with_means(phase: Input, series: Series, first: Mask, second: Mask) -> Input:
    tested = [_tested(_compared(column, series.person, first, second)) for column in series.values.T]
    ps = [p for _, p in filter(None, tested)]
    if not ps:
        return phase
    means = tuple(each[0] if each else None for each in tested)
    return replace(phase, means=means, means_p=min(min(ps) * len(ps), 1))


def _tested(found: _Compared | None) -> tuple[PhaseMeans, float] | None:
    """With the p of a t-test."""
    from scipy.special import stdtr, stdtrit

    if found is None:
        return None
    difference = found.second - found.first
    # An item that never moves still differs by rounding.
    error = max(found.error, 1e-12 * abs(found.first), 1e-300)
    margin = float(stdtrit(found.freedom, 0.975)) * error
    p = 2 * float(stdtr(found.freedom, -abs(difference) / error))
    return PhaseMeans(found.first, found.second, difference - margin, difference + margin), p


def _compared(values: Array, person: NDArray[np.intp], first: Mask, second: Mask) -> _Compared | None:
    """Only persons with answers in both phases count, so that those who drop out make no difference."""
    sides = [rows & ~np.isnan(values) for rows in (first, second)]
    size = person.max() + 1
    counts = np.array([np.bincount(person[rows], minlength=size) for rows in sides])
    in_both = np.flatnonzero(counts.min(axis=0))
    if len(in_both) > 1:
        sums = np.array([np.bincount(person[rows], values[rows], size) for rows in sides])
        return _between_persons(*(sums[:, in_both] / counts[:, in_both]))
    if len(in_both) == 1 and counts[:, in_both].min() >= _FEWEST_IN_A_PHASE:
        return _within_person(*(values[rows & (person == in_both[0])] for rows in sides))
    return None


def _between_persons(first: Array, second: Array) -> _Compared:
    """From each person's own two means."""
    error = np.std(second - first, ddof=1) / np.sqrt(len(first))
    return _Compared(first.mean(), second.mean(), error, len(first) - 1)


def _within_person(first: Array, second: Array) -> _Compared:
    """Each phase has its own variance. The factor by which lingering widens an error is taken from both."""
    varying = [side for side in (first, second) if np.ptp(side)]
    factor, freedom = _lingering_factor(varying) if varying else (0.0, 1)
    error = np.sqrt(factor * sum(side.var(ddof=1) / len(side) for side in varying))
    return _Compared(first.mean(), second.mean(), error, freedom)


def _lingering_factor(sides: list[Array]) -> tuple[float, int]:
    """The variance in the slowest waves, relative to that of the reports: the equal-weighted cosine estimator.

    Of n reports, it takes the usual 0.4·n^(2/3) cosines. Its degrees of freedom are those, less one for a
    trend, which is a change and not chance.
    """
    from scipy.fft import dct

    per_report = 0.4 * sum(map(len, sides)) ** (-1 / 3)
    parts = []
    for side in sides:
        count = max(round(per_report * len(side)), _FEWEST_IN_A_PHASE - 1)
        cosines = dct([side, np.arange(len(side))], norm="ortho")[:, 1 : 1 + count]
        parts.append(cosines / side.std(ddof=1))
    waves, trend = np.hstack(parts)
    rest = waves - trend * (trend @ waves) / (trend @ trend)
    freedom = len(waves) - 1
    return float(rest @ rest / freedom), freedom
