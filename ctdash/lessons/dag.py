"""The arrows that measurements suggest, held against the mechanism behind them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.effects import absent_links
from ctdash.analysis.transition import lagged, reachable
from ctdash.lessons.measurements import Measurement, When, measurement_covariance
from ctdash.lessons.regression import regress
from ctdash.model import Array, DataFrame, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame


class Arrow(NamedTuple):
    """It is `false` if it joins two variables and the drift matrix has 0 there."""

    cause: Measurement
    outcome: Measurement
    coefficient: float
    partial_correlation: float
    false: bool

    def __str__(self) -> str:
        return f"{self.cause} → {self.outcome}"


@dataclass(frozen=True, eq=False, repr=False)
class MeasurementDag(Tabular):
    """`measurements` are in the DAG's order. A coefficient of 0 gives no arrow."""

    measurements: tuple[Measurement, ...]
    arrows: tuple[Arrow, ...]

    def to_frame(self) -> DataFrame:
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        rows = [(str(cause), str(outcome), *rest) for cause, outcome, *rest in self.arrows]
        return pd.DataFrame(rows, columns=list(Arrow._fields))


@dataclass(frozen=True, eq=False, repr=False)
class WaveArrows(Tabular):
    """`rates` is [dt, outcome, cause]; `false[outcome, cause]` marks the arrows that the drift lacks."""

    variables: tuple[str, ...]
    dts: Array
    rates: Array
    false: NDArray[np.bool_]
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        return tidy_frame(
            {"dt": self.dts, "outcome": self.variables, "cause": self.variables},
            {"rate": self.rates, "false": np.broadcast_to(self.false, self.rates.shape)},
        )


def measurement_dag(
    model: Model, measurements: Iterable[When], start_covariance: Any = None
) -> MeasurementDag:
    """Each measurement regressed on all those before it.

    Time cannot order measurements that are taken together. There the variable that is upstream in the
    mechanism comes first, and otherwise the one that is listed first.
    """
    joint = measurement_covariance(model, measurements, start_covariance)
    taken = joint.measurements
    variables = [model.index(each.variable) for each in taken]
    ancestors, lacking = reachable(model.drift).sum(axis=1), absent_links(model.drift)
    order = sorted(range(len(taken)), key=lambda k: (taken[k].time, ancestors[variables[k]]))
    arrows = []
    for position, outcome in enumerate(order[1:], 1):
        found = regress(joint, outcome, order[:position])
        numbers = zip(order, found.coefficients.tolist(), found.partial_correlations.tolist(), strict=False)
        for cause, coefficient, partial in numbers:
            if coefficient:
                false = bool(lacking[variables[outcome], variables[cause]])
                arrows.append(Arrow(taken[cause], taken[outcome], coefficient, partial, false))
    return MeasurementDag(tuple(taken[k] for k in order), tuple(arrows))


def wave_arrows(model: Model, dts: Any) -> WaveArrows:
    """(Φ(Δt) − I)/Δt: the change per unit of time regressed on the last wave, if all is measured every Δt.

    As Δt shrinks it tends to the drift, which is its value at 0, and the false arrows vanish.
    """
    dts = as_intervals(dts)
    with np.errstate(invalid="ignore"):
        rates = (lagged(model.drift, dts) - np.eye(model.size)) / dts[:, None, None]
    rates[dts == 0] = model.drift
    return WaveArrows(
        model.variables, dts, rates, absent_links(model.drift) & (reachable(model.drift) > 0), model.time_unit
    )
