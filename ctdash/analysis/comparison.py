"""How a second model differs from a first, once both have the same names, time unit and scales."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.bands import Band, curve_bands, drift_draws, percentiles
from ctdash.analysis.centrality import tec_and_iec, total_effect_sum
from ctdash.analysis.rescaling import convert_time, rescale
from ctdash.analysis.responses import free_drift
from ctdash.analysis.targets.benefits import total
from ctdash.analysis.transition import lagged_in_parts, reachable, require_finite
from ctdash.model import Array, InputError, Model, TooLargeError
from ctdash.model.arrays import as_intervals
from ctdash.model.limits import MAX_DRAW_CELLS
from ctdash.model.scales import has_scores
from ctdash.tidy import tidy_frame

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Comparison", "Difference", "aligned", "compare"]

_FEWEST_PAIRS = 1000


@dataclass(frozen=True, eq=False)
class Difference:
    """One measure in each model, `second − first`, and the 95% band of that. Indexing it indexes all."""

    first: Array
    second: Array
    difference: Array
    band: Band | None

    def __getitem__(self, index: Any) -> Difference:
        band = self.band and self.band[index]
        return Difference(self.first[index], self.second[index], self.difference[index], band)

    def columns(self) -> dict[str, Array]:
        values = {"first": self.first, "second": self.second, "difference": self.difference}
        return values | (self.band.columns("difference") if self.band else {})


@dataclass(frozen=True, eq=False)
class Comparison:
    """The shared variables, in the order, time unit and scales of the second model.

    Attributes:
        notes: what was matched, converted and assumed. Show them with the result.
        drift: [outcome, cause].
        lagged: [dt, outcome, cause].
        tec, iec: [dt, variable].
    """

    variables: tuple[str, ...]
    only_first: tuple[str, ...]
    only_second: tuple[str, ...]
    time_unit: str | None
    dts: Array
    notes: tuple[str, ...]
    drift: Difference
    lagged: Difference
    tec: Difference
    iec: Difference

    def to_frame(self) -> pd.DataFrame:
        """Drift rows have no `dt`. Centrality rows have their variable in `from`, and no `to`."""
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        nodes = {"dt": self.dts, "from": self.variables}
        edges = nodes | {"to": self.variables}
        parts = [
            ("drift", edges | {"dt": [np.nan]}, {key: cell.mT for key, cell in self.drift.columns().items()}),
            ("lagged", edges, {key: cell.mT for key, cell in self.lagged.columns().items()}),
            ("tec", nodes, self.tec.columns()),
            ("iec", nodes, self.iec.columns()),
        ]
        frames = [tidy_frame({"measure": [measure]} | axes, columns) for measure, axes, columns in parts]
        return pd.concat(frames, ignore_index=True)


def compare(first: Model, second: Model, dts: Any) -> Comparison:
    """`second − first` for the drift, the lagged effects and centrality, with variables matched by name."""
    dts, match = as_intervals(dts), align(first, second)
    models = (match.first, second)
    shared = [[model.variables.index(name) for name in match.variables] for model in models]
    drifts = [_among(model.drift, kept) for model, kept in zip(models, shared, strict=True)]
    curves = [_curves(model.drift, dts, kept) for model, kept in zip(models, shared, strict=True)]
    drift_band, curve_band, band_notes = _bands(models, shared, dts)
    found = Difference(curves[0], curves[1], require_finite(_change(*curves), dts, 0), curve_band)
    return Comparison(
        variables=match.variables,
        only_first=match.only_first,
        only_second=match.only_second,
        time_unit=second.time_unit,
        dts=dts,
        notes=(*match.notes, *band_notes),
        drift=Difference(drifts[0], drifts[1], _change(*drifts), drift_band),
        lagged=found[:, :-2],
        tec=found[:, -2],
        iec=found[:, -1],
    )


def _among(matrices: Array, kept: list[int]) -> Array:
    return matrices.take(kept, axis=-2).take(kept, axis=-1)


@np.errstate(over="ignore", invalid="ignore")
def _change(first: Array, second: Array) -> Array:
    """Exactly 0 where the two differ only by rounding, as after a change of units."""
    return total(np.moveaxis(np.stack([second, -first]), 0, -1))


def _curves(drift: Array, dts: Array, kept: list[int]) -> Array:
    """The rows of Φ, then TEC, then IEC, among k kept variables: (..., p, p) → (..., dt, k + 2, k)."""
    phi = _lagged_among(drift, dts, kept)
    if len(kept) == drift.shape[-1]:
        tec, iec = (values[..., kept] for values in tec_and_iec(drift, dts))
    else:
        tec, iec = total_effect_sum(phi), _iec_among(drift, dts, kept, phi)
    return require_finite(np.concatenate([phi, tec[..., None, :], iec[..., None, :]], axis=-2), dts, -3)


def _lagged_among(drift: Array, dts: Array, kept: list[int]) -> Array:
    return np.concatenate([_among(phi, kept) for _, phi in lagged_in_parts(drift, dts)], axis=-3)


@np.errstate(over="ignore", invalid="ignore")
def _iec_among(drift: Array, dts: Array, kept: list[int], phi: Array) -> Array:
    """Each kept variable is held in the whole model; only effects between the other kept ones count."""
    paths, iec = reachable(drift), np.zeros(phi.shape[:-1])
    for position, held in enumerate(kept if len(kept) > 2 else []):
        others = [k for k in kept if k != held]
        direct = _lagged_among(free_drift(drift, [held]), dts, [k - (k > held) for k in others])
        # With no path through it, the loss is exactly 0, not a rounding difference.
        mediated = _among(paths[..., :, held, None] * paths[..., None, held, :], others)
        lost = (free_drift(phi, [position]) - direct) * mediated[..., None, :, :]
        iec[..., position] = total_effect_sum(lost).sum(axis=-1)
    return iec


def _bands(
    models: tuple[Model, Model], shared: list[list[int]], dts: Array
) -> tuple[Band | None, Band | None, list[str]]:
    """The bands of the drift and of the curves, and what to say about them."""
    lacking = [model.draws is None and model.covariance is None for model in models]
    if any(lacking):
        who = "neither model has" if all(lacking) else f"the {'first' if lacking[0] else 'second'} has no"
        return None, None, [f"There are no intervals: {who} draws or covariance of the estimates."]
    pairs, sizes = _paired_draws(models), [model.size for model in models]

    def change(rows: Array, measure: Callable[[Array, list[int]], Array]) -> Array:
        halves = zip(np.split(rows, [sizes[0] ** 2], axis=1), sizes, shared, strict=True)
        return _change(*(measure(half.reshape(-1, p, p), kept) for half, p, kept in halves))

    notes = [
        "The 95% intervals assume independent fits, such as two groups, or two separate periods of one "
        "person. They are not corrected for the number of effects compared."
    ]
    drift_band = percentiles(change(pairs, _among))
    try:
        band = curve_bands(lambda rows, at: change(rows, lambda a, kept: _curves(a, at, kept)), pairs, dts)
    except TooLargeError:  # The estimates are still worth having.
        return drift_band, None, [*notes, "Only the drift has intervals: too many draws overflow at this Δt."]
    return drift_band, band, notes


def _paired_draws(models: tuple[Model, Model]) -> Array:
    """In each row, a flattened draw of the first model and an unrelated one of the second."""
    # Different seeds: with the same, two fits' errors would cancel and the bands be far too narrow.
    sets = [drift_draws(model, seed=seed) for seed, model in enumerate(models)]
    flat = [draws.reshape(len(draws), -1) for draws in sets if draws is not None]
    count = min(max(_FEWEST_PAIRS, *map(len, flat)), 2 * MAX_DRAW_CELLS // sum(f.shape[1] for f in flat))
    return np.hstack([draws[_shuffled(len(draws), count, seed)] for seed, draws in enumerate(flat, 2)])


def _shuffled(size: int, count: int, seed: int) -> np.ndarray:
    """`count` positions below `size`, each about equally often, in random order."""
    random = np.random.default_rng(seed)
    return random.permutation(np.resize(random.permutation(size), count))


@dataclass(frozen=True, eq=False)
class Alignment:
    """`first` as `aligned` gives it; the shared `variables`, in the second's order; and what was done."""

    first: Model
    variables: tuple[str, ...]
    only_first: tuple[str, ...]
    only_second: tuple[str, ...]
    notes: tuple[str, ...]


def aligned(first: Model, second: Model) -> tuple[Model, Model]:
    """Both whole models, `first` in the spelling, time unit and scales of `second`, and without scenarios.

    Each keeps its own order of variables: find one with `model.index(name)`.
    """
    return align(first, second).first, second


def align(first: Model, second: Model) -> Alignment:
    names = _respelled(first.variables, second.variables)
    shared = tuple(name for name in second.variables if name in names)
    if not shared:
        raise InputError(
            f"The models share no variable: the first has {_some(names)}, and the second "
            f"{_some(second.variables)}. Give matching variables the same name."
        )
    if first.scenarios or names != first.variables:
        first = replace(first, variables=names, scenarios=())
    only_first, only_second = (
        tuple(name for name in model.variables if name not in shared) for model in (first, second)
    )
    notes = [
        f"Only the {which} model has {_some(only)}. Effects that pass through there still count, "
        "but centrality sums over the shared variables only."
        for which, only in (("first", only_first), ("second", only_second))
        if only
    ]
    first, time_notes = _in_time_of(first, second)
    first, scale_notes = _on_scales_of(first, second, shared)
    return Alignment(first, shared, only_first, only_second, (*notes, *time_notes, *scale_notes))


def _respelled(names: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    """Names that are equal match first. The rest match in any letter case, where that is unambiguous."""
    ours, theirs = _by_folded(set(names) - set(others)), _by_folded(set(others) - set(names))
    pairs = ((ours[key], theirs[key]) for key in ours.keys() & theirs.keys())
    spelling = {old[0]: new[0] for old, new in pairs if len(old) == len(new) == 1}
    return tuple(spelling.get(name, name) for name in names)


def _by_folded(names: set[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name.casefold(), []).append(name)
    return groups


def _in_time_of(first: Model, second: Model) -> tuple[Model, list[str]]:
    old, new = first.time_unit, second.time_unit
    if old == new:
        return first, [] if new else ["Neither model names its time unit. They are taken to use the same."]
    if old is None or new is None:
        unknown, known = ("first", "second") if old is None else ("second", "first")
        raise InputError(
            f"The {known} model is in {old or new}, but the time unit of the {unknown} is not known. "
            "Set its time unit, so that the two can be aligned."
        )
    return convert_time(first, new), [f"The first model was converted from {old} to {new}."]


def _on_scales_of(first: Model, second: Model, shared: tuple[str, ...]) -> tuple[Model, list[str]]:
    ours, theirs = _points_per_unit(first), _points_per_unit(second)
    ratios = {name: theirs[name] / ours[name] for name in shared if name in ours and name in theirs}
    moved = tuple(name for name, ratio in ratios.items() if abs(ratio - 1) > 1e-12)
    unknown = tuple(name for name in shared if name not in ratios)
    notes = []
    if moved:
        first = rescale(first, np.array([ratios.get(name, 1.0) for name in first.variables]))
        notes.append(
            f"The models use different SDs for {_some(moved)}, so the first was put on the second's scale."
        )
    if lopsided := tuple(name for name in unknown if name in ours or name in theirs):
        notes.append(
            f"Only one model knows the scale of {_some(lopsided)}. If only that one is standardised, "
            "part of the difference is one of units: standardise both, or neither."
        )
    elif unknown:
        notes.append("The models are taken to measure each variable in the same units.")
    return first, notes


def _points_per_unit(model: Model) -> dict[str, float]:
    """Of the variables whose scale is known. With means and no SD, a model is in scale points."""
    scored = has_scores(model)
    pairs = zip(model.variables, model.profiles, strict=True)
    return {name: profile.sd or 1.0 for name, profile in pairs if profile.sd or scored}


def _some(names: tuple[str, ...], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
