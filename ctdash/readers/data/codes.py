"""Numbers such as 9999 and -99 that stand for a missing value."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import format_number
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.frames import place, quoted

if TYPE_CHECKING:
    import pandas as pd

_NINES = [10**digits - 1 for digits in range(2, 10)]
_USUAL = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_RARER = [nines - less for nines in _NINES for less in (1, 2, nines // 9, nines // 9 * 2, nines // 9 * 3)]
_SINGLE_DIGITS = [9, -1, -7, -8, -9]
_CODES = np.array([*_SINGLE_DIGITS, *(sign * code for code in _USUAL + _RARER for sign in (1, -1))])
_LARGEST_RATING = 10


def is_large_code(values: Array) -> Mask:
    return np.isin(values, _CODES) & (np.abs(values) > _LARGEST_RATING)


def without_codes(
    column: pd.Series,
    values: Array,
    used: Mask,
    are_stated: bool,
    notes: list[str],
    slips: Mask | None = None,
) -> Array:
    """Plain codes become NaN. A doubtful one is an error, or only a note once the user has stated codes.

    A doubtful one among the `slips` is left as it is, to be named as a mistyped score.
    """
    is_code = np.isin(values, _CODES)
    rest = values[~is_code & ~np.isnan(values)]
    if not is_code.any() or not len(rest):
        return values
    low, high = float(rest.min()), float(rest.max())
    others = f"the other values ({format_number(low)} to {format_number(high)})"
    for code in np.unique(values[is_code & used]).tolist():
        if not _is_suspect(code, low, high):
            continue
        found = values == code
        count = int((found & used).sum())
        what = f"In {quoted(column.name)}, {code:.10g} ({count:,} {'cell' if count == 1 else 'cells'})"
        if _is_plain(code, low, high):
            values = np.where(found, np.nan, values)
            notes.append(f"{what} is far from {others} and was read as missing.")
        elif slips is not None and slips[found].any():
            continue
        elif are_stated:
            notes.append(f"{what} is far from {others}, but is not a listed code and was kept.")
        else:
            raise InputError(
                f"{place(column, int((found & used).argmax()))} is far from {others}. If it means "
                f"missing, list it as a missing-value code (--missing={code:.10g}; in Python, missing=). "
                "If it is real, list NA instead."
            )
    return values


def _spans_away(code: float, low: float, high: float) -> float:
    return max(low - code, code - high) / max(high - low, 1)


def _is_suspect(code: float, low: float, high: float) -> bool:
    if code == -1:
        return high > low >= 0 and (low >= 1 or high > _LARGEST_RATING)
    if code < 0 <= low:
        return True
    # Oxygen saturation of 99 is no code, even if all else is 95 or 96.
    is_other_size = max(low - code, code - high) > 0.4 * abs(code)
    return is_other_size and _spans_away(code, low, high) >= (3 if abs(code) in _RARER else 1)


def _is_plain(code: float, low: float, high: float) -> bool:
    if abs(code) not in _USUAL:
        return abs(code) > 100 and _spans_away(code, low, high) > 50
    if code < 0 <= low:
        return True
    if 0 < code < 100:  # It could be the top of a slider that is mostly left low.
        return high <= _LARGEST_RATING
    return (code > high and _spans_away(code, low, high) > 5) or code < min(low, 0) - 5 * max(high - low, 1)
