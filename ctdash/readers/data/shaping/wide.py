"""A row for each person, with the waves side by side: Y_T0, Y_T1, … and perhaps ctsem's intervals dT1, dT2, …"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.model import Array, InputError
from ctdash.readers.data.cells import has_number_type, valid_numbers
from ctdash.readers.data.codes import without_codes
from ctdash.readers.data.frames import column_names, place, quoted, require_size, with_names
from ctdash.readers.data.roles import is_person_name
from ctdash.readers.data.shaping.keys import find_keys
from ctdash.readers.data.totals import without_totals

if TYPE_CHECKING:
    import pandas as pd

_MARK = r"(?:t|w|wave|time|visit|week)"
# From the surest to the least sure. A bare number may also count the items of a scale.
_MEASURES = (
    rf"(?P<item>.+)[_. ]{_MARK}(?P<wave>\d{{1,4}})",
    rf"{_MARK}(?P<wave>\d{{1,4}})[_. ](?P<item>.+)",
    r"(?P<item>.*[^\d_. ])[_. ]?(?P<wave>\d{1,4})",
)
_INTERVAL = re.compile(r"dT(\d{1,4})", re.IGNORECASE)


def as_long(frame: pd.DataFrame, chosen: Collection[str] = ()) -> pd.DataFrame:
    """One row for each person and wave, with the columns "id" and "time". Other frames are left as they are.

    Each row keeps the index of the row that it came from. Without intervals, the time is the "wave"; such a
    table is left as it is if one of its measures is among the `chosen` variables, given in lower case.
    """
    import pandas as pd

    wide = with_names(frame)
    names = wide.columns.tolist()
    intervals = {int(found[1]): name for name in names if (found := _INTERVAL.fullmatch(name))}
    measures = _measures(wide, has_intervals=bool(intervals))
    stacked = {name.casefold() for by_wave in measures.values() for name in by_wave.values()}
    if not measures or (not intervals and not stacked.isdisjoint(chosen)):
        return frame
    wide = without_totals(wide)
    waves: Sequence[int] = sorted(set().union(*measures.values()))
    if intervals:
        waves = range(waves[0], waves[-1] + 1)
    used = {*intervals.values(), *(name for by_wave in measures.values() for name in by_wave.values())}
    person = next(filter(is_person_name, names), None)
    others = [name for name in names if name not in used and name != person]
    require_size(len(wide) * len(waves), 2 + len(measures) + len(others))
    rows, notes = np.repeat(np.arange(len(wide)), len(waves)), list(wide.attrs.get("notes", ()))
    columns = [
        rows + 1 if person is None else wide[person].array[rows],
        _times(wide, intervals, waves, notes).ravel() if intervals else np.tile(waves, len(wide)),
        *(_stacked(wide, by_wave, waves) for by_wave in measures.values()),
        *(wide[name].array[rows] for name in others),
    ]
    header = column_names(["id", "time" if intervals else "wave", *measures, *others])
    long = pd.DataFrame(dict(zip(header, columns, strict=True)), index=wide.index[rows])
    notes.append(f"The table is wide: each of its rows counts as {len(waves)}, one for each wave.")
    long.attrs = {**wide.attrs, "notes": tuple(notes)}
    return long


def _measures(wide: pd.DataFrame, has_intervals: bool) -> dict[str, dict[int, str]]:
    """Each item's column in each wave. Nothing, unless the rows are persons."""
    for pattern in _MEASURES[:1] if has_intervals else _MEASURES:
        measures: dict[str, dict[int, str]] = {}
        for found in filter(None, (re.fullmatch(pattern, name, re.IGNORECASE) for name in wide.columns)):
            measures.setdefault(found["item"], {})[int(found["wave"])] = found[0]
        if has_intervals:
            return measures
        measures = {item: by_wave for item, by_wave in measures.items() if len(by_wave) > 1}
        if measures and _has_row_for_each_person(wide, measures, is_marked=pattern != _MEASURES[-1]):
            return measures
    return {}


def _has_row_for_each_person(
    wide: pd.DataFrame, measures: dict[str, dict[int, str]], is_marked: bool
) -> bool:
    rest = wide.drop(columns=[name for by_wave in measures.values() for name in by_wave.values()])
    have_same_waves = len(measures) > 1 and len(set(map(frozenset, measures.values()))) == 1
    if not is_marked and not (have_same_waves and any(map(is_person_name, rest.columns))):
        return False
    person, time, is_sure = find_keys(rest)
    has_ids = any(is_person_name(name) and rest[name].is_unique for name in rest)
    return not (person and is_sure) and (not time or (is_marked and has_ids))


def _times(wide: pd.DataFrame, intervals: dict[int, str], waves: Sequence[int], notes: list[str]) -> Array:
    """After a missing interval, a person's times are unknown."""
    # Waves that count from 1 have intervals that count from 1 or from 2.
    first = 1 if waves[0] == 0 else min(intervals)
    steps = np.zeros((len(wide), len(waves)))
    for k in range(1, len(waves)):
        if (name := intervals.get(first + k - 1)) is None:
            raise InputError(
                f"The table has a wave T{waves[k]}, but no column {quoted(f'dT{first + k - 1}')} with the "
                "interval before it. Add that column."
            )
        column = wide[name]
        values = valid_numbers(column)
        steps[:, k] = without_codes(column, values, np.abs(values) > 9, True, notes)
        if (is_negative := steps[:, k] < 0).any():
            raise InputError(
                f"{place(column, int(is_negative.argmax()))} is a negative interval. Correct it."
            )
    return steps.cumsum(axis=1)


def _stacked(wide: pd.DataFrame, by_wave: dict[int, str], waves: Sequence[int]) -> Any:
    columns = {wave: wide[name] for wave, name in by_wave.items()}
    dtype = float if all(map(has_number_type, columns.values())) else object
    values = np.full((len(wide), len(waves)), np.nan, dtype=dtype)
    for wave, column in columns.items():
        values[:, waves.index(wave)] = column.to_numpy(dtype=dtype, na_value=np.nan)
    return values.ravel()
