"""Phases that begin at stated times."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.inputs import Exposure, Influence
from ctdash.model.limits import MAX_CATEGORIES
from ctdash.readers.data.cells import Mask
from ctdash.readers.data.choices import DataChoices
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.inputs.timeline import Entries, Timeline
from ctdash.readers.data.times.columns import bounds

COLUMN = "phase"
# Not strftime's, which follow the locale: a saved model is matched to later data by these names.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True, eq=False)
class DatedPhases:
    """`starts` are sorted, and on the scale of `Times.shown`."""

    line: Timeline
    starts: Array

    def exposures(self, own: Mask, present: Positions) -> list[Exposure]:
        times, parts = self.line.times, []
        for person, rows in self.line.each_person(own):
            starts, (first, last) = times.at(self.starts, rows), times.values[rows[[0, -1]]]
            moments = np.append(first, starts[(starts > first) & (starts <= last)])
            parts.append((person, moments, np.searchsorted(starts, moments, side="right").astype(float)))
        entries = Entries.joined(parts)
        shown = [moment_name(start, times.has_dates) for start in self.starts]
        names = [f"before {shown[0]}", *(f"from {start}" for start in shown)]
        return [
            entries.indicator(k).exposure(Influence(name=name, kind="phase", column=COLUMN), present)
            for k, name in enumerate(names)
        ]


def read_phase_starts(line: Timeline, choices: DataChoices) -> DatedPhases:
    if len(choices.phase_starts) >= MAX_CATEGORIES:
        raise InputError(f"There can be at most {MAX_CATEGORIES} phases. Give fewer starts.")
    has_dates, order = line.times.has_dates, line.times.order or choices.dates
    starts = [bounds(text, "The start of a phase", has_dates, order)[0] for text in choices.phase_starts]
    return DatedPhases(line, np.unique(np.floor(starts) if has_dates else starts))


def moment_name(shown: float, has_dates: bool) -> str:
    """Such as "10 Sep 2012", "10 Sep 2012 14:30" or "30"."""
    if not has_dates:
        return f"{shown:.12g}"
    moment = datetime(1970, 1, 1) + timedelta(seconds=float(shown))
    clock = f" {moment:%H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
    return f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}{clock}"
