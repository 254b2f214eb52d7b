"""From a data frame and the user's choices to a `Series`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_MAGNITUDE, MAX_VARIABLES
from ctdash.model.numbers import to_number
from ctdash.model.series import Series
from ctdash.readers.data.cells import Labels, Mask, in_order, labels, numbers, require_numbers
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.codes import without_codes
from ctdash.readers.data.frames import find_column, listed, place, quoted, require_size, with_names
from ctdash.readers.data.times import Times, in_range, read_times
from ctdash.readers.data.wide import as_long

if TYPE_CHECKING:
    import pandas as pd

MAX_GROUPS = 30


def to_series(frame: pd.DataFrame, choices: DataChoices) -> Series:
    rows = _read_rows(frame, choices)
    return rows.series(rows.name, {})


def split_series(frame: pd.DataFrame, choices: DataChoices, column: str) -> dict[str, Series]:
    """A series for each value of `column` that has usable rows, all with the same origin and unit of time."""
    rows = _read_rows(frame, choices)
    by = find_column(rows.frame, column)
    codes, texts = _sorted_labels(by, choices)
    present = np.unique(codes[(codes >= 0) & ~np.any(list(rows.unused.values()), axis=0)])
    if not 0 < len(present) <= MAX_GROUPS:
        raise InputError(
            f"Column {quoted(by.name)} has {len(present):,} values in the usable rows. "
            f"Split by a column with 1 to {MAX_GROUPS}."
        )
    reason = f"another value of {quoted(by.name)}"
    return {texts[k]: rows.series(f"{by.name} = {texts[k]}", {reason: codes != k}) for k in present}


@dataclass(frozen=True, eq=False)
class _Rows:
    """Every row of the frame, read. `unused` marks those to leave out, by reason."""

    frame: pd.DataFrame
    choices: DataChoices
    variables: tuple[str, ...]
    values: Array
    times: Times
    persons: Labels
    unused: dict[str, Mask]
    notes: list[str]

    @property
    def name(self) -> str:
        return str(self.frame.attrs.get("name", "Data"))

    def series(self, name: str, unwanted: dict[str, Mask]) -> Series:
        used, left_out = np.ones(len(self.values), dtype=bool), Counter[str]()
        for reason, marked in [*unwanted.items(), *self.unused.items()]:
            left_out[reason] += int((used & marked).sum())
            used &= ~marked
        if not used.any():
            counts = "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)
            raise InputError(f"No row is left to use ({counts}). Check the columns and the selection.")
        rows = np.flatnonzero(used)
        rows = self._without_repeats(rows[np.lexsort((self.times.values[rows], self.persons.codes[rows]))])
        left_out["a repeat of another row"] = int(used.sum()) - len(rows)
        if (is_empty := np.isnan(self.values[rows]).all(axis=0)).any():
            within = f" where {name}" if unwanted else ""
            raise InputError(
                f"Column {quoted(self.variables[is_empty.argmax()])} has no values in the rows used{within}. "
                "Leave it out."
            )
        present, person = np.unique(self.persons.codes[rows], return_inverse=True)
        return Series(
            self.variables,
            self.times.values[rows],
            self.values[rows],
            person,
            tuple(self.persons.texts[k] for k in present),
            self.times.unit,
            tuple((reason, count) for reason, count in left_out.items() if count),
            tuple(self.notes),
            name,
            float(self.times.zero),
            self.times.dates(rows),
        )

    def _without_repeats(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        is_tied = (np.diff(self.times.values[rows]) == 0) & (np.diff(self.persons.codes[rows]) == 0)
        earlier, later = rows[:-1][is_tied], rows[1:][is_tied]
        a, b = self.values[earlier], self.values[later]
        if (differs := ((a != b) & ~(np.isnan(a) & np.isnan(b))).any(axis=1)).any():
            raise self._same_time(earlier[differs.argmax()], later[differs.argmax()])
        return rows[np.append(True, ~is_tied)]

    def _same_time(self, first: int, second: int) -> InputError:
        columns = [find_column(self.frame, name) for name in self.choices.time]
        when = " ".join(str(column.iloc[second]) for column in columns)
        if self.choices.id is None:
            who, fix = (
                "",
                "If they are of different persons, choose the person column (--id; in Python, id=). Otherwise remove",
            )
        else:
            who, fix = f" for person {quoted(self.persons.texts[self.persons.codes[first]])}", "Remove"
        return InputError(
            f"Rows {self.frame.index[first]} and {self.frame.index[second]} have different values at the same "
            f"time{who}: {quoted(when)} in {listed([str(column.name) for column in columns])}. "
            f"{fix} one, or choose a more exact time."
        )


def _read_rows(frame: pd.DataFrame, choices: DataChoices) -> _Rows:
    frame = with_names(as_long(frame))
    if frame.empty:
        raise InputError("The table has no rows. Give one row for each measurement.")
    columns = _variable_columns(frame, choices)
    require_size(len(frame), len(columns))
    notes = list(frame.attrs.get("notes", ()))
    times = read_times(frame, choices, notes)
    persons = Labels(np.zeros(len(frame), dtype=np.intp), [""])
    if choices.id is not None:
        persons = _sorted_labels(find_column(frame, choices.id), choices)
    unused = {
        **_not_kept(frame, choices),
        "no time": np.isnan(times.values),
        "outside the range of times": ~in_range(times, choices),
        "no person": persons.codes < 0,
    }
    wanted = ~np.logical_or.reduce(list(unused.values()))
    values = np.column_stack([_values(column, wanted, choices, notes) for column in columns])
    # A skipped prompt often has no time either, and is best counted as what it is.
    is_empty = np.asarray(np.isnan(values).all(axis=1))
    unused["no time"] &= ~is_empty
    unused["outside the range of times"] &= ~np.isnan(times.values)
    unused["no values"] = is_empty
    return _Rows(frame, choices, tuple(str(c.name) for c in columns), values, times, persons, unused, notes)


def _variable_columns(frame: pd.DataFrame, choices: DataChoices) -> list[pd.Series]:
    if not 0 < len(choices.variables) <= MAX_VARIABLES:
        raise InputError(f"Choose 1 to {MAX_VARIABLES} variables (--variables; in Python, variables=).")
    columns = [find_column(frame, name) for name in choices.variables]
    taken = {find_column(frame, name).name for name in (*choices.time, choices.id) if name is not None}
    for column in columns:
        if column.name in taken:
            raise InputError(
                f"Column {quoted(column.name)} is chosen twice. Use it once: as the time, the person or a variable."
            )
        taken.add(column.name)
    return columns


def _values(column: pd.Series, wanted: Mask, choices: DataChoices, notes: list[str]) -> Array:
    values, faulty = numbers(column, choices.missing)
    require_numbers(column, faulty & wanted)
    values = without_codes(column, values, wanted, bool(choices.missing), notes)
    if (is_huge := (np.abs(values) > MAX_MAGNITUDE) & wanted).any():
        raise InputError(
            f"{place(column, int(is_huge.argmax()))} is too large. Keep within ±{MAX_MAGNITUDE:g}, or change the units."
        )
    return values


def _sorted_labels(column: pd.Series, choices: DataChoices) -> Labels:
    # Person 99 is a person, even where 99 marks a missing answer.
    codes, texts = labels(column, [code for code in choices.missing if to_number(code) is None])
    order = in_order(texts)
    return Labels(np.append(np.argsort(order), -1)[codes], [texts[k] for k in order])


def _not_kept(frame: pd.DataFrame, choices: DataChoices) -> dict[str, Mask]:
    if choices.where is None:
        if choices.keep:
            raise InputError("Values to keep need their column. Name it (--where; in Python, where=).")
        return {}
    column = find_column(frame, choices.where)
    if not choices.keep:
        return {}
    codes, texts = labels(column)
    kept = [k for value in choices.keep for k in _matches(value.strip(), texts, column)]
    return {f"another value of {quoted(column.name)}": ~np.isin(codes, kept)}


def _matches(value: str, texts: list[str], column: pd.Series) -> list[int]:
    if value in texts:
        return [texts.index(value)]
    number = to_number(value)
    if found := [
        k
        for k, text in enumerate(texts)
        if text.casefold() == value.casefold() or (number is not None and to_number(text) == number)
    ]:
        return found
    choices = listed([texts[k] for k in in_order(texts)])
    raise InputError(f"Column {quoted(column.name)} has no value {quoted(value)}. Choose from {choices}.")
