"""What differs between a model and its refit, in a clinician's words. They share data, so nothing is tested."""

from collections.abc import Iterator

import numpy as np

from ctdash.analysis.bands import CLEAR_P, Band
from ctdash.analysis.dynamics import natural_range, own_half_lives
from ctdash.analysis.inputs import input_band, input_p
from ctdash.analysis.scenarios.levered import points_per_unit
from ctdash.analysis.scenarios.schedule import condition_steps
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.targets.rankings import targets
from ctdash.model import Array, InputError, Model
from ctdash.model.estimates import Estimate, Estimates
from ctdash.model.inputs import Input
from ctdash.model.numbers import chance, counted, format_number, format_within, listed, signed_within
from ctdash.model.series import Series
from ctdash.model.time_units import format_duration_within

# Smaller moves are called "about the same": of a level in its SDs, and of a half-life as a factor.
_LEVEL_MOVED, _LINGERING_MOVED = 0.2, 1.5


def change_sentences(earlier: Model, model: Model, series: Series, new_rows: int) -> Iterator[str]:
    yield _reports(series, new_rows)
    names, columns = level_and_lingering(earlier, model)
    if names:
        bands = level_and_lingering_bands(earlier, model)
        yield _levels(model, names, columns, bands)
        yield _lingering(model, names, columns, bands)
    if model.size > 1 and earlier.chance_of_links is not None and model.chance_of_links is not None:
        before, now = chance(earlier.chance_of_links), chance(model.chance_of_links)
        went = f"is still {now}" if before == now else f"went from {before} to {now}"
        yield f"The chance that the variables act on each other {went}."
    if names:
        yield from _inputs(earlier, model)
    if model.size > 1:
        yield _advice(earlier, model)
    yield from dict.fromkeys(_reached(earlier, model))


def level_and_lingering(earlier: Model, model: Model) -> tuple[list[str], dict[str, Array]]:
    """Of the variables that both have."""
    names = _shared(earlier, model)
    columns = {}
    for ending, each in (("_before", earlier), ("", model)):
        kept = [each.variables.index(name) for name in names]
        columns[f"level{ending}"] = np.array([each.profiles[k].mean for k in kept], dtype=float)
        columns[f"half_life{ending}"] = own_half_lives(each.drift)[kept]
    return names, columns


def level_and_lingering_bands(earlier: Model, model: Model) -> dict[str, Band]:
    """The 95% intervals by which those columns are rounded. NaN where a fit gave none."""
    bands = {}
    for ending, each in (("_before", earlier), ("", model)):
        profiles = [each.profiles[each.variables.index(name)] for name in _shared(earlier, model)]
        estimates = [profile.estimates or Estimates() for profile in profiles]
        bands[f"level{ending}"] = _band([found.level for found in estimates])
        bands[f"half_life{ending}"] = _band([found.half_life for found in estimates])
    return bands


def _shared(earlier: Model, model: Model) -> list[str]:
    return [name for name in model.variables if name in earlier.variables]


def _band(estimates: list[Estimate | None]) -> Band:
    lower = [found.lower if found else np.nan for found in estimates]
    upper = [found.upper if found else np.nan for found in estimates]
    return Band(np.array(lower), np.array(upper))


def _reports(series: Series, new_rows: int) -> str:
    if not new_rows:
        return "This file has no new reports."
    until = ""
    if series.dates is not None:
        day = series.dates.max().item()
        until = f", up to {day.day} {day:%B %Y}"
    total = f", which makes {len(series.times):,} in all" if len(series.times) > new_rows else ""
    return f"There {'are' if new_rows > 1 else 'is'} {counted(new_rows, 'new report')}{until}{total}."


def _levels(model: Model, names: list[str], columns: dict[str, Array], bands: dict[str, Band]) -> str:
    def say(column: str, k: int) -> str:
        return format_within(columns[column][k], bands[column].lower[k], bands[column].upper[k])

    sds = _report_sds(model)[[model.variables.index(name) for name in names]]
    moves = np.abs(columns["level"] - columns["level_before"]) / sds
    parts = [
        f"{names[k]} from {say('level_before', k)} to {say('level', k)}"
        for k in np.argsort(-moves)
        if moves[k] > _LEVEL_MOVED
    ]
    return f"The latest level moved: {listed(parts)}." if parts else "The levels are about the same."


def _report_sds(model: Model) -> Array:
    """In scale points. Where the model never settles, a point stands in."""
    try:
        assert model.diffusion is not None
        lasting = stationary_covariance(model.drift, model.diffusion)
    except InputError:
        return points_per_unit(model)
    total = (lasting + (0 if model.momentary is None else model.momentary)).diagonal()
    return points_per_unit(model) * np.sqrt(np.where(total > 0, total, 1))


def _lingering(model: Model, names: list[str], columns: dict[str, Array], bands: dict[str, Band]) -> str:
    def say(column: str, k: int) -> str:
        time = columns[column][k]
        if not np.isfinite(time):
            return "no end"
        return format_duration_within(time, bands[column].lower[k], bands[column].upper[k], model.time_unit)

    shorter, longer = np.sort([columns["half_life_before"], columns["half_life"]], axis=0)
    parts = [
        f"{name} from {say('half_life_before', k)} to {say('half_life', k)}"
        for k, name in enumerate(names)
        if longer[k] > _LINGERING_MOVED * shorter[k]
    ]
    if not parts:
        return "Ups and downs linger about as long as before."
    return f"The estimated time in which ups and downs fade by half moved: {listed(parts)}."


def _inputs(earlier: Model, model: Model) -> Iterator[str]:
    pairs = [(earlier.input_named(each.name), each) for each in model.inputs]
    known = {now: old for old, now in pairs if old and (old.kind, old.reference) == (now.kind, now.reference)}
    yield from (_input(earlier, model, old, now) for now, old in known.items())
    if added := [f"“{each.name}”" for each in model.inputs if each not in known]:
        yield f"New in this fit: {listed(added)}."


def _input(earlier: Model, model: Model, old: Input, now: Input) -> str:
    """By the variable on which its effect stands out most, if any does."""
    shared = np.isin(model.variables, earlier.variables)
    effect = "jump" if now.kind == "phase" else "effect"
    if input_p(model, now) >= CLEAR_P:
        again = "no longer has a" if input_p(earlier, old) < CLEAR_P else "still has no"
        return f"“{now.name}” {again} clear {effect}."
    k = int(np.argmax(shared * np.abs(now.effect) / np.maximum(now.se, 1e-300)))
    name = model.variables[k]
    before, _, _ = _points(old, earlier.index(name), now.amount)
    size, lower, upper = _points(now, k, now.amount)
    subject = f"The {effect} of “{now.name}” {'in' if now.kind == 'phase' else 'on'} {name}"
    return f"{subject} was {before}, and is now {size} points ({lower} to {upper})."


def _points(input: Input, variable: int, amount: float) -> list[str]:
    """The effect of that amount, and the ends of its interval."""
    band = input_band(input)
    effect, lower, upper = amount * np.array([input.effect, band.lower, band.upper])[:, variable]
    return [signed_within(value, lower, upper) for value in (effect, lower, upper)]


def _reached(earlier: Model, model: Model) -> Iterator[str]:
    """The planned values of conditions that have since come about."""
    for scenario in model.scenarios:
        for lever, step, value in condition_steps(model, scenario):
            if (
                abs(step.size) < 1e-9
                and (old := earlier.input_named(lever.name))
                and old.latest != lever.latest
            ):
                yield (
                    f"The scenario “{scenario.name}” keeps “{lever.name}” at {format_number(value)}. "
                    "It is there now, so that step no longer changes anything."
                )


def _advice(earlier: Model, model: Model) -> str:
    """Over one horizon, so that only the fit differs."""
    try:
        before, now = (targets(each, natural_range(model)).press.advised for each in (earlier, model))
    except InputError:
        return "The targets of the two fits cannot be compared."
    if before == now:
        return (
            f"The best target for a lasting change is still {now}."
            if now
            else "There is still no clear target."
        )
    if now is None:
        return f"{before} was the best target for a lasting change, but now no target is clear."
    return f"The best target for a lasting change is now {now}. Before, {f'it was {before}' if before else 'none was clear'}."
