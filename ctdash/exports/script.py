"""A Python script that rebuilds the model and its tables. Users' text enters it only through `repr`."""

import base64
import textwrap
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from ctdash.exports.sharing import shareable
from ctdash.model import Array, Model
from ctdash.model.inputs import Input
from ctdash.results.question import Question

_WIDTH, _INDENT = 100, "    "
# Arrays besides the drift are packed when they have more numbers than this.
_MOST_LISTED = 400

_SCRIPT = '''\
"""Rebuilds a ctdash model and prints its tables. Matrices are indexed [outcome, predictor]."""

{imports}import ctdash


def build_model():
    return {model}


def build_tables():
    """A pandas DataFrame for each key. An effect runs from the variable in "from" to the one in "to"."""
    return {tables}
{packed}

if __name__ == "__main__":
    for key, table in build_tables().items():
        print(key, table, "", sep="\\n")
        # To keep it: table.to_csv(f"{{key}}.csv", index=False)
'''
_BUNDLE_SCRIPT = '''\
"""Makes this bundle again, as reproduced.zip. Matrices are indexed [outcome, predictor].

It starts from the model, since the bundle holds no data. methods.md names the versions that were used.
"""

{imports}import ctdash


def build_model():
    return {model}
{packed}

if __name__ == "__main__":
    {call}
'''
_UNPACK = '''

def unpack(text, shape):
    """Exact 8-byte numbers, kept as base64."""
    return np.frombuffer(base64.b64decode(text), "<f8").reshape(shape)

'''


class _Code(str):
    """Source text, as opposed to a string to be quoted."""


def python_script(
    model: Model, question: Question, reference: Model | None = None, keep_names: bool = False
) -> str:
    """Save it as UTF-8. It needs nothing but ctdash, and writes no file. With a `reference`, it compares too."""
    model, reference = shareable(model, keep_names), reference and shareable(reference, keep_names)
    question, packed = question.about(model), list[str]()
    asked = {"model": _Code("build_model()"), **_keywords(question)}
    built, tables, other = _model_source(model, "", packed), _call("ctdash.tables", asked, 1), ""
    if reference is not None:
        other = f"\n\ndef build_reference():\n    return {_model_source(reference, 'REFERENCE_', packed)}\n"
        compared = f"ctdash.compare(build_reference(), build_model(), {_source(asked['dts'], 1)})"
        tables += f' | {{"comparison": {compared}.to_frame()}}'
    imports, constants = _needs(packed, asked["dts"])
    return _SCRIPT.format(imports=imports, model=built, tables=tables, packed=other + constants)


def bundle_script(model: Model, question: Question, dt: float, arrows: str, keep_names: bool) -> str:
    """Of a `shareable` model."""
    packed, keywords = list[str](), _keywords(question)
    if keep_names:
        keywords["keep_names"] = True
    built = _model_source(model, "", packed)
    asked = {"model": _Code("build_model()"), "file": "reproduced.zip", "dt": dt, "arrows": arrows}
    call = _call("ctdash.save_bundle", asked | keywords, 1)
    imports, constants = _needs(packed, keywords["dts"])
    return _BUNDLE_SCRIPT.format(imports=imports, model=built, packed=constants, call=call)


def _keywords(question: Question) -> dict[str, Any]:
    """Without `dt`, which `tables` does not take."""
    return _given(replace(question, dt=None)) | {"dts": _intervals(question.dts)}


def _needs(packed: list[str], dts: Any) -> tuple[str, str]:
    """The imports besides ctdash, and the packed arrays with the function that reads them."""
    if packed:
        return "import base64\n\nimport numpy as np\n\n", _UNPACK + "".join(packed)
    if isinstance(dts, _Code):
        return "import numpy as np\n\n", ""
    return "", ""


def _model_source(model: Model, prefix: str, packed: list[str]) -> str:
    """Large arrays are added to `packed`, as constants whose names start with `prefix`."""
    given = _given(model)
    given = {name: given[name] for name in ("name", "variables") if name in given} | given
    if all(not _given(profile) for profile in model.profiles):
        del given["profiles"]
    for name, value in given.items():
        if (
            isinstance(value, np.ndarray)
            and name != "drift"
            and (name in ("draws", "level_draws") or value.size > _MOST_LISTED)
        ):
            given[name] = _packed(value, prefix + name.upper(), packed)
    if model.inputs:
        given["inputs"] = [
            _input_source(each, f"{prefix}INPUT_{number}_DRAWS", packed)
            for number, each in enumerate(model.inputs, 1)
        ]
    return _call("ctdash.Model", given, 1)


def _input_source(input: Input, constant: str, packed: list[str]) -> str:
    draws = {} if input.draws is None else {"draws": _packed(input.draws, constant, packed)}
    return _Code(_call("ctdash.Input", _given(input) | draws, 3))


def _packed(values: Array, constant: str, packed: list[str]) -> str:
    packed.append(f'\n{constant} = """\n{_base64(values)}"""\n')
    return _Code(f"unpack({constant}, {values.shape})")


def _given(record: Any) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    found = {}
    for field in fields(record):
        value = getattr(record, field.name)
        default = field.default if not isinstance(record, Model) else None
        is_blank = isinstance(record, Model) and (
            value is False or (isinstance(value, str | tuple) and not value)
        )
        if isinstance(value, np.ndarray) or not (is_blank or value == default):
            found[field.name] = value
    return found


def _intervals(dts: Sequence[float]) -> Any:
    if len(dts) > 5 and np.array_equal(dts, np.linspace(dts[0], dts[-1], len(dts))):
        return _Code(f"np.linspace({dts[0]!r}, {dts[-1]!r}, {len(dts)})")
    return list(dts)


def _base64(values: Array) -> str:
    return base64.encodebytes(values.astype("<f8").tobytes()).decode()


def _source(value: Any, depth: int) -> str:
    if isinstance(value, _Code):
        return value
    if is_dataclass(value):
        return _call(f"ctdash.{type(value).__name__}", _given(value), depth)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        return repr(value)
    items = [_source(item, depth + 1) for item in value]
    if value and all(isinstance(item, list) for item in value):
        return _one_to_a_line("[", items, "]", depth)
    if len(value) > 8 and all(isinstance(item, float) for item in value):
        lines = textwrap.wrap(", ".join(items), _WIDTH - 4 * depth - 4, break_on_hyphens=False)
        items = [line.removesuffix(",") for line in lines]
    if isinstance(value, tuple) and len(value) > 1 and len(set(map(type, value))) > 1:
        return _bracketed("(", items, ")", depth)
    return _bracketed("[", items, "]", depth)


def _call(function: str, arguments: dict[str, Any], depth: int) -> str:
    items = [f"{name}={_source(value, depth + 1)}" for name, value in arguments.items()]
    return _bracketed(f"{function}(", items, ")", depth)


def _bracketed(opening: str, items: list[str], closing: str, depth: int) -> str:
    line = opening + ", ".join(items) + closing
    fits = "\n" not in line and len(line) <= _WIDTH - 4 * depth - 12
    return line if fits else _one_to_a_line(opening, items, closing, depth)


def _one_to_a_line(opening: str, items: list[str], closing: str, depth: int) -> str:
    return "\n".join(
        [opening, *(f"{_INDENT * (depth + 1)}{item}," for item in items), _INDENT * depth + closing]
    )
