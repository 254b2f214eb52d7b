"""The same process in another unit of time, or with its variables in other units."""

from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.targets.rankings import spreads_of
from ctdash.model import Array, InputError, Model
from ctdash.model.arrays import as_finite
from ctdash.model.recipe import Recipe
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.time_units import SECONDS_IN, as_time_unit


def convert_time(model: Model, unit: str) -> Model:
    """The model with its rates per `unit`, and its intervals, half-lives and scenario times in it."""
    new = as_time_unit(unit)
    if new is None:
        raise InputError(f"Name the time unit to convert to: {', '.join(SECONDS_IN)}.")
    if model.time_unit is None:
        raise InputError("The model's time unit is not known, so it cannot be converted. Set its unit first.")
    if new == model.time_unit:
        return model
    length, intervals = SECONDS_IN[new] / SECONDS_IN[model.time_unit], model.interval_range
    try:
        return replace(
            model,
            **_scaled_rates(model, np.full(model.drift.shape, length), length),
            time_unit=new,
            recipe=model.recipe and _knowing_unit(model.recipe, model.time_unit),
            interval_range=intervals and (intervals[0] / length, intervals[1] / length),
            lagged_interval=model.lagged_interval and model.lagged_interval / length,
            profiles=tuple(
                replace(profile, estimates=profile.estimates and profile.estimates.retimed(length))
                for profile in model.profiles
            ),
            scenarios=tuple(_retimed(scenario, length) for scenario in model.scenarios),
        )
    except InputError as error:
        raise InputError(f"The model cannot be put in {new}; choose a nearer unit. {error}") from None


def standardize(model: Model) -> Model:
    """The model with every variable in units of its usual spread. Each draw uses the estimate's spreads."""
    spreads, source = spreads_of(model)
    if source == "model" or all(profile.spread for profile in model.profiles):
        return rescale(model, spreads)
    if model.diffusion is None:
        why, fix = "The model has no diffusion", "Add its diffusion, or give every variable a spread."
    else:
        why, fix = "The model is not stable, or a variable never varies", "Give every variable a spread."
    raise InputError(f"{why}, so there are no SDs to standardise by. {fix}")


def rescale(model: Model, sds: Any) -> Model:
    """The model of each variable divided by its entry of `sds`. Scale scores stay what they were."""
    sds = as_finite(sds, "The list of SDs", (model.size,))
    if (sds < 1e-50).any():
        raise InputError(f"The SD of {model.variables[np.argmin(sds)]} must be above 0.")
    by_name = dict(zip(model.variables, sds.tolist(), strict=True))
    try:
        return replace(
            model,
            **_scaled_rates(model, sds / sds[:, None], 1 / np.outer(sds, sds)),
            momentary=None if model.momentary is None else model.momentary / np.outer(sds, sds),
            lagged_se=None if model.lagged_se is None else model.lagged_se * sds / sds[:, None],
            latest=None if model.latest is None else model.latest / sds,
            profiles=tuple(
                replace(profile, sd=(profile.sd or 1.0) * sd, spread=profile.spread and profile.spread / sd)
                for profile, sd in zip(model.profiles, by_name.values(), strict=True)
            ),
            scenarios=tuple(_resized(scenario, by_name) for scenario in model.scenarios),
        )
    except InputError as error:
        raise InputError(f"The model cannot be rescaled; check its SDs and spreads. {error}") from None


def _knowing_unit(recipe: Recipe, unit: str) -> Recipe:
    """Times that were plain numbers are in the unit that the model was given, before it leaves that unit."""
    if recipe.time_unit:
        return recipe
    return replace(recipe, time_unit=unit, choices={**recipe.choices, "time_unit": unit})


def _scaled_rates(model: Model, of_drift: Array, of_diffusion: Array | float) -> dict[str, Any]:
    """The fields that change when each entry of the drift and of the diffusion gets a positive factor."""
    factors = {"drift": of_drift, "draws": of_drift, "drift_se": of_drift, "diffusion": of_diffusion}
    if model.covariance is not None:
        factors["covariance"] = np.outer(of_drift, of_drift)
    return {name: old * by for name, by in factors.items() if (old := getattr(model, name)) is not None}


def _resized(scenario: Scenario, sds: dict[str, float]) -> Scenario:
    # Events and conditions keep their own units.
    steps = tuple(
        replace(step, size=step.size / sds.get(step.variable, 1)) for step in scenario.interventions
    )
    present = tuple((name, value / sds[name]) for name, value in scenario.present)
    return replace(scenario, interventions=steps, present=present)


def _retimed(scenario: Scenario, length: float) -> Scenario:
    # Each old moment gets one new one. Else rounding could move a pulse into the press that it follows.
    moments: dict[float, float] = {}

    def pulse(old: Pulse) -> Pulse:
        new = replace(old, start=old.start / length, every=old.every and old.every / length)
        for before, after in zip(old.times, new.times, strict=True):
            moments[before] = min(after, moments.get(before, after))
        return new

    def press(old: Press) -> Press:
        new = replace(old, start=moments.get(old.start, old.start / length))
        if old.duration is None:
            return new
        end = replace(old, start=moments.get(old.end, old.end / length)).start
        plain = replace(new, duration=old.duration / length)
        return plain if plain.end == end else replace(new, duration=end - new.start)

    pulses_done = [pulse(step) if isinstance(step, Pulse) else step for step in scenario.interventions]
    steps = tuple(press(step) if isinstance(step, Press) else step for step in pulses_done)
    return replace(scenario, interventions=steps)
