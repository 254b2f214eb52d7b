"""Scores that cannot be meant, such as 555 on a scale of 0 to 100."""

from collections.abc import Sequence

import numpy as np

from ctdash.model import Array
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.scales import LONGEST_LIKERT, LONGEST_SLIDER, Scores, at_most_odd, proposed_ends

_FEWEST_FOR_A_RANGE = 20


def far_off(values: Array, usual: Scores, others: Sequence[Scores]) -> Mask:
    """The few values that are far from an item's `usual` ones, given the file's `others`."""
    beyond = np.maximum(values - usual.high, usual.low - values)
    is_far = np.zeros(len(values), dtype=bool)
    if not usual.are_whole or usual.scale is None:
        is_far = _is_out_of_range(values, beyond, usual)
    if (ends := proposed_ends(usual, others)) is not None:
        is_confirmed = sum(other.scale == ends for other in others) >= 2
        is_off = beyond > (ends[1] - ends[0]) * (0.25 if is_confirmed else 2)
        could_be_slider = ends[1] > LONGEST_LIKERT or _could_be_a_low_slider(usual, others)
        is_off &= np.abs(values) > (LONGEST_SLIDER if could_be_slider else LONGEST_LIKERT)
        is_far = (is_far | is_off) & ((values < ends[0]) | (values > ends[1]))
    return is_far & (is_far.sum() <= at_most_odd(int((~np.isnan(values)).sum())))


def _is_out_of_range(values: Array, beyond: Array, usual: Scores) -> Mask:
    """For values without a scale. Skewed ones, such as counts, have true extremes on their long side."""
    span = usual.high - usual.low
    short_side = np.where(values > usual.high, usual.middle - usual.low, usual.high - usual.middle)
    return (beyond > 4 * span) & (short_side > span / 4) & (len(usual.values) >= _FEWEST_FOR_A_RANGE)


def _could_be_a_low_slider(usual: Scores, others: Sequence[Scores]) -> bool:
    scales = [(other, other.scale) for other in others if other.scale]
    sliders = sum(ends[1] > LONGEST_LIKERT for _, ends in scales)
    short = sum(
        ends[1] <= LONGEST_LIKERT and usual.fit(ends) and not other.rests_at_zero for other, ends in scales
    )
    return usual.stays_low and sliders >= short and (sliders > 0 or usual.low == 0)
