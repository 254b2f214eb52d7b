"""A named question about a difference: two groups, before and after, or the changes in two arms."""

from dataclasses import dataclass
from math import nan
from typing import Any

from ctdash.analysis.bands import Estimated
from ctdash.analysis.comparing.alignment import align
from ctdash.analysis.comparing.differences import Difference, Sides
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame

UNNAMED = ("the first model", "the second model")


@dataclass(frozen=True, eq=False, repr=False)
class Contrast(Tabular):
    """`second − first` among the shared variables, in the order, time unit and scales of the second model.

    Attributes:
        first, second: the labels of the two sides, worded to follow "in".
        levels: [variable], in scores; None unless every model has `level_draws`. Of phases, their plain means.
        drift: [outcome, cause].
        levels_p, dynamics_p: how often chance alone would give differences as large, all taken together.
            Of phases, `levels_p` is that of the `jumps`, so that a trend that was already there does not count.
        paired: whether any two of the models were drawn together.
        models: as they were given: the first, the second, and then any from before.
        notes: what was matched, converted and assumed.
        jumps: [variable], of a phase: by how much the levels jump at its start, net of any slow change.
        means_p: of a phase, the p of its plain means.
        persons: how many are behind each side; one number if the same are behind both; none if not known.
    """

    title: str
    first: str
    second: str
    variables: tuple[str, ...]
    time_unit: str | None
    levels: Difference | None
    drift: Difference
    levels_p: float | None
    dynamics_p: float | None
    paired: bool
    models: tuple[Model, ...]
    notes: tuple[str, ...] = ()
    persons: tuple[int, ...] = ()
    jumps: Estimated | None = None
    means_p: float | None = None

    @property
    def of_changes(self) -> bool:
        """Whether each side is a change from before."""
        return len(self.models) == 4

    def to_frame(self) -> DataFrame:
        """Level and jump rows have their variable in `from`, and no `to`. `overall_p` is that of the row's measure."""
        import pandas as pd

        def part(measure: str, outcomes: Any, columns: dict[str, Array], p: float | None) -> DataFrame:
            axes = {"contrast": [self.title], "measure": [measure], "from": self.variables, "to": outcomes}
            return tidy_frame(axes, columns).assign(overall_p=nan if p is None else p)

        parts = []
        if self.levels:
            p = self.means_p if self.jumps else self.levels_p
            parts.append(part("level", [nan], self.levels.columns(), p))
        if self.jumps:
            columns = {"difference": self.jumps.value} | self.jumps.columns("difference")
            parts.append(part("jump", [nan], columns, self.levels_p))
        parts.append(part("drift", self.variables, self.drift.by_cause(), self.dynamics_p))
        return pd.concat(parts, ignore_index=True)[parts[-1].columns]


def contrast(
    title: str,
    first: Model,
    second: Model,
    *,
    labels: tuple[str, str] | None = None,
    before: tuple[Model, Model] | None = None,
) -> Contrast:
    """How the levels and the dynamics of `second` differ from those of `first`.

    With `before`, each side is its model minus its model from before. `labels` default to the models' names.
    """
    if any(pair is not None and (isinstance(pair, str) or len(pair) != 2) for pair in (labels, before)):
        raise InputError("Give labels and before as pairs: one for the first side, and one for the second.")
    labels = labels or (UNNAMED if first.name == second.name else (first.name, second.name))
    match, *earlier = (align(model, second) for model in (first, *(before or ())))
    variables = tuple(name for name in match.variables if all(name in each.variables for each in earlier))
    if not variables:
        raise InputError("No variable is in all four models. Give matching variables the same name.")
    notes = list(match.notes)
    for label, each in zip(labels, earlier, strict=False):
        as_first = f"With the earlier model of {label} as the first"
        notes += [f"{as_first}: {note}" for note in each.notes if note not in match.notes]
    sides = Sides((match.first, second, *(each.first for each in earlier)), variables)
    levels, levels_p = sides.levels()
    return Contrast(
        title=title,
        first=labels[0],
        second=labels[1],
        variables=variables,
        time_unit=second.time_unit,
        levels=levels,
        drift=sides.drift(),
        levels_p=levels_p,
        dynamics_p=sides.dynamics_p(),
        paired=sides.paired,
        models=(first, second, *(before or ())),
        notes=(*notes, sides.note()),
    )
