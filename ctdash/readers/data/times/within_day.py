"""The time of day, from beep numbers, from hours and minutes, or from words such as “morning”."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import format_number, typed_number
from ctdash.readers.data.cells import fault, has_number_type, label_key, labels, numbers, valid_numbers
from ctdash.readers.data.choices import DataChoices, DayPartsError
from ctdash.readers.data.frames import listed, quoted
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.roles import are_day_parts, is_beep_name, is_minute_name
from ctdash.readers.data.times.date_text import read_stamps
from ctdash.readers.data.times.dates import DAY

if TYPE_CHECKING:
    import pandas as pd

MOST_A_DAY = 12  # Few diaries have more reports.


def are_hours(values: Array, day: Positions) -> bool:
    """Beeps count from 0 or 1 each day. Hours begin in the morning, and go past noon."""
    import pandas as pd

    if not (np.fmin.reduce(values) >= 0 and 12 < np.fmax.reduce(values) <= 24):
        return False
    return bool(pd.Series(values).groupby(day).min().median() >= 5)


def are_day_fractions(values: Array) -> bool:
    """A spreadsheet keeps 18:00 as 0.75."""
    return bool(0 <= np.fmin.reduce(values) < np.fmax.reduce(values) < 1)


def are_minutes(column: pd.Series) -> bool:
    """Unlike a rating's, they fill each quarter of the hour."""
    values = numbers(column).values
    values = values[~np.isnan(values)]
    if not len(values) or not np.isin(values, range(60)).all():
        return False
    is_even = np.bincount(values.astype(int) // 15, minlength=4).min() > len(values) / 8
    return bool(is_even) or is_minute_name(str(column.name))


def names_day_parts(column: pd.Series) -> bool:
    return not has_number_type(column) and are_day_parts(labels(column.iloc[:200]).texts)


def numbered_seconds(
    column: pd.Series, values: Array, day: Positions, choices: DataChoices, notes: list[str]
) -> Array:
    if choices.beep_hours is None and np.fmin.reduce(values) == np.fmax.reduce(values):
        return values * 0
    if choices.beep_hours is None and are_hours(values, day) and not is_beep_name(str(column.name)):
        notes.append(f"{quoted(column.name)} was read as the hour of the day.")
        return values * 3600
    if choices.beep_hours is None and are_day_fractions(values):
        notes.append(f"{quoted(column.name)} was read as a spreadsheet's time of day, where 0.5 is noon.")
        return np.round(values * DAY)
    return _beep_seconds(column, values, day, choices, notes)


def clock_seconds(hours: pd.Series, minutes: pd.Series, choices: DataChoices) -> Array:
    seconds = np.zeros(len(hours))
    for column, what, most, length in ((hours, "an hour", 24, 3600), (minutes, "a minute", 59, 60)):
        values = valid_numbers(column, choices.missing)
        if (is_off := (values < 0) | (values > most)).any():
            raise fault(column, is_off, f"is not {what} from 0 to {most}. Choose the date, hour and minute.")
        seconds += values * length
    return seconds


def day_part_seconds(column: pd.Series, choices: DataChoices, notes: list[str]) -> Array:
    codes, texts = labels(column, choices.missing)
    parts = {label_key(text): text for text in texts}
    given = {label_key(part): hour for part, hour in choices.day_parts}
    if parts.keys() - given.keys():
        example = shlex.quote(",".join(f"{part}=HOUR" for part in parts.values()))
        error = DayPartsError(
            f"Column {quoted(column.name)} names parts of the day: {listed(list(parts.values()))}. State the "
            f"usual time of each (--day-parts {example}; in Python, day_parts=)."
        )
        error.parts = tuple(parts.values())
        raise error
    placed = ", ".join(f"{quoted(part)} at {given[key]}" for key, part in parts.items())
    notes.append(f"The parts of the day were placed as stated: {placed}.")
    seconds = [time_of_day(given[label_key(text)], text) for text in texts]
    return np.array([*seconds, np.nan])[codes]


def time_of_day(text: str, part: str) -> float:
    """In seconds, from text such as 8, 8:30 or 7 pm."""
    whole_hour = f"{text}:00" if text.isdecimal() else text
    seconds = float(read_stamps([whole_hour]).clock[0])
    if np.isnan(seconds):
        raise InputError(f"The time of {quoted(part)}, {quoted(text)}, is no time of day. Write it as 8:30.")
    return seconds


def _beep_seconds(
    column: pd.Series, beep: Array, day: Positions, choices: DataChoices, notes: list[str]
) -> Array:
    import pandas as pd

    if choices.beep_hours is None:
        raise InputError(
            f"Column {quoted(column.name)} is read as beep numbers. State the hours between beeps "
            "(--beep-hours; in Python, beep_hours=)."
        )
    hours = typed_number(choices.beep_hours, "The number of hours between beeps")
    if hours <= 0:
        raise InputError("The number of hours between beeps must be above 0.")
    since_first = (beep - np.fmin.reduce(beep)) * hours
    notes.append(f"Beeps were placed {format_number(hours)} h apart, at the same times each day.")
    by_day = pd.Series(since_first).groupby(day)
    last, n_beeps = by_day.transform("max").to_numpy(), by_day.transform("nunique").to_numpy()
    # A few days with extra reports are no reason to change the spacing of all the others.
    is_crowded = (last >= 24) & (last < 2 * n_beeps * hours)
    if 0 < (n_crowded := len(np.unique(day[is_crowded]))) <= by_day.ngroups / 5 and (last < 24).any():
        since_first[is_crowded] *= max(last[last < 24].max(), 12) / last[is_crowded]
        notes.append(f"On days with more reports than that allows ({n_crowded:,}), they were placed closer.")
    if (is_late := since_first >= 24).any():
        widest = format_number(np.floor(2399 * hours / np.fmax.reduce(since_first)) / 100)
        problem = (
            f"would come a day or more after the first beep, at {format_number(hours)} h between beeps. "
            f"State at most {widest} hours (--beep-hours; in Python, beep_hours=), and check that beeps are "
            "counted anew each day."
        )
        raise fault(column, is_late, problem)
    return since_first * 3600
