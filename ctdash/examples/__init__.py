"""The built-in models. Each is a JSON file in this folder that holds the arguments of `Model`."""

import json
from importlib.resources import files
from typing import Any

from ctdash.examples.diary import EXAMPLE_DATA_NAME, example_data
from ctdash.model import InputError, Model
from ctdash.model.saved.document import from_document

__all__ = ["EXAMPLES", "EXAMPLE_DATA_NAME", "example", "example_data"]

_MENU_ORDER = ("stress", "one-person", "one-person-bayes", "aspirin", "chain", "oscillator", "blank")


def _arguments(key: str) -> dict[str, Any]:
    return json.loads(files(__name__).joinpath(f"{key}.json").read_bytes())


EXAMPLES: dict[str, str] = {key: _arguments(key)["name"] for key in _MENU_ORDER}


def example(key: str) -> Model:
    """A built-in model: "stress", "one-person", "one-person-bayes", "aspirin", "chain", "oscillator" or "blank"."""
    if key not in EXAMPLES:
        raise InputError(f"There is no example {str(key)[:30]!r}. Choose from: {', '.join(EXAMPLES)}.")
    return from_document(_arguments(key))
