"""The statistics that each variable has at each Δt. One entry in `STATISTICS` puts a statistic in every output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ctdash.analysis.bands import Band, curve_bands, required_draws
from ctdash.analysis.centrality import tec_and_iec, total_effect_sum
from ctdash.analysis.discrete import betweenness, expected_influence_2
from ctdash.analysis.transition import lagged, require_finite
from ctdash.model import Array, Model
from ctdash.model.scales import state_unit
from ctdash.model.time_units import unit_name


@dataclass(frozen=True, eq=False)
class Networks:
    """`drift` is A, (..., p, p): the estimate, or a stack of draws."""

    drift: Array
    dts: Array

    @cached_property
    def phi(self) -> Array:
        """Φ(Δt) = expm(A·Δt), indexed [..., dt, outcome, cause]. All statistics share it."""
        return lagged(self.drift, self.dts)


@dataclass(frozen=True)
class Statistic:
    """
    Attributes:
        key: its name as a column, a JSON key and a picture.
        label: a word or an abbreviation, for a button or a heading.
        name: in full, for an axis.
        meaning: one sentence for a caption.
        compute: gives an array indexed [..., dt, variable], with NaN where the statistic is undefined.
            If it does not depend on Δt, that axis may have length 1.
        unit: that of the model's "states" or of its "time"; None for a share or a count.
        fewest_variables: with fewer, it is always 0.
        is_discrete_time: it is shown only to compare with. So it has no picture, and is not in a paper's
            rounded tables.
        in_report: whether the report for a patient has it.
    """

    key: str
    label: str
    name: str
    meaning: str
    compute: Callable[[Networks], Array]
    unit: Literal["states", "time"] | None = "states"
    fewest_variables: int = 1
    is_discrete_time: bool = False
    in_report: bool = True

    def axis(self, model: Model) -> str:
        unit = self.unit_in(model)
        return f"{self.name}, in {unit}" if unit else self.name

    def unit_in(self, model: Model) -> str:
        """Such as "SDs" or "hours"; empty if it has none, or the model does not say."""
        if self.unit == "time":
            return unit_name(model.time_unit)
        if self.unit == "states" and state_unit(model):
            return f"{state_unit(model)}s"
        return ""

    def values(self, networks: Networks) -> Array:
        shape = (*networks.drift.shape[:-2], len(networks.dts), networks.drift.shape[-1])
        found = np.asarray(self.compute(networks), float)
        if found.ndim != len(shape):
            raise ValueError(f"The statistic {self.key} must have the shape {shape}, not {found.shape}.")
        return np.broadcast_to(found, shape)


STATISTICS = (
    Statistic(
        key="tec",
        label="TEC",
        name="Total effect centrality",
        meaning="Total effect (TEC): how much each variable moves the others.",
        compute=lambda networks: total_effect_sum(networks.phi),
        fewest_variables=2,
    ),
    Statistic(
        key="iec",
        label="IEC",
        name="Indirect effect centrality",
        meaning="Indirect effect (IEC): how much runs through each variable.",
        compute=lambda networks: tec_and_iec(networks.drift, networks.dts)[1],
        fewest_variables=3,
        in_report=False,
    ),
    Statistic(
        key="ei1",
        label="EI1",
        name="Expected influence, 1 step",
        meaning="Expected influence (discrete time): outgoing arrows. It equals TEC.",
        compute=lambda networks: total_effect_sum(networks.phi),
        is_discrete_time=True,
        in_report=False,
    ),
    Statistic(
        key="ei2",
        label="EI2",
        name="Expected influence, 2 steps",
        meaning="Expected influence (discrete time), with paths of two arrows.",
        compute=lambda networks: require_finite(expected_influence_2(networks.phi), networks.dts, -2),
        is_discrete_time=True,
        in_report=False,
    ),
    Statistic(
        key="betweenness",
        label="Betweenness",
        name="Betweenness",
        meaning="Discrete time: the shortest paths through each variable.",
        compute=lambda networks: betweenness(networks.phi),
        unit=None,
        is_discrete_time=True,
        in_report=False,
    ),
)
BY_KEY = {statistic.key: statistic for statistic in STATISTICS}


@np.errstate(all="ignore")
def statistic_values(drift: Array, dts: Array, keys: Sequence[str]) -> Array:
    """(..., p, p) → (..., dt, statistic, p), with NaN for what is not finite."""
    networks = Networks(drift, dts)
    values = np.stack([BY_KEY[key].values(networks) for key in keys], axis=-2)
    values[np.isinf(values)] = np.nan
    return values


def statistic_bands(model: Model, dts: Array, keys: Sequence[str]) -> Band:
    """Indexed [dt, statistic, variable]."""
    return curve_bands(lambda drifts, at: statistic_values(drifts, at, keys), required_draws(model), dts)
