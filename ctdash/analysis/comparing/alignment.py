"""One model in the names, time unit and scales of another, so that the two can be compared."""

from dataclasses import dataclass, replace

import numpy as np

from ctdash.analysis.rescaling import convert_time, rescale
from ctdash.model import InputError, Model
from ctdash.model.scales import has_scores


@dataclass(frozen=True, eq=False)
class Alignment:
    """`first` as `aligned` gives it; the shared `variables`, in the second's order; and what was done."""

    first: Model
    variables: tuple[str, ...]
    only_first: tuple[str, ...]
    only_second: tuple[str, ...]
    notes: tuple[str, ...]


def align(first: Model, second: Model) -> Alignment:
    names = _respelled(first.variables, second.variables)
    shared = tuple(name for name in second.variables if name in names)
    if not shared:
        raise InputError(
            f"The models share no variable: the first has {_some(names)}, and the second "
            f"{_some(second.variables)}. Give matching variables the same name."
        )
    if first.scenarios or names != first.variables:
        first = replace(first, variables=names, scenarios=(), inputs=())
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
    notes += [*time_notes, *scale_notes, *_level_notes(first, second, shared), *_refit_notes(first, second)]
    return Alignment(first, shared, only_first, only_second, tuple(notes))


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


def _refit_notes(first: Model, second: Model) -> list[str]:
    """A refit keeps its model's name and columns, and has more rows."""
    one, other = first.recipe, second.recipe
    if (
        not (one and other)
        or (first.name, one.sources) != (second.name, other.sources)
        or one.rows == other.rows
    ):
        return []
    return [
        "If one model is a refit of the other to a longer diary, they share reports, and these tests and intervals do not hold. "
        "Mark phases in that diary instead."
    ]


def _level_notes(first: Model, second: Model, shared: tuple[str, ...]) -> list[str]:
    """Levels are compared in the data's own scores, which nothing converts."""
    if first.level_draws is None or second.level_draws is None:
        return []

    def has_other_ends(name: str) -> bool:
        profiles = (model.profiles[model.index(name)] for model in (first, second))
        ours, theirs = ((profile.minimum, profile.maximum) for profile in profiles)
        return None not in (*ours, *theirs) and ours != theirs

    if not (unlike := tuple(filter(has_other_ends, shared))):
        return []
    return [
        f"The scale of {_some(unlike)} has other ends in each model, so the levels may not be comparable."
    ]


def _points_per_unit(model: Model) -> dict[str, float]:
    """Of the variables whose scale is known. With means and no SD, a model is in scale points."""
    scored = has_scores(model)
    pairs = zip(model.variables, model.profiles, strict=True)
    return {name: profile.sd or 1.0 for name, profile in pairs if profile.sd or scored}


def _some(names: tuple[str, ...], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
