"""What a table's columns hold, and a first guess at which to use."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctdash.model import InputError
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers.data import roles
from ctdash.readers.data.cells import has_number_type, in_order, is_numeric, labels
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.frames import with_names
from ctdash.readers.data.items import find_items, first_few, worded_columns
from ctdash.readers.data.shaping.keys import find_keys
from ctdash.readers.data.shaping.reports import as_reports
from ctdash.readers.data.times.columns import time_kind

if TYPE_CHECKING:
    import pandas as pd

MAX_LEVELS = 30


@dataclass(frozen=True)
class Column:
    """`levels` are the distinct values, sorted, if there are at most 30. `worded`: it seems a rating in words."""

    name: str
    numeric: bool
    levels: tuple[str, ...] = ()
    worded: bool = False
    header: str = ""  # The whole question, if `name` is short for it.


def columns(frame: pd.DataFrame) -> list[Column]:
    frame = _long(frame)
    worded, headers = (
        worded_columns(frame),
        {short: whole for whole, short in frame.attrs.get("short_names", {}).items()},
    )
    return [
        Column(str(name), is_numeric(column), _levels(column), name in worded, headers.get(name, ""))
        for name, column in frame.items()
    ]


def _long(frame: pd.DataFrame) -> pd.DataFrame:
    """A fault in the table's shape is left for `to_series` to name."""
    try:
        return as_reports(frame)
    except InputError:
        return with_names(frame)


def _levels(column: pd.Series) -> tuple[str, ...]:
    if has_number_type(column) and column.nunique() > MAX_LEVELS:
        return ()
    if not has_number_type(column) and len(labels(column.iloc[:200]).texts) > MAX_LEVELS:
        return ()
    texts = labels(column).texts
    return tuple(texts[k] for k in in_order(texts)) if len(texts) <= MAX_LEVELS else ()


def propose(frame: pd.DataFrame) -> DataChoices:
    """What cannot be guessed is left empty."""
    frame = _long(frame)
    if frame.empty:
        return DataChoices()
    person, time, is_sure = find_keys(frame)
    unit = named_unit(time) if time and time_kind(frame[time[0]]) == "number" else None
    return DataChoices(
        time, first_few(find_items(frame, time, person)), person if is_sure else None, time_unit=unit
    )


def named_unit(time: tuple[str, ...]) -> str | None:
    """That of a single column of plain numbers, such as "hours" or "dayno"."""
    if len(time) != 1:
        return None
    if roles.is_day_name(time[0]) and not roles.is_date_name(time[0]):
        return "days"
    words = roles.words(time[0]).split()
    return next((unit for unit in SECONDS_IN if unit in words or unit[:-1] in words), None)


def likeness_to_a_diary(frame: pd.DataFrame) -> tuple[bool, ...]:
    """To choose among a file's tables: it has times and items; they are as answered, not interpolated; it has dates."""
    frame = _long(frame)
    person, time, _ = find_keys(frame)
    items = find_items(frame, time, person).values()
    is_raw = 2 * sum(item.is_whole for item in items) > len(items)
    return bool(time and items), is_raw, any(time_kind(frame[name]) != "number" for name in time)


def all_items(frame: pd.DataFrame, choices: DataChoices) -> tuple[str, ...]:
    """The columns that look like the diary's items."""
    frame = _long(frame)
    person = choices.id if choices.id in frame.columns else None
    return tuple(find_items(frame, choices.time, person))
