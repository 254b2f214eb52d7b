"""From a data frame and the user's choices to a `Series`."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import to_number
from ctdash.model.series import Odd, OddKind, Series, odd_notes
from ctdash.model.time_units import format_duration
from ctdash.readers.data.cells import FaultyRowsError, Labels, Mask, as_label, in_order, labels
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.daily import once_a_day
from ctdash.readers.data.frames import find_column, listed, quoted, row_name
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.inputs.columns import InputColumn
from ctdash.readers.data.inputs.reading import ROLES, Source, read_inputs
from ctdash.readers.data.inputs.schedule import Schedule
from ctdash.readers.data.inputs.timeline import Timeline
from ctdash.readers.data.persons import are_few, require_one_person, spoiled_persons, with_one_spelling
from ctdash.readers.data.predictors import PredictorColumn, read_predictors
from ctdash.readers.data.shaping.reports import as_reports
from ctdash.readers.data.times.columns import Times, in_range, read_times, row_steps
from ctdash.readers.data.times.odd import are_rare, has_many, repeated_answers, stray_dates
from ctdash.readers.data.times.periods import in_periods
from ctdash.readers.data.variables import Selection, Variables, read_variables, select
from ctdash.readers.data.written import as_written

if TYPE_CHECKING:
    import pandas as pd

MAX_GROUPS = 30
_STRAY, _MISTYPED = "a stray date", "a mistyped score and no other"
_MUDDLED, _A_PERSON = "many different answers at the same times", "a person with "


def to_series(frame: pd.DataFrame, choices: DataChoices, allow_empty: bool = False) -> Series:
    """`allow_empty`: a variable may have no values at all, and a schedule no time within the diary."""
    rows = _read_rows(frame, choices)
    if not allow_empty:
        rows.require_scheduled()
    return rows.series(rows.name, {}, allow_empty)


def split_series(frame: pd.DataFrame, choices: DataChoices, column: str) -> dict[str, Series]:
    """A series for each value of `column` that has usable rows, all with the same origin and unit of time."""
    rows = _read_rows(frame, choices, column)
    by = find_column(rows.frame, column)
    roles = {str(one.column.name): "a predictor" for one in rows.predictors}
    roles |= {one.what.column: ROLES[one.what.kind] for one in rows.inputs if isinstance(one, InputColumn)}
    if role := roles.get(str(by.name)):
        raise InputError(f"{quoted(by.name)} is both {role} and the column to split by. Use it as only one.")
    rows.require_scheduled()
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
    """Every row of the frame, read. `unused` marks those to leave out, by reason.

    `selected` marks those that the user asked for, also if they are of no use, as a skipped prompt is.
    `spoiled` says why all rows of a person, by position, were left unread.
    """

    frame: pd.DataFrame
    choices: DataChoices
    variables: Variables
    times: Times
    persons: Labels
    unused: dict[str, Mask]
    selected: Mask
    spoiled: dict[int, str]
    is_stray: Mask
    predictors: list[PredictorColumn]
    inputs: list[Source]
    notes: list[str]

    @property
    def name(self) -> str:
        return str(self.frame.attrs.get("name", "Data"))

    @property
    def values(self) -> Array:
        return self.variables.values

    def require_scheduled(self) -> None:
        for one in self.inputs:
            if isinstance(one, Schedule):
                one.require_overlap(self.selected)

    def series(self, name: str, unwanted: dict[str, Mask], allow_empty: bool = False) -> Series:
        used, left_out = np.ones(len(self.values), dtype=bool), Counter[str]()
        concerns = used.copy()
        for reason, marked in [*unwanted.items(), *self.unused.items()]:
            left_out[reason] += int((used & marked).sum())
            used &= ~marked
            if reason not in (_STRAY, _MISTYPED):
                concerns &= ~marked
        if not used.any():
            counts = "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)
            raise InputError(f"No row is left to use ({counts}). Check the columns and the selection.")
        require_one_person(self.frame, self.times, np.flatnonzero(used), self.choices)
        rows = self._without_copies(_in_order(used, self.times, self.persons))
        left_out["a repeat of another row"] = int(used.sum()) - len(rows)
        own, unusable = ~np.logical_or.reduce([~self.selected, *unwanted.values()]), dict(self.spoiled)
        for reason, marked in self._doubtful(rows, own).items():
            theirs = marked[self.persons.codes[rows]]
            unusable |= dict.fromkeys(self.persons.codes[rows[theirs]].tolist(), reason)
            rows, left_out[_A_PERSON + reason] = rows[~theirs], int(theirs.sum())
        repeats = self._repeats(rows)
        dropped = [k for k, odd in repeats.items() if not odd.kept]
        rows, left_out["a repeated answer"] = rows[~np.isin(rows, dropped)], len(dropped)
        names, ends = self.variables.names, self.variables.ends
        if (is_empty := np.isnan(self.values[rows]).all(axis=0)).any() and not allow_empty:
            within = f" where {name}" if unwanted else ""
            raise InputError(
                f"Column {quoted(names[is_empty.argmax()])} has no values in the rows used{within}. "
                "Leave it out."
            )
        found = sorted([*repeats.items(), *self._slips(concerns)], key=lambda entry: entry[0])
        odd = tuple(one for _, one in found)
        notes = [*odd_notes(odd), *self.notes]
        values, daily = once_a_day(self.variables, self.times, rows, self.persons.codes[rows], notes)
        has_answer = ~np.isnan(values).all(axis=1)
        left_out["only a copy of the day’s answer"] = int((~has_answer).sum())
        rows, values = rows[has_answer], values[has_answer]
        present, person = np.unique(self.persons.codes[rows], return_inverse=True)
        absent = np.setdiff1d(self.persons.codes[own], [-1, *present]).tolist()
        predictors = tuple(one.of_persons(self.persons, present, own, notes) for one in self.predictors)
        telling = own & np.isin(self.persons.codes, present)
        telling[dropped] = False  # A repeated answer tells of the same event again.
        return Series(
            names,
            _apart(self.times.values[rows], person, notes),
            values,
            person,
            tuple(self.persons.texts[k] for k in present),
            self.times.unit,
            tuple((reason, count) for reason, count in left_out.items() if count),
            tuple(notes),
            name,
            zero=float(self.times.zero),
            dates=self.times.dates(rows),
            scale_ends=tuple(ends[name] for name in names),
            odd=odd,
            date_order=self.times.order,
            counts_days=self.times.counts_days,
            by_row_order=self.choices.row_order,
            period=self.times.period,
            pause=self.times.pause,
            daily=tuple(daily.items()),
            item_ends=tuple(entry for entry in ends.items() if entry[0] not in names),
            predictors=predictors,
            unusable=tuple((self.persons.texts[k], unusable.get(k, "no usable rows")) for k in absent),
            exposures=tuple(each for one in self.inputs for each in one.exposures(telling, present)),
            written=as_written(
                self.frame, select(self.frame, self.choices).columns, self.times, self.persons, own
            ),
        )

    def _is_tied(self, rows: Positions) -> Mask:
        """Which rows have the person and the time of the one before."""
        times, person = self.times.values[rows], self.persons.codes[rows]
        return np.append(False, (np.diff(times) == 0) & (np.diff(person) == 0))

    def _without_copies(self, rows: Positions) -> Positions:
        is_copy = self._is_tied(rows)
        tied = np.flatnonzero(is_copy)
        a, b = self.values[rows[tied - 1]], self.values[rows[tied]]
        is_copy[tied] = ((a == b) | (np.isnan(a) & np.isnan(b))).all(axis=1)
        return rows[~is_copy]

    def _doubtful(self, rows: Positions, own: Mask) -> dict[str, Mask]:
        """[person], by reason: those whose rows contradict each other, if they are few. Two may share an id."""
        person, everyone = self.persons.codes[rows], np.arange(len(self.persons.texts))
        found = {_MUDDLED: np.isin(everyone, np.flatnonzero(has_many(self._is_tied(rows), person)))}
        for one in self.predictors:
            varies = one.varies(self.persons, own) & np.isin(everyone, person)
            found[f"different values of {quoted(one.column.name)}"] = varies
        return found if are_few(np.logical_or.reduce(list(found.values())), person) else {}

    def _repeats(self, rows: Positions) -> dict[int, Odd]:
        """By position in the frame."""
        is_tied, times, person = self._is_tied(rows), self.times.values, self.persons.codes
        if not are_rare(is_tied, person[rows]):
            raise self._same_time(rows, is_tied)
        is_repeat = is_tied.copy()
        is_repeat[~is_tied] = repeated_answers(times[rows[~is_tied]], person[rows[~is_tied]])
        found = {}
        for k in np.flatnonzero(is_repeat):
            first, second = rows[k - 1 : k + 1].tolist()
            # Two questionnaires, one after the other, share no item.
            if is_tied[k] or not np.isnan(self.values[first] + self.values[second]).all():
                gap = format_duration(times[second] - times[first], self.times.unit, 2)
                when = "has the same time as" if is_tied[k] else f"comes only {gap} after"
                text = f"{self._row(second)} {when} row {row_name(self.frame, first)}, and looks like a repeated answer."
                found[second] = self._odd("repeat", second, text)
        return found

    def _slips(self, concerns: Mask) -> list[tuple[int, Odd]]:
        """The stray dates and mistyped scores among these rows."""
        whose = "this person’s" if self.choices.id else "the"
        dates = [
            (
                k,
                self._odd(
                    "date", k, f"{self._row(k)} is far from {whose} other times, and looks like a stray date."
                ),
            )
            for k in np.flatnonzero(self.is_stray & concerns).tolist()
        ]
        return dates + [
            (k, self._odd("score", k, text)) for k, text in self.variables.mistyped if concerns[k]
        ]

    def _odd(self, kind: OddKind, position: int, finding: str) -> Odd:
        row, person = row_name(self.frame, position), self.persons.texts[self.persons.codes[position]]
        return Odd(kind, int(row) if row.isdecimal() else row, finding, self.choices.keeps(row), person)

    def _when(self, position: int) -> str:
        cells = (as_label(find_column(self.frame, name).iloc[position]) for name in self.choices.time)
        return quoted(" ".join(cells) or f"step {self.times.shown[position]:g}")

    def _row(self, position: int) -> str:
        who = ""
        if self.choices.id:
            who = f", person {quoted(self.persons.texts[self.persons.codes[position]])}"
        return f"Row {row_name(self.frame, position)} ({self._when(position)}{who})"

    def _same_time(self, rows: Positions, is_tied: Mask) -> InputError:
        first = rows[is_tied.argmax() - 1]
        second = rows[is_tied.argmax()]
        columns = [find_column(self.frame, name) for name in self.choices.time]
        fix = "remove one, or choose a more exact time."
        name = self._telling_apart(rows, is_tied)
        if name is not None:
            fix = (
                f"split by {quoted(name)}, which tells such rows apart (--split; in Python, fit_split), "
                "or select one of its values (--where; in Python, where= and keep=)."
            )
            if not self.times.has_dates:
                fix += (
                    f" If the times start again in each, make it the period (--period {shlex.quote(name)}; "
                    "in Python, period=)."
                )
            if len(self.variables.names) == 1:
                fix += " If each row holds one question, head the two columns “question” and “answer”."
        if self.choices.id is None:
            persons = "If they are of different persons, choose the person column (--id; in Python, id=)."
            who = ""
            fix = f"{persons} Otherwise {fix}"
        else:
            who = f" for person {quoted(self.persons.texts[self.persons.codes[first]])}"
            fix = fix[0].upper() + fix[1:]
        return InputError(
            f"Rows {self.frame.index[first]} and {self.frame.index[second]} have different values at the same "
            f"time{who}: {self._when(second)} in {listed([str(column.name) for column in columns])}. "
            f"{fix}"
        )

    def _telling_apart(self, rows: Positions, is_tied: Mask) -> str | None:
        """The column, such as a period, with the fewest values within each of which ties are rare."""
        moment, person = np.cumsum(~is_tied), self.persons.codes[rows]
        # A rating can tell a few rows apart by chance, but has more values than there are rows at one time.
        most, found = min(2 * np.bincount(moment).max(), MAX_GROUPS), {}
        for name in self.frame.columns.difference(list(self.variables.ends), sort=False):
            if len(labels(self.frame[name].iloc[rows[:100]]).texts) > most:  # Spares reading most columns.
                continue
            codes, texts = labels(self.frame[name].iloc[rows])
            if 2 <= len(texts) <= most and (codes >= 0).all():
                order = np.lexsort((codes, moment))
                left = np.append(False, (np.diff(moment[order]) == 0) & (np.diff(codes[order]) == 0))
                if 10 * left.sum() < is_tied.sum() and are_rare(left, person):
                    found[name] = len(texts)
        return min(found, key=found.__getitem__, default=None)


def _in_order(marked: Mask, times: Times, persons: Labels) -> Positions:
    rows = np.flatnonzero(marked)
    return rows[np.lexsort((times.values[rows], persons.codes[rows]))]


def _apart(times: Array, person: Positions, notes: list[str]) -> Array:
    """A series has one row at a time, so an answer that is kept at another's time moves a little later."""
    gaps, is_within = np.diff(times), np.diff(person) == 0
    is_tied = np.append(False, is_within & (gaps == 0))
    if not is_tied.any():
        return times
    position = np.arange(len(times))
    rank = position - np.maximum.accumulate(np.where(is_tied, 0, position))
    notes.append("An answer that was kept at the very time of another was placed just after it.")
    return times + rank / rank.max() * gaps[is_within & (gaps > 0)].min(initial=np.ptp(times) or 1) / 100


def _stray(times: Times, persons: Labels, is_kept: Mask) -> Mask:
    """Judged on all rows, so that no selection makes a row stray, and no empty row sets the origin.

    The rows that are not kept may be other people's, so a kept one must be stray among the kept ones too.
    """
    is_stray = _stray_among(persons.codes >= 0, times, persons)
    if (is_stray & is_kept).any():
        is_stray &= _stray_among(is_kept, times, persons) | ~is_kept
    return is_stray


def _stray_among(marked: Mask, times: Times, persons: Labels) -> Mask:
    rows = _in_order(marked & ~np.isnan(times.values), times, persons)
    moments = times.shown if times.has_dates else times.values
    is_stray = np.zeros(len(moments), dtype=bool)
    is_stray[rows] = stray_dates(moments[rows], persons.codes[rows], rows, times.has_dates)
    return is_stray


def _read_rows(frame: pd.DataFrame, choices: DataChoices, split: str | None = None) -> _Rows:
    frame = with_one_spelling(as_reports(frame, choices.variables), choices)
    if frame.empty:
        raise InputError("The table has no rows. Give one row for each measurement.")
    chosen = select(frame, choices)
    persons = Labels(np.zeros(len(frame), dtype=np.intp), [""])
    if choices.id is not None:
        persons = _sorted_labels(find_column(frame, choices.id), choices)
    notes, spoiled = list(frame.attrs.get("notes", ())), dict[int, str]()
    while True:
        try:
            return _read_cells(frame, choices, chosen, persons, spoiled, split, [*notes])
        except FaultyRowsError as error:
            if not (more := spoiled_persons(error.rows, persons, spoiled)):
                raise
            spoiled |= dict.fromkeys(more, f"many faulty cells in {error.column}")
            notes.append(str(error))
            # Blank, so that their cells have no say in any code, scale or order of dates.
            columns = {*chosen.columns, *(str(find_column(frame, name).name) for name in choices.time)}
            frame = frame.copy()
            for name in columns:
                frame[name] = frame[name].mask(np.isin(persons.codes, more))


def _read_cells(
    frame: pd.DataFrame,
    choices: DataChoices,
    chosen: Selection,
    persons: Labels,
    spoiled: dict[int, str],
    split: str | None,
    notes: list[str],
) -> _Rows:
    not_kept = _not_kept(frame, choices)
    is_kept = ~np.logical_or.reduce([persons.codes < 0, *not_kept.values()])
    if choices.row_order:
        times = row_steps(frame, np.where(is_kept, persons.codes, -1), choices, notes)
    else:
        times = read_times(frame, choices, notes, persons.codes)
    by = None if split is None else str(find_column(frame, split).name)
    times = in_periods(frame, times, persons.codes, is_kept, choices, by, notes)
    is_outside = ~in_range(times, choices)
    has_range = choices.since is not None or choices.until is not None
    is_spoiled = np.isin(persons.codes, list(spoiled))
    selected = ~np.logical_or.reduce([*not_kept.values(), is_outside & has_range & ~is_spoiled])
    unused = {
        **not_kept,
        **{
            _A_PERSON + why: np.isin(persons.codes, [k for k in spoiled if spoiled[k] == why])
            for why in spoiled.values()
        },
        "no time": np.isnan(times.values),
        "outside the range of times": is_outside,
        "no person": persons.codes < 0,
    }
    is_stray = _stray(times, persons, is_kept)
    is_dropped = is_stray.copy()
    is_dropped[is_stray] = [not choices.keeps(row_name(frame, k)) for k in np.flatnonzero(is_stray).tolist()]
    wanted = ~np.logical_or.reduce([*unused.values(), is_dropped])
    variables = read_variables(frame, chosen, choices, wanted, persons.codes, notes)
    # A skipped prompt often has no time either, and is best counted as what it is.
    is_empty = np.asarray(np.isnan(variables.values).all(axis=1))
    is_emptied = is_empty & np.isin(np.arange(len(frame)), [k for k, _ in variables.mistyped])
    unused["no time"] &= ~is_empty
    unused["outside the range of times"] &= ~np.isnan(times.values)
    unused |= {"no values": is_empty & ~is_emptied, _STRAY: is_dropped, _MISTYPED: is_emptied}
    theirs = np.isin(persons.codes, persons.codes[wanted & ~is_empty])
    predictors = read_predictors(frame, choices, (*chosen.names, *chosen.columns), theirs, notes)
    times = times.counted_without(is_dropped)
    inputs = []
    if choices.has_inputs:
        line = Timeline(
            times, persons, _in_order(theirs & ~np.isnan(times.values) & ~is_dropped, times, persons)
        )
        inputs = read_inputs(frame, choices, chosen, line, selected & theirs, notes)
    return _Rows(
        frame,
        choices,
        variables,
        times,
        persons,
        unused,
        selected,
        spoiled,
        is_stray,
        predictors,
        inputs,
        notes,
    )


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
