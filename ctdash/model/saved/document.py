"""A model as plain JSON values, and back."""

from dataclasses import fields
from typing import Any

import numpy as np

from ctdash.model.errors import InputError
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
    document = {**_known(model), "profiles": list(map(_known, model.profiles)), "scenarios": scenarios}
    del document["inputs"]
    if model.recipe:
        document["recipe"] = _known(model.recipe)
        if model.recipe.fingerprint:
            document["recipe"]["fingerprint"] = _known(model.recipe.fingerprint)
    return document | ({"inputs": list(map(_known, model.inputs))} if model.inputs else {})


def from_document(document: dict[str, Any]) -> Model:
    try:
        profiles = document.get("profiles") and [Profile(**profile) for profile in document["profiles"]]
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


def _recipe(fingerprint: dict[str, Any] | None = None, **values: Any) -> Recipe:
    return Recipe(**values, fingerprint=None if fingerprint is None else Fingerprint(**fingerprint))


def _step(kind: str, **values: Any) -> Pulse | Press:
    return _STEPS[kind](**values)


def _known(record: Any) -> dict[str, Any]:
    values = ((field.name, getattr(record, field.name)) for field in fields(record))
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in values
        if value is not None
    }
