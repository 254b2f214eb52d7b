"""What the saved formats share: strict JSON types, and pydantic's first complaint as a line for the user.

Importing pydantic is slow, so this module and the schemas are imported only when a file is checked.
"""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, StrictBool, StrictFloat, StrictStr, ValidationError, model_validator
from pydantic_core import ErrorDetails

from ctdash.model.errors import InputError

_Item = TypeVar("_Item")
_Schema = TypeVar("_Schema", bound="Record")

# Strict, so that neither "1" nor true passes for a number.
Number = StrictFloat
Text = StrictStr
Flag = StrictBool
# These stop at the first fault, as a file can hold millions.
ListOf = Annotated[list[_Item], Field(fail_fast=True)]
ByName = Annotated[dict[str, _Item], Field(fail_fast=True)]

# By pydantic's type of error, with places for its context.
_WANTED = {
    "float_type": "a number, without quotes",
    "finite_number": "a finite number",
    "greater_than": "above {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
    "string_type": "text in quotes",
    "string_unicode": "valid text",
    "bool_type": "true or false",
    "list_type": "a list in [ ]",
    "too_short": "a list of at least {min_length}",
    "dict_type": "an object in {{ }}",
    "model_type": "an object in {{ }}",
}


class MustBeError(ValueError):
    """For validators. Its text ends the sentence "… must be"."""


class _UnknownKeyError(ValueError):
    def __init__(self, key: str, known: Collection[str]) -> None:
        close = get_close_matches(key[:40].lower(), known, 1)
        super().__init__(f"Did you mean “{close[0]}”?" if close else f"Use only: {', '.join(known)}.")
        self.key = key


class Record(BaseModel):
    """A JSON object with known keys."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        # Unlike extra="forbid", this knows the keys to suggest, and stops at the first fault.
        if isinstance(values, dict):
            for key in values:
                if key not in cls.model_fields:
                    raise _UnknownKeyError(str(key), cls.model_fields)
        return values


def validated(schema: type[_Schema], document: dict[str, Any], subject: str) -> _Schema:
    """`subject` is what the file holds: "model" or "cohort"."""
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
        raise InputError(_explained(fault, subject)) from None


def _explained(fault: ErrorDetails, subject: str) -> str:
    path = list(fault["loc"])
    context = fault.get("ctx", {})
    cause = context.get("error")
    if fault["type"] == "missing":
        return f"The {subject} file lacks “{_place(path)}”. Add it, or save the {subject} again."
    if isinstance(cause, _UnknownKeyError):
        return f"The {subject} file has an unknown key, “{_place([*path, cause.key])}”. {cause}"
    if isinstance(cause, InputError):
        return f"In the {subject} file, “{_place(path)}”: {cause}"
    if isinstance(cause, MustBeError):
        wanted = str(cause)
    elif fault["type"] == "literal_error":
        wanted = re.sub("'(.*?)'", r"“\1”", context["expected"])
    else:
        wanted = _WANTED.get(fault["type"], "another value").format(**context)
    return (
        f"In the {subject} file, “{_place(path)}” must be {wanted}. Correct it, or save the {subject} again."
    )


def _place(path: list[str | int]) -> str:
    """Such as "profiles[2].sd"."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{' '.join(step.split())[:40]}" for step in path)
    return "".join(steps).removeprefix(".")
