"""Outside influences: when they occurred in a diary, and what a fit found that they do."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ctdash.model.arrays import Array, as_finite
from ctdash.model.errors import InputError

InputKind = Literal["event", "condition", "phase"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Influence:
    """An event makes the state jump. A condition moves the levels to which it returns. A phase moves them at once.

    Attributes:
        name: that of its column; for a category, such as "company = alone".
        column: the same for all categories of one column.
        numeric: whether it has amounts other than 0 and 1.
        assigned: whether it was assigned at random, so that what follows it is its effect.
        target: the variable that an assigned exercise aims at, if that is known.
        note: a sentence on what a blank cell was taken to mean.
        reference: the name of the category or the phase that its effect counts from, if any.
    """

    name: str
    kind: InputKind
    column: str
    numeric: bool = False
    assigned: bool = False
    target: str = ""
    note: str = ""
    reference: str = ""

    def __post_init__(self) -> None:
        if self.kind not in get_args(InputKind):
            raise InputError("An outside influence is an “event”, a “condition” or a “phase”.")

    @property
    def description(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Influence)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Exposure(Influence):
    """When it occurred, sorted by person and time. The times need not be those of reports.

    An event has an entry each time that it occurs. A condition or a phase has one for each person's first value, which
    also holds before then, and one at each change. Each category of a column is an exposure of its own, with 0 and 1.

    Attributes:
        person: [entry], the position in the series' persons.
        times: [entry], counted as the series' own.
    """

    person: NDArray[np.intp]
    times: Array
    values: Array


class PhaseMeans(NamedTuple):
    """The plain means of one variable's reports, and the 95% interval of `own − reference`."""

    reference: float
    own: float
    lower: float
    upper: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Input(Influence):
    """What it does, in scale points for each unit of it.

    Attributes:
        effect, se: [variable]. For an event the jump, for a condition the shift of the levels, and for a phase
            their jump at its start, net of any slow change.
        draws: [draw, variable], in step with the model's.
        amount: a usual one: an event's mean size, or the range of a condition.
        latest: the value of a condition or a phase at which the model's levels hold: the last one, or the recent mean
            of one that often changes.
        extremes: a condition's lowest and highest value in the data.
        dynamics_p: of a phase, how often chance alone would give dynamics as unlike those of the reference.
        means: of a phase, for each variable; None for one that lacks answers in it or in the reference.
        means_p: how often chance alone would give any variable means as far apart.
    """

    effect: Array
    se: Array
    draws: Array | None = None
    amount: float = 1.0
    latest: float = 0.0
    extremes: tuple[float, float] | None = None
    dynamics_p: float | None = None
    means: tuple[PhaseMeans | None, ...] | None = None
    means_p: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        effect = as_finite(self.effect, f"The effect of {self.name}", (-1,))
        vars(self).update(
            effect=effect,
            se=as_finite(self.se, f"The standard errors of {self.name}", effect.shape),
            draws=None
            if self.draws is None
            else as_finite(self.draws, f"The draws of {self.name}", (-1, len(effect))),
            amount=float(as_finite(self.amount, f"The usual amount of {self.name}", ())),
            latest=float(as_finite(self.latest, f"The latest value of {self.name}", ())),
            dynamics_p=self._checked_p("dynamics_p"),
            means=self._checked_means(len(effect)),
            means_p=self._checked_p("means_p"),
            extremes=None
            if self.extremes is None
            else tuple(sorted(as_finite(self.extremes, f"The extremes of {self.name}", (2,)).tolist())),
            numeric=bool(self.numeric),
            assigned=bool(self.assigned),
        )
        if (self.se < 0).any():
            raise InputError(f"A standard error of {self.name} is negative.")
        if not self.amount:
            raise InputError(f"The usual amount of {self.name} cannot be 0.")

    def _checked_p(self, field: str) -> float | None:
        if getattr(self, field) is None:
            return None
        p = float(as_finite(getattr(self, field), f"The {field} of {self.name}", ()))
        if not 0 <= p <= 1:
            raise InputError(f"The {field} of {self.name} must be between 0 and 1.")
        return p

    def _checked_means(self, size: int) -> tuple[PhaseMeans | None, ...] | None:
        if self.means is None and self.means_p is None:
            return None
        rows = () if self.means is None else tuple(self.means)
        if self.means_p is None or len(rows) != size or all(row is None for row in rows):
            raise InputError(f"Give {self.name} both means_p and the means of each variable, or neither.")
        what = f"Each variable's means in {self.name}"
        return tuple(
            None if row is None else PhaseMeans(*as_finite(row, what, (4,)).tolist()) for row in rows
        )

    def mapped(self, change: Callable[[Array], Array]) -> "Input":
        """For other variables: `change` adds, drops or reorders them along the last axis.

        The means go, as their p was that of the earlier variables.
        """
        draws = None if self.draws is None else change(self.draws)
        return replace(
            self, effect=change(self.effect), se=change(self.se), draws=draws, means=None, means_p=None
        )
