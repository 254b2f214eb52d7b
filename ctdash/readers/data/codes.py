"""Numbers such as 9999 and -1 that stand for a missing value: lone values outside an item's other ones."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import format_number
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.frames import place, quoted

if TYPE_CHECKING:
    import pandas as pd

# Any number shows itself as a code if it is frequent. These are suspect even in a single cell.
_NINES = [10**digits - 1 for digits in range(2, 10)]
_USUAL = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_RARER = [nines - less for nines in _NINES for less in (1, 2, nines // 9, nines // 9 * 2, nines // 9 * 3)]
_CUSTOMARY = np.unique([9, -1, -7, -8, -9, *(sign * code for code in _USUAL + _RARER for sign in (1, -1))])
_LARGEST_RATING = 10
FREQUENT = 5
_MOST_BY_CHANCE = 0.01


@dataclass(frozen=True)
class Code:
    """A `value` in `count` cells, outside the others' `low` to `high`. It is plain if it cannot be a score."""

    value: float
    count: int
    low: float
    high: float
    is_plain: bool = False

    @property
    def gap(self) -> float:
        return max(self.low - self.value, self.value - self.high)

    @property
    def spans_away(self) -> float:
        return self.gap / max(self.high - self.low, 1)

    @property
    def finding(self) -> str:
        how = "far from" if self.spans_away >= 1 else "apart from"
        return f"is {how} the other values ({format_number(self.low)} to {format_number(self.high)})"


class Doubt(NamedTuple):
    """A number that may be a code or a score, and the position of its first cell."""

    column: pd.Series
    position: int
    code: Code


class DoubtfulCodesError(InputError):
    """Listing `codes` in `DataChoices.missing` says that the numbers in the `findings` are no scores."""

    findings: tuple[str, ...]
    codes: tuple[str, ...]


def _is_customary(values: Array) -> Mask:
    """A binary search, since `np.isin` would sort all the values."""
    nearest = _CUSTOMARY.take(np.searchsorted(_CUSTOMARY, values), mode="clip")
    return np.asarray(nearest == values)


def is_large_code(values: Array) -> Mask:
    return _is_customary(values) & (np.abs(values) > _LARGEST_RATING)


def lone_values(values: Array, is_item: bool = True) -> list[Code]:
    """From the middle outwards, each possible code either stands alone, or widens the range of the scores.

    Times and amounts heap at any number, so only in an item does it count that a value is frequent.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    may_be_code = _is_customary(distinct)
    if is_item and len(rest := np.flatnonzero(~may_be_code)) > 4:
        for k in rest[[0, -1]]:
            # Real answers heap too: at round numbers, and at the ends of short scales.
            may_be_code[k] = (
                counts[k] >= FREQUENT and distinct[k] % 5 in (1, 2, 3, 4) and not 0 <= distinct[k] <= 7
            )
    scores = distinct[~may_be_code]
    if not len(scores) or not may_be_code.any():
        return []
    low, high = float(scores[0]), float(scores[-1])
    step = max(float(np.diff(scores).max()), 1) if is_item and len(scores) > 2 else np.inf
    found = []
    for k in sorted(np.flatnonzero(may_be_code), key=lambda k: abs(distinct[k] - (low + high) / 2)):
        code = Code(float(distinct[k]), int(counts[k]), low, high)
        if code.gap > 0 and _is_lone(code, step):
            found.append(replace(code, is_plain=_is_plain(code)))
        else:
            low, high = min(low, code.value), max(high, code.value)
    return found


def _is_lone(code: Code, step: float) -> bool:
    """`step` is the widest between the other values."""
    if -3 <= code.value < code.low <= 0 and code.high <= 3:
        return False  # The low end of a scale from −3 to 3.
    if (code.value, code.low, code.high) == (-1, 0, 5) and code.count < FREQUENT:
        return False  # The tail of one from −5 to 5.
    # Scores thin out towards the end of their range, so they would not all skip the steps in between.
    if code.count >= FREQUENT and min(step / code.gap, 1) ** code.count < _MOST_BY_CHANCE:
        return True
    if code.value < 0 <= code.low:
        return code.value != -1 or code.high > code.low
    if code.value not in _CUSTOMARY:
        return False
    if code.value == 9 and code.low >= 1 and code.high in (6, 7):
        return True  # Scales of seven points are far more common than those of nine.
    # Oxygen saturation of 99 is no code, even if all else is 95 or 96.
    is_other_size = code.gap > 0.4 * abs(code.value)
    return is_other_size and code.spans_away >= (3 if abs(code.value) in _RARER else 1)


def _is_plain(code: Code) -> bool:
    if abs(code.value) not in _USUAL:
        return abs(code.value) > 100 and code.value in _CUSTOMARY and code.spans_away > 50
    if code.value < 0 <= code.low:
        return True
    if 0 < code.value < 100:  # It could be the top of a slider that is mostly left low.
        return code.high <= _LARGEST_RATING
    return code.spans_away > 5 and (code.value > code.high or code.value < 0)


def codes_of_items(items: Mapping[str, Array]) -> dict[str, list[Code]]:
    """Each item's lone values. One that several items share is surer, or shows only in their company."""
    found = {name: {code.value: code for code in lone_values(values)} for name, values in items.items()}
    distinct = {name: np.unique(values[~np.isnan(values)]) for name, values in items.items()}
    for value in sorted({0.0, -1.0, 9.0}.union(*found.values())):
        lone_in = [name for name in items if value in found[name]]
        skipped = _skipped_together(items, distinct, value)
        # No usual scale runs from 0 to 7.
        is_beside_seven_points = value == 0 and max((code.high for code in skipped.values()), default=0) == 7
        n_apart = sum(found[name][value].gap > 1 for name in lone_in)
        if n_apart >= 3 or (skipped and lone_in) or is_beside_seven_points:
            skipped |= {name: found[name][value] for name in lone_in}
            skipped = {name: replace(code, is_plain=True) for name, code in skipped.items()}
        for name, code in skipped.items():
            found[name][value] = code
    return {name: list(codes.values()) for name, codes in found.items()}


def _skipped_together(
    items: Mapping[str, Array], distinct: Mapping[str, Array], value: float
) -> dict[str, Code]:
    """The items that have this value as their extreme, if they have it in the same rows, as at a skipped prompt."""
    found = {}
    for name, values in distinct.items():
        rest = values[(values != value) & ~is_large_code(values)]
        if value in values and len(rest) > 2 and not rest[0] < value < rest[-1]:
            found[name] = Code(value, int((items[name] == value).sum()), float(rest[0]), float(rest[-1]))
    if len(found) < 2:
        return {}
    table = np.column_stack([items[name] for name in found])
    has_value = (table == value).any(axis=1)
    has_other = ((table != value) & ~np.isnan(table)).any(axis=1)
    n_whole = int(((table == value).sum(axis=1)[~has_other] > 1).sum())
    # Items that nearly always agree also share their lowest score.
    others = table[has_other]
    n_differing = (np.nanmax(others, axis=1) > np.nanmin(others, axis=1)).sum()
    is_shared = n_whole >= max(FREQUENT, 0.95 * has_value.sum())
    return found if is_shared and 2 * n_differing > len(others) > n_whole else {}


def take_out(
    column: pd.Series, values: Array, codes: Sequence[Code], used: Mask, are_stated: bool, notes: list[str]
) -> tuple[Array, list[Doubt]]:
    """Plain codes become NaN. The others are doubts, or only notes once the user has stated codes."""
    doubts = []
    for code in sorted(codes, key=lambda code: code.value):
        found = values == code.value
        if not (count := int((found & used).sum())):
            continue
        what = f"In {quoted(column.name)}, {code.value:.10g} ({count:,} {'cell' if count == 1 else 'cells'})"
        if code.is_plain:
            values = np.where(found, np.nan, values)
            notes.append(f"{what} {code.finding} and was read as missing.")
        elif are_stated:
            notes.append(f"{what} {code.finding}, but is not a listed code and was kept.")
        else:
            doubts.append(Doubt(column, int((found & used).argmax()), code))
    return values, doubts


def require_no_doubts(doubts: Sequence[Doubt], real_elsewhere: Collection[float] = ()) -> None:
    """One question for all. A number that is real in another column is to be listed for its own column only."""
    if not doubts:
        return
    codes = dict.fromkeys(
        f"{column.name}={code.value:.10g}" if code.value in real_elsewhere else f"{code.value:.10g}"
        for column, _, code in doubts
    )
    findings = [f"{place(column, position)} {code.finding}." for column, position, code in doubts]
    options = " ".join(f"--missing={shlex.quote(code)}" for code in codes)
    error = DoubtfulCodesError(
        f"{findings[0]} If it means missing, list it as a missing-value code ({options}; in Python, missing=). "
        "If it is real, list NA instead."
    )
    error.findings, error.codes = tuple(findings), tuple(codes)
    raise error


def without_codes(column: pd.Series, values: Array, used: Mask, are_stated: bool, notes: list[str]) -> Array:
    """For a column that is no item."""
    if not _is_customary(values).any():
        return values
    codes = lone_values(values, is_item=False)
    values, doubts = take_out(column, values, codes, used, are_stated, notes)
    require_no_doubts(doubts)
    return values
