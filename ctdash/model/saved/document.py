"""A model as plain JSON values, and back."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ctdash.model.errors import InputError
from ctdash.model.estimates import Estimates
from ctdash.model.inputs import Input
from ctdash.model.model import Model
from ctdash.model.profile import Profile
from ctdash.model.recipe import Fingerprint, Recipe
from ctdash.model.scenario import Press, Pulse, Scenario

_STEPS = {"pulse": Pulse, "press": Press}


def to_document(model: Model) -> dict[str, Any]:
    """Every field that is known, under its own name."""
    scenarios = [
        {
            "name": scenario.name,
            "present": dict(scenario.present),
            "interventions": [
                {"kind": type(step).__name__.lower(), **_known(step)} for step in scenario.interventions
            ],
        }
        for scenario in model.scenarios
    ]
    document = _known(model)
    document["profiles"] = list(map(_known, model.profiles))
    document["scenarios"] = scenarios
    document["inputs"] = list(map(_known, model.inputs))
    if not model.inputs:
        del document["inputs"]
    return document


def from_document(document: dict[str, Any]) -> Model:
    try:
        profiles = document.get("profiles") and [profile_from(**each) for each in document["profiles"]]
        scenarios = [
            Scenario(
                **{**scenario, "interventions": [_step(**step) for step in scenario.get("interventions", [])]}
            )
            for scenario in document.get("scenarios", [])
        ]
        inputs = [Input(**each) for each in document.get("inputs", [])]
        recipe = None if document.get("recipe") is None else _recipe(**document["recipe"])
        parts = {"profiles": profiles, "scenarios": scenarios, "inputs": inputs, "recipe": recipe}
        return Model(**{**document, **parts})
    except InputError:
        raise
    except (TypeError, AttributeError, KeyError, ValueError) as error:
        raise InputError(f"This is not a complete ctdash model ({error}). Save it again.") from None


def profile_from(estimates: dict[str, Any] | None = None, **values: Any) -> Profile:
    return Profile(**values, estimates=None if estimates is None else Estimates(**estimates))


def _recipe(fingerprint: dict[str, Any] | None = None, **values: Any) -> Recipe:
    return Recipe(**values, fingerprint=None if fingerprint is None else Fingerprint(**fingerprint))


def _step(kind: str, **values: Any) -> Pulse | Press:
    return _STEPS[kind](**values)


def _known(record: Any) -> dict[str, Any]:
    values = ((field.name, getattr(record, field.name)) for field in fields(record))
    return {name: _plain(value) for name, value in values if value is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return _known(value) if is_dataclass(value) else value
