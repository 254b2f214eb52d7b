"""All that is said of a result. An output lays it out, and need not know which result it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, Estimated
from ctdash.results.table import Table


@dataclass(frozen=True)
class Text:
    """Sentences, under a title if they have one. Empty ones are left out."""

    sentences: Sequence[str]
    title: str = ""


Part = Text | Table


@dataclass(frozen=True)
class Description:
    """`parts` are for people, in the order of reading. `numbers` are for programs, at full precision."""

    parts: Sequence[Part]
    numbers: Mapping[str, Any] = field(default_factory=dict)


def fields_of(record: Any, *names: str) -> dict[str, Any]:
    """Some of a result's attributes, for `Description.numbers`."""
    return {name: getattr(record, name) for name in names}


def as_json(value: Any) -> Any:
    """Arrays as lists, and bands and other dataclasses as dicts. JSON has no infinity or NaN, so they are None."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f" and not np.isfinite(value).all():
            return as_json(value.tolist())
        return value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Estimated):
        return as_json(fields_of(value, "value", "lower", "upper"))
    if isinstance(value, Band):
        return as_json(fields_of(value, "lower", "upper"))
    if is_dataclass(value):
        return as_json(fields_of(value, *(each.name for each in fields(value))))
    return value
