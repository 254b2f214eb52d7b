"""The question that the page, the report and the tables answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ctdash.analysis.effects import mediator_positions
from ctdash.analysis.scenarios.grid import scenario_range
from ctdash.figures.networks import ARROWS, Arrows
from ctdash.model import InputError, Model
from ctdash.model.arrays import as_finite, as_intervals
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.model.scenario import Scenario

Variable = str | int
EffectPath = tuple[Variable, Variable, Sequence[Variable] | None]


@dataclass(frozen=True)
class Question:
    """Times are in the model's unit. Variables are given by name or position.

    Attributes:
        dts: one Δt or several; kept as a tuple.
        horizon: of the ranking of targets; None for no ranking.
        outcome: the one variable to improve; None for all.
        until: the end of the scenarios; None for when their last event has played out.
        path: (cause, outcome, mediators) of the effect to split. Mediators None: all other variables.
        dt: the one of `dts` that is shown where there is room for one, as in a network or a sentence.
        arrows: which of them a network shows.
        peaks_until: the end of the search for peaks; None for the natural range, or the largest of `dts`.
    """

    dts: Any = 0
    horizon: float | None = None
    outcome: Variable | None = None
    until: float | None = None
    path: EffectPath | None = None
    dt: float | None = None
    arrows: Arrows = "strongest"
    peaks_until: float | None = None

    def __post_init__(self) -> None:
        vars(self)["dts"] = tuple(as_intervals(self.dts).tolist())
        for name, label in (("horizon", "The horizon"), ("until", "The end of the scenarios")):
            if (given := getattr(self, name)) is not None:
                vars(self)[name] = time = float(as_finite(given, label, (), MAX_MAGNITUDE**2))
                if time <= 0:
                    raise InputError(f"{label} must be above 0, not {time:g}. Give the time to look ahead.")
        if self.arrows not in ARROWS:
            raise InputError(f"There are no arrows “{self.arrows}”. Choose from: {', '.join(ARROWS)}.")
        if self.path is not None and not (isinstance(self.path, tuple | list) and len(self.path) == 3):
            raise InputError("A path is (cause, outcome, mediators). Give None for all other variables.")

    def end_of(self, model: Model, scenarios: Iterable[Scenario]) -> float:
        """How far they are followed. The horizon has no say in that."""
        return self.until or scenario_range(model, scenarios)

    def about(self, model: Model) -> "Question":
        """With its variables checked, and spelled as in the model."""
        names, path = model.variables, None
        if self.path is not None:
            cause, end, mediators = model.index(self.path[0]), model.index(self.path[1]), self.path[2]
            held = tuple(names[m] for m in mediator_positions(model, cause, end, mediators))
            path = (names[cause], names[end], None if mediators is None else held)
        outcome = None if self.outcome is None else names[model.index(self.outcome)]
        return replace(self, outcome=outcome, path=path)
