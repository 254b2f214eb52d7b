"""Items that are asked once a day, and that an export copies onto each row of that day.

As separate answers the copies would show a state that lingers all day, and links to whatever else does.
"""

from typing import NamedTuple

import numpy as np

from ctdash.model import Array
from ctdash.model.series import DailyRow
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.frames import quoted
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.roles import words
from ctdash.readers.data.times.columns import Times
from ctdash.readers.data.times.dates import DAY
from ctdash.readers.data.variables import Variables

# Times without a unit may be seconds, minutes, hours, days, or a count of the prompts.
_DAYS_WITHOUT_UNIT = (DAY, 1440, *range(24, 0, -1))
_DAY_STARTS = np.arange(48) / 48
# An answer may be corrected later in the day.
_CHANGES_FOR_EACH_CORRECTION = 10
_MOST_BY_CHANCE = 0.001
_ROWS_FOR_A_LOOK = 500
_EVENING_WORDS = {"evening", "eve", "evn", "today", "avond", "vandaag", "abend", "heute"}


class _Days(NamedTuple):
    """Which of an item's answers repeat the one before on the same day, and the chance of so tidy a pattern."""

    is_copy: Mask
    chance: float


def once_a_day(
    variables: Variables,
    times: Times,
    rows: Positions,
    person: Positions,
    notes: list[str],
) -> tuple[Array, dict[str, DailyRow]]:
    """The values of the rows without the copies, and which row has each daily item's answer.

    The rows are in order, and `person` has one entry for each.
    """
    clock, day_lengths = clock_of(times)
    values = variables.values[rows]
    stated = variables.daily
    daily = dict(stated)
    for name, column in zip(variables.names, values.T, strict=True):
        if stated.get(name) == "all":
            continue
        filled = np.flatnonzero(~np.isnan(column))
        days = _tidiest_days(column[filled], clock[rows[filled]], person[filled], day_lengths)
        if days is None or (name not in stated and days.chance > _MOST_BY_CHANCE):
            if name in stated:
                notes.append(f"{quoted(name)} has no copies within a day, so all its answers were used.")
            continue
        daily[name] = stated.get(name) or _likely_row(name)
        column[filled[days.is_copy if daily[name] == "first" else np.roll(days.is_copy, -1)]] = np.nan
        notes.append(_note(name, daily[name], name in stated, int((~days.is_copy).sum())))
    return values, daily


def _likely_row(name: str) -> DailyRow:
    """The copies do not show when an item is asked, so only its name can."""
    return "last" if _EVENING_WORDS.intersection(words(name).split()) else "first"


def _note(name: str, row: DailyRow, is_stated: bool, n_answers: int) -> str:
    note = (
        f"{quoted(name)} stays the same within a day, so it counts as one answer a day ({n_answers:,} in all), "
        f"given at the day’s {row} report."
    )
    if not is_stated:
        note += " If it is asked at another, change the choice for daily items."
    return note


def clock_of(times: Times) -> tuple[Array, list[float]]:
    """Each row's time, and how long a day may be in it."""
    if times.has_dates:
        return times.shown, [DAY]
    if times.unit is None:
        return times.values, list(_DAYS_WITHOUT_UNIT)
    return times.values, [DAY / SECONDS_IN[times.unit]]


def _tidiest_days(answers: Array, clock: Array, person: Positions, day_lengths: list[float]) -> _Days | None:
    shortest = np.diff(clock)[np.diff(person) == 0].min(initial=np.inf)
    top = slice(_ROWS_FOR_A_LOOK)
    found = []
    for length in day_lengths:
        if length <= shortest or _days(answers[top], clock[top] / length, person[top]) is None:
            continue
        days = _days(answers, clock / length, person)
        if days and days.is_copy.any():
            found.append(days)
    return min(found, key=lambda days: days.chance, default=None)


def _days(answers: Array, days: Array, person: Positions) -> _Days | None:
    """None if the answers change within a day, at whatever hour a day is taken to start."""
    is_pair = np.diff(person) == 0
    is_change = is_pair & (np.diff(answers) != 0)
    changes = np.flatnonzero(is_change)
    corrections = len(changes) // _CHANGES_FOR_EACH_CORRECTION
    # Three different answers within 24 hours spare most items the search.
    is_twice = (np.diff(person[changes]) == 0) & (days[changes[1:] + 1] - days[changes[:-1]] < 1)
    if is_twice.sum() > 2 * corrections:
        return None
    starts = _day_starts(days, person, changes)
    is_same_day = is_pair & (np.diff(_day(days, starts[person])) == 0)
    n_within = int((is_change & is_same_day).sum())
    n_same_day, n_pairs = int(is_same_day.sum()), int(is_pair.sum())
    # As many as there would be, if answers changed by day as often as they do overnight.
    expected = n_same_day * (len(changes) - n_within) / max(n_pairs - n_same_day, 1)
    if n_within > min(corrections, expected / _CHANGES_FOR_EACH_CORRECTION):
        return None
    # A start other than midnight was chosen to suit a change, so that one is no evidence.
    spent = int(np.count_nonzero(starts[np.unique(person[:-1][is_change & ~is_same_day])]))
    chance = _chance(n_within, len(changes) - spent, n_same_day, n_pairs - spent)
    return _Days(np.append(False, is_same_day & ~is_change), chance)


def _day(days: Array, start: Array) -> Array:
    return np.floor(days - start + 1e-6)


def _day_starts(days: Array, person: Positions, changes: Positions) -> Array:
    """[person]: the time of day at which most of their changes fall; among equals, most of everyone's."""
    is_overnight = _day(days[changes, None], _DAY_STARTS) != _day(days[changes + 1, None], _DAY_STARTS)
    counts = np.zeros((person[-1] + 1, len(_DAY_STARTS)))
    np.add.at(counts, person[changes], is_overnight)
    return _DAY_STARTS[(counts + counts.sum(axis=0) / (len(changes) + 1)).argmax(axis=1)]


def _chance(n_within: int, n_changes: int, n_same_day: int, n_pairs: int) -> float:
    """That so few of the changes fall within a day, if any two successive answers could differ: Fisher's test."""
    if not n_changes or not n_same_day:
        return 1.0
    from scipy.stats import hypergeom  # Imported late: it is slow.

    return float(hypergeom.cdf(n_within, n_pairs, n_same_day, n_changes))
