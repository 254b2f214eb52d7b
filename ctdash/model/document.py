"""A model as plain JSON values, and back."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from ctdash.model.errors import InputError
from ctdash.model.model import Model
from ctdash.model.profile import Profile


def to_document(model: Model) -> dict[str, Any]:
    """Every field that is known, under its own name."""
    document = {field.name: getattr(model, field.name) for field in fields(model)}
    document["profiles"] = [_known(asdict(profile)) for profile in model.profiles]
    return _known(document)


def from_document(document: dict[str, Any]) -> Model:
    try:
        profiles = document.get("profiles")
        return Model(**{**document, "profiles": profiles and [Profile(**profile) for profile in profiles]})
    except (TypeError, AttributeError) as error:
        raise InputError(f"This is not a complete ctdash model ({error}). Save it again.") from None


def _known(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in values.items()
        if value is not None
    }
