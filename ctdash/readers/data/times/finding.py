"""Which columns say when a report was made. Their values decide, and their names break ties."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.readers.data import roles
from ctdash.readers.data.cells import labels, numbers, sample
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.groups import Positions, grouped_by, n_groups, steps_within, within
from ctdash.readers.data.times.columns import Kind, Times, are_serial_dates, read_times, time_kind
from ctdash.readers.data.times.date_text import read_stamps
from ctdash.readers.data.times.within_day import (
    MOST_A_DAY,
    are_day_fractions,
    are_hours,
    are_minutes,
    names_day_parts,
)

if TYPE_CHECKING:
    import pandas as pd

_NEARLY_ALL = 0.95
_FEWEST_STEPS = 8  # Fewer can all rise by chance.


def time_columns(frame: pd.DataFrame, kinds: dict[str, Kind], person: str | None) -> tuple[str, ...]:
    """Dates come before numbers. `person` is the person column, if that is known."""
    whose = grouped_by(frame, person)
    kinds = {name: kind for name, kind in kinds.items() if name != person}
    stamp = _likeliest(frame, [name for name in kinds if kinds[name] in ("timestamp", "epoch")], whose)
    dates = [name for name in kinds if kinds[name] == "date"]
    date = _likeliest(frame, dates, whose)
    clocks = [name for name in kinds if kinds[name] == "clock" and _is_clock(frame[name])]
    clock = _likeliest(frame, clocks, whose)
    if stamp and not (date and _yields(frame[stamp], date, clock, whose)):
        return (stamp,)
    if date and clock:
        return date, clock
    plain = {name: numbers(frame[name]).values for name in kinds if kinds[name] == "number"}
    serial = [name for name in plain if are_serial_dates(frame[name], plain[name])]
    rising = [name for name in plain if _is_elapsed(frame[name], plain[name], whose, name in serial)]
    rising.sort(key=lambda name: (name not in serial, roles.plain_time_rank(name)))
    # Unless a clock goes with it, a serial date that rises from row to row is the whole time.
    whole = [name for name in serial if _are_whole(plain[name]) and (clock or name not in rising)]
    serial_day = _likeliest(frame, whole, whose)
    day = date or next(filter(roles.is_day_name, plain), serial_day)
    if day is None and not rising:
        day = next((name for name in plain if _counts_days(plain[name], whose)), None)
    if clock and (day or dates):  # A study may last one day.
        return day or dates[0], clock
    if day and day in (date, *rising) and _share_distinct(frame[day], whose) > _NEARLY_ALL:
        return (day,)
    # A counter would make a night one step, so it yields to the day and the beep.
    timed = [name for name in rising if name in serial or roles.is_time_name(name)]
    exact = [name for name in timed if not _is_counter(plain[name], whose)]
    if exact and not date:
        return (exact[0],)
    if day and (moment := _within_day(frame, kinds, day, whose, is_person_known=person is not None)):
        return day, *moment
    # Where the rows are in no order, nothing rises, and only names are left.
    named = sorted((name for name in plain if roles.plain_time_rank(name) < 2), key=roles.plain_time_rank)
    ranked = [date, *rising, serial_day, *named, *filter(roles.is_beep_name, plain)]
    return next(((name,) for name in ranked if name), ())


def rough_times(
    frame: pd.DataFrame,
    time: tuple[str, ...],
    person: Positions | None = None,
    beep_hours: float | None = None,
) -> Times | None:
    """Good enough to tell which rows are close. What is wrong with them is named when they are read for the fit."""
    for order in (None, "day-first"):
        with suppress(InputError):
            return read_times(frame, DataChoices(time, dates=order, beep_hours=beep_hours), [], person)
    return None


def _yields(stamp: pd.Series, date: str, clock: str | None, person: Positions) -> bool:
    """A bedtime yields to a date. A timestamp of the plan, the upload or the week yields to a date and a time."""
    rank = roles.time_name_rank(str(stamp.name))
    if clock is None:
        return rank == roles.NOT_THE_REPORTS
    is_less_apt = rank > max(roles.time_name_rank(date), roles.time_name_rank(clock), 2)
    return is_less_apt or _share_distinct(stamp, person) < 0.5


def _share_distinct(column: pd.Series, groups: Positions) -> float:
    """Of the filled cells, the share that are the first with their value in their group."""
    codes = column.factorize()[0]
    pairs = (groups * (codes.max() + 1) + codes)[codes >= 0]
    return len(np.unique(pairs)) / max(len(pairs), 1)


def _likeliest(frame: pd.DataFrame, names: list[str], person: Positions) -> str | None:
    """A date of birth or of joining is the same in all of a person's rows, and so is a long id."""
    shares = {name: _share_distinct(frame[name], person) for name in names}
    n_persons = len(np.unique(person))
    moving = [
        name
        for name in names
        if len(frame) == n_persons or round(shares[name] * frame[name].count()) > n_persons
        if shares[name] > 0.5 or roles.is_time_name(name) or time_kind(frame[name]) != "epoch"
    ]
    fine = [name for name in moving if 2 * shares[name] > max(shares[other] for other in moving)]
    return min(fine, key=roles.time_name_rank, default=None)


def _is_clock(column: pd.Series) -> bool:
    """A duration stays under an hour."""
    if roles.time_name_rank(str(column.name)) == roles.NOT_THE_REPORTS:
        return False
    return column.dtype.kind == "m" or bool((read_stamps(sample(column)).clock >= 3600).any())


def _go_up(steps: Array) -> bool:
    return len(steps) >= _FEWEST_STEPS and (steps > 0).mean() > _NEARLY_ALL


def _are_whole(values: Array) -> bool:
    return not (values % 1 > 0).any()


def _is_counter(values: Array, groups: Positions) -> bool:
    return bool(_are_whole(values) and np.median(steps_within(values, groups)) == 1)


def _is_elapsed(column: pd.Series, values: Array, person: Positions, is_date: bool) -> bool:
    """It rises in each person's rows, and does not just number the file's."""
    if 2 * np.isnan(values).sum() > len(values) or not _go_up(steps_within(values, person)):
        return False
    if is_date or roles.is_time_name(str(column.name)):
        return True
    everyone = np.zeros_like(person)
    numbers_rows = _is_counter(values, everyone) or roles.is_bookkeeping_name(str(column.name))
    return not (numbers_rows and (steps_within(values, everyone) > 0).all())


def _counts_days(values: Array, person: Positions) -> bool:
    """It never goes back in a person's rows, and moves on every few of them."""
    steps = steps_within(values, person)
    moves = steps[steps != 0]
    is_often = len(moves) >= max(_FEWEST_STEPS / 2, len(steps) / MOST_A_DAY)
    return bool(is_often and len(moves) < len(steps) and (moves > 0).all() and np.median(moves) == 1)


def _within_day(
    frame: pd.DataFrame, kinds: dict[str, Kind], day: str, person: Positions, is_person_known: bool
) -> tuple[str, ...]:
    """The hour and perhaps the minute, the beep, or the part of the day."""
    days = within(person, frame[day])
    others = [name for name in kinds if name != day and kinds[name] in ("number", "other")]
    for name in others:
        values = numbers(frame[name]).values
        if are_day_fractions(values) and _follows_the_day(name, values, days):
            return (name,)
        if kinds[name] == "number" and are_hours(values, days) and _follows_the_day(name, values, days):
            neighbour = others[others.index(name) + 1 :][:1]
            minutes = [*filter(roles.is_minute_name, others), *neighbour]
            return name, *[other for other in minutes if are_minutes(frame[other])][:1]
    for name in others:
        if (roles.is_beep_name(name) or names_day_parts(frame[name])) and len(labels(frame[name]).texts) > 1:
            return (name,)
    if not is_person_known:  # What tells a day's rows apart could be the person.
        return ()
    for name in others:
        is_few = 1 < len(labels(frame[name]).texts) <= 2 * np.bincount(days).max()
        if kinds[name] == "number" and is_few and _go_up(steps_within(numbers(frame[name]).values, days)):
            return (name,)
        if kinds[name] == "other" and is_few and n_groups(days, frame[name]) > _NEARLY_ALL * len(days):
            return (name,)
    return ()


def _follows_the_day(name: str, values: Array, days: Positions) -> bool:
    moves = steps_within(values, days)
    moves = moves[moves != 0]
    return _go_up(moves) or (len(moves) > 0 and roles.plain_time_rank(name) < 2)
