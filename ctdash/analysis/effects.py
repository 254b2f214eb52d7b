"""Total, direct and indirect effects over Δt, and the arrows that carry them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.transition import lagged, lagged_in_parts, reachable, require_finite
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class LaggedEffects(Tabular):
    """`lagged` is Φ, indexed [dt, outcome, cause]."""

    variables: tuple[str, ...]
    dts: Array
    lagged: Array
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        axes = {"dt": self.dts, "from": self.variables, "to": self.variables}
        return tidy_frame(axes, {"lagged": self.lagged.mT})


@dataclass(frozen=True, eq=False, repr=False)
class PathEffects(Tabular):
    """The effect of one cause on one outcome at each Δt; total = direct + indirect."""

    cause: str
    outcome: str
    mediators: tuple[str, ...]
    dts: Array
    total: Array
    direct: Array
    indirect: Array
    time_unit: str | None = None

    def to_frame(self) -> DataFrame:
        axes = {"from": [self.cause], "to": [self.outcome], "dt": self.dts}
        return tidy_frame(axes, {"total": self.total, "direct": self.direct, "indirect": self.indirect})


def lagged_effects(model: Model, dts: Any) -> LaggedEffects:
    """Φ(Δt) = expm(A·Δt): every total effect, and what a lagged regression at Δt would find."""
    dts = as_intervals(dts)
    return LaggedEffects(model.variables, dts, lagged(model.drift, dts), model.time_unit)


def effects(
    model: Model,
    dts: Any,
    cause: str | int,
    outcome: str | int,
    mediators: Iterable[str | int] | None = None,
) -> PathEffects:
    """Split the total effect Φ(Δt)[outcome, cause] into a direct and an indirect part.

    The direct effect is the same entry with the mediators held: their rows and columns of A set to 0.
    By default all other variables are mediators.
    """
    dts, i, j = as_intervals(dts), model.index(cause), model.index(outcome)
    held = mediator_positions(model, i, j, mediators)
    total, direct, indirect = split_effect(model.drift, dts, i, j, held)
    names = model.variables
    return PathEffects(
        names[i], names[j], tuple(names[m] for m in held), dts, total, direct, indirect, model.time_unit
    )


def mediator_positions(
    model: Model, cause: int, outcome: int, mediators: Iterable[str | int] | None
) -> list[int]:
    if mediators is None:
        return [m for m in range(model.size) if m not in (cause, outcome)]
    if isinstance(mediators, str) or not isinstance(mediators, Iterable):
        mediators = [mediators]
    held = sorted({model.index(m) for m in mediators})
    for end in {cause, outcome}.intersection(held):
        raise InputError(
            f"{model.variables[end]} is the cause or the outcome, so it cannot be a mediator too."
        )
    return held


def split_effect(
    drift: Array, dts: Array, cause: int, outcome: int, held: Sequence[int]
) -> tuple[Array, Array, Array]:
    """Total, direct and indirect effect: (..., p, p) → three arrays (..., dt)."""
    free = [k for k in range(drift.shape[-1]) if k not in held]
    total = _entry(drift, dts, outcome, cause)
    direct = _entry(drift[..., free, :][..., free], dts, free.index(outcome), free.index(cause))
    paths = reachable(drift)
    mediated = (paths[..., held, cause] * paths[..., outcome, held]).any(axis=-1, keepdims=True)
    # With no path through a mediator, the indirect effect is exactly 0, not a rounding difference.
    direct = np.where(mediated, direct, total)
    with np.errstate(over="ignore"):
        return total, direct, require_finite(total - direct, dts, -1)


def _entry(drift: Array, dts: Array, row: int, column: int) -> Array:
    return np.concatenate([phi[..., row, column].copy() for _, phi in lagged_in_parts(drift, dts)], axis=-1)


def strongest_pair(drift: Array) -> tuple[int, int]:
    """The cause and the outcome of the largest effect between two variables."""
    outcome, cause = divmod(int(np.where(np.eye(len(drift)), -1, np.abs(drift)).argmax()), len(drift))
    return cause, outcome


def mediated_pair(drift: Array) -> tuple[int, int]:
    """The strongest effect that also has a path of two arrows; failing that, the strongest such path."""
    cross = np.abs(drift) * (1 - np.eye(len(drift)))
    two_steps = cross @ cross * (1 - np.eye(len(drift)))
    return strongest_pair(next((each for each in (cross * (two_steps > 0), two_steps) if each.any()), cross))


def path_cells(drift: Array, cause: int, outcome: int, held: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Two masks like `drift`: arrows on a path that avoids the `held` mediators, and those only on other paths."""
    free = np.ones(len(drift))
    free[list(held)] = 0
    direct = _on_a_path(drift * np.outer(free, free), cause, outcome)
    return direct, _on_a_path(drift, cause, outcome) & ~direct


def _on_a_path(drift: Array, cause: int, outcome: int) -> np.ndarray:
    paths = reachable(drift)
    return np.outer(paths[outcome], paths[:, cause]) * (1 - np.eye(len(drift))) * drift != 0


def absent_links(drift: Array) -> np.ndarray:
    """True at [outcome, cause] where two different variables have no direct effect."""
    return (drift == 0) & ~np.eye(drift.shape[-1], dtype=bool)
