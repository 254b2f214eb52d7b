"""Each row's time, from the one or two columns that hold it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array, InputError
from ctdash.model.numbers import to_number, typed_number
from ctdash.model.time_units import SECONDS_IN, as_time_unit, unit_name
from ctdash.readers.data.cells import (
    Mask,
    cell_number,
    fault,
    has_number_type,
    labels,
    numbers,
    sample,
    valid_numbers,
)
from ctdash.readers.data.choices import DataChoices, DateOrder
from ctdash.readers.data.codes import without_codes
from ctdash.readers.data.frames import find_column, quoted
from ctdash.readers.data.groups import Positions, within
from ctdash.readers.data.roles import is_beep_name, is_date_name, is_day_name
from ctdash.readers.data.scales import at_most_odd
from ctdash.readers.data.times.date_text import read_stamps
from ctdash.readers.data.times.dates import DAY, local_offsets, moments, utc_offsets
from ctdash.readers.data.times.within_day import MOST_A_DAY, clock_seconds, day_part_seconds, numbered_seconds

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["timestamp", "date", "clock", "epoch", "number", "other"]

_EPOCH_TICKS = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
_EARLIEST_EPOCH, _LATEST_EPOCH = 3e8, 4e9  # 1979 and 2096
_LARGEST_PLAIN = 1e7  # Dates such as 20240331 and epoch times are larger.
_SERIAL_OF_1970 = 25569
_SERIALS, _LIKELY_SERIALS = (30000, 60000), (36526, 51136)  # 1982 to 2064, and 2000 to 2040
_M_PATH = {"timeStampScheduled", "timeStampSent", "timeStampStart", "timeStampStop"}
_A_SUNDAY_NIGHT = 3 * DAY + 3 * 3600  # 4 January 1970, 03:00


@dataclass(frozen=True, eq=False)
class Times:
    """`values` are NaN for a row without a time.

    `shown` is what a range of times refers to: if `has_dates`, seconds from 1970 by the local clock, and
    otherwise the plain numbers or the day numbers. `zero` is where time 0 lies, in `unit`. `seconds` are the
    moments themselves, where `values` count from the first of them. `has_zone` says that those are in UTC.
    `start` is the one at time 0, and `counts_days` says that `shown` has day numbers. `period` is the column
    in each of whose values the times started again, and `pause` the least time between two of those.
    """

    values: Array
    unit: str | None
    shown: Array
    has_dates: bool = False
    order: DateOrder | None = None
    zero: float = 0.0
    seconds: Array | None = None
    has_zone: bool = False
    counts_days: bool = False
    start: float = 0.0
    period: str | None = None
    pause: float = np.inf

    @property
    def is_utc(self) -> bool:
        """Whether the file leaves the local clock unknown."""
        return self.has_zone and not (np.abs(self.shown - self.seconds) > 0).any()  # type: ignore[operator]

    def counted(self, seconds: Array) -> Array:
        """As `values` are, to the last digit, so that what happens at the time of a row is not after it."""
        return (seconds - self.start) / SECONDS_IN[self.unit or "hours"]

    def at(self, shown: Array, rows: Positions) -> Array:
        """The values of other moments, by the clock of these rows, which are one person's and in order."""
        if self.seconds is None:
            return shown
        if self.counts_days:
            return self.counted(shown * DAY)
        local = self.shown[rows]
        offset = np.round(local - self.seconds[rows])
        changes = np.flatnonzero(np.diff(offset))
        before, after = local[changes], local[changes + 1]
        # Summer time begins and ends early on a Sunday. Any other change is put halfway between its rows.
        sunday = after - (after - _A_SUNDAY_NIGHT) % (7 * DAY)
        switches = np.maximum.accumulate(np.where(sunday > before, sunday, (before + after) / 2))
        return self.counted(
            shown - offset[np.append(0, changes + 1)][np.searchsorted(switches, shown, "right")]
        )

    def counted_without(self, stray: Mask) -> Times:
        """From the first of the other rows."""
        if self.seconds is None or self.unit is None or not stray.any():
            return self
        start, per_unit = np.fmin.reduce(self.seconds[~stray]), SECONDS_IN[self.unit]
        return replace(self, values=(self.seconds - start) / per_unit, zero=start / per_unit, start=start)

    def dates(self, rows: Positions) -> NDArray[np.datetime64] | None:
        return np.round(self.shown[rows]).astype(np.int64).astype("datetime64[s]") if self.has_dates else None


def time_kind(column: pd.Series) -> Kind:
    """What most of a sample of the cells are."""
    if column.dtype.kind == "m":
        return "clock"
    if (
        has_number_type(column)
        and np.fmax.reduce(np.abs(numbers(column).values), initial=np.nan) < _LARGEST_PLAIN
    ):
        return "number"
    if not (texts := sample(column)):
        return "other"
    values = [value for value in map(cell_number, texts) if value is not None]
    if 2 * len(values) > len(texts):
        middle = float(np.median(values))
        if not any(19000101 <= middle / scale < 21000101 for scale in (1, 1e4, 1e6)):
            return "epoch" if _epoch_tick(middle) else "number"
    stamps = read_stamps(texts)
    has_date = ~np.isnan(stamps.year) & ~(stamps.month > 12) & ~(stamps.day > 31)
    if values and (has_date.sum() < len(values) or (stamps.day == 0).any()):
        return "number"
    if 2 * has_date.sum() > len(texts):
        return "timestamp" if (stamps.clock > 0).any() else "date"
    return "clock" if 2 * (~np.isnan(stamps.clock)).sum() > len(texts) else "other"


def _epoch_tick(value: float) -> str | None:
    fits = (name for name, ticks in _EPOCH_TICKS.items() if _EARLIEST_EPOCH < value / ticks < _LATEST_EPOCH)
    return next(fits, None)


def row_steps(frame: pd.DataFrame, person: Positions, choices: DataChoices, notes: list[str]) -> Times:
    """Each row is one step after that person's row before it. A prompt that was skipped is a step too."""
    import pandas as pd

    if choices.time:
        raise InputError("Choose a time column (--time) or the order of the rows (--row-order), not both.")
    steps = pd.Series(person).groupby(person).cumcount().to_numpy(dtype=float)
    # A file's rows without any value are not in the frame, but its index still counts them.
    if "sheets" in frame.attrs and len(frame) > 1 and not person.any() and frame.index.dtype.kind == "i":
        gaps = np.diff(frame.index)
        if gaps.min() > 0:
            steps = np.append(0.0, np.cumsum(np.round(gaps / gaps.min())))
    unit = as_time_unit(choices.time_unit)
    notes.append(
        f"The rows count as equal steps, in the order of the file. One {unit_name(unit)[:-1]} is one row."
    )
    return Times(steps, unit, steps)


def read_times(
    frame: pd.DataFrame, choices: DataChoices, notes: list[str], person: Positions | None = None
) -> Times:
    person = np.zeros(len(frame), np.intp) if person is None else person
    times = _from_columns(frame, choices, notes, person)
    if times.has_dates and not times.has_zone:
        _require_whole_day_clock(find_column(frame, choices.time[-1]), times.shown, person)
    return _in_zone(times, choices, notes) if choices.time_zone else times


def _require_whole_day_clock(column: pd.Series, local: Array, person: Positions) -> None:
    """A clock of 12 hours without AM and PM shows in rows that are in order, but for a jump back at noon."""
    rows = np.flatnonzero(~np.isnan(local))
    day, clock = np.divmod(local[rows], DAY)
    if not ((clock >= 3600) & (clock < 13 * 3600)).all():
        return
    days, is_same_person = np.diff(day), np.diff(person[rows]) == 0
    steps = np.diff(clock)[is_same_person & (days == 0)]
    jumps = (steps < -3600).sum()
    if jumps > max(3, len(steps) / 10) and not (days[is_same_person] < 0).any():
        raise InputError(
            f"The times in {quoted(column.name)} run from 1 to 12 o’clock and jump back within a day, so AM and PM "
            "seem to be missing. Add them, or write 14:30 for 2:30 PM."
        )


def _in_zone(times: Times, choices: DataChoices, notes: list[str]) -> Times:
    zone = str(choices.time_zone)
    if not times.has_dates or (times.has_zone and not times.is_utc):
        why = "have their own" if times.has_dates else "have no dates"
        notes.append(f"The time zone {quoted(zone)} was not used, because the times {why}.")
        return times
    if times.has_zone:
        notes.append(f"Times of day are by the clock of {zone}.")
        return replace(times, shown=times.shown + utc_offsets(zone, times.shown))
    offset = local_offsets(zone, times.shown)
    notes.append(f"Times were read by the clock of {zone}; intervals are the time that really passed.")
    if (unclear := np.isnan(offset) & ~np.isnan(times.shown)).any():
        offset[unclear] = local_offsets(zone, times.shown[unclear] - 3 * 3600)
        notes.append(
            f"Times in the hour in which the clock changed ({unclear.sum():,}) count as before the change."
        )
    elapsed = _elapsed(times.shown - offset, choices, times.shown, has_dates=True)
    return replace(elapsed, order=times.order, has_zone=True)


def _from_columns(frame: pd.DataFrame, choices: DataChoices, notes: list[str], person: Positions) -> Times:
    columns = [find_column(frame, name) for name in choices.time]
    if not 1 <= len({column.name for column in columns}) == len(columns) <= 3:
        raise InputError(
            "Choose the time: one column, or date and time, or day and beep (--time; in Python, time=). "
            "Without one, the rows can count as equal steps (--row-order; in Python, row_order=True)."
        )
    kinds = list(map(time_kind, columns))
    if len(columns) == 1:
        # m-Path counts its seconds by the participant's own clock, not in UTC.
        return _from_one(columns[0], kinds[0], choices, notes, is_local=columns[0].name in _M_PATH)
    if (
        kinds[0] == "clock"
        or kinds in (["number", "date"], ["other", "date"])
        or is_beep_name(str(columns[0].name))
    ):
        columns, kinds = columns[::-1], kinds[::-1]
    elif kinds == ["number", "number"] and is_day_name(str(columns[1].name)):
        columns = columns[::-1]
    return _from_two(columns, kinds, choices, notes, person)


def _from_one(column: pd.Series, kind: Kind, choices: DataChoices, notes: list[str], is_local: bool) -> Times:
    if kind == "number":
        values = _plain(column, choices, notes)
        is_stopwatch = as_time_unit(choices.time_unit) in ("seconds", "minutes")
        if are_serial_dates(column, values) and (is_date_name(str(column.name)) or not is_stopwatch):
            seconds = _serial_seconds(column, values, notes)
            return _elapsed(seconds, choices, seconds, has_dates=True)
        return Times(values, as_time_unit(choices.time_unit), values)
    if kind == "epoch":
        seconds = _epoch_seconds(column, choices, notes, "local time" if is_local else "UTC")
        return replace(_elapsed(seconds, choices, seconds, has_dates=True), has_zone=not is_local)
    found = moments(column, choices)
    if column.dtype.kind == "m":
        times = _elapsed(found.clock, choices, found.clock, origin=0.0)
        return replace(times, shown=times.values)
    if kind == "clock":
        raise InputError(
            f"Column {quoted(column.name)} has times of day, but no dates. Choose the date column too "
            f"(--time DATE,TIME)."
        )
    _require(column, np.isnan(found.date) & ~np.isnan(found.clock), "has no date. Add it.")
    if (n_bare := int((~np.isnan(found.date) & np.isnan(found.clock)).sum())) and (found.clock > 0).any():
        notes.append(f"In {quoted(column.name)}, dates without a time ({n_bare:,}) were read as midnight.")
    offset = found.offset
    if is_local and np.fmax.reduce(np.abs(offset)) == 0:  # mpathr labels the local clock as UTC.
        notes.append(f"{quoted(column.name)} was read as local time, which m-Path only labels as UTC.")
        offset = np.full(len(column), np.nan)
    return _dated(found.date + np.nan_to_num(found.clock), offset, found.order, choices, notes)


def are_serial_dates(column: pd.Series, values: Array) -> bool:
    """A spreadsheet counts days from 1900. Elapsed time would start near 0."""
    days = np.unique(values[~np.isnan(values)])
    if not len(days):
        return False
    if is_date_name(str(column.name)):
        return bool(_SERIALS[0] < days[0] and days[-1] < _SERIALS[1])
    is_diary = len(days) > 1 and np.median(np.diff(days)) <= 31
    return bool(is_diary and _LIKELY_SERIALS[0] < days[0] and days[-1] < _LIKELY_SERIALS[1])


def _serial_seconds(column: pd.Series, values: Array, notes: list[str]) -> Array:
    notes.append(f"{quoted(column.name)} was read as a spreadsheet's dates, which count days.")
    return np.round((values - _SERIAL_OF_1970) * DAY, 3)


def _from_two(
    columns: list[pd.Series],
    kinds: list[Kind],
    choices: DataChoices,
    notes: list[str],
    person: Positions,
) -> Times:
    days, moment, *minutes = columns
    if kinds[1] in ("date", "epoch") or kinds[0] == "epoch" or kinds == ["timestamp", "timestamp"]:
        raise InputError(
            f"{quoted(days.name)} and {quoted(moment.name)} are not a date and a time, or a day and a beep. "
            "Choose only one of them as the time."
        )
    offset = np.full(len(days), np.nan)
    if minutes:
        clock = clock_seconds(moment, minutes[0], choices)
    elif kinds[1] == "number":
        clock = numbered_seconds(moment, _plain(moment, choices, notes), within(person, days), choices, notes)
    elif kinds[1] == "other" and 0 < len(labels(moment).texts) <= MOST_A_DAY:
        clock = day_part_seconds(moment, choices, notes)
    else:
        found = moments(moment, choices)
        clock, offset = found.clock, found.offset
    if kinds[0] == "number":
        day = _plain(days, choices, notes)
        _require(days, day % 1 > 0, "is not a whole day number. Choose this column alone as the time.")
        if are_serial_dates(days, day):
            return _dated(_serial_seconds(days, day, notes) + clock, offset, None, choices, notes)
        _require_no_new_year(days, day)
        return replace(_elapsed(day * DAY + clock - np.nan_to_num(offset), choices, day), counts_days=True)
    dates = moments(days, choices)
    _require(days, np.isnan(dates.date) & ~np.isnan(dates.clock), "has no date. Add it.")
    return _dated(dates.date + clock, offset, dates.order, choices, notes)


def _require(column: pd.Series, faulty: Mask, problem: str) -> None:
    if faulty.any():
        raise fault(column, faulty, problem)


def _require_no_new_year(column: pd.Series, day: Array) -> None:
    """Days of the year start again at 1, which would put the end of a diary before its start."""
    distinct = np.unique(day[~np.isnan(day)])
    if len(distinct) > 1 and distinct[-1] in (365, 366) and distinct[0] in (1, 2):
        gaps = np.diff(distinct)
        if gaps.max() > 30 and np.median(gaps) == 1:
            problem = "seems to be a day of the year, and the count starts again. Use the dates instead."
            _require(column, day == distinct[0], problem)


def _plain(column: pd.Series, choices: DataChoices, notes: list[str]) -> Array:
    values = valid_numbers(column, choices.missing)
    # A time just before zero is a baseline, not a code.
    return without_codes(column, values, np.abs(values) > 9, bool(choices.missing), notes)


def _epoch_seconds(column: pd.Series, choices: DataChoices, notes: list[str], clock: str) -> Array:
    values = valid_numbers(column, choices.missing)
    filled = values[~np.isnan(values)]
    tick = (_epoch_tick(float(np.median(filled))) if len(filled) else None) or "seconds"
    seconds = values / _EPOCH_TICKS[tick]
    problem = f"is not in {tick} since 1970, as the other rows are. Correct it, or list it as a missing code."
    is_off = (seconds < _EARLIEST_EPOCH) | (seconds > _LATEST_EPOCH)
    # A rare 0, from a clock that was never set, is a stray date.
    is_unset = (np.abs(seconds) < DAY) & (is_off.sum() <= at_most_odd(len(filled)))
    _require(column, is_off & ~is_unset, problem)
    notes.append(f"{quoted(column.name)} was read as {tick} since 1970 ({clock}).")
    return seconds


def _dated(
    local: Array, offset: Array, order: DateOrder | None, choices: DataChoices, notes: list[str]
) -> Times:
    if order:
        notes.append(f"Dates were read {order.replace('-', ' ')}.")
    if np.fmax.reduce(offset) > np.fmin.reduce(offset):
        notes.append("The time zone changes within the data; intervals are the time that really passed.")
    times = _elapsed(local - np.nan_to_num(offset), choices, local, has_dates=True)
    return replace(times, order=order, has_zone=not np.isnan(offset).all())


def _elapsed(
    seconds: Array, choices: DataChoices, shown: Array, has_dates: bool = False, origin: float | None = None
) -> Times:
    unit = as_time_unit(choices.time_unit) or "hours"
    start = np.fmin.reduce(seconds) if origin is None else origin
    values, zero = (seconds - start) / SECONDS_IN[unit], start / SECONDS_IN[unit]
    return Times(
        values, unit, shown, has_dates, zero=zero, seconds=seconds if origin is None else None, start=start
    )


def in_range(times: Times, choices: DataChoices) -> Mask:
    inside = np.ones(len(times.values), dtype=bool)
    order = times.order or choices.dates
    if choices.since is not None:
        inside &= times.shown >= bounds(choices.since, "The start of the range", times.has_dates, order)[0]
    if choices.until is not None:
        inside &= times.shown <= bounds(choices.until, "The end of the range", times.has_dates, order)[1]
    return inside


def bounds(text: str, what: str, has_dates: bool, order: DateOrder | None) -> tuple[float, float]:
    """The first and the last moment that the text covers."""
    import pandas as pd

    if not has_dates:
        return (number := typed_number(text, what)), number
    if (value := to_number(text)) is not None and (tick := _epoch_tick(value)):
        return value / _EPOCH_TICKS[tick], value / _EPOCH_TICKS[tick]
    try:
        found = moments(pd.Series([text]), DataChoices(dates=order))
        date, clock = float(found.date[0]), float(found.clock[0])
    except InputError:
        date = clock = np.nan
    if np.isnan(date):
        raise InputError(f"{what}: {quoted(text)} is not a clear date. Write it as 2024-03-31.")
    return (date, date + DAY - 1e-6) if np.isnan(clock) else (date + clock, date + clock)
