"""What was read from a data file, in words."""

from collections.abc import Sequence

import numpy as np

from ctdash.model.numbers import counted, listed
from ctdash.model.series import Odd, Series
from ctdash.model.time_units import format_duration


def rows_sentence(series: Series) -> str:
    used, persons = len(series.times), len(series.persons)
    total = used + sum(count for _, count in series.left_out)
    whose = f", from {persons:,} persons" if persons > 1 else ""
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in series.left_out)
    return f"{used:,} of {total:,} rows are used{whose}." + (f" Left out: {reasons}." if reasons else "")


def parts_sentence(parts: Sequence[Series]) -> str:
    """How many persons the parts of a split use."""
    if len({part.persons for part in parts}) == 1:
        return f"The split compares the {counted(len(parts[0].persons), 'person')} with usable reports in every part."
    counts = [f"{counted(len(part.persons), 'person')} in {part.name}" for part in parts]
    return f"The split compares {listed(counts, 6)}."


def odd_sentence(found: Sequence[Odd]) -> str:
    kept = sum(odd.kept for odd in found)
    if kept:
        return f"One slip can change a whole fit. You chose to keep {kept:,} of {len(found):,}."
    return "One slip can change a whole fit, so what looks like one is left out. Untick it if it is real."


def intervals_sentence(series: Series) -> str:
    if not series.intervals.size:
        return "Nobody has two reports, so there is no interval."
    low, middle, high = (
        format_duration(dt, series.time_unit, 2) for dt in np.quantile(series.intervals, [0, 0.5, 1])
    )
    return f"From {low} to {high}; the median is {middle}."
