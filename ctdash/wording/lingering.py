"""How the levels and the lingering moved over a diary, in a clinician's words."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from ctdash.analysis.bands import Estimated
from ctdash.model.numbers import counted, format_within, listed
from ctdash.model.time_units import format_duration_within

if TYPE_CHECKING:
    from ctdash.fitting.follow_up.lingering import Lingering

Measure = Literal["half_life", "level"]

MEASURES: dict[Measure, str] = {"half_life": "Time to fade by half", "level": "Average level"}


def lingering_sentences(found: Lingering) -> list[str]:
    """A variable is named only if the bands of two of its windows lie apart."""
    lingers = _ranges(found, found.half_life, partial(format_duration_within, unit=found.time_unit))
    levels = _ranges(found, found.level, format_within)
    return [
        f"The lingering differs between stretches for {lingers}."
        if lingers
        else "No variable clearly lingers longer in one stretch than in another.",
        f"The level differs for {levels}." if levels else "No level clearly differs between them.",
    ]


def windows_sentence(found: Lingering) -> str:
    skipped = f" {counted(found.skipped, 'other')} could not be fitted." if found.skipped else ""
    return (
        f"There are {len(found.elapsed)} stretches of {found.rows:,} reports.{skipped} "
        "Neighbouring ones overlap by about half, so a smooth course is no proof of a trend."
    )


def _ranges(found: Lingering, measure: Estimated, say: Callable[[float, float, float], str]) -> str:
    """`say` takes a value and the ends of its interval."""
    ranges = []
    for k in np.flatnonzero(measure.lower.max(axis=0) > measure.upper.min(axis=0)):
        extremes = (measure.value[:, k].argmin(), measure.value[:, k].argmax())
        low, high = (say(measure.value[at, k], measure.lower[at, k], measure.upper[at, k]) for at in extremes)
        ranges.append(f"{found.variables[k]} (between {low} and {high})")
    return listed(ranges)
