"""The answers as they are written, in a form that does not depend on how the file was exported."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array
from ctdash.model.written import Written
from ctdash.readers.data.cells import Labels, Mask, label_key, labels, numbers
from ctdash.readers.data.times.columns import Times
from ctdash.readers.data.times.dates import DAY

if TYPE_CHECKING:
    import pandas as pd


def as_written(
    frame: pd.DataFrame, columns: Sequence[str], times: Times, persons: Labels, selected: Mask
) -> Written:
    rows = np.flatnonzero(selected & ~np.isnan(times.values) & (persons.codes >= 0))
    cells = np.column_stack([_cells(frame[name].iloc[rows]) for name in columns])
    is_answered = np.isfinite(cells).any(axis=1)
    rows, cells = rows[is_answered], cells[is_answered]
    # A spreadsheet drops the seconds, so they must not decide the order.
    moments = times.values if times.seconds is None else times.seconds // 60
    order = _in_order(persons.codes[rows], moments[rows], cells, times.values[rows])
    rows, cells = rows[order], cells[order]
    ends = np.searchsorted(persons.codes[rows], np.arange(len(persons.texts) + 1)).tolist()
    places = {id: slice(ends[k], ends[k + 1]) for k, id in enumerate(persons.texts)}
    days = times.shown[rows] // (DAY if times.has_dates else 1)
    return Written(places, times.values[rows], days, cells)


def _in_order(
    person: NDArray[np.intp], moments: Array, cells: NDArray[np.float32], times: Array
) -> NDArray[np.intp]:
    """Rows of one moment go by their answers, and of equal ones only the earliest stays."""
    order = np.lexsort((moments, person))
    repeats = np.flatnonzero((np.diff(person[order]) == 0) & (np.diff(moments[order]) == 0))
    places = np.union1d(repeats, repeats + 1)
    tied = order[places]
    keys = np.column_stack([person[tied], moments[tied], cells[tied]])
    ranks = np.lexsort((times[tied], *keys.T[::-1]))
    order[places], keys = tied[ranks], keys[ranks]
    is_copy = (keys[1:] == keys[:-1]).all(axis=1)
    return np.delete(order, places[1:][is_copy])


def _cells(column: pd.Series) -> NDArray[np.float32]:
    """In single precision, which is all that some formats keep."""
    values, is_word = numbers(column)
    codes, words = labels(column[is_word])
    values[is_word] = np.array([zlib.crc32(label_key(word).encode(errors="replace")) for word in words])[
        codes
    ]
    values[np.isnan(values)] = np.inf
    with np.errstate(over="ignore"):
        return (values + 0.0).astype("<f4")  # Adding 0 turns −0 into 0.
