"""The chosen variables' values and scales: without codes and mistyped scores, and with items merged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_MAGNITUDE, MAX_VARIABLES
from ctdash.model.numbers import format_number
from ctdash.model.series import DailyRow, Ends, format_ends
from ctdash.readers.data.cells import Mask, fault, numbers, require_numbers
from ctdash.readers.data.choices import DataChoices, signed_item
from ctdash.readers.data.codes import (
    FREQUENT,
    Code,
    codes_of_items,
    is_large_code,
    require_no_doubts,
    take_out,
)
from ctdash.readers.data.frames import find_column, place, quoted, require_size, row_name
from ctdash.readers.data.merging import Part, merged
from ctdash.readers.data.mistyped import far_off
from ctdash.readers.data.scales import (
    LONGEST_LIKERT,
    Scores,
    ordinary_scores,
    other_items,
    proposed_ends,
    scores,
)
from ctdash.readers.data.shaping.answers import scored

if TYPE_CHECKING:
    import pandas as pd


class Finding(NamedTuple):
    """What is odd about the row at a position of the frame."""

    position: int
    text: str


@dataclass(frozen=True, eq=False)
class Variables:
    """`values` is [row of the frame, variable]. `ends` also has those of the items of merged scores."""

    names: tuple[str, ...]
    values: Array
    ends: dict[str, Ends | None]
    mistyped: list[Finding]
    daily: dict[str, DailyRow]


@dataclass(frozen=True)
class Selection:
    """The variables' names, the columns behind them, and each merged score's (column, is reversed).

    `shown` has, for each of `names`, what the model calls it.
    """

    names: tuple[str, ...]
    columns: tuple[str, ...]
    merges: dict[str, list[tuple[str, bool]]]
    shown: dict[str, str]


def select(frame: pd.DataFrame, choices: DataChoices) -> Selection:
    if not 0 < len(choices.variables) <= MAX_VARIABLES:
        raise InputError(f"Choose 1 to {MAX_VARIABLES} variables (--variables; in Python, variables=).")
    merges = {name: _items(frame, name, items) for name, items in choices.merge}
    renamed = {_name(frame, merges, old): new for old, new in choices.rename}
    for old, new in renamed.items():
        if any(new.casefold() == other.casefold() for other in (*frame.columns, *merges) if other != old):
            raise InputError(f"The new name {quoted(new)} is that of another column. Choose another.")
    names = tuple(_name(frame, merges, name) for name in choices.variables)
    taken = [str(find_column(frame, name).name) for name in (*choices.time, choices.id) if name is not None]
    items = [item for parts in merges.values() for item, _ in parts]
    for k, name in enumerate((*names, *items)):
        if name in taken or (k < len(names) and name in names[:k]):
            raise InputError(
                f"Column {quoted(name)} is chosen twice. Use it once: as the time, the person or a variable."
            )
    columns = tuple(dict.fromkeys([*(name for name in names if name not in merges), *items]))
    require_size(len(frame), len(columns))
    return Selection(names, columns, merges, {name: renamed.get(name, name) for name in names})


def _name(frame: pd.DataFrame, merges: dict[str, list[tuple[str, bool]]], typed: str) -> str:
    found = (name for name in merges if name.casefold() == typed.strip().casefold())
    return next(found, None) or str(find_column(frame, typed).name)


def _items(frame: pd.DataFrame, name: str, typed: Sequence[str]) -> list[tuple[str, bool]]:
    columns = frame.columns.tolist()
    if name.casefold() in map(str.casefold, columns):
        raise InputError(f"The merged score {quoted(name)} has the name of a column. Give it another name.")
    signed = (signed_item(text, columns) for text in typed)
    items = [(str(find_column(frame, item).name), is_reversed) for item, is_reversed in signed]
    if not items:
        raise InputError(f"The merged score {quoted(name)} has no items. Choose them, or remove the score.")
    if len(dict(items)) < len(items):
        raise InputError(f"The merged score {quoted(name)} has an item twice. List each once.")
    return items


def read_variables(
    frame: pd.DataFrame,
    chosen: Selection,
    choices: DataChoices,
    wanted: Mask,
    person: NDArray[np.intp],
    notes: list[str],
) -> Variables:
    """Rows that are not `wanted` are not checked, and have no say in any scale."""
    stated = _stated_ends(frame, chosen, choices)
    worded = scored(frame, chosen.columns, wanted, choices, notes)
    stated = {name: ends for name, (_, ends) in worded.items() if ends} | stated
    values = {
        name: worded[name][0] if name in worded else _numbers(frame[name], wanted, choices)
        for name in chosen.columns
    }
    times = [find_column(frame, name) for name in choices.time]
    persons = [] if choices.id is None else [find_column(frame, choices.id)]
    unchosen = other_items(frame, {*chosen.columns, *(column.name for column in times + persons)})
    read = _as_items(frame, values, wanted, unchosen, stated)
    values = _without_codes(read, times, choices, notes)
    if any(not np.array_equal(values[name], item.values, equal_nan=True) for name, item in read.items()):
        read = _as_items(frame, values, wanted, unchosen, stated)  # A code has no say in any scale.
    ends: dict[str, Ends | None] = {}
    mistyped: list[Finding] = []
    for name, item in read.items():
        mistyped += item.take_out_slips(values[name], choices)
        final = scores(values[name][wanted])
        ends[name] = item.stated if item.is_stated or final is None else proposed_ends(final, item.others)
    for name, items in chosen.merges.items():
        parts = [Part(item, np.where(wanted, values[item], np.nan), ends[item], flip) for item, flip in items]
        if wanted.any():
            _require_values(name, parts)
            score, ends[name] = merged(name, parts, stated.get(name), person, notes)
        else:
            score, ends[name] = parts[0].values, None
        # An unwanted row is counted by its own reason, for which it must not look empty.
        values[name] = np.where(wanted, score, np.fmax.reduce([values[item] for item, _ in items]))
    daily = {_name(frame, chosen.merges, name): row for name, row in choices.daily}
    return Variables(
        tuple(chosen.shown.values()),
        np.column_stack([values[name] for name in chosen.names]),
        {chosen.shown.get(name, name): pair for name, pair in ends.items()},
        mistyped,
        {chosen.shown[name]: row for name, row in daily.items() if name in chosen.names},
    )


def _as_items(
    frame: pd.DataFrame,
    values: dict[str, Array],
    wanted: Mask,
    unchosen: list[Scores],
    stated: dict[str, Ends | None],
) -> dict[str, _Item]:
    usual = {name: ordinary_scores(column[wanted]) for name, column in values.items()}
    varying = {name: item for name, item in usual.items() if item and item.low < item.high}
    items = {}
    for name, column in values.items():
        others = [*(item for other, item in varying.items() if other != name), *unchosen]
        items[name] = _Item(
            frame[name], column, wanted, usual[name], others, stated.get(name), name in stated
        )
    return items


def _without_codes(
    items: dict[str, _Item], times: Sequence[pd.Series], choices: DataChoices, notes: list[str]
) -> dict[str, Array]:
    codes = codes_of_items({name: item.without_typos for name, item in items.items()})
    values, doubts = {}, []
    for name, item in items.items():
        own = item.own_codes(codes[name])
        values[name], more = take_out(
            item.column, item.values.copy(), own, item.wanted, bool(choices.missing), notes
        )
        doubts += more
    if doubts:
        doubted = {(doubt.column.name, doubt.code.value) for doubt in doubts}
        columns = values | {str(column.name): numbers(column).values for column in times}
        real = {
            value
            for _, value in doubted
            if any(value in column and (name, value) not in doubted for name, column in columns.items())
        }
        require_no_doubts(doubts, real)
    return values


def _require_values(name: str, parts: Sequence[Part]) -> None:
    for part in parts:
        if np.isnan(part.values).all():
            raise InputError(
                f"Column {quoted(part.name)} has no values in the rows used. Take it out of {quoted(name)}."
            )


def _stated_ends(frame: pd.DataFrame, chosen: Selection, choices: DataChoices) -> dict[str, Ends | None]:
    """The scale of a merged score also holds for its items, unless they have their own."""
    stated = {_name(frame, chosen.merges, name): ends for name, ends in choices.scales}
    passed_on = {
        item: stated[name] for name in chosen.merges if name in stated for item, _ in chosen.merges[name]
    }
    return {**passed_on, **stated}


def _numbers(column: pd.Series, wanted: Mask, choices: DataChoices) -> Array:
    values, faulty = numbers(column, choices.missing)
    require_numbers(column, faulty & wanted)
    return values


@dataclass(frozen=True, eq=False)
class _Item:
    """A column, with what is known of its scale. `stated` is None also for one that is stated to have none."""

    column: pd.Series
    values: Array
    wanted: Mask
    usual: Scores | None
    others: Sequence[Scores]
    stated: Ends | None
    is_stated: bool

    @property
    def most_slips(self) -> int:
        return max(3, int((self.wanted & ~np.isnan(self.values)).sum()) // 10)

    @cached_property
    def is_odd(self) -> Mask:
        values = np.where(self.wanted, self.values, np.nan)
        if self.stated:
            return (values < self.stated[0]) | (values > self.stated[1])
        if self.is_stated or self.usual is None:
            return np.zeros(len(values), dtype=bool)
        return far_off(values, self.usual, self.others)

    @property
    def is_slip(self) -> Mask:
        return self.is_odd & (self.is_odd.sum() <= self.most_slips)

    @property
    def without_typos(self) -> Array:
        """A typo would hide a code by widening the range."""
        return np.where(self.is_slip & ~is_large_code(self.values), np.nan, self.values)

    def own_codes(self, codes: Sequence[Code]) -> list[Code]:
        """Without the scores of its scale, and without doubtful ones that are to be named as mistyped."""
        slips = self.values[self.is_slip]
        return [
            replace(code, is_plain=True) if self.stated else code
            for code in codes
            if not self._is_a_score(code) and (code.is_plain or code.value not in slips)
        ]

    def take_out_slips(self, values: Array, choices: DataChoices) -> list[Finding]:
        """From `values`, which are without codes."""
        is_left = self.is_odd & ~np.isnan(values)
        positions = np.flatnonzero(is_left)
        if len(positions) > self.most_slips:
            raise fault(
                self.column,
                is_left,
                f"and {len(positions) - 1:,} more values are {self._why()}. "
                "Correct the scale (--scale; in Python, scales=).",
            )
        found = [Finding(k, f"{place(self.column, k)} is {self._why()}.") for k in positions.tolist()]
        values[[k for k, _ in found if not choices.keeps(row_name(self.column, k))]] = np.nan
        if (is_huge := (np.abs(values) > MAX_MAGNITUDE) & self.wanted).any():
            problem = f"is too large. Keep within ±{MAX_MAGNITUDE:g}, or change the units."
            raise fault(self.column, is_huge, problem)
        return found

    def _is_a_score(self, code: Code) -> bool:
        """99 is no code on a slider, nor a rare 9 where the other items reach 10, even if this one stays low."""
        if self.stated:
            return self.stated[0] <= code.value <= self.stated[1]
        if self.is_stated or self.usual is None:
            return False
        shared = {other.scale for other in self.others} - {None}
        ends = proposed_ends(self.usual, self.others)
        if ends and ends in shared and ends[1] >= code.value > 0 and ends[1] > LONGEST_LIKERT:
            return True
        needed = Scores(np.sort([code.low, code.high, code.value])).scale
        return code.count < FREQUENT and abs(code.value) <= LONGEST_LIKERT and needed in shared

    def _why(self) -> str:
        if self.stated or self.usual is None:
            return f"outside the scale of {format_ends(self.stated)}"
        low, high = format_number(self.usual.low), format_number(self.usual.high)
        return f"far from the usual values ({low} to {high}), and looks mistyped"
