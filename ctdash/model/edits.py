"""Changed copies of a model. A changed drift is a what-if: the old evidence no longer belongs to it."""

import re
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ctdash.model.errors import InputError
from ctdash.model.inputs import Input
from ctdash.model.model import Model, as_names
from ctdash.model.profile import Profile
from ctdash.model.scenario import Scenario
from ctdash.model.time_units import format_duration

# The other two say something of these very draws, so they go when the draws go or are replaced.
WITHOUT_DRAWS: dict[str, Any] = {"draws": None, "level_draws": None, "pairing": ""}
WITHOUT_EVIDENCE: dict[str, Any] = {
    **WITHOUT_DRAWS,
    "covariance": None,
    "drift_se": None,
    "lagged_se": None,
    "chance_of_links": None,
    "no_advice": "",
}
# The one duration in the sentences of a fit.
_TYPICAL_HALF_LIFE = re.compile(r"(?<= by half in about ).*(?=\.$)")


def with_drift(model: Model, drift: Any, **changes: Any) -> Model:
    if np.array_equal(drift, model.drift):
        return model
    return replace(model, drift=drift, edited=True, **(WITHOUT_EVIDENCE | changes))


def with_variable_added(model: Model) -> Model:
    """The new variable is unconnected, and fades as fast as the others typically do."""
    drift = np.pad(model.drift, (0, 1))
    drift[-1, -1] = -float(f"{np.median(np.abs(np.diag(model.drift))):.2g}") or -1.0
    taken = {*model.variables, *(each.name for each in model.inputs)}
    name = next(f"Y{number}" for number in count(model.size + 1) if f"Y{number}" not in taken)
    return with_drift(
        model,
        drift,
        variables=(*model.variables, name),
        profiles=(*model.profiles, Profile()),
        inputs=[each.mapped(lambda values: np.insert(values, model.size, 0, -1)) for each in model.inputs],
        diffusion=None,
        momentary=None,
        latest=None,
        recipe=None,
    )


def without_variable(model: Model, variable: str | int) -> Model:
    if model.size == 1:
        raise InputError("A model needs at least one variable. Add another before you remove this one.")
    kept = np.delete(np.arange(model.size), model.index(variable))
    block, removed = np.ix_(kept, kept), model.variables[model.index(variable)]
    return with_drift(
        model,
        model.drift[block],
        variables=[model.variables[k] for k in kept],
        profiles=[model.profiles[k] for k in kept],
        scenarios=[_without(scenario, removed) for scenario in model.scenarios],
        inputs=[each.mapped(lambda values: values[..., kept]) for each in _retargeted(model, removed, "")],
        diffusion=None if model.diffusion is None else model.diffusion[block],
        momentary=None if model.momentary is None else model.momentary[block],
        latest=None if model.latest is None else model.latest[kept],
        recipe=model.recipe and replace(model.recipe, sources=tuple(model.recipe.sources[k] for k in kept)),
    )


def with_name(model: Model, variable: str | int, name: str) -> Model:
    names = list(model.variables)
    names[model.index(variable)] = name
    new_names = dict(zip(model.variables, as_names(names, model.size), strict=True))
    old = model.variables[model.index(variable)]
    mention = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    scenarios = tuple(
        replace(
            scenario.renamed(lambda each: new_names.get(each, each)),
            name=mention.sub(lambda _: new_names[old], scenario.name),
        )
        for scenario in model.scenarios
    )
    findings = tuple(mention.sub(lambda _: new_names[old], sentence) for sentence in model.findings)
    return replace(
        model,
        variables=tuple(names),
        scenarios=scenarios,
        findings=findings,
        inputs=_retargeted(model, old, new_names[old]),
    )


def with_time_unit(model: Model, unit: str | None) -> Model:
    """The same numbers under another unit, or under none. `convert_time` keeps the process the same instead."""
    labelled = replace(model, time_unit=unit)
    estimates = [profile.estimates for profile in model.profiles if profile.estimates]
    half_lives = [each.half_life.value for each in estimates if each.half_life]
    if labelled.time_unit == model.time_unit or not half_lives:
        return labelled
    typical = format_duration(float(np.median(half_lives)), labelled.time_unit, 2)
    return replace(labelled, findings=tuple(_TYPICAL_HALF_LIFE.sub(typical, each) for each in model.findings))


def with_profile(model: Model, variable: str | int, **changes: Any) -> Model:
    profiles, position = list(model.profiles), model.index(variable)
    profiles[position] = replace(profiles[position], **changes)
    return replace(model, profiles=tuple(profiles))


def inputs_without_draws(model: Model) -> tuple[Input, ...]:
    """For when the model's draws are replaced by others, with which theirs would not be in step."""
    return tuple(replace(each, draws=None) for each in model.inputs)


def _retargeted(model: Model, old: str, new: str) -> tuple[Input, ...]:
    return tuple(replace(each, target=new) if each.target == old else each for each in model.inputs)


def _without(scenario: Scenario, removed: str) -> Scenario:
    """A scenario that loses steps says so in its name."""
    rest = scenario.renamed(lambda name: None if name == removed else name)
    return rest if rest == scenario else replace(rest, name=f"{scenario.name} ({removed} was removed)")
