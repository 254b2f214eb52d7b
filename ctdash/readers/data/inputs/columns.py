"""A column that holds an event, a condition or the phases."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.inputs import Exposure, Influence
from ctdash.model.limits import MAX_CATEGORIES
from ctdash.readers.data.cells import (
    Mask,
    categories_of,
    is_numeric,
    label_key,
    labels,
    numbers,
    require_moderate,
    require_numbers,
)
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.codes import without_codes
from ctdash.readers.data.frames import quoted
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.inputs.timeline import Entries, Timeline

if TYPE_CHECKING:
    import pandas as pd

_YES = "yes|y|true|t|x|on|checked|done|✓|✔|ja|j|wahr|waar|oui|vrai|si|sí|sì|sim"
_NO = "no|n|false|f|off|unchecked|not done|none|nothing|nein|falsch|keine|nichts|nee|onwaar|geen|niets|nej|nei|non"
_AMOUNTS = dict.fromkeys(_YES.split("|"), 1.0) | dict.fromkeys(f"{_NO}|faux|não".split("|"), 0.0)
# Among other categories, a single letter is a name.
NOTHING = {word for word, amount in _AMOUNTS.items() if not amount and len(word) > 1} | {label_key("0")}
_AS_CATEGORIES = " If the column holds categories, say so (--categorical; in Python, categorical=)."


@dataclass(frozen=True, eq=False)
class InputColumn:
    """It is read once, so that all parts of a split share their categories.

    Attributes:
        values: [row of the frame], NaN where blank. With `categories` the position among them, or -1 for none.
    """

    what: Influence
    line: Timeline
    values: Array
    categories: tuple[str, ...] = ()

    def exposures(self, own: Mask, present: Positions) -> list[Exposure]:
        line, is_blank = self.line, np.isnan(self.values)
        rows = _telling(line, own, ~is_blank, self.what)
        entries = Entries(line.persons.codes[rows], line.times.values[rows], self.values[rows])
        what = replace(self.what, note=self._note(int(is_blank[line.among(own)].sum())))
        if not self.categories:
            return [entries.exposure(what, present)]
        return [
            entries.indicator(k).exposure(replace(what, name=f"{what.column} = {category}"), present)
            for k, category in enumerate(self.categories)
        ]

    def _note(self, blanks: int) -> str:
        if not blanks:
            return ""
        cells = "1 blank cell was" if blanks == 1 else f"{blanks:,} blank cells were"
        meaning = "did not occur" if self.what.kind == "event" else "as at the row before"
        return f"In {quoted(self.what.column)}, {cells} taken to mean “{meaning}”."


def read_column(
    column: pd.Series,
    what: Influence,
    is_coded: bool,
    line: Timeline,
    wanted: Mask,
    choices: DataChoices,
    notes: list[str],
) -> InputColumn:
    """Only the cells that tell of `wanted` rows are checked, and have a say in what the column holds."""
    codes, texts = labels(column, choices.missing)
    values, is_word = numbers(column, choices.missing)
    codes = np.where(is_word | ~np.isnan(values), codes, -1)
    if what.kind == "event":
        _note_untimed(what, line, wanted & (codes >= 0), codes, texts, notes)
    rows = _telling(line, wanted, codes >= 0, what)
    is_read = np.zeros(len(codes), dtype=bool)
    is_read[rows] = True
    used = np.unique(codes[rows]).tolist()
    keys = {k: label_key(texts[k]) for k in used}
    if what.kind != "phase" and (not is_coded or set(keys.values()) <= _AMOUNTS.keys()):
        amounts = np.full(len(texts) + 1, np.nan)
        if not {"x", "y"} <= set(keys.values()):  # Two names, and not two ways to say yes.
            amounts[:-1] = [_AMOUNTS.get(label_key(text), np.nan) for text in texts]
        values = np.where(is_word, amounts[codes], values)
        is_other = is_read & np.isnan(values)
        if not is_other.any():
            values = without_codes(column, values, is_read, bool(choices.missing), notes)
            require_moderate(column, np.where(is_read, values, np.nan))
            told = values[_telling(line, wanted, ~np.isnan(values), what)]
            return InputColumn(replace(what, numeric=not np.isin(told, (0, 1)).all()), line, values)
        if (values[is_read & ~is_word] != 0).any() and is_numeric(column):
            require_numbers(column, is_other, _AS_CATEGORIES)  # A dose with one stray word has no categories.
    if what.kind == "event":
        used = [k for k in used if keys[k] not in NOTHING]
    places, categories = categories_of(texts, used)
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"Column {quoted(column.name)} has {len(categories):,} "
            f"{'phases' if what.kind == 'phase' else 'categories'}. "
            f"Merge them into at most {MAX_CATEGORIES}, or leave it out."
        )
    values = np.where(is_read, np.nan_to_num(places[codes], nan=-1 if categories else 0), np.nan)
    if what.kind == "phase" and categories:
        first = np.full(len(categories), np.inf)
        np.minimum.at(first, values[rows].astype(np.intp), line.times.values[rows])
        order = np.argsort(first, kind="stable")
        values[rows] = np.argsort(order)[values[rows].astype(np.intp)]
        categories = tuple(categories[k] for k in order)
    return InputColumn(what, line, values, categories)


def _telling(line: Timeline, marked: Mask, is_filled: Mask, what: Influence) -> Positions:
    return line.among(marked & is_filled) if what.kind == "event" else line.sources(marked, is_filled)


def _note_untimed(
    what: Influence, line: Timeline, filled: Mask, codes: Positions, texts: list[str], notes: list[str]
) -> None:
    found, counts = np.unique(codes[filled & np.isnan(line.times.values)], return_counts=True)
    keys = (label_key(texts[k]) for k in found)
    if lost := sum(
        n for key, n in zip(keys, counts, strict=True) if key not in NOTHING and _AMOUNTS.get(key) != 0
    ):
        notes.append(f"In {quoted(what.column)}, events in rows without a time ({lost:,}) were left out.")
