"""What studies of one process find when each measures at its own interval."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.centrality import total_effect_sum
from ctdash.analysis.targets.benefits import leaders
from ctdash.analysis.transition import lagged
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_array, as_intervals
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class IntervalStudies(Tabular):
    """Studies without sampling error, in the order given.

    Attributes:
        lagged: [study, outcome, cause], the network that each finds.
        influence: [study, variable], one-step expected influence.
        most_central: for each study, the variables with the highest influence; none if all tie.
        disputed: [outcome, cause], the arrows between variables that are positive in one study and
            negative in another.
    """

    variables: tuple[str, ...]
    intervals: Array
    lagged: Array
    influence: Array
    most_central: tuple[tuple[str, ...], ...]
    disputed: NDArray[np.bool_]
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        axes = {"interval": self.intervals, "from": self.variables, "to": self.variables}
        return tidy_frame(axes, {"lagged": self.lagged.mT})


def interval_studies(model: Model, intervals: Any) -> IntervalStudies:
    """The lagged network Φ(Δt) of a study at each interval, and where the studies disagree."""
    intervals = np.atleast_1d(as_array(intervals, "The intervals"))
    if intervals.ndim != 1 or not intervals.size or not (intervals > 0).all():
        raise InputError("Give the intervals as a list of numbers above 0, such as [0.5, 1].")
    distinct, order = np.unique(intervals, return_inverse=True)
    phi = lagged(model.drift, as_intervals(distinct))[order]
    influence = total_effect_sum(phi)
    most_central = tuple(
        () if first.all() else tuple(model.variables[k] for k in np.flatnonzero(first))
        for first in leaders(influence)
    )
    disputed = (phi > 0).any(axis=0) & (phi < 0).any(axis=0) & ~np.eye(model.size, dtype=bool)
    return IntervalStudies(
        model.variables, intervals, phi, influence, most_central, disputed, model.time_unit
    )
