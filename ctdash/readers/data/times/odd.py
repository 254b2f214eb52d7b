"""Rows whose time cannot be meant: a stray date, or a second answer to one prompt.

Both take rows that are sorted by person and then by time, and judge each person by their own schedule.
"""

from collections.abc import Iterator

import numpy as np

from ctdash.model import Array
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.scales import at_most_odd

_FEWEST_ALONE = 10  # Persons with fewer rows or intervals are judged together.
_FAR = 20  # An odd interval is at least this many times shorter or longer than the median.
_YEAR = SECONDS_IN["years"]


def stray_dates(times: Array, person: Positions, place: Positions, are_seconds: bool) -> Mask:
    """A few rows far before or after all the others. `place` is each row's position in the file."""
    is_sure, is_likely = np.zeros((2, len(times)), dtype=bool)
    for rows in _groups(person, _has_long_gap(times, person)):
        rows = rows[np.argsort(times[rows], kind="stable")]
        for sign in (1, -1):
            _mark_end(rows[::sign], sign * times[rows[::sign]], place, are_seconds, is_sure, is_likely)
    # A lone late report that many persons have is a follow-up.
    if len(np.unique(person[is_likely & ~is_sure])) > max(3, len(np.unique(person)) // 10):
        is_likely[:] = False
    is_stray = is_sure | is_likely
    return is_stray & np.isin(person, person[~is_stray])


def _mark_end(
    rows: Positions, times: Array, place: Positions, are_seconds: bool, is_sure: Mask, is_likely: Mask
) -> None:
    """Marks those of the last rows that come after a gap which is long for the span of the rest."""
    n, few = len(rows), at_most_odd(len(rows))
    last = np.arange(n - few, n)
    gap, span = times[last] - times[last - 1], times[last - 1] - times[few]
    is_long = (gap > _FAR * np.median(np.diff(times))) & (span > 0)
    if are_seconds:  # A wrong year is at least most of a year off.
        sure, likely = (gap > 5 * _YEAR) & (gap > 3 * span), (gap > 0.8 * _YEAR) & (gap > 8 * span)
    else:
        sure, likely = gap > 500 * span, gap > 50 * span
    for marks, is_gap in ((is_sure, sure), (is_likely, likely)):
        marks[rows[last[is_long & is_gap].min(initial=n) :]] = True
    # In a file that is otherwise in order, a row among the rest was not written long after them.
    start = last[is_long & (gap > span / 4)].min(initial=n)
    rest, late = place[rows[few:start]], rows[start:]
    if abs(np.sign(np.diff(rest)).mean()) > 0.95:
        is_sure[late] |= (rest.min() < place[late]) & (place[late] < rest.max())


def _has_long_gap(times: Array, person: Positions) -> Mask:
    is_within = np.diff(person) == 0
    gaps, whose = np.diff(times)[is_within], person[1:][is_within]
    return np.isin(person, whose[gaps > _FAR * _medians(gaps, whose)])


def repeated_answers(times: Array, person: Positions) -> Mask:
    """The few rows that follow another far sooner than the schedule allows. No two times may be equal."""
    later = np.flatnonzero(np.diff(person) == 0) + 1
    gaps, whose = times[later] - times[later - 1], person[later]
    is_repeat = np.zeros(len(times), dtype=bool)
    for group in _groups(whose, gaps < _medians(gaps, whose) / _FAR):
        group = group[np.argsort(gaps[group])]
        is_repeat[later[group[: _n_too_short(gaps[group])]]] = True
    return is_repeat


def _n_too_short(gaps: Array) -> int:
    """Of sorted intervals, how many stand apart at the short end."""
    half = len(gaps) // 2
    n_short = int((gaps < gaps[half] / _FAR).sum())
    apart = np.flatnonzero(gaps[1 : n_short + 1] > 3 * gaps[:n_short])
    if not len(apart) or n_short > min(max(3, len(gaps) // 20), len(gaps) // 8):
        return 0
    # Reports at random moments have very short intervals by chance. Their shorter half is a truncated
    # exponential, for which `shortness` averages 1; Chernoff's bound tells if it is too low for that.
    count = int(apart[-1]) + 1
    shortness = max(-np.log(2 - 2 ** (1 - gaps[count:half] / gaps[half])).mean(), 1e-6)
    log_chance = (half - count) * (1 - shortness + np.log(shortness))
    return count if shortness < 1 and log_chance < np.log(2e-5) else 0


def are_rare(marked: Mask, person: Positions) -> bool:
    """In the file, and for each person."""
    most = min(max(3, len(marked) // 20), len(marked) // 10)
    return bool(marked.sum() <= most and not has_many(marked, person).any())


def has_many(marked: Mask, person: Positions) -> Mask:
    """[person]"""
    return np.bincount(person, marked) > np.maximum(3, np.bincount(person) // 20)


def _medians(values: Array, person: Positions) -> Array:
    import pandas as pd

    return pd.Series(values).groupby(person).transform("median").to_numpy()


def _groups(person: Positions, is_suspect: Mask) -> Iterator[Positions]:
    """The positions of each person with a suspect entry, and those of all the persons who have few."""
    counts = np.bincount(person)
    ends = np.cumsum(counts)
    for k in np.unique(person[is_suspect & (counts[person] >= _FEWEST_ALONE)]):
        yield np.arange(ends[k] - counts[k], ends[k])
    if len(together := np.flatnonzero(counts[person] < _FEWEST_ALONE)) >= _FEWEST_ALONE:
        yield together
