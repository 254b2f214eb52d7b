"""What the data behind a fit show about one variable, as numbers."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, get_args

from ctdash.model.errors import InputError

Answers = Literal["varied", "steady", "missing"]
MEASURES = ("level", "change", "half_life", "momentary", "swing")


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    lower: float
    upper: float

    def times(self, factor: float) -> "Estimate":
        """In another unit. The factor is positive."""
        return Estimate(self.value * factor, self.lower * factor, self.upper * factor)


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """Scores are in the scale's own points, whatever the model's units. What was not estimated is None.

    Attributes:
        level: the latest one, on average over the day.
        change: from the first level to the latest.
        changed: whether that change is clear, which takes more than an interval without 0.
        half_life: in the model's time unit, in which a change fades by half if the others stay put.
        momentary: the share of the variance around the level that does not carry over.
        swing: from the lowest to the highest point of the daily rhythm.
        rhythmic: whether that rhythm is clear.
        peak_hour: when the rhythm is highest, in hours from midnight, if that is clear and the data have clock times.
        answers: whether they "varied", were "steady" or are all "missing".
    """

    level: Estimate | None = None
    change: Estimate | None = None
    changed: bool = False
    half_life: Estimate | None = None
    momentary: Estimate | None = None
    swing: Estimate | None = None
    rhythmic: bool = False
    peak_hour: float | None = None
    answers: Answers = "varied"

    def __post_init__(self) -> None:
        for name in MEASURES:
            if getattr(self, name) is not None:
                vars(self)[name] = _as_estimate(getattr(self, name), name)
        if self.half_life and self.half_life.lower < 0:
            raise InputError("A half-life cannot be negative.")
        if (
            self.momentary and not 0 <= self.momentary.lower <= self.momentary.upper <= 1 + 1e-9
        ):  # For rounding.
            raise InputError("A momentary share must be between 0 and 1.")
        if self.peak_hour is not None and not 0 <= self.peak_hour <= 24:
            raise InputError("A rhythm's peak_hour must be between 0 and 24.")
        if self.answers not in get_args(Answers):
            raise InputError("A variable's answers are “varied”, “steady” or “missing”.")

    def retimed(self, length: float) -> Self:
        """In a time unit that is `length` of the present one."""
        return replace(self, half_life=self.half_life and self.half_life.times(1 / length))


def _as_estimate(numbers: Any, name: str) -> Estimate:
    # Without numpy, as every request of the page builds its model again.
    try:
        found = Estimate(*map(float, numbers))
    except (TypeError, ValueError, OverflowError):
        found = None
    if found is None or not -math.inf < found.lower <= found.value <= found.upper < math.inf:
        raise InputError(f"Give “{name}” as three numbers: a value, and the ends below and above it.")
    return found
