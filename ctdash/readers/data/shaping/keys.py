"""Which columns say whose report a row is, and when it was made.

The person is a column that parts the rows into series that overlap in time. An item or a context also does, but
its series are irregular. A part of the day gives regular ones, but they keep their order within each day.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ctdash.model import Array
from ctdash.readers.data import roles
from ctdash.readers.data.cells import labels, numbers
from ctdash.readers.data.groups import Positions, means_within, steps_within
from ctdash.readers.data.times.columns import Kind, Times, are_serial_dates, time_kind
from ctdash.readers.data.times.dates import DAY
from ctdash.readers.data.times.finding import rough_times, time_columns
from ctdash.readers.data.times.within_day import MOST_A_DAY

if TYPE_CHECKING:
    import pandas as pd

_SHORT = 1 / 4  # Of the median interval.
_SHORT_BY_CHANCE = 1 - 0.5**_SHORT  # The share of such intervals among reports at random moments.
_DAWN = 4 * 3600


class Keys(NamedTuple):
    """Unless `is_sure`, the `person` column could also be something else, and the user has to say."""

    person: str | None
    time: tuple[str, ...]
    is_sure: bool = True


class _Evidence(NamedTuple):
    """The greatest is the likeliest person column, and of equals the first."""

    is_sure: bool
    is_named: bool
    in_blocks: bool
    regularity: float


def find_keys(frame: pd.DataFrame, chosen: tuple[str, ...] = (), times: Times | None = None) -> Keys:
    """With the `chosen` time columns and their `times`, only the person is looked for."""
    kinds = {name: time_kind(frame[name]) for name in frame.columns}

    def time_given(person: str | None) -> tuple[str, ...]:
        return chosen or time_columns(frame, kinds, person)

    # A column with a new value in every row numbers the answers, not the persons.
    named = [name for name in kinds if roles.is_person_name(name) and frame[name].dropna().duplicated().any()]
    for name in named:
        if len(labels(frame[name]).texts) > 1:
            return Keys(name, time_given(name))
    time = time_given(named[0] if named else None)
    read = {time: times or _times_or_ranks(frame, time)}
    found = {}
    for name, codes in _candidates(frame, kinds):
        if len(time) > 1 and name == time[0] and are_serial_dates(frame[name], numbers(frame[name]).values):
            continue
        # Numbers show that they are times only within each person's rows.
        own = time
        if _stand_together(codes) or name == frame.columns[0]:
            own = time_given(name) or time
        if own not in read:
            read[own] = _times_or_ranks(frame, own)
        if name not in own and (evidence := _evidence(name, codes, read[own])):
            is_sure = evidence.is_sure and not _could_be_day(frame, name, own, kinds)
            found[Keys(name, own, is_sure)] = evidence._replace(is_sure=is_sure)
    best = max(found, key=found.__getitem__, default=Keys(None, time))
    if named:  # The file has one id throughout, so only clear evidence is worth a question.
        return Keys(best.person, time, is_sure=False) if best.person and best.is_sure else Keys(None, time)
    return best


def _times_or_ranks(frame: pd.DataFrame, time: tuple[str, ...]) -> Times | None:
    if not time:
        return None
    if times := rough_times(frame, time):
        return times
    ranks = frame.groupby(list(time)).ngroup().to_numpy(dtype=float)
    return Times(ranks, None, ranks)


def _candidates(frame: pd.DataFrame, kinds: dict[str, Kind]) -> Iterator[tuple[str, Positions]]:
    """The columns of labels or whole numbers that recur, each with its codes."""
    for name, kind in kinds.items():
        column = frame[name]
        is_time = roles.is_period_name(name) or roles.is_day_name(name) or roles.is_beep_name(name)
        if is_time or kind not in ("number", "epoch", "other") or column.dtype.kind == "b":
            continue
        if column.dtype.kind == "f" and (np.modf(numbers(column).values)[0] > 0).any():
            continue
        codes, texts = labels(column)
        n_filled = np.count_nonzero(codes >= 0)
        if 2 * n_filled >= len(codes) and 1 < len(texts) < n_filled / 1.5 and not roles.are_day_parts(texts):
            yield name, codes


def _could_be_day(frame: pd.DataFrame, name: str, time: tuple[str, ...], kinds: dict[str, Kind]) -> bool:
    """Two columns of numbers with no telling names may be the day and the beep, or the time and the person."""
    if len(time) != 1 or not kinds[time[0]] == kinds[name] == "number":
        return False
    if roles.is_time_name(time[0]) or roles.may_be_person_name(name):
        return False
    order = list(kinds)
    return frame[time[0]].nunique() <= MOST_A_DAY or order.index(time[0]) < order.index(name)


def _n_runs(codes: Positions) -> int:
    return 1 + int(np.count_nonzero(np.diff(codes[codes >= 0])))


def _stand_together(codes: Positions) -> bool:
    """Whether each value's rows mostly follow each other."""
    return _n_runs(codes) < 1.5 * (codes.max() + 1)


def _evidence(name: str, codes: Positions, times: Times | None) -> _Evidence | None:
    """None if the column is no person."""
    is_named, in_blocks = roles.may_be_person_name(name), _stand_together(codes)
    by_name = _Evidence(True, True, True, -1) if is_named and in_blocks else None
    if times is None:  # Then nothing tells persons from days or phases.
        return by_name or (_Evidence(False, False, True, -1) if in_blocks else None)
    rows = np.flatnonzero((codes >= 0) & ~np.isnan(times.values))
    rows = rows[np.argsort(times.values[rows], kind="stable")]
    moments, codes = times.values[rows], codes[rows]
    own_gaps = steps_within(moments, codes)
    if not len(own_gaps) or _stand_together(codes):  # One after the other, as phases are.
        return by_name
    gaps = np.diff(moments)
    crowding = _share_short(gaps)
    # With few reports a day the median may be a night, which the lower quartile is not.
    own_crowding = min(_share_short(own_gaps), float(np.mean(own_gaps <= np.quantile(own_gaps, 0.25) / 2)))
    is_crowded, is_regular = crowding > _SHORT_BY_CHANCE / 3, own_crowding < _SHORT_BY_CHANCE / 3
    if in_blocks:
        is_likely = is_crowded or is_regular or is_named
        is_sure = (is_crowded and is_regular) or is_named
    else:
        expected = len(own_gaps) * min(crowding, _SHORT_BY_CHANCE)
        is_eased = is_crowded and is_regular and _is_far_below(len(own_gaps) * own_crowding, expected)
        is_likely = is_eased or (is_named and is_regular)
        # A few values at the very same times may be beeps, and so may those in a fixed order.
        is_routine = codes.max() < MOST_A_DAY and (np.median(gaps) == 0 or _take_strict_turns(codes))
        is_sure = is_eased and (is_named or not is_routine)
    if not is_likely or (times.has_dates and _keeps_its_place_in_the_day(codes, times.shown[rows])):
        return by_name
    return _Evidence(is_sure, is_named, in_blocks, -round(own_crowding, 2))


def _take_strict_turns(codes: Positions) -> bool:
    """Whether each value is mostly followed by the same other."""
    follows = np.zeros((codes.max() + 1,) * 2)
    np.add.at(follows, (codes[:-1], codes[1:]), 1)
    return bool(follows.max(axis=1).sum() / follows.sum() > (1 + 1 / len(follows)) / 2)


def _share_short(gaps: Array) -> float:
    return float(np.mean(gaps <= _SHORT * np.median(gaps)))


def _is_far_below(count: float, expected: float) -> bool:
    """By Chernoff's bound, the chance of so low a Poisson count is under 1 in 200."""
    log_chance = count - expected + count * np.log(expected / max(count, 1e-9))
    return bool(2 * count < expected and log_chance < np.log(1 / 200))


def _keeps_its_place_in_the_day(codes: Positions, local: Array) -> bool:
    """For rows in order of time."""
    day, clock = np.divmod(local - _DAWN, DAY)
    usual = means_within(clock, codes)
    moves = np.diff(usual)[(np.diff(day) == 0) & (np.diff(clock) > 0) & (np.diff(codes) != 0)]
    return len(moves) > 0 and (moves > 0).mean() > 0.95
