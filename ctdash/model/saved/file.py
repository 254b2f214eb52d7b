"""The versioned model file, as JSON values. docs/reference/model-file.md describes it."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from typing import Any

from ctdash.model.errors import InputError
from ctdash.model.estimates import MEASURES
from ctdash.model.model import Model
from ctdash.model.saved.document import from_document, profile_from, to_document

FORMAT = "ctdash-model"
VERSION = 4

# Raises if a value does not belong at a place, such as "profiles[2].sd".
Check = Callable[[Any, str], None]


def to_file_document(model: Model) -> dict[str, Any]:
    document = to_document(model)
    return {"format": FORMAT, "version": VERSION} | {
        key: document[key] for key in sorted(document, key=list(_MODEL.keys).index)
    }


def is_model_file(document: Any) -> bool:
    """Whether it says that it is one, of any version."""
    return isinstance(document, dict) and document.get("format") == FORMAT


def from_file_document(document: Any) -> Model:
    if not is_model_file(document):
        raise InputError(f"This is not a ctdash model file: its “format” must be “{FORMAT}”.")
    version = document.get("version")
    if type(version) not in (int, float) or version < 1 or version % 1:
        raise _wrong("version", f"a whole number, such as {VERSION}")
    if version > VERSION:
        raise InputError(
            f"This model file is version {str(version)[:10]}, from a newer ctdash; "
            f"this one reads up to version {VERSION}. Update ctdash to open it."
        )
    content = {key: value for key, value in document.items() if key not in ("format", "version")}
    _MODEL(content, "")  # Later versions only added keys, so one check serves all.
    return from_document(content)


def _wrong(place: str, wanted: str) -> InputError:
    return InputError(f"In the model file, “{place}” must be {wanted}. Correct it, or save the model again.")


def _inside(place: str, key: object) -> str:
    return f"{place}{place and '.'}{' '.join(str(key).split())[:40]}"


def _plain(wanted: str, *types: type) -> Check:
    def check(value: Any, place: str) -> None:
        # Not isinstance, for which true is a number.
        if type(value) not in types:
            raise _wrong(place, wanted)

    return check


def _or_null(inner: Check) -> Check:
    return lambda value, place: None if value is None else inner(value, place)


def _list_of(inner: Check) -> Check:
    def check(value: Any, place: str) -> None:
        _LIST(value, place)
        for position, item in enumerate(value):
            inner(item, f"{place}[{position}]")

    return check


def _numbers(depth: int) -> Check:
    """Numbers in lists nested this deep. Millions of draws are walked one by one only to find a fault."""

    def check(value: Any, place: str) -> None:
        items = [value]
        for _ in range(depth):
            if not set(map(type, items)) <= {list, tuple}:
                break
            items = list(chain.from_iterable(items))
        else:
            if set(map(type, items)) <= {int, float}:
                return
        _list_of(_numbers(depth - 1))(value, place)

    return check if depth else _NUMBER


@dataclass(frozen=True)
class _Record:
    keys: dict[str, Check]
    required: tuple[str, ...] = ()

    def __call__(self, value: Any, place: str) -> None:
        _OBJECT(value, place)
        for key, item in value.items():
            if key not in self.keys:
                close = get_close_matches(str(key)[:40].lower(), self.keys, 1)
                fix = f"Did you mean “{close[0]}”?" if close else f"Use only: {', '.join(self.keys)}."
                raise InputError(f"The model file has an unknown key, “{_inside(place, key)}”. {fix}")
            self.keys[key](item, _inside(place, key))
        for key in self.required:
            if key not in value:
                raise InputError(f"The model file lacks “{_inside(place, key)}”. Add it.")


def _profile(value: Any, place: str) -> None:
    _PROFILE(value, place)
    try:
        profile_from(**value)
    except InputError as error:  # A profile does not know which variable it belongs to.
        raise InputError(f"In the model file, “{place}”: {error}") from None


def _present(value: Any, place: str) -> None:
    _OBJECT(value, place)
    for name, deviation in value.items():
        _NUMBER(deviation, _inside(place, name))


def _intervention(value: Any, place: str) -> None:
    _OBJECT(value, place)
    if value.get("kind") not in tuple(_STEPS):
        raise _wrong(_inside(place, "kind"), "“pulse” or “press”")
    _Record(_STEP | _STEPS[value["kind"]], ("variable", "size"))(value, place)


_TEXT = _plain("text in quotes", str)
_NUMBER = _plain("a number, without quotes", int, float)
_FLAG = _plain("true or false", bool)
_LIST = _plain("a list in [ ]", list, tuple)
_OBJECT = _plain("an object in { }", dict)

_STEP = {"kind": _TEXT, "variable": _TEXT, "size": _NUMBER, "start": _NUMBER}
_STEPS = {"pulse": {"count": _NUMBER, "every": _or_null(_NUMBER)}, "press": {"duration": _or_null(_NUMBER)}}
_SCENARIO = _Record({"name": _TEXT, "present": _present, "interventions": _list_of(_intervention)})
_ESTIMATES = _Record(
    dict.fromkeys(MEASURES, _or_null(_numbers(1)))
    | {"changed": _FLAG, "rhythmic": _FLAG, "peak_hour": _or_null(_NUMBER), "answers": _TEXT}
)
_PROFILE = _Record(
    dict.fromkeys(("mean", "sd", "minimum", "maximum", "spread"), _or_null(_NUMBER))
    | {"valence": _or_null(_TEXT), "weight": _NUMBER, "changeable": _FLAG, "position": _or_null(_numbers(1))}
    | {"findings": _or_null(_list_of(_list_of(_TEXT))), "estimates": _or_null(_ESTIMATES)}
)
_INPUT = _Record(
    dict.fromkeys(("name", "kind", "column", "target", "note", "reference"), _TEXT)
    | {"numeric": _FLAG, "assigned": _FLAG, "amount": _NUMBER, "latest": _NUMBER}
    | {"effect": _numbers(1), "se": _numbers(1), "dynamics_p": _or_null(_NUMBER)}
    | {"means": _or_null(_list_of(_or_null(_numbers(1)))), "means_p": _or_null(_NUMBER)}
    | {"draws": _or_null(_numbers(2)), "extremes": _or_null(_numbers(1))},
    required=("name", "kind", "column", "effect", "se"),
)
_FINGERPRINT = _Record(
    {"salt": _TEXT, "start": _NUMBER, "counts": _OBJECT, "digest": _TEXT},
    required=("salt", "start", "counts", "digest"),
)
_RECIPE = _Record(
    {"sources": _list_of(_TEXT), "choices": _OBJECT, "options": _OBJECT, "person": _or_null(_TEXT)}
    | {"rows": _NUMBER, "last_time": _NUMBER, "time_unit": _or_null(_TEXT)}
    | {"fingerprint": _or_null(_FINGERPRINT)},
    required=("sources", "choices", "rows", "last_time"),
)
# In the order of writing: what people read comes before the long arrays.
_MODEL = _Record(
    {
        "name": _TEXT,
        "origin": _TEXT,
        "caveats": _list_of(_TEXT),
        "findings": _list_of(_TEXT),
        "no_advice": _TEXT,
        "chance_of_links": _or_null(_NUMBER),
        "edited": _FLAG,
        "level": _or_null(_TEXT),
        "time_unit": _or_null(_TEXT),
        "interval_range": _or_null(_numbers(1)),
        "variables": _or_null(_list_of(_TEXT)),
        "drift": _numbers(2),
        "drift_se": _or_null(_numbers(2)),
        "lagged_interval": _or_null(_NUMBER),
        "lagged_se": _or_null(_numbers(2)),
        "diffusion": _or_null(_numbers(2)),
        "momentary": _or_null(_numbers(2)),
        "levels_at": _TEXT,
        "latest": _or_null(_numbers(1)),
        "profiles": _or_null(_list_of(_profile)),
        "scenarios": _list_of(_SCENARIO),
        "recipe": _or_null(_RECIPE),
        "inputs": _list_of(_INPUT),
        "covariance": _or_null(_numbers(2)),
        "pairing": _TEXT,
        "samples": _or_null(_list_of(_TEXT)),
        "level_draws": _or_null(_numbers(2)),
        "draws": _or_null(_numbers(3)),
    },
    required=("drift",),
)
