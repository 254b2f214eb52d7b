"""Columns that an app fills in by itself, and that look like ratings until they are set against the time."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array
from ctdash.readers.data.cells import numbers
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.daily import clock_of
from ctdash.readers.data.groups import Positions, means_within
from ctdash.readers.data.roles import words
from ctdash.readers.data.times.columns import row_steps
from ctdash.readers.data.times.finding import rough_times

if TYPE_CHECKING:
    import pandas as pd

_SAMPLED_ROWS, _FEWEST_ROWS = 3000, 20
# No rating is this well foretold by the schedule, not even sleepiness.
_MOST_EXPLAINED = 0.9
# Critical values of the Kolmogorov–Smirnov test, at 1%, and of an autocorrelation, in standard errors.
_UNEVEN, _CORRELATED = 1.63, 3.0
_START_WORDS = {"start", "starting", "initial", "init", "default"}


def unasked(
    frame: pd.DataFrame, names: Collection[str], time: tuple[str, ...], person: Positions
) -> set[str]:
    """Those of `names` that follow the schedule, or that are where another one's slider started."""
    if len(frame) < _FEWEST_ROWS or not names:
        return set()
    frame = frame.iloc[:_SAMPLED_ROWS]
    person = person[:_SAMPLED_ROWS]
    # No spacing of beeps is known, and none matters. The rows' order stands in for times that cannot be read yet.
    times = rough_times(frame, time, person, beep_hours=0.1) or row_steps(frame, person, DataChoices(), [])
    clock, day_lengths = clock_of(times)
    rows = np.flatnonzero(~np.isnan(clock))
    rows = rows[np.lexsort((clock[rows], person[rows]))]
    values = {name: numbers(frame[name]).values[rows] for name in names}
    values = {name: column for name, column in values.items() if (~np.isnan(column)).sum() >= _FEWEST_ROWS}
    if not values:
        return set()
    clock, person = clock[rows], person[rows]
    variances = {
        name: float(np.nanvar(column - means_within(column, person))) for name, column in values.items()
    }
    # Among equals the order is random, or else any slow item would look smooth.
    shuffled = np.random.default_rng(0).permutation(len(rows))
    orders = [np.lexsort((shuffled, key)) for key in _schedule(clock, day_lengths, person)]
    found = {
        name
        for name, column in values.items()
        if any(_smoothness(column[order], variances[name]) > _MOST_EXPLAINED for order in orders)
    }
    rest = {name: set(words(name).split()) for name in values if name not in found}
    for name in rest:
        # Some persons' real answers look drawn at random too, so values alone cannot tell.
        if partners := _partners(name, rest):
            is_echo = any(_echoes(values[name], values[other]) for other in partners)
            if is_echo or _is_drawn_at_random(values[name], variances[name]):
                found.add(name)
    return found


def _partners(name: str, words_of: dict[str, set[str]]) -> list[str]:
    """The columns that this one is named after, or all others if it is named as a start."""
    if words_of[name] & _START_WORDS:
        return [other for other in words_of if other != name]
    return [other for other in words_of if words_of[other] < words_of[name]]


def _schedule(clock: Array, day_lengths: list[float], person: Positions) -> Iterator[Array]:
    """What the schedule says of each row: its place in the day and the week, the wave, and the intervals around it."""
    is_first = np.diff(person, prepend=-1) != 0
    before = np.where(is_first, 0, np.diff(clock, prepend=0))
    yield before
    yield np.roll(before, -1)
    if 3 * len(np.unique(clock)) < len(clock):
        yield clock
    span = np.bincount(person, before).max()
    cycles = day_lengths if len(day_lengths) > 1 else [day_lengths[0], 7 * day_lengths[0]]
    for cycle in cycles:
        if span > 2 * cycle:
            yield clock % cycle


def _smoothness(values: Array, variance: float) -> float:
    """One minus half von Neumann's ratio: 0 for values in random order, and 1 if neighbours are alike."""
    steps = np.diff(values[~np.isnan(values)])
    return float(1 - np.mean(steps**2) / (2 * variance)) if variance > 0 else 0.0


def _is_drawn_at_random(values: Array, variance: float) -> bool:
    """Spread evenly over its range, and with no memory."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    step, root_n = np.diff(distinct).min(initial=1), np.sqrt(counts.sum())
    even = (distinct - distinct[0] + step) / (np.ptp(distinct) + step)
    unevenness = np.abs(np.cumsum(counts) / counts.sum() - even).max()
    return bool(unevenness * root_n < _UNEVEN and _smoothness(values, variance) * root_n < _CORRELATED)


def _echoes(values: Array, other: Array) -> bool:
    """Whether it repeats the other's last answer, as a slider does that starts where it was left."""
    is_telling = ~np.isnan(values[1:] + other[:-1] + other[1:]) & (other[1:] != other[:-1])
    is_same = (values[1:] == other[:-1])[is_telling]
    return len(is_same) >= _FEWEST_ROWS and bool(is_same.mean() > _MOST_EXPLAINED)
