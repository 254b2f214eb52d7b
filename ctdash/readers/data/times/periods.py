"""Periods, such as before and after a treatment, in each of which the days start again."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import to_number
from ctdash.model.time_units import SECONDS_IN, format_duration
from ctdash.readers.data.cells import Mask, in_order, labels
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.frames import find_column, quoted
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.roles import is_period_name
from ctdash.readers.data.times.columns import Times

if TYPE_CHECKING:
    import pandas as pd

# The pause is at least this many usual intervals, and as long as the period before it.
_PAUSE = 100


def in_periods(
    frame: pd.DataFrame,
    times: Times,
    person: Positions,
    kept: Mask,
    choices: DataChoices,
    split: str | None,
    notes: list[str],
) -> Times:
    """The periods one after the other, so far apart that a person's levels carry over, and no state does."""
    kept = kept & ~np.isnan(times.values)
    if choices.period is not None:
        column = find_column(frame, choices.period)
        if times.has_dates:
            raise InputError("Dates do not start again in a period. Choose no period column (--period).")
    elif times.has_dates or (found := _restarting(frame, times.values, person, kept)) is None:
        return times
    else:
        column = frame[found]
    codes, texts = labels(column)
    order = range(len(texts)) if None in map(to_number, texts) else in_order(texts)
    periods = [rows for k in order if (rows := kept & (codes == k)).any()]
    if len(periods) < 2 or column.name == split:
        return times
    if choices.schedule or choices.phase_starts:
        raise InputError(
            f"The times start again in each {quoted(column.name)}, so a schedule or the start of a phase has no "
            "single place. Use the rows of one period (--where), or a column for the phases (--phase)."
        )
    steps = np.diff(times.values[periods[0]][np.lexsort((times.values[periods[0]], person[periods[0]]))])
    usual = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0
    day = SECONDS_IN["days"] / SECONDS_IN[times.unit or "hours"] if times.counts_days else usual
    values, pauses = np.where(codes >= 0, times.values, np.nan), []
    for before, rows in pairwise(periods):
        pause = max(np.ptp(values[before]), _PAUSE * usual)
        # By whole days, which keeps each report's time of day.
        values[rows] += np.ceil((values[before].max() + pause - values[rows].min()) / day) * day
        pauses.append(pause)
    notes.append(
        f"The times start again in each {quoted(column.name)}. Its {len(periods)} periods were placed at least "
        f"{format_duration(min(pauses), times.unit, 2)} apart, so that no report is predicted from the period before."
    )
    seconds = None if times.seconds is None else values * SECONDS_IN[times.unit or "hours"] + times.start
    return replace(times, values=values, seconds=seconds, period=str(column.name), pause=0.999 * min(pauses))


def _restarting(frame: pd.DataFrame, times: Array, person: Positions, kept: Mask) -> str | None:
    """A column that is named like a period, has its rows together, and at whose changes the time goes back."""
    for name in filter(is_period_name, frame.columns):
        codes = labels(frame[name]).codes
        rows = np.flatnonzero(kept & (codes >= 0))
        rows = rows[np.argsort(person[rows], kind="stable")]
        is_new_person = np.diff(person[rows], prepend=-2) != 0
        starts = np.flatnonzero(is_new_person | (np.diff(codes[rows], prepend=-2) != 0))
        if not len(rows) or len(starts) > len(np.unique(person[rows] * (codes.max() + 1) + codes[rows])):
            continue
        first, last = (each.reduceat(times[rows], starts) for each in (np.minimum, np.maximum))
        overlaps = (first[1:] < last[:-1]) & (first[:-1] < last[1:])
        if 2 * overlaps[~is_new_person[starts[1:]]].sum() > (~is_new_person[starts]).sum():
            return str(name)
    return None
