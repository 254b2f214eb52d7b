"""How a second model differs from a first, once both have the same names, time unit and scales."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import curve_bands
from ctdash.analysis.centrality import tec_and_iec, total_effect_sum
from ctdash.analysis.comparing.alignment import align
from ctdash.analysis.comparing.differences import Difference, Sides, among
from ctdash.analysis.responses import free_drift
from ctdash.analysis.transition import lagged_in_parts, reachable, require_finite
from ctdash.model import Array, DataFrame, Model, TooLargeError
from ctdash.model.arrays import as_intervals
from ctdash.model.display import Tabular
from ctdash.parallel import Progress, part_of
from ctdash.tidy import tidy_frame

__all__ = ["Comparison", "Difference", "aligned", "compare"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """The shared variables, in the order, time unit and scales of the second model.

    Attributes:
        notes: what was matched, converted and assumed. Show them with the result.
        levels: [variable], in scores; None unless both models have `level_draws`.
        drift: [outcome, cause].
        lagged: [dt, outcome, cause].
        tec, iec: [dt, variable].
        levels_p, dynamics_p: how often chance alone would give differences as large, all taken together.
    """

    variables: tuple[str, ...]
    only_first: tuple[str, ...]
    only_second: tuple[str, ...]
    time_unit: str | None
    dts: Array
    notes: tuple[str, ...]
    levels: Difference | None
    drift: Difference
    lagged: Difference
    tec: Difference
    iec: Difference
    levels_p: float | None
    dynamics_p: float | None

    def ranked_cells(self) -> list[tuple[int, int]]:
        """(cause, outcome) of every direct effect: those that clearly differ first, and then by the change's size."""
        order = np.lexsort((-np.abs(self.drift.difference).ravel(), ~self.drift.is_clear.ravel()))
        return [divmod(cell, len(self.variables))[::-1] for cell in order.tolist()]

    def to_frame(self) -> DataFrame:
        """Level and drift rows have no `dt`. Level and centrality rows have their variable in `from`, and no `to`."""
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        nodes = {"dt": self.dts, "from": self.variables}
        edges = nodes | {"to": self.variables}
        parts = [
            ("drift", edges | {"dt": [np.nan]}, self.drift.by_cause()),
            ("lagged", edges, self.lagged.by_cause()),
            ("tec", nodes, self.tec.columns()),
            ("iec", nodes, self.iec.columns()),
        ]
        if self.levels:
            parts.insert(0, ("level", edges | {"dt": [np.nan], "to": [np.nan]}, self.levels.columns()))
        frames = [tidy_frame({"measure": [measure]} | axes, columns) for measure, axes, columns in parts]
        return pd.concat(frames, ignore_index=True)


def compare(first: Model, second: Model, dts: Any, progress: Progress | None = None) -> Comparison:
    """`second − first` for the levels, drift, lagged effects and centrality, with variables matched by name."""
    dts, match = as_intervals(dts), align(first, second)
    sides = Sides((match.first, second), match.variables)
    lagged, lagged_overflows = _curves(sides, _lagged_among, dts, part_of(progress, 0, 0.85))
    central, central_overflows = _curves(sides, _centralities, dts, part_of(progress, 0.85, 1))
    band_notes, (levels, levels_p) = [], sides.levels()
    if lagged_overflows or central_overflows:
        lagged, central = replace(lagged, band=None), replace(central, band=None)
        band_notes = ["Only the drift has intervals: too many draws overflow at this Δt."]
    return Comparison(
        variables=match.variables,
        only_first=match.only_first,
        only_second=match.only_second,
        time_unit=second.time_unit,
        dts=dts,
        notes=(*match.notes, sides.note(), *band_notes),
        levels=levels,
        drift=sides.drift(),
        lagged=lagged,
        tec=central[:, 0],
        iec=central[:, 1],
        levels_p=levels_p,
        dynamics_p=sides.dynamics_p(),
    )


def aligned(first: Model, second: Model) -> tuple[Model, Model]:
    """Both whole models, `first` in the spelling, time unit and scales of `second`, and without scenarios.

    Each keeps its own order of variables: find one with `model.index(name)`.
    """
    return align(first, second).first, second


def _curves(
    sides: Sides, measure: Callable[[Array, Array, list[int]], Array], dts: Array, progress: Progress | None
) -> tuple[Difference, bool]:
    """The difference at each Δt, and whether it lacks a band because too many draws overflow."""

    def change(rows: Array, at: Array) -> Array:
        return sides.drawn(rows, lambda drift, kept: measure(drift, at, kept))

    found = sides.estimated(lambda drift, kept: measure(drift, dts, kept), None)
    require_finite(found.difference, dts, 0)
    try:
        band = None if sides.draws is None else curve_bands(change, sides.draws, dts, progress)
    except TooLargeError:  # The estimates are still worth having.
        return found, True
    return replace(found, band=band), False


def _centralities(drift: Array, dts: Array, kept: list[int]) -> Array:
    """TEC and IEC among k kept variables: (..., p, p) → (..., dt, 2, k)."""
    if len(kept) == drift.shape[-1]:
        tec, iec = (values[..., kept] for values in tec_and_iec(drift, dts))
    else:
        phi = _lagged_among(drift, dts, kept)
        tec, iec = total_effect_sum(phi), _iec_among(drift, dts, kept, phi)
    return require_finite(np.stack([tec, iec], axis=-2), dts, -3)


def _lagged_among(drift: Array, dts: Array, kept: list[int]) -> Array:
    return np.concatenate([among(phi, kept) for _, phi in lagged_in_parts(drift, dts)], axis=-3)


@np.errstate(over="ignore", invalid="ignore")
def _iec_among(drift: Array, dts: Array, kept: list[int], phi: Array) -> Array:
    """Each kept variable is held in the whole model; only effects between the other kept ones count."""
    paths, iec = reachable(drift), np.zeros(phi.shape[:-1])
    for position, held in enumerate(kept if len(kept) > 2 else []):
        others = [k for k in kept if k != held]
        direct = _lagged_among(free_drift(drift, [held]), dts, [k - (k > held) for k in others])
        # With no path through it, the loss is exactly 0, not a rounding difference.
        mediated = among(paths[..., :, held, None] * paths[..., None, held, :], others)
        lost = (free_drift(phi, [position]) - direct) * mediated[..., None, :, :]
        iec[..., position] = total_effect_sum(lost).sum(axis=-1)
    return iec
