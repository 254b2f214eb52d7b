"""What a table's columns hold, and a first guess at which to use."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import InputError
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers.data import roles
from ctdash.readers.data.cells import has_number_type, in_order, is_numeric, labels, numbers
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.frames import with_names
from ctdash.readers.data.scales import ordinary_scores
from ctdash.readers.data.times.columns import Kind, time_kind
from ctdash.readers.data.wide import as_long

if TYPE_CHECKING:
    import pandas as pd

MAX_LEVELS = 30
_N_PROPOSED, _N_TAKEN_WHOLE = 4, 6


@dataclass(frozen=True)
class Column:
    """`levels` are the distinct values, sorted, if there are at most 30."""

    name: str
    numeric: bool
    levels: tuple[str, ...] = ()


def columns(frame: pd.DataFrame) -> list[Column]:
    return [Column(str(name), is_numeric(column), _levels(column)) for name, column in _long(frame).items()]


def _long(frame: pd.DataFrame) -> pd.DataFrame:
    """A fault in a wide table is left for `to_series` to name."""
    try:
        return with_names(as_long(frame))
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
    person = _person(frame)
    kinds = {str(name): _kind(column) for name, column in frame.items() if name != person}
    time = _time(frame, kinds)
    items = [name for name, kind in kinds.items() if kind == "number" and name not in time]
    unit = None
    if len(time) == 1 and kinds[time[0]] == "number":
        words = roles.words(time[0]).split()
        unit = next((unit for unit in SECONDS_IN if unit in words or unit[:-1] in words), None)
    return DataChoices(time, _variables(frame, items, person), person, time_unit=unit)


def has_time(frame: pd.DataFrame) -> bool:
    frame = _long(frame)
    return bool(_time(frame, {str(name): _kind(column) for name, column in frame.items()}))


def all_items(frame: pd.DataFrame, choices: DataChoices) -> tuple[str, ...]:
    """The columns that look like the diary's items: they vary, are often answered, and are ratings if most are."""
    frame = _long(frame)
    taken = (*choices.time, choices.id)
    names = [str(name) for name, column in frame.items() if name not in taken and _kind(column) == "number"]
    usable = _usable(frame, names, choices.id if choices.id in frame.columns else None)[0]
    ratings = [
        name for name in usable if (item := ordinary_scores(numbers(frame[name]).values)) and item.scale
    ]
    return tuple(ratings if 2 * len(ratings) > len(usable) else usable)


def _kind(column: pd.Series) -> Kind:
    if has_number_type(column) and not (np.abs(numbers(column).values) > 1e7).any():
        return "number"
    return time_kind(column)


def _person(frame: pd.DataFrame) -> str | None:
    """A column with a new value in every row numbers the answers, not the persons."""
    names = frame.columns.tolist()
    ends_in_id = [name for name in names if roles.words(name).endswith(" id")]
    for name in [*filter(roles.is_person_name, names), *ends_in_id]:
        codes, texts = labels(frame[name])
        is_named = roles.is_person_name(name)
        if 1 < len(texts) < (codes >= 0).sum() and (is_named or not roles.is_other_id_name(name)):
            return name
    return None


def _time(frame: pd.DataFrame, kinds: dict[str, Kind]) -> tuple[str, ...]:
    def best(*wanted: Kind) -> str | None:
        names = [
            name
            for name, kind in kinds.items()
            if kind in wanted
            and (kind != "epoch" or roles.is_time_name(name) or frame[name].nunique() > len(frame) / 2)
        ]
        return min(names, key=roles.time_name_rank, default=None)

    stamp, date, clock = best("timestamp", "epoch"), best("date"), best("clock")
    plain = [name for name, kind in kinds.items() if kind == "number"]
    day, beep = next(filter(roles.is_day_name, plain), None), next(filter(roles.is_beep_name, plain), None)
    named = min(filter(roles.is_time_name, plain), key=roles.plain_time_rank, default=None)
    if date and roles.time_name_rank(date) > 3:
        date = None
    exact = named if named and roles.plain_time_rank(named) == 0 else None
    options = [
        [stamp],
        [date, clock],
        [day, clock],
        [date, beep],
        [date],
        [exact],
        [day, beep],
        [named],
        [beep],
    ]
    return next((tuple(filter(None, option)) for option in options if all(option)), ())


def _usable(
    frame: pd.DataFrame, names: list[str], person: str | None
) -> tuple[dict[str, int], dict[str, bool]]:
    """How many values each possible item has, and whether they are graded."""
    persons = np.zeros(len(frame)) if person is None else labels(frame[person]).codes
    order = np.argsort(persons, kind="stable")
    filled, is_graded = {}, {}
    for name in names:
        if roles.is_bookkeeping_name(name):
            continue
        values, faulty = numbers(frame[name])
        # An item with faulty cells is still proposed, so that its fault is named.
        values = np.where(faulty, labels(frame[name]).codes, values)[order] if faulty.any() else values[order]
        known = ~np.isnan(values)
        values = values[known]
        steps = np.diff(values)[np.diff(persons[order][known]) == 0]
        # Traits, doses and phases hardly ever change, and counters only go up.
        is_counter = len(steps) > 5 and (steps == 1).mean() > 0.9
        if len(steps) and (steps != 0).mean() > 0.1 and not is_counter:
            filled[name] = len(values)
            counts = np.unique(values, return_counts=True)[1]
            is_graded[name] = len(counts) > 2 and counts.max() < 0.7 * len(values)
    most = max(filled.values(), default=0)
    return {name: count for name, count in filled.items() if count >= most / 2}, is_graded


def _variables(frame: pd.DataFrame, names: list[str], person: str | None) -> tuple[str, ...]:
    filled, is_graded = _usable(frame, names, person)
    if len(filled) <= _N_TAKEN_WHOLE:
        return tuple(filled)
    # Not the fullest column: one that was computed from the times is filled for skipped prompts too.
    usual = np.median(list(filled.values()))
    best = sorted(filled, key=lambda name: (filled[name] < 0.9 * usual, not is_graded[name]))[:_N_PROPOSED]
    return tuple(name for name in filled if name in best)
