"""The ends of an item's rating scale, guessed from its values and from the file's other items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array
from ctdash.model.series import Ends
from ctdash.readers.data.cells import has_number_type, numbers
from ctdash.readers.data.codes import is_large_code, lone_values
from ctdash.readers.data.roles import is_bookkeeping_name

if TYPE_CHECKING:
    import pandas as pd

# An item's own scale is the first of these that holds it.
_USUAL: tuple[Ends, ...] = (
    *((0, 1), (1, 5), (0, 4), (1, 7), (0, 5), (0, 6), (-1, 1), (-2, 2), (-3, 3), (1, 10), (0, 10)),
    *((-5, 5), (-10, 10), (0, 100), (-50, 50), (-100, 100)),
)
# No usual scale ends between these two.
LONGEST_LIKERT, LONGEST_SLIDER = 10, 100
_SAMPLED_ROWS, _SAMPLED_COLUMNS = 5000, 200


@dataclass(frozen=True, eq=False)
class Scores:
    """An item's values: sorted, and at least one."""

    values: Array

    @property
    def low(self) -> float:
        return float(self.values[0])

    @property
    def high(self) -> float:
        return float(self.values[-1])

    @property
    def middle(self) -> float:
        return float(self.values[(len(self.values) - 1) // 2])

    @property
    def stays_low(self) -> bool:
        return self.middle - self.low <= 0.35 * (self.high - self.low)

    @property
    def rests_at_zero(self) -> bool:
        """Such an item says little about where its scale ends."""
        return self.low == 0 and self.stays_low

    @cached_property
    def are_whole(self) -> bool:
        return bool((self.values % 1 == 0).all())

    def fit(self, ends: Ends) -> bool:
        return ends[0] <= self.low and self.high <= ends[1]

    @cached_property
    def scale(self) -> Ends | None:
        """By these values alone. Decimals are a rating only if they show that they are bounded."""
        for ends in filter(self.fit, _USUAL):
            fills_slider = ends in ((0, 1), (0, 100)) and self.high - self.low > 0.9 * ends[1]
            if self.are_whole or fills_slider or np.isin(self.values, ends).sum() > 2:
                return ends
        return None


def scores(values: Array) -> Scores | None:
    known = np.sort(values[~np.isnan(values)])
    return Scores(known) if len(known) else None


def at_most_odd(n: int) -> int:
    """How many of `n` values or rows can be slips. More of a kind are a feature of the data."""
    return min(max(3, n // 100), n // 8)


def ordinary_scores(values: Array) -> Scores | None:
    """Without what could be a code, and without the few values that stand apart at either end."""
    is_code = is_large_code(values) | np.isin(values, [code.value for code in lone_values(values)])
    if (found := scores(values[~is_code])) is None:
        return None
    kept, few = found.values, at_most_odd(len(found.values))
    for _ in range(2):  # The top, and then the top of the mirror image.
        top = np.arange(len(kept) - few, len(kept))
        is_apart = kept[top] - kept[top - 1] > (kept[top - 1] - kept[few]) / 4
        is_apart &= (kept[top] > LONGEST_LIKERT) | (not found.are_whole)
        kept = -kept[: top[is_apart].min(initial=len(kept))][::-1]
    return Scores(kept + 0.0)


def other_items(frame: pd.DataFrame, taken: Collection[object]) -> list[Scores]:
    """A sample of the columns that were not chosen, so that an item's scale hardly depends on the choice."""
    names = [name for name in frame.columns if name not in taken and not is_bookkeeping_name(str(name))]
    sampled = frame.iloc[:: -(-len(frame) // _SAMPLED_ROWS)]
    columns = filter(has_number_type, (sampled[name] for name in names[:_SAMPLED_COLUMNS]))
    found = (
        ordinary_scores(numbers(column).values) for column in columns if not column.is_monotonic_increasing
    )
    return [item for item in found if item and item.scale and item.low < item.high]


def proposed_ends(item: Scores, others: Sequence[Scores]) -> Ends | None:
    """The file's prevailing scale among those that hold the item, and else the item's own."""
    own = item.scale
    votes = Counter(
        other.scale
        for other in (item, *others)
        if other.scale
        and item.fit(other.scale)
        and (item.are_whole or not other.are_whole)
        and not (other.are_whole and other.rests_at_zero and other.scale[1] <= LONGEST_LIKERT)
    )
    most = max(votes.values(), default=0)
    if own is None:
        return max(votes, key=votes.__getitem__) if 2 * most > len(others) else None

    def is_shared(ends: Ends) -> bool:
        if ends[1] > LONGEST_LIKERT >= own[1]:
            # A slider that is left low has zeros, and seldom happens to fill a short scale.
            fills_own = item.high == own[1] and not item.stays_low
            return votes[ends] == most and item.low <= 0 and not fills_own
        # A few items that reach 7 show that those which stop at 5 could have.
        return votes[ends] >= (most / 3 if ends[0] == own[0] else most)

    return max([own, *filter(is_shared, votes)], key=lambda ends: (ends[1] - ends[0], votes[ends]))
