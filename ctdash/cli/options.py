"""Options that several commands share, and their values: the model, the goal and the design of a study."""

import argparse
import re
from dataclasses import fields, replace
from typing import Any

from ctdash.analysis.targets.rankings import spreads_of
from ctdash.examples import EXAMPLES, example
from ctdash.model import InputError, Model
from ctdash.model.design import Design
from ctdash.model.edits import with_profile, with_time_unit
from ctdash.model.limits import MAX_LISTED_INTERVALS
from ctdash.model.numbers import typed_number
from ctdash.model.time_units import SECONDS_IN, as_time_unit, parse_duration
from ctdash.readers import read_model
from ctdash.readers.models.additions import KINDS, ORDERS
from ctdash.readers.models.files import with_files

_EXAMPLE = "example:"
_ADDITIONS = (*KINDS, "covariance_order")
# Such as "1,000" and "1,5 h".
_COMMA_IN_A_NUMBER = re.compile(r"(?<![^,])\d+,(0\d+|\d+ ?(?![eE])[a-zA-Z]+)")

_DESIGN_HELP = {
    "days": ("N", "how many days"),
    "prompts": ("N", "prompts a day"),
    "first_hour": ("HOUR", "when the day's first slot starts"),
    "last_hour": ("HOUR", "when its last slot ends"),
    "jitter": ("SHARE", "of its slot, within which a prompt falls at random"),
    "compliance": ("SHARE", "of the prompts that are answered"),
    "persons": ("N", "how many persons"),
    "momentary": ("SHARE", "of each variable's variance that is momentary; about 0.4 in real diaries"),
}


def add_model_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs=None if required else "?",
        help=f"a matrix with outcomes in rows and predictors in columns, "
        f"or {_EXAMPLE}KEY ({', '.join(EXAMPLES)})",
    )
    add_reading_options(parser)
    group = parser.add_argument_group("adding from a second file")
    group.add_argument("--diffusion", metavar="FILE", help="the diffusion covariance, Q")
    group.add_argument("--residual", metavar="FILE", help="with --lagged: the covariance of the residuals")
    group.add_argument("--covariance", metavar="FILE", help="the covariance of FILE's estimates")
    group.add_argument("--covariance-order", choices=ORDERS, help="how it takes the cells, if unlabelled")
    group.add_argument("--draws", metavar="FILE", help="draws of FILE's matrix")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading FILE")
    group.add_argument(
        "--lagged", metavar="INTERVAL", help="it is a lagged matrix at this interval, such as 1 or 30min"
    )
    group.add_argument("--drift", action="store_true", help="it is a drift matrix, even if it looks lagged")
    group.add_argument("--transpose", action="store_true", help="its rows are the predictors")
    group.add_argument("--sheet", metavar="NAME", help="the sheet, or R object, to read")
    group.add_argument(
        "--time-unit",
        metavar="UNIT",
        help=f"its unit of time, which rescales nothing: {', '.join(SECONDS_IN)}",
    )


def model_from(arguments: argparse.Namespace) -> Model:
    additions = {name: getattr(arguments, name, None) for name in _ADDITIONS}
    if arguments.file.startswith(_EXAMPLE):
        return with_files(_example_from(arguments), **additions)
    return read_model(
        arguments.file,
        arguments.lagged,
        arguments.drift,
        arguments.transpose,
        time_unit=arguments.time_unit,
        sheet=arguments.sheet,
        **additions,
    )


def _example_from(arguments: argparse.Namespace) -> Model:
    if arguments.lagged is not None or arguments.transpose:
        raise InputError("An example is a drift matrix with outcomes in rows. Drop --lagged and --transpose.")
    if arguments.sheet is not None:
        raise InputError("An example has no sheets. Drop --sheet.")
    model = example(arguments.file.removeprefix(_EXAMPLE))
    return replace(model, time_unit=arguments.time_unit or model.time_unit)


def one_of_several(arguments: argparse.Namespace, file: str, label: str) -> Model:
    """--time-unit is meant for a bare matrix, and must not relabel the other models."""
    unit = as_time_unit(arguments.time_unit)
    try:
        model = model_from(argparse.Namespace(**vars(arguments) | {"file": file, "time_unit": None}))
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    return model if model.time_unit else with_time_unit(model, unit)


def optional_model_from(arguments: argparse.Namespace) -> Model | None:
    if arguments.file is not None:
        return model_from(arguments)
    if arguments.lagged is not None or arguments.drift or arguments.transpose or arguments.time_unit:
        raise InputError("--lagged, --drift, --transpose and --time-unit describe a file. Give the file too.")
    if arguments.sheet is not None:
        raise InputError("--sheet names a part of a file. Give the file too.")
    if any(getattr(arguments, name) is not None for name in _ADDITIONS):
        raise InputError(
            "--diffusion, --residual, --covariance and --draws add to a model. Give the model's file too."
        )
    return None


def intervals_from(lists: list[str], unit: str | None) -> list[float]:
    """The values of every `--dt 0.5,1` or `--dt 30min,1h`, in the order given."""
    typed = ",".join(lists).split(",")
    if len(typed) > MAX_LISTED_INTERVALS:
        raise InputError(f"Give at most {MAX_LISTED_INTERVALS:,} values in --dt, not {len(typed):,}.")
    for text in lists:
        if found := _COMMA_IN_A_NUMBER.search(text):
            raise InputError(
                f"In --dt a comma separates values, so “{found[0][:30]}” can be read in two ways. Write "
                "numbers such as 1000 or 1.5, and give each value its own unit, as in 1h,5h."
            )
    return [parse_duration(text, f"Value {number} of --dt", unit) for number, text in enumerate(typed, 1)]


def names_from(model: Model, lists: list[str]) -> list[str]:
    """The names in every `A,B`. A name that holds a comma is given by itself."""
    parts = ([text] if text in model.variables else text.split(",") for text in lists)
    return [name for part in parts for name in part if name.strip()]


def setting_from(model: Model, text: str, option: str, levers: bool = False) -> tuple[str, float]:
    """The variable, or with `levers` also the input, and the value in `NAME=VALUE`. A name alone has the value 1."""
    alone = text in model.variables or "=" not in text or model.input_named(text)
    name, value = (text, "1") if alone else text.rsplit("=", 1)
    return model.spelled(name) if levers else model.variables[model.index(name)], typed_number(
        value, f"The value of {option}"
    )


def add_path_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--path", nargs=2, metavar=("CAUSE", "OUTCOME"), help="an effect to split")
    parser.add_argument("--through", metavar="NAMES", action="append", help="its mediators (default: all)")


def path_from(model: Model, arguments: argparse.Namespace) -> tuple[str, str, list[str] | None] | None:
    if arguments.through and not arguments.path:
        raise InputError("--through names the mediators of an effect. Add --path CAUSE OUTCOME.")
    through = names_from(model, arguments.through) if arguments.through else None
    return arguments.path and (*arguments.path, through)


def add_goal_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """The options that say what counts as better."""
    parser.add_argument("--horizon", metavar="H", required=required, help="how far to look ahead")
    parser.add_argument("--outcome", metavar="NAME", help="the one variable to improve (default: all)")
    group = parser.add_argument_group("the variables (each option repeats; by default higher is worse)")
    for option, metavar, meaning in (
        ("--better", "NAME", "higher is better"),
        ("--neither", "NAME", "higher is neither better nor worse"),
        ("--fixed", "NAME", "it cannot be changed"),
        ("--weight", "NAME=W", "how much it counts (default: 1)"),
        ("--spread", "NAME=S", "its usual spread, if the model gives none (default: 1)"),
    ):
        group.add_argument(option, metavar=metavar, action="append", default=[], help=meaning)


def with_profiles(model: Model, arguments: argparse.Namespace) -> Model:
    better, neither, fixed = (
        {model.index(name) for name in names_from(model, names)}
        for names in (arguments.better, arguments.neither, arguments.fixed)
    )
    for k in better & neither:
        raise InputError(f"{model.variables[k]} is in both --better and --neither. Choose one.")
    if arguments.spread and spreads_of(model)[1] == "model":
        raise InputError("This model gives its own spreads, from its diffusion. Drop --spread.")
    if arguments.weight and arguments.outcome is not None:
        raise InputError("With --outcome only that variable counts. Drop --weight or --outcome.")
    for k in better | neither:
        model = with_profile(model, k, valence="better" if k in better else "neither")
    for k in fixed:
        model = with_profile(model, k, changeable=False)
    for field in ("weight", "spread"):
        for text in getattr(arguments, field):
            model = _with_setting(model, field, text)
    return model


def _with_setting(model: Model, field: str, text: str) -> Model:
    if "=" not in text or text in model.variables:
        raise InputError(f"--{field} needs a name and a value, such as “{model.variables[0]}=2”.")
    name, value = setting_from(model, text, f"--{field}")
    try:
        return with_profile(model, name, **{field: value})
    except InputError as error:
        raise InputError(f"--{field} of {name}: {error}") from None


def add_design_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the study")
    for field in fields(Design):
        metavar, meaning = _DESIGN_HELP[field.name]
        default = "the model's own, if any" if field.default is None else f"{field.default:g}"
        group.add_argument(
            _option(field.name),
            metavar=metavar,
            default=field.default,
            help=f"{meaning} (default: {default})",
        )
    group.add_argument("--seed", type=int, default=0, help="the same seed gives the same data (default: 0)")


def design_from(arguments: argparse.Namespace) -> Design:
    given = {name: value for name in _DESIGN_HELP if (value := getattr(arguments, name)) is not None}
    values: dict[str, Any] = {name: typed_number(value, _option(name)) for name, value in given.items()}
    return Design(**values)


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")
