"""Mediation by other methods than the dashboard's own.

Tracing is a second way to an indirect effect, which parts from the first when there is feedback. The mediated
share is how much of an effect seems mediated, to someone who has only measurements of the mediator.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ctdash.analysis.effects import PathEffects, effects
from ctdash.analysis.interventions import intervene
from ctdash.analysis.transition import trajectory
from ctdash.lessons.measurements import When, measurement_covariance
from ctdash.lessons.regression import regress
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.model.scenario import Press, Pulse


@dataclass(frozen=True, eq=False, repr=False)
class TracedEffects(Tabular):
    """Every other variable is a mediator, and each array is indexed [dt].

    Attributes:
        split: the total and direct effects, and the indirect effect by the difference method.
        held: the outcome after a pulse of 1 on the cause while the mediators are pressed at 0.
        traced: the indirect effect by the trace method.
    """

    split: PathEffects
    held: Array
    traced: Array

    def to_frame(self) -> DataFrame:
        return self.split.to_frame().assign(held=self.held, traced=self.traced)


def traced_effects(model: Model, dts: Any, cause: str | int, outcome: str | int) -> TracedEffects:
    """The trace method sets both arrows between the cause and the outcome to 0, and reads Φ.

    So it misses paths that use a mediator and also one of those arrows, which total − direct counts.
    """
    i, j = model.index(cause), model.index(outcome)
    if i == j:
        raise InputError("The cause and the outcome are the same variable. Choose two different ones.")
    split = effects(model, dts, i, j)
    steps: list[Pulse | Press] = [Pulse(split.cause, 1), *(Press(name, 0) for name in split.mediators)]
    cut = model.drift.copy()
    cut[[i, j], [j, i]] = 0
    traced = trajectory(cut, np.eye(model.size)[i], split.dts)
    return TracedEffects(split, intervene(model, split.dts, steps).state[:, j], traced[:, j])


@dataclass(frozen=True, repr=False)
class MediatedShare(Tabular):
    """The treatment's coefficient alone (`total`) and given the mediators (`direct`)."""

    total: float
    direct: float
    share: float

    def to_frame(self) -> DataFrame:
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        return pd.DataFrame([asdict(self)])


def mediated_share(
    model: Model, outcome: When, treatment: When, mediators: Iterable[When], start_covariance: Any = None
) -> MediatedShare:
    """share = 1 − direct/total. It is what regressions suggest, and can lie outside 0 to 1."""
    joint = measurement_covariance(model, [outcome, treatment, *mediators], start_covariance)
    last, first, *between = joint.measurements
    if not between or not all(first.time <= each.time <= last.time for each in between):
        raise InputError("Give at least one mediator, each measured between the treatment and the outcome.")
    total = float(regress(joint, 0, [1]).coefficients[0])
    if total == 0:
        raise InputError(f"{first} has no total effect on {last} to share out. Choose another treatment.")
    direct = float(regress(joint, 0, range(1, len(joint.measurements))).coefficients[0])
    return MediatedShare(total, direct, 1 - direct / total)
