"""Scores that cannot be meant, such as 555 on a scale of 0 to 100."""

from collections.abc import Sequence

import numpy as np

from ctdash.model import Array
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.codes import is_large_code
from ctdash.readers.data.scales import (
    LONGEST_LIKERT,
    LONGEST_SLIDER,
    Scores,
    at_most_odd,
    proposed_ends,
    scores,
)

_FEWEST_FOR_A_RANGE = 20


def far_off(values: Array, usual: Scores, others: Sequence[Scores]) -> Mask:
    """The few values that are far from an item's `usual` ones, given the file's `others`."""
    is_far = np.zeros(len(values), dtype=bool)
    if not usual.are_whole or usual.scale is None:
        is_far = _is_out_of_range(values, usual)
        # Again, against all the rest: the end of a long tail is not far from the values before it.
        is_far &= _is_out_of_range(values, scores(values[~is_far]) or usual)
    if (ends := proposed_ends(usual, others)) is not None:
        is_confirmed = sum(other.scale == ends for other in others) >= 2
        is_off = _beyond(values, usual) > (ends[1] - ends[0]) * (0.25 if is_confirmed else 2)
        could_be_slider = ends[1] > LONGEST_LIKERT or _could_be_a_low_slider(usual, others)
        is_off &= np.abs(values) > (LONGEST_SLIDER if could_be_slider else LONGEST_LIKERT)
        is_far = (is_far | is_off) & ((values < ends[0]) | (values > ends[1]))
    few = at_most_odd(int((~np.isnan(values)).sum()))
    if is_far.sum() > few:  # A frequent code is no slip, but must not hide one.
        is_far &= ~is_large_code(values)
    return is_far & (is_far.sum() <= few)


def _beyond(values: Array, usual: Scores) -> Array:
    return np.maximum(values - usual.high, usual.low - values)


def _is_out_of_range(values: Array, usual: Scores) -> Mask:
    """For values without a scale. Skewed ones, such as counts, have true extremes on their long side."""
    span = usual.high - usual.low
    short_side = np.where(values > usual.high, usual.middle - usual.low, usual.high - usual.middle)
    return (
        (_beyond(values, usual) > 4 * span)
        & (short_side > span / 4)
        & (len(usual.values) >= _FEWEST_FOR_A_RANGE)
    )


def _could_be_a_low_slider(usual: Scores, others: Sequence[Scores]) -> bool:
    scales = [(other, other.scale) for other in others if other.scale]
    sliders = sum(ends[1] > LONGEST_LIKERT for _, ends in scales)
    short = sum(
        ends[1] <= LONGEST_LIKERT and usual.fit(ends) and not other.rests_at_zero for other, ends in scales
    )
    is_near_zero = usual.low == 0 and usual.middle < LONGEST_LIKERT / 2
    return sliders >= short and (is_near_zero or (usual.stays_low and sliders > 0))
